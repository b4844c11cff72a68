//! Random numbers. Each is a function of a seed, a stream and its own position, so they fuse like any other step.

use ferrogpu_device::{Error, Result};

use crate::graph::{Operand, Operands};
use crate::layout::{Layout, checked_size};
use crate::{Array, Arrays, DType, Input, Number, Op};

#[derive(Debug, Clone, Copy)]
pub enum Distribution {
    /// From 0 up to 1, without it.
    Uniform,
    Normal,
    /// From the first up to the second, without it.
    Integers(i64, i64),
}

impl Arrays<'_> {
    pub fn random(
        &self,
        distribution: Distribution,
        [seed, stream]: [u64; 2],
        dtype: DType,
        shape: &[i64],
    ) -> Result<Array> {
        checked_size(shape)?;
        let word = |value: u64| Number::Integer(value.into());
        let draw = |op, dtype| {
            let key = |value| Operand::Number(word(value), DType::U64);
            let operands = [Operand::Positions(Layout::dense(shape)), key(seed), key(stream)];
            self.pending(op, [dtype; 2], shape.into(), Operands::from_iter(operands))
        };
        match (distribution, dtype) {
            (Distribution::Uniform, DType::F32 | DType::F64) => draw(Op::Uniform, dtype),
            (Distribution::Normal, DType::F32 | DType::F64) => draw(Op::Normal, dtype),
            (Distribution::Integers(low, high), _) if !dtype.is_inexact() => {
                let (least, greatest) = dtype.range();
                if low >= high || i128::from(low) < least || i128::from(high - 1) > greatest {
                    return Err(Error::argument(format!("{dtype} has no range from {low} up to {high}")));
                }
                // Scaling 64 bits favours some results, by one part in 2^64 / width at most.
                let width = Input::Number(word(high.abs_diff(low)));
                let above = self.binary(Op::MultiplyHigh, &draw(Op::RandomBits, DType::U64)?, width)?;
                self.cast(&self.binary(Op::Add, &above, Input::Number(word(low as u64)))?, dtype)
            }
            (Distribution::Integers(..), _) => Err(Error::argument(format!("random integers can't be {dtype}"))),
            _ => Err(Error::argument(format!("random floats are float32 or float64, not {dtype}"))),
        }
    }
}
