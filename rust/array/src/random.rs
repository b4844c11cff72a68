//! Random numbers. Each is a function of a seed, a stream and its own position, so they fuse like any other step.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::{Layout, checked_size};
use crate::{DType, Graph, Input, Number, Op, Value};

#[derive(Debug, Clone, Copy)]
pub enum Distribution {
    /// From 0 up to 1, without it.
    Uniform,
    Normal,
    /// From the first up to the second, without it.
    Integers(i64, i64),
}

impl Graph<'_> {
    pub fn random(
        &self,
        distribution: Distribution,
        [seed, stream]: [u64; 2],
        dtype: DType,
        shape: &[i64],
    ) -> Result<Value> {
        checked_size(shape)?;
        let word = |value: u64| Number::Integer(value.into());
        let draw = |op, dtype, settings: &[u64]| {
            let numbers = [seed, stream].into_iter().chain(settings.iter().copied());
            let numbers = numbers.map(|number| Operand::Number(word(number), DType::U64));
            self.step(
                op,
                [dtype; 2],
                shape.into(),
                [Operand::Positions(Layout::dense(shape))].into_iter().chain(numbers),
            )
        };
        match (distribution, dtype) {
            (Distribution::Uniform, DType::F32 | DType::F64) => draw(Op::Uniform, dtype, &[]),
            (Distribution::Normal, DType::F32 | DType::F64) => draw(Op::Normal, dtype, &[]),
            (Distribution::Integers(low, high), _) if !dtype.is_inexact() => {
                let (least, greatest) = dtype.range();
                if low >= high || i128::from(low) < least || i128::from(high - 1) > greatest {
                    return Err(Error::argument(format!("{dtype} has no range from {low} up to {high}")));
                }
                let width = high.abs_diff(low);
                let above = draw(Op::RandomBelow, DType::U64, &[width, width.wrapping_neg() % width])?;
                self.cast(&self.binary(Op::Add, &above, Input::Number(word(low as u64)))?, dtype)
            }
            (Distribution::Integers(..), _) => Err(Error::argument(format!("random integers can't be {dtype}"))),
            _ => Err(Error::argument(format!("random floats are float32 or float64, not {dtype}"))),
        }
    }
}
