//! The greatest or least few elements of each line, without sorting the line.
//!
//! A line is cut into chunks, and a reduction finds the best element of each. The best k elements all lie in the best k
//! chunks, so only those are looked at again.

use ferrogpu_device::{Error, Result};

use crate::layout::{Dims, Layout, axis_in, power_of_two};
use crate::{Arrays, DType, Graph, Op, Value};

/// A line is sorted unless it is so many times as long as what is wanted of it.
const LEAST_SURPLUS: i64 = 16;
/// So few elements are sorted in the time that the launches for their chunks would take.
const FEW_ELEMENTS: i64 = 1 << 18;
/// But a line that is longer than this takes several launches to sort.
const SHORT_LINE: i64 = 1 << 12;

/// The first elements in some order.
pub struct TopK {
    /// the elements, in that order
    pub values: Value,
    /// where each lies along the axis
    pub indices: Value,
}

impl Arrays<'_> {
    /// The `k` greatest elements along an axis, or along the last, in descending order. NaN counts as the greatest. Of equal
    /// elements, the first is taken.
    pub fn top_k(&self, array: &Value, k: i64, axis: Option<i32>) -> Result<TopK> {
        self.best_along(array, k, axis.unwrap_or(-1), true)
    }

    /// As `topK`, for the least elements in ascending order.
    pub fn bottom_k(&self, array: &Value, k: i64, axis: Option<i32>) -> Result<TopK> {
        self.best_along(array, k, axis.unwrap_or(-1), false)
    }

    fn best_along(&self, array: &Value, k: i64, axis: i32, greatest: bool) -> Result<TopK> {
        let axis = axis_in(axis, array.rank())?;
        let (last, length) = (array.rank() - 1, array.shape()[axis]);
        if !(0..=length).contains(&k) {
            let shape = array.shape();
            return Err(Error::argument(format!(
                "k must be from 0 to {length} along axis {axis} of {shape:?}, not {k}"
            )));
        }
        array.check_ordered()?;
        let indices = self.copy(&self.best(&array.move_axis(axis, last), k, greatest)?.move_axis(last, axis))?;
        indices.node.note_indexes(length);
        indices.will_reread();
        Ok(TopK { values: self.extract(self.gather_along(array, &indices, axis)?, array)?, indices })
    }
}

impl Graph<'_> {
    /// The indices of the best `k` elements of each row, from the best on.
    fn best(&self, rows: &Value, k: i64, greatest: bool) -> Result<Value> {
        let (last, length) = (rows.rank() - 1, rows.shape()[rows.rank() - 1]);
        let shape_with = |lengths: &[i64]| rows.shape()[..last].iter().chain(lengths).copied().collect::<Dims>();
        if k == 0 || rows.size() == 0 {
            return self.zeros(DType::I64, &shape_with(&[k]));
        }
        if length < LEAST_SURPLUS * k || rows.size() <= FEW_ELEMENTS && length <= SHORT_LINE {
            let order = if greatest { self.argsort_descending(rows, None) } else { self.argsort(rows) };
            return Ok(order?.along(last, 0, k, 1));
        }

        // This leaves about as many chunks as candidates.
        let width = power_of_two((length / k).isqrt());
        let (count, rest) = (length / width, length % width);
        let chunks = self.reshaped(&rows.along(last, 0, count * width, 1), &shape_with(&[count, width]))?;
        // The candidates keep their order, so that ties are still broken by position.
        let chosen = self.sort(&self.best(&self.best_of_chunks(&chunks, greatest)?, k, greatest)?)?;
        let starts = self.binary(Op::Multiply, &chosen.repeated_along(&[1]), width)?;
        let inside = self.binary(Op::Add, &starts, &self.positions(Layout::dense(&[width]))?)?;
        let after = self.positions(Layout::of([(rest, 1)], count * width))?.broadcast(&shape_with(&[rest]))?;
        let places = self.concat(-1, &[self.reshaped(&inside, &shape_with(&[k * width]))?, after])?;
        let places = if length <= i32::MAX.into() { self.cast(&places, DType::I32)? } else { places };
        let winners = self.best(&self.gather_along(rows, &places, last)?, k, greatest)?;
        self.cast(&self.gather_along(&places, &winners, last)?, DType::I64)
    }

    fn best_of_chunks(&self, chunks: &Value, greatest: bool) -> Result<Value> {
        if greatest {
            return self.max(chunks, &[-1]);
        } else if !chunks.dtype().is_inexact() {
            return self.min(chunks, &[-1]);
        }
        // `min` prefers NaN, which here comes last.
        let is_nan = self.unary(Op::IsNan, chunks)?;
        let least = self.min(&self.choose(&is_nan, f64::INFINITY, chunks)?, &[-1])?;
        self.choose(&self.all(&is_nan, &[-1])?, f64::NAN, &least)
    }
}
