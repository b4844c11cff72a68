//! New arrays in which the elements have moved or repeat.

use ferrogpu_device::{Error, Result};

use crate::layout::{Dims, Layout, axis_in, checked_size};
use crate::{Arrays, DType, Graph, Op, Value};

/// A roll along up to so many axes joins pieces, which fuse. Each further axis would double the branches in its kernel.
const MOST_JOINED_AXES: usize = 3;

impl Graph<'_> {
    /// The elements moved on along an axis, or in row-major order, with those that pass the end coming in at the start.
    pub fn roll(&self, array: &Value, shift: i64, axis: Option<i32>) -> Result<Value> {
        match axis {
            Some(axis) => self.roll_axes(array, &[shift], &[axis]),
            None => self.reshaped(&self.roll_axes(&self.flattened(array)?, &[shift], &[0])?, array.shape()),
        }
    }

    /// The elements rolled along each axis by its own shift.
    #[doc(alias = "roll")]
    pub fn roll_axes(&self, array: &Value, shifts: &[i64], axes: &[i32]) -> Result<Value> {
        if shifts.len() != axes.len() {
            return Err(Error::argument(format!("the shifts {shifts:?} need an axis each, not {axes:?}")));
        }
        let mut totals = vec![0; array.rank()];
        for (shift, &axis) in shifts.iter().zip(axes) {
            let axis = axis_in(axis, array.rank())?;
            let length = array.shape()[axis].max(1);
            totals[axis] = (totals[axis] + shift.rem_euclid(length)) % length;
        }
        let mut moves = totals.iter().copied().enumerate().filter(|&(_, shift)| shift > 0);
        if moves.clone().count() <= MOST_JOINED_AXES {
            return moves.try_fold(array.clone(), |array, (axis, shift)| {
                let rest = array.shape()[axis] - shift;
                self.concat(axis as i32, &[array.along(axis, rest, shift, 1), array.along(axis, 0, rest, 1)])
            });
        }
        let sources = moves.try_fold(self.positions(array.layout.clone())?, |sources, (axis, shift)| {
            let (length, stride) = (array.shape()[axis], array.layout.strides[axis]);
            let places = self.positions(Layout::dense(&[length]))?.repeated_along(&vec![1; array.rank() - axis - 1]);
            let wraps = self.binary(Op::Less, &places, shift)?;
            self.binary(Op::Add, &sources, &self.choose(&wraps, (length - shift) * stride, -shift * stride)?)
        })?;
        self.gather(array, &sources)
    }

    /// The whole array so many times along each of the last axes. More counts than axes add new first axes.
    pub fn tile(&self, array: &Value, counts: &[i64]) -> Result<Value> {
        checked_size(counts)?;
        let rank = array.rank().max(counts.len());
        let axes = std::iter::repeat_n((1, 0), rank - array.rank()).chain(array.layout.axes());
        let counts = std::iter::repeat_n(1, rank - counts.len()).chain(counts.iter().copied());
        self.merged(array, counts.zip(axes).map(|(count, axis)| [(count, 0), axis]))
    }

    /// Each element so many times in a row, along an axis or else in row-major order.
    pub fn repeat(&self, array: &Value, count: i64, axis: Option<i32>) -> Result<Value> {
        let (array, axis) = self.with_axis(array, axis)?;
        if count < 0 {
            return Err(Error::argument(format!("an element can't be repeated {count} times")));
        }
        let axes = array.layout.axes().enumerate();
        self.merged(&array, axes.map(|(at, own)| [own, (if at == axis { count } else { 1 }, 0)]))
    }

    /// A copy of a view, in which each pair of its axes has become one. An axis is a length and a stride.
    fn merged(&self, array: &Value, pairs: impl Iterator<Item = [(i64, i64); 2]> + Clone) -> Result<Value> {
        let shape: Dims = pairs.clone().map(|[outer, inner]| outer.0.saturating_mul(inner.0)).collect();
        if checked_size(&shape)? == 0 {
            return self.zeros(array.dtype(), &shape);
        }
        self.reshaped(&self.copy(&array.view(Layout::of(pairs.flatten(), array.layout.offset).squeezed()))?, &shape)
    }

    /// The elements in row-major order, along one axis.
    pub(crate) fn flattened(&self, array: &Value) -> Result<Value> {
        self.reshaped(array, &[array.size()])
    }

    /// The array with that axis of it, or else flattened.
    pub(crate) fn with_axis(&self, array: &Value, axis: Option<i32>) -> Result<(Value, usize)> {
        match axis {
            Some(axis) => Ok((array.clone(), axis_in(axis, array.rank())?)),
            None => Ok((self.flattened(array)?, 0)),
        }
    }
}

impl Arrays<'_> {
    /// Each element as many times in a row as its own count says, along an axis or else in row-major order. This waits for
    /// the counts.
    #[doc(alias = "repeat")]
    pub fn repeat_each(&self, array: &Value, counts: &Value, axis: Option<i32>) -> Result<Value> {
        let (array, axis) = self.with_axis(array, axis)?;
        if !counts.dtype().is_integer() {
            return Err(Error::argument(format!("counts must be integers, not {}", counts.dtype())));
        }
        let length = array.shape()[axis];
        let counts = self.with_type(counts, DType::I64)?.broadcast(&[length])?;
        if length == 0 {
            return Ok(array);
        }
        counts.will_reread();
        // Taken as unsigned, a negative count is the greatest.
        let greatest = self.cast(&self.max(&self.cast(&counts, DType::U64)?, &[])?, DType::I64)?;
        let found = self.numbers(&self.stack(0, &[greatest, self.sum(&counts, &[])?])?)?;
        let [greatest, total] = [0, 1].map(|at| found[at].integer() as i64);
        if greatest < 0 || greatest.checked_mul(length).is_none() {
            return Err(Error::argument(format!("an element can't be repeated {greatest} times")));
        }
        checked_size(&[total])?;
        let sources = self.search_sorted_right(&self.cumsum(&counts)?, &self.positions(Layout::dense(&[total]))?)?;
        sources.node.note_indexes(length);
        self.take(&array, &sources, axis as i32)
    }
}
