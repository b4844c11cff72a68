//! Looking elements up by an array of indices.

use std::slice;
use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use super::{SelectedAxis, Selection};
use crate::graph::{Expression, Operand, Work};
use crate::layout::{Layout, axis_in};
use crate::{Arrays, DType, Graph, Number, Op, Value};

/// A lookup in a pending table computes the elements that it finds, unless that takes more steps than these. Those
/// that find the operands' elements count too, since their divisions are slow to compile.
const MOST_STEPS_IN_LOOKUP: usize = 32;

impl Arrays<'_> {
    /// What lies at the indices along an axis, in whose place their own axes then stand.
    pub fn take(&self, array: &Value, indices: &Value, axis: i32) -> Result<Value> {
        self.look_up_at(array, &Selection::along(axis_in(axis, array.rank())?), slice::from_ref(indices))
    }

    /// For each line along an axis, the elements at that line's own indices, such as those from `argsort`. The indices have
    /// as many axes as this array, and broadcast against its other ones.
    pub fn take_along_axis(&self, array: &Value, indices: &Value, axis: i32) -> Result<Value> {
        let axis = axis_in(axis, array.rank())?;
        let fits =
            |at: usize| at == axis || [1, array.shape()[at]].contains(&indices.shape()[at]) || array.shape()[at] == 1;
        if indices.rank() != array.rank() || !(0..array.rank()).all(fits) {
            let (given, own) = (indices.shape(), array.shape());
            return Err(Error::argument(format!("indices of the shape {given:?} don't fit {own:?} along axis {axis}")));
        }
        self.check_indices(array, &Selection::along(axis), slice::from_ref(indices))?;
        self.extract(self.gather_along(array, indices, axis)?, array)
    }

    /// The same selection with an array of indices for each axis of each mask.
    pub(crate) fn without_masks(&self, selection: &Selection, selectors: &[Value]) -> Result<(Selection, Vec<Value>)> {
        let (mut plain, mut all) = (Selection { place: selection.place, ..Selection::default() }, Vec::new());
        for (&SelectedAxis { in_view, in_array }, selector) in selection.axes.iter().zip(selectors) {
            let indices = if selector.dtype() == DType::Bool {
                // The view has a new axis of length 1 for a mask that has none.
                self.nonzero(&if selector.rank() == 0 { selector.with_new_axis(0) } else { selector.clone() })?
            } else {
                vec![selector.clone()]
            };
            let axes = (0..indices.len()).map(|at| SelectedAxis { in_view: in_view + at, in_array: in_array + at });
            plain.axes.extend(axes);
            all.extend(indices);
        }
        Ok((plain, all))
    }

    pub(crate) fn look_up_at(&self, view: &Value, selection: &Selection, indices: &[Value]) -> Result<Value> {
        self.check_indices(view, selection, indices)?;
        let positions = self.addresses(view, selection, indices)?;
        self.extract(self.gather(view, &positions)?, view)
    }

    fn check_indices(&self, view: &Value, selection: &Selection, indices: &[Value]) -> Result<()> {
        // A repeated call must wait for the same checks, though some of the indices are known to be good by then.
        self.verify_all(&self.waiter.once(|| self.index_checks(view, selection, indices))?)
    }
}

impl Graph<'_> {
    /// The elements at positions in a table's node. One that lies outside the table's view gives some other element. This is a
    /// pending step like any other.
    pub(crate) fn gather(&self, table: &Value, positions: &Value) -> Result<Value> {
        if positions.size() == 0 {
            return self.full(Number::Integer(0), table.dtype(), positions.shape());
        }
        self.look_up(table, &self.with_type(positions, DType::I64)?, &mut { MOST_STEPS_IN_LOOKUP })
    }

    /// As `take_along_axis`, for indices that are known to be good.
    pub(crate) fn gather_along(&self, array: &Value, indices: &Value, axis: usize) -> Result<Value> {
        let starts = self.positions(array.layout.along(axis, 0, 1, 1))?;
        self.gather(array, &self.binary(Op::Add, &starts, &self.offsets(array, axis, indices)?)?)
    }

    fn look_up(&self, table: &Value, positions: &Value, steps_left: &mut usize) -> Result<Value> {
        let (dtype, [first, last]) = (table.dtype(), [table.layout.first(), table.layout.end() - 1]);
        // Storing the table would compute mostly elements that nobody asks for.
        let is_worth_it =
            |work: &Arc<Expression>| 2 * positions.size() <= table.node.length && steps_in_lookup(work) <= *steps_left;
        let pending = table.node.as_pending().filter(is_worth_it);
        let Some(Expression { work: Work::Map(function, domain), operands, .. }) = pending.as_deref() else {
            let [first, last] = [first, last].map(Operand::integer);
            let operands = [Operand::Table(table.node.clone()), positions.operand(DType::I64), first, last];
            return self.step(Op::Gather, [dtype; 2], positions.shape().into(), operands);
        };
        *steps_left -= pending.as_deref().map_or(0, steps_in_lookup);
        let found = |operand: &Operand| match operand {
            Operand::Elements(node, layout, dtype) => {
                let own = Value { node: node.clone(), layout: layout.clone() };
                Ok(self.look_up(&own, &self.located(layout, positions)?, steps_left)?.operand(*dtype))
            }
            Operand::Positions(layout) => Ok(self.located(layout, positions)?.operand(DType::I64)),
            other => Ok(other.clone()),
        };
        let operands = operands.iter().map(found).collect::<Result<Vec<_>>>()?;
        self.step(function.clone(), [*domain, dtype], positions.shape().into(), operands)
    }

    /// The positions of the elements of a layout that have those numbers in row-major order.
    fn located(&self, layout: &Layout, numbers: &Value) -> Result<Value> {
        if layout.is_dense() {
            return if layout.offset == 0 { Ok(numbers.clone()) } else { self.binary(Op::Add, numbers, layout.offset) };
        }
        let mut position = self.full(Number::Integer(layout.offset.into()), DType::I64, numbers.shape())?;
        for ((length, stride), unit) in layout.axes().zip(Layout::dense(&layout.shape).strides).filter(|it| it.0.1 != 0)
        {
            let coordinate = self.binary(Op::Remainder, &self.binary(Op::FloorDivide, numbers, unit)?, length)?;
            position = self.binary(Op::Add, &position, &self.binary(Op::Multiply, &coordinate, stride)?)?;
        }
        Ok(position)
    }
}

/// The step itself, and two divisions for each axis of each operand whose elements don't lie in order.
fn steps_in_lookup(work: &Expression) -> usize {
    let unordered = work.operands.iter().filter_map(Operand::layout).filter(|layout| !layout.is_dense());
    1 + 2 * unordered.flat_map(|layout| &layout.strides).filter(|&&stride| stride != 0).count()
}
