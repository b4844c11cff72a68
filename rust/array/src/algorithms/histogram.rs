//! Counting.

use ferrogpu_device::{Error, Result};

use super::scatter::{Deposit, local_bins};
use crate::layout::checked_size;
use crate::{Array, Arrays, DType, Input, Op, Reduction};

impl Arrays<'_> {
    /// How often each integer from 0 occurs, or the sum of its weights. The result has at least `least` elements.
    pub fn bincount(&self, keys: &Array, weights: Option<&Array>, least: i64) -> Result<Array> {
        if keys.dtype().is_inexact() {
            return Err(Error::argument(format!("bincount takes integers, not {}", keys.dtype())));
        }
        checked_size(&[least])?;
        let dtype = if weights.is_some() { self.widest_float() } else { DType::I64 };
        weights.map_or(Ok(()), |weights| self.check_converts(weights, dtype))?;
        let weights = weights.map(|weights| Input::Array(weights).operand(dtype, keys.shape())).transpose()?;
        if keys.size() == 0 {
            return Ok(self.result(self.allocate_zeros(dtype, least)?, &[least]));
        }
        // Finding the greatest key first would take a pass of its own. So this guesses, and counts again if it was wrong.
        let mut room = if least > 0 { least } else { local_bins(if weights.is_some() { dtype } else { DType::U32 }) };
        loop {
            let (counts, reach) = (self.allocate_zeros(dtype, room)?, self.allocate_zeros(DType::I64, 1)?);
            self.deposit(&counts, keys, weights.clone().map_or(Deposit::Count, Deposit::Add), Some(&reach))?;
            let greatest = self.integer_at(&reach, 0)?;
            if greatest < 0 {
                return Err(Error::argument(format!("bincount takes no negative numbers, and found {greatest}")));
            }
            let length = checked_size(&[least.max(greatest.saturating_add(1))])?;
            if length <= room {
                return Ok(self.result(counts.shortened(length), &[length]));
            }
            room = length;
        }
    }

    /// The counts in `bins` equal steps over a range, which is the elements' own unless it is given, and the bins' edges.
    /// The last bin has both of its edges.
    pub fn histogram(&self, array: &Array, bins: i64, range: Option<[f64; 2]>) -> Result<[Array; 2]> {
        let dtype = self.mean_type(array.dtype()).promote(DType::F32);
        self.check_converts(array, dtype.real())?;
        let extreme = |reduction| Ok::<_, Error>(self.item(&self.reduce(reduction, array, &[])?)?.real());
        let [low, high] = match range {
            Some(range) => range,
            None if array.size() == 0 => [0.0, 1.0],
            None => {
                self.will_reread(array);
                [extreme(Reduction::Min)?, extreme(Reduction::Max)?]
            }
        };
        if bins < 1 || !(low <= high && (high - low).is_finite()) {
            return Err(Error::argument(format!("no histogram has {bins} bins from {low:?} to {high:?}")));
        }
        let [low, high] = if low == high { [low - 0.5, high + 0.5] } else { [low, high] };
        let edges = self.linspace(low, high, bins.saturating_add(1), dtype)?;
        let counts = self.allocate_zeros(DType::I64, bins)?;
        if array.size() > 0 {
            let x = self.with_type(array, dtype)?;
            let inside =
                self.binary(Op::And, &self.binary(Op::GreaterEqual, &x, low)?, &self.binary(Op::LessEqual, &x, high)?)?;
            let scaled = self.binary(Op::Multiply, &self.binary(Op::Subtract, &x, low)?, bins as f64 / (high - low))?;
            let bin =
                self.binary(Op::Minimum, &self.cast(&self.choose(&inside, &scaled, 0)?, DType::I64)?, bins - 1)?;
            // Rounding may have put an element that is close to an edge on its wrong side.
            let is_below = self.binary(Op::Less, &x, &self.gather(edges.node(), &bin)?)?;
            let is_above =
                self.binary(Op::GreaterEqual, &x, &self.gather(edges.node(), &self.binary(Op::Add, &bin, 1)?)?)?;
            let bin = self.binary(Op::Add, &self.binary(Op::Subtract, &bin, &is_below)?, &is_above)?;
            self.deposit(
                &counts,
                &self.choose(&inside, &self.binary(Op::Minimum, &bin, bins - 1)?, -1)?,
                Deposit::Count,
                None,
            )?;
        }
        Ok([self.result(counts, &[bins]), edges])
    }
}
