//! Random numbers. Each is a function of a seed, a stream and its own position, so they fuse like any other step.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::{Dims, Layout, checked_size};
use crate::{Arrays, Context, DType, Input, Number, Op, Value};

#[derive(Debug, Clone, Copy)]
pub enum Distribution {
    /// From 0 up to 1, without it.
    Uniform,
    Normal,
    /// From the first up to the second, without it.
    Integers(i64, i64),
}

/// Which numbers of the generator an array gets.
#[derive(Debug, Clone, Copy)]
pub struct Draw {
    pub seed: u64,
    pub stream: u64,
    /// In the step of a loop, by how much the stream rises with each round, if it does.
    pub streams_in_round: Option<u64>,
}

impl Arrays<'_> {
    pub fn random(&self, distribution: Distribution, draw: Draw, dtype: DType, shape: &[i64]) -> Result<Value> {
        checked_size(shape)?;
        let word = |value: u64| Number::Integer(value.into());
        let number = |value: u64| Operand::Number(word(value), DType::U64);
        let stream = match (self.context, draw.streams_in_round) {
            (Context::Step(owner), Some(count)) => {
                let operands = [owner.round.operand(DType::U64), number(draw.stream), number(count)];
                self.step(Op::Stream, [DType::U64; 2], Dims::new(), operands)?.broadcast(shape)?.into_operand()
            }
            _ => number(draw.stream),
        };
        let draw = |op, dtype, settings: &[u64]| {
            let first = [Operand::Positions(Layout::dense(shape)), number(draw.seed), stream.clone()];
            self.step(op, [dtype; 2], shape.into(), first.into_iter().chain(settings.iter().copied().map(number)))
        };
        match (distribution, dtype) {
            (Distribution::Uniform, DType::F32 | DType::F64) => draw(Op::Uniform, dtype, &[]),
            (Distribution::Normal, DType::F32 | DType::F64) => draw(Op::Normal, dtype, &[]),
            (Distribution::Uniform, DType::F16 | DType::BF16) => {
                // Rounding to the nearest could give 1, so the numbers are cut to the bits that the type has.
                let steps = if dtype == DType::F16 { 2048.0 } else { 256.0 };
                let scaled = self.binary(Op::Multiply, &draw(Op::Uniform, DType::F32, &[])?, steps)?;
                self.cast(&self.binary(Op::Multiply, &self.unary(Op::Floor, &scaled)?, 1.0 / steps)?, dtype)
            }
            (Distribution::Normal, DType::F16 | DType::BF16) => self.cast(&draw(Op::Normal, DType::F32, &[])?, dtype),
            (Distribution::Integers(low, high), _) if !dtype.is_inexact() => {
                let (least, greatest) = dtype.range();
                if low >= high || i128::from(low) < least || i128::from(high - 1) > greatest {
                    return Err(Error::argument(format!("{dtype} has no range from {low} up to {high}")));
                }
                let width = high.abs_diff(low);
                let above = draw(Op::RandomBelow, DType::U64, &[width, width.wrapping_neg() % width])?;
                let integers = self.cast(&self.binary(Op::Add, &above, Input::Number(word(low as u64)))?, dtype)?;
                integers.node.note_indexes(high.max(low.saturating_neg()));
                Ok(integers)
            }
            (Distribution::Integers(..), _) => Err(Error::argument(format!("random integers can't be {dtype}"))),
            _ => Err(Error::argument(format!("uniform and normal numbers are real floats, not {dtype}"))),
        }
    }
}
