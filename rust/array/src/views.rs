//! Other shapes for the same elements, and arrays that are pieced together from others.

use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::layout::{Axes, Dims, Layout, axes_in, axis_in, checked_size};
use crate::{Array, Arrays, DType};

/// One entry between NumPy's square brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Index {
    At(i64),
    Slice {
        start: Option<i64>,
        stop: Option<i64>,
        step: i64,
    },
    NewAxis,
    /// All the axes that the other entries leave.
    Rest,
}

pub(crate) fn out_of_range(index: impl std::fmt::Display, axis: usize, length: i64) -> Error {
    Error::argument(format!("index {index} is out of range for axis {axis} of length {length}"))
}

/// The first index and the count of a slice. As in Python, ends that lie outside are moved in.
fn resolve(start: Option<i64>, stop: Option<i64>, step: i64, length: i64) -> (i64, i64) {
    let (least, greatest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let place = |end: i64| (if end < 0 { end + length } else { end }).clamp(least, greatest);
    let (from, to) = if step > 0 { (least, greatest) } else { (greatest, least) };
    let (from, to) = (start.map_or(from, place), stop.map_or(to, place));
    let count = (((to - from) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs()) as i64;
    (if count > 0 { from } else { 0 }, count)
}

impl Array {
    pub fn index(&self, indices: &[Index]) -> Result<Self> {
        let named = indices.iter().filter(|index| matches!(index, Index::At(_) | Index::Slice { .. })).count();
        let Some(rest) = self.rank().checked_sub(named) else {
            return Err(Error::argument(format!("{named} indices are too many for the shape {:?}", self.shape())));
        };
        if indices.iter().filter(|&&index| index == Index::Rest).count() > 1 {
            return Err(Error::argument("only one index can stand for the rest of the axes"));
        }
        let (mut own, mut offset) = (self.layout.axes().enumerate(), self.layout.offset);
        let mut axes: SmallVec<[(i64, i64); 4]> = SmallVec::new();
        for &index in indices {
            match index {
                Index::NewAxis => axes.push((1, 0)),
                Index::Rest => axes.extend(own.by_ref().take(rest).map(|(_, axis)| axis)),
                Index::At(at) => {
                    let (axis, (length, stride)) = own.next().unwrap_or_default();
                    if !(-length..length).contains(&at) {
                        return Err(out_of_range(at, axis, length));
                    }
                    offset += at.rem_euclid(length) * stride;
                }
                Index::Slice { step: 0, .. } => return Err(Error::argument("a slice's step can't be 0")),
                Index::Slice { start, stop, step } => {
                    let (_, (length, stride)) = own.next().unwrap_or_default();
                    let (first, count) = resolve(start, stop, step, length);
                    offset += first * stride;
                    axes.push((count, if count > 1 { step * stride } else { 0 }));
                }
            }
        }
        axes.extend(own.map(|(_, axis)| axis));
        let layout = Layout::of(axes, offset);
        checked_size(&layout.shape).map(|_| self.view(layout))
    }

    /// `count` elements along an axis, from `first` in steps of `step`. All must lie within it.
    pub(crate) fn along(&self, axis: usize, first: i64, count: i64, step: i64) -> Self {
        let axes = self.layout.axes().enumerate().map(|(at, own)| if at == axis { (count, own.1 * step) } else { own });
        self.view(Layout::of(axes, self.layout.offset + first * self.layout.strides[axis]))
    }

    /// No axes stand for all of them in reverse.
    pub fn transpose(&self, axes: &[i64]) -> Result<Self> {
        let order = if axes.is_empty() { (0..self.rank()).rev().collect() } else { axes_in(axes, self.rank())? };
        if order.len() != self.rank() {
            return Err(Error::argument(format!("{axes:?} are not all the axes of the shape {:?}", self.shape())));
        }
        Ok(self.permuted(&order))
    }

    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        self.view(self.layout.permuted(order))
    }

    pub(crate) fn move_axis(&self, from: usize, to: usize) -> Self {
        let mut order: Axes = (0..self.rank()).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        self.permuted(&order)
    }

    /// With an axis of length 1 at that place of the result.
    pub fn expand(&self, axis: i64) -> Result<Self> {
        let expanded = self.with_new_axis(axis_in(axis, self.rank() + 1)?);
        checked_size(expanded.shape()).map(|_| expanded)
    }

    pub(crate) fn with_new_axis(&self, axis: usize) -> Self {
        let mut layout = self.layout.clone();
        layout.shape.insert(axis, 1);
        layout.strides.insert(axis, 0);
        self.view(layout)
    }

    pub fn broadcast(&self, shape: &[i64]) -> Result<Self> {
        checked_size(shape)?;
        self.layout.broadcast(shape).map(|layout| self.view(layout))
    }
}

impl Arrays<'_> {
    /// A view where strides allow one, and else a copy. One length may be -1.
    pub fn reshape(&self, array: &Array, shape: &[i64]) -> Result<Array> {
        let mut resolved = Dims::from_slice(shape);
        if let Some(open) = shape.iter().position(|&length| length == -1) {
            resolved[open] = 1;
            resolved[open] = array.size().checked_div(checked_size(&resolved)?).unwrap_or(-1);
        }
        if resolved.contains(&-1) || checked_size(&resolved)? != array.size() {
            return Err(Error::argument(format!("the shape {:?} can't be reshaped to {shape:?}", array.shape())));
        }
        Ok(match array.layout.reshaped(&resolved) {
            Some(layout) => array.view(layout),
            None => self.copy(array)?.view(Layout::dense(&resolved)),
        })
    }

    /// The array with its elements in row-major order, as the results of all operations have them.
    pub(crate) fn row_major(&self, array: Array) -> Result<Array> {
        if array.is_contiguous() { Ok(array) } else { self.copy(&array) }
    }

    /// Joins arrays along an axis that they have.
    pub fn concat(&self, parts: &[Array], axis: i64) -> Result<Array> {
        let first = parts.first().ok_or_else(|| Error::argument("there are no arrays to join"))?;
        let axis = axis_in(axis, first.rank())?;
        let mut shape = Dims::from_slice(first.shape());
        shape[axis] = 0;
        for part in parts {
            self.check_owns(part)?;
            if part.rank() != shape.len() || (0..shape.len()).any(|at| at != axis && part.shape()[at] != shape[at]) {
                let (a, b) = (first.shape(), part.shape());
                return Err(Error::argument(format!("the shapes {a:?} and {b:?} can't be joined along axis {axis}")));
            }
            shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
        }
        let dtype = parts.iter().map(Array::dtype).fold(DType::Bool, DType::promote);
        let buffer = self.allocate(dtype, checked_size(&shape)?)?;
        let (joined, mut done) = (self.result(buffer.clone(), &shape), 0);
        for part in parts.iter().filter(|part| part.size() > 0) {
            let place = joined.along(axis, done, part.shape()[axis], 1);
            self.map(self.fuse(part.shape(), &[part.operand(dtype)])?.writing(&buffer, place.layout))?;
            done += part.shape()[axis];
        }
        Ok(joined)
    }

    /// Joins arrays of one shape along a new axis.
    pub fn stack(&self, parts: &[Array], axis: i64) -> Result<Array> {
        if let Some(other) = parts.iter().find(|part| part.shape() != parts[0].shape()) {
            return Err(Error::argument(format!(
                "the shapes {:?} and {:?} can't be stacked",
                parts[0].shape(),
                other.shape()
            )));
        }
        self.concat(&parts.iter().map(|part| part.expand(axis)).collect::<Result<Vec<_>>>()?, axis)
    }
}
