//! What follows from sorting: descending order, medians and quantiles.

use ferrogpu_device::{Error, Result};

use crate::layout::{Axes, Dims, axis_in};
use crate::operations::reduction::reduced_axes;
use crate::{Graph, Op, Value};

impl Graph<'_> {
    /// Sorted in descending order along an axis, or along the last. NaN comes first.
    pub fn sort_descending(&self, array: &Value, axis: Option<i32>) -> Result<Value> {
        let axis = axis.unwrap_or(-1);
        self.copy(&reversed(&self.sort_along(array, axis)?, axis)?)
    }

    /// The indices that would sort an axis, or the last, in descending order. Equal elements keep their order.
    pub fn argsort_descending(&self, array: &Value, axis: Option<i32>) -> Result<Value> {
        let axis = axis.unwrap_or(-1);
        let length = array.shape()[axis_in(axis, array.rank())?];
        // Equal elements are reversed twice, and all others once.
        let from_end = reversed(&self.argsort_along(&reversed(array, axis)?, axis)?, axis)?;
        self.binary(Op::Subtract, length - 1, &from_end).inspect(|indices| indices.node.note_indexes(length))
    }

    /// The middle elements along the axes, or along all: the mean of two where their number is even, and NaN where there
    /// is one.
    pub fn median(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        let axes = reduced_axes(array, axes)?;
        let kept: Axes = (0..array.rank()).filter(|axis| !axes.contains(axis)).collect();
        let length: i64 = axes.iter().map(|&axis| array.shape()[axis]).product();
        if length == 0 {
            return Err(Error::argument(format!("the shape {:?} has no elements along {axes:?}", array.shape())));
        }
        let shape: Dims = kept.iter().map(|&axis| array.shape()[axis]).chain([length]).collect();
        let sorted = self.sort(&self.reshaped(&array.permuted(&[&kept[..], &axes].concat()), &shape)?)?;
        let mean = |first, count| self.mean(&sorted.along(kept.len(), first, count, 1), &[-1]);
        let greatest = mean(length - 1, 1)?;
        self.choose(&self.unary(Op::IsNan, &greatest)?, &greatest, &mean((length - 1) / 2, 2 - length % 2)?)
    }

    /// The quantile of all elements at a level from 0 to 1, so that 0.5 gives the median.
    pub fn quantile(&self, array: &Value, level: f64) -> Result<Value> {
        self.reshaped(&self.quantiles(&self.flattened(array)?, 0, &[level])?, &[])
    }

    /// Quantiles along an axis, interpolated linearly, and NaN where there is one. The result's first axis goes through
    /// the levels.
    pub fn quantiles(&self, array: &Value, axis: i32, levels: &[f64]) -> Result<Value> {
        let axis = axis_in(axis, array.rank())?;
        if let Some(level) = levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(Error::argument(format!("a quantile's level lies between 0 and 1, and {level:?} doesn't")));
        }
        let (last_axis, last) = (array.rank() - 1, array.shape()[axis] - 1);
        if last < 0 {
            return Err(Error::argument(format!("the shape {:?} has no elements along axis {axis}", array.shape())));
        }
        let sorted = self.sort(&array.move_axis(axis, last_axis))?;
        let element = |at| {
            let elements = self.reshaped(&sorted.along(last_axis, at, 1, 1), &sorted.shape()[..last_axis])?;
            self.with_type(&elements, self.mean_type(array.dtype()))
        };
        let quantile = |level: &f64| {
            let (below, share) = ((level * last as f64) as i64, (level * last as f64).fract());
            let (low, high, greatest) = (element(below)?, element(last.min(below + 1))?, element(last)?);
            // Starting from the nearer end keeps the result between the two.
            let (near, share) = if share < 0.5 { (&low, share) } else { (&high, share - 1.0) };
            let step = self.binary(Op::Multiply, &self.binary(Op::Subtract, &high, &low)?, share)?;
            self.choose(&self.unary(Op::IsNan, &greatest)?, &greatest, &self.binary(Op::Add, near, &step)?)
        };
        self.stack(0, &levels.iter().map(quantile).collect::<Result<Vec<_>>>()?)
    }
}

fn reversed(array: &Value, axis: i32) -> Result<Value> {
    Ok(array.view(array.layout.flipped(&[axis_in(axis, array.rank())?])))
}
