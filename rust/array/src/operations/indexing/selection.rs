//! Where the elements lie that arrays of indices select, and whether those indices are in range.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use smallvec::{SmallVec, smallvec};

use crate::check::{Check, Checks};
use crate::layout::{Dims, Layout, broadcast_shapes, checked_size};
use crate::views::out_of_range;
use crate::{DType, Graph, Number, Op, Value};

/// Along which axes of a view some arrays select.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub axes: SmallVec<[SelectedAxis; 2]>,
    /// How many of the other axes come before those of the indices in the result.
    pub place: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct SelectedAxis {
    /// For a mask, this is the first of its axes.
    pub in_view: usize,
    /// The number by which the user knows it.
    pub in_array: usize,
}

impl Selection {
    /// One array selects along this axis.
    pub fn along(axis: usize) -> Self {
        Self { axes: smallvec![SelectedAxis { in_view: axis, in_array: axis }], place: axis }
    }
}

impl Graph<'_> {
    /// The position in the view's node of each element that the arrays of indices select together.
    pub(crate) fn addresses(&self, view: &Value, selection: &Selection, indices: &[Value]) -> Result<Value> {
        let join = |shape: Dims, indices: &Value| {
            let other = indices.shape();
            broadcast_shapes(&shape, other).map_err(|_| {
                let note = "a mask counts as one index for each true";
                Error::argument(format!(
                    "indices of the shapes {shape:?} and {other:?} don't broadcast together; {note}"
                ))
            })
        };
        let shape = indices.iter().try_fold(Dims::new(), join)?;
        let is_selected = |axis: usize| selection.axes.iter().any(|it| it.in_view == axis);
        let others = view.layout.axes().enumerate().filter(|it| !is_selected(it.0)).map(|it| it.1);
        let selected = shape.iter().map(|&length| (length, 0));
        let axes = others.clone().take(selection.place).chain(selected).chain(others.skip(selection.place));
        let starts = Layout::of(axes, view.layout.offset);
        checked_size(&starts.shape)?;
        let later_axes = vec![1; starts.shape.len() - selection.place - shape.len()];
        selection.axes.iter().zip(indices).try_fold(self.positions(starts)?, |positions, (axis, indices)| {
            self.binary(Op::Add, &positions, &self.offsets(view, axis.in_view, indices)?.repeated_along(&later_axes))
        })
    }

    /// How far the indices lead from the start of an axis.
    pub(super) fn offsets(&self, view: &Value, axis: usize, indices: &Value) -> Result<Value> {
        let indices = self.with_type(indices, DType::I64)?;
        let from_end = self.binary(Op::Add, &indices, view.shape()[axis])?;
        let from_start = self.choose(&self.binary(Op::Less, &indices, 0)?, &from_end, &indices)?;
        self.binary(Op::Multiply, &from_start, view.layout.strides[axis])
    }

    /// A check for each array of indices that is not known to be in range.
    pub(crate) fn index_checks(&self, view: &Value, selection: &Selection, indices: &[Value]) -> Result<Checks> {
        let check = |(axis, indices): (&SelectedAxis, _)| {
            self.index_check(indices, axis.in_array, view.shape()[axis.in_view]).transpose()
        };
        selection.axes.iter().zip(indices).filter_map(check).collect()
    }

    /// Its fault has the bits of an index that is out of range.
    fn index_check(&self, indices: &Value, axis: usize, length: i64) -> Result<Option<Check>> {
        if !indices.dtype().is_integer() {
            return Err(Error::argument(format!("indices must be integers, not {}", indices.dtype())));
        }
        if indices.size() == 0 {
            return Ok(None);
        }
        if length == 0 {
            return Err(Error::argument(format!("every index is out of range for axis {axis} of length 0")));
        }
        if indices.node.indexes(length) {
            return Ok(None);
        }
        indices.will_reread();
        let distinct = &indices.view(indices.layout.without_repeats());
        let (low, high) = (self.binary(Op::Less, distinct, -length)?, self.binary(Op::GreaterEqual, distinct, length)?);
        let outside = self.choose(&self.binary(Op::Or, &low, &high)?, &self.cast(distinct, DType::U64)?, 0)?;
        let is_unsigned = indices.dtype() == DType::U64;
        let explain = Arc::new(move |bits: Number| {
            out_of_range(if is_unsigned { bits.integer() } else { (bits.integer() as i64).into() }, axis, length)
        });
        let whole = indices.is_whole().then(|| (indices.node.clone(), length));
        Ok(Some(Check { fault: self.max(&outside, &[])?, explain, indices: whole }))
    }
}
