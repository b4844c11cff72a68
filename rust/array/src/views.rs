//! Other shapes for the same elements.

use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::layout::{Dims, Layout, checked_size};
use crate::operations::indexing::{SelectedAxis, Selection};
use crate::{Array, Arrays, DType, Detached, Graph, Value};

/// One entry between NumPy's square brackets.
#[derive(Clone, Copy)]
pub enum Index<'a> {
    At(i64),
    Slice {
        start: Option<i64>,
        stop: Option<i64>,
        step: i64,
    },
    NewAxis,
    /// All the axes that the other entries leave.
    Rest,
    /// Indices along one axis, or a mask over as many as it has.
    Array(&'a Array),
}

impl<'a> Index<'a> {
    pub(crate) fn array(&self) -> Option<&'a Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// How many axes of the array this takes.
    fn rank(&self) -> usize {
        match self {
            Self::Array(mask) if mask.dtype() == DType::Bool => mask.shape().len(),
            Self::At(_) | Self::Slice { .. } | Self::Array(_) => 1,
            Self::NewAxis | Self::Rest => 0,
        }
    }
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
    /// The view that entries without arrays give.
    pub fn index(&self, indices: &[Index]) -> Result<Self> {
        self.select(indices).map(|(view, _)| view)
    }

    /// The view that all entries but the arrays give, and where in that the arrays select.
    pub(crate) fn select(&self, indices: &[Index]) -> Result<(Self, Selection)> {
        let named: usize = indices.iter().map(Index::rank).sum();
        let Some(rest) = self.shape().len().checked_sub(named) else {
            return Err(Error::argument(format!("{named} indices are too many for the shape {:?}", self.shape())));
        };
        if indices.iter().filter(|index| matches!(index, Index::Rest)).count() > 1 {
            return Err(Error::argument("only one index can stand for the rest of the axes"));
        }
        let (mut own, mut offset) = (self.layout.axes().enumerate(), self.layout.offset);
        let mut axes: SmallVec<[(i64, i64); 4]> = SmallVec::new();
        let mut selection = Selection::default();
        for &index in indices {
            match index {
                Index::Array(selector) => {
                    let (in_view, in_array) = (axes.len(), own.clone().next().map_or(0, |axis| axis.0));
                    axes.extend(own.by_ref().take(index.rank()).map(|(_, axis)| axis));
                    let lengths = axes[in_view..].iter().map(|axis| &axis.0);
                    if selector.dtype() == DType::Bool && !lengths.eq(selector.shape()) {
                        let (given, shape) = (selector.shape(), self.shape());
                        return Err(Error::argument(format!(
                            "a mask of bool {given:?} can't select from the shape {shape:?} at axis {in_array}"
                        )));
                    }
                    // As in NumPy, a mask without axes selects along a new one.
                    axes.extend((index.rank() == 0).then_some((1, 0)));
                    selection.axes.push(SelectedAxis { in_view, in_array });
                }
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
        // The axes of the indices stand where the arrays did, unless a slice lies between those or the single positions.
        let selects = |index: &&Index| matches!(index, Index::Array(_) | Index::At(_));
        let mut after = indices.iter().skip_while(|it| !selects(it)).skip_while(selects);
        selection.place = selection.axes.first().filter(|_| !after.any(|it| selects(&it))).map_or(0, |it| it.in_view);
        checked_size(&layout.shape).map(|_| (self.view(layout), selection))
    }
}

impl Arrays<'_> {
    /// The elements that entries between square brackets select, of which some are arrays.
    pub fn selected(&self, array: &Array, entries: &[Index]) -> Result<Array> {
        const REFUSAL: &str = "get with a mask or with indices gives a new array, so a write would not reach the array \
            that this came from. Write that one with set(selector, values), or write a copy() of this one";
        let (view, selection) = array.select(entries)?;
        let arrays: SmallVec<[_; 3]> = [&view].into_iter().chain(entries.iter().filter_map(Index::array)).collect();
        self.call_for_one(&arrays, |values| {
            let selected = match (values, selection.axes.first().map(|axis| axis.in_view)) {
                ([view, mask], Some(0)) if mask.dtype() == DType::Bool && mask.rank() > 0 => self.filter(view, mask),
                _ => {
                    let (selection, indices) = self.without_masks(&selection, &values[1..])?;
                    self.look_up_at(&values[0], &selection, &indices)
                }
            };
            Ok(Detached(selected?, REFUSAL))
        })
    }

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
