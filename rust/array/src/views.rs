//! Other shapes for the same elements.

use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::layout::{Dims, Layout, checked_size};
use crate::{Array, Arrays, Detached, Graph, Value};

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
        let Some(rest) = self.shape().len().checked_sub(named) else {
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
}

impl Arrays<'_> {
    /// A view where strides allow one, and else a copy. One length may be -1.
    pub fn reshape(&self, array: &Array, shape: &[i64]) -> Result<Array> {
        const REFUSAL: &str = "this array is a copy, since its elements could not be viewed in that shape, so a write \
            would not reach the array that it came from. Write that one with assign(values.reshape(its shape)), or \
            write a copy() of this one";
        let mut resolved = Dims::from_slice(shape);
        if let Some(open) = shape.iter().position(|&length| length == -1) {
            resolved[open] = 1;
            resolved[open] = array.size().checked_div(checked_size(&resolved)?).unwrap_or(-1);
        }
        if resolved.contains(&-1) || checked_size(&resolved)? != array.size() {
            return Err(Error::argument(format!("the shape {:?} can't be reshaped to {shape:?}", array.shape())));
        }
        match array.layout.reshaped(&resolved) {
            Some(layout) => Ok(array.view(layout)),
            None => self.call_for_one(&[array], |values| Ok(Detached(self.reshaped(&values[0], &resolved)?, REFUSAL))),
        }
    }
}

impl Graph<'_> {
    /// The elements in a shape of the same size.
    pub(crate) fn reshaped(&self, value: &Value, shape: &[i64]) -> Result<Value> {
        match value.layout.reshaped(shape) {
            Some(layout) => Ok(value.view(layout)),
            None => Ok(self.copy(value)?.view(Layout::dense(shape))),
        }
    }

    /// The value with its elements in row-major order, as the results of all operations have them.
    pub(crate) fn row_major(&self, value: Value) -> Result<Value> {
        if value.layout.is_dense() { Ok(value) } else { self.copy(&value) }
    }
}
