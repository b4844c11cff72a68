//! Views that rearrange the axes.

use ferrogpu_device::{Error, Result};

use crate::Array;
use crate::layout::{axes_in, axis_in, checked_size};

impl Array {
    /// A view with the axes in this order, or in reverse if none are given.
    pub fn transpose(&self, axes: &[i32]) -> Result<Self> {
        let rank = self.shape().len();
        let order = if axes.is_empty() { (0..rank).rev().collect() } else { axes_in(axes, rank)? };
        if order.len() != rank {
            return Err(Error::argument(format!("{axes:?} are not all the axes of the shape {:?}", self.shape())));
        }
        Ok(self.view(self.layout.permuted(&order)))
    }

    /// A view with a new axis of length 1 at that place of the result.
    pub fn expand_dims(&self, axis: i32) -> Result<Self> {
        let expanded = self.layout.with_new_axis(axis_in(axis, self.shape().len() + 1)?);
        checked_size(&expanded.shape).map(|_| self.view(expanded))
    }

    /// A view that repeats the elements to fill a shape. It can't be written.
    pub fn broadcast_to(&self, shape: &[i64]) -> Result<Self> {
        checked_size(shape)?;
        self.layout.broadcast(shape).map(|layout| self.view(layout))
    }
}
