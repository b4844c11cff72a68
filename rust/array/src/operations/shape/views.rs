//! Views that rearrange the axes.

use ferrogpu_device::{Error, Result};

use crate::Array;
use crate::layout::{Axes, Layout, axes_in, axes_or_all, axis_in, checked_size};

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

    /// A view with the last two axes swapped.
    pub fn matrix_transpose(&self) -> Result<Self> {
        if self.shape().len() < 2 {
            return Err(Error::argument(format!("a matrix has two axes, and the shape {:?} hasn't", self.shape())));
        }
        self.move_axis(-1, -2)
    }

    /// A view in which one axis has moved to another place, and the rest keep their order.
    pub fn move_axis(&self, source: i32, destination: i32) -> Result<Self> {
        self.move_axes(&[source], &[destination])
    }

    /// A view in which each of some axes has moved to another place, and the rest keep their order.
    #[doc(alias = "moveAxis")]
    pub fn move_axes(&self, sources: &[i32], destinations: &[i32]) -> Result<Self> {
        if sources.len() != destinations.len() {
            return Err(Error::argument(format!("the axes {sources:?} can't move to the places {destinations:?}")));
        }
        let rank = self.shape().len();
        let (sources, destinations) = (axes_in(sources, rank)?, axes_in(destinations, rank)?);
        let mut rest = (0..rank).filter(|axis| !sources.contains(axis));
        let axis_at =
            |place| destinations.iter().position(|&it| it == place).map(|at| sources[at]).or_else(|| rest.next());
        Ok(self.view(self.layout.permuted(&(0..rank).filter_map(axis_at).collect::<Axes>())))
    }

    /// A view in reverse along the axes, or along all.
    pub fn flip(&self, axes: &[i32]) -> Result<Self> {
        Ok(self.view(self.layout.flipped(&axes_or_all(axes, self.shape().len())?)))
    }

    /// A view without these axes, whose length must be 1. If none are given, it lacks all of that length.
    pub fn squeeze(&self, axes: &[i32]) -> Result<Self> {
        let (shape, dropped) = (self.shape(), axes_in(axes, self.shape().len())?);
        if let Some(axis) = dropped.iter().find(|&&axis| shape[axis] != 1) {
            return Err(Error::argument(format!("axis {axis} of the shape {shape:?} has another length than 1")));
        }
        let kept = self.layout.axes().enumerate().filter(|(axis, _)| !dropped.contains(axis)).map(|(_, own)| own);
        Ok(self.view(if axes.is_empty() { self.layout.squeezed() } else { Layout::of(kept, self.layout.offset) }))
    }

    /// A view with a new axis of length 1 at that place of the result.
    pub fn expand_dims(&self, axis: i32) -> Result<Self> {
        let expanded = self.layout.with_new_axis(axis_in(axis, self.shape().len() + 1)?);
        checked_size(&expanded.shape).map(|_| self.view(expanded))
    }

    /// This result of a reduction over some of `rank` axes, with a length of 1 in place of each.
    #[doc(hidden)]
    pub fn with_reduced_axes(&self, rank: i32, axes: &[i32]) -> Result<Self> {
        let mut axes = axes_or_all(axes, rank as usize)?;
        axes.sort_unstable();
        Ok(self.successor(axes.iter().fold(self.layout.clone(), |layout, &axis| layout.with_new_axis(axis))))
    }

    /// A view that repeats the elements to fill a shape. It can't be written.
    pub fn broadcast_to(&self, shape: &[i64]) -> Result<Self> {
        checked_size(shape)?;
        self.layout.broadcast(shape).map(|layout| self.view(layout))
    }
}
