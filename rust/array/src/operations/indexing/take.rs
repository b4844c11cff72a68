//! Looking elements up by an array of indices.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use crate::check::Check;
use crate::graph::{Expression, Operand, Work};
use crate::layout::{Layout, axis_in, checked_size};
use crate::views::out_of_range;
use crate::{Arrays, DType, Detached, Graph, Number, Op, Value};

/// A lookup in a pending table computes the elements that it finds, unless that takes more steps than these.
const MOST_STEPS_IN_LOOKUP: u32 = 24;

impl Arrays<'_> {
    /// What lies at the indices along an axis, in whose place their own axes then stand.
    pub fn take(&self, array: &Value, indices: &Value, axis: i32) -> Result<Value> {
        let axis = axis_in(axis, array.rank())?;
        let length = array.shape()[axis];
        self.index_check(indices, axis, length)?.iter().try_for_each(|check| self.verify(check))?;
        self.extract(self.gather(array, &self.addresses(array, indices, axis)?)?, array)
    }

    /// `filter` for bools, and `take` along the first axis for integers. The result is no view, and so refuses writes: use
    /// `set`.
    #[doc(alias = "get")]
    pub fn select(&self, array: &Value, selector: &Value) -> Result<Detached> {
        const REFUSAL: &str = "get with a mask or with indices gives a new array, so a write would not reach the array \
            that this came from. Write that one with set(selector, values), or write a copy() of this one";
        let selected =
            if selector.dtype() == DType::Bool { self.filter(array, selector) } else { self.take(array, selector, 0) };
        Ok(Detached(selected?, REFUSAL))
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

    fn look_up(&self, table: &Value, positions: &Value, steps_left: &mut u32) -> Result<Value> {
        let (dtype, [first, last]) = (table.dtype(), [table.layout.first(), table.layout.end() - 1]);
        // Storing the table would compute mostly elements that nobody asks for.
        let is_worth_it = |_: &Arc<Expression>| 2 * positions.size() <= table.node.length && *steps_left > 0;
        let pending = table.node.as_pending().filter(is_worth_it);
        let Some(Expression { work: Work::Map(function, domain), operands, .. }) = pending.as_deref() else {
            let [first, last] = [first, last].map(Operand::integer);
            let operands = [Operand::Table(table.node.clone()), positions.operand(DType::I64), first, last];
            return self.step(Op::Gather, [dtype; 2], positions.shape().into(), operands);
        };
        *steps_left -= 1;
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

    /// The position in the array's node of each element that the indices select along an axis.
    pub(crate) fn addresses(&self, array: &Value, indices: &Value, axis: usize) -> Result<Value> {
        let (length, stride) = (array.shape()[axis], array.layout.strides[axis]);
        let indices = self.with_type(indices, DType::I64)?;
        let from_start =
            self.choose(&self.binary(Op::Less, &indices, 0)?, &self.binary(Op::Add, &indices, length)?, &indices)?;
        let offsets = self.binary(Op::Multiply, &from_start, stride)?;

        let own = array.layout.axes();
        let selected = indices.shape().iter().map(|&length| (length, 0));
        let starts = Layout::of(own.clone().take(axis).chain(selected).chain(own.skip(axis + 1)), array.layout.offset);
        checked_size(&starts.shape)?;
        self.binary(Op::Add, &self.positions(starts)?, &offsets.repeated_along(&vec![1; array.rank() - axis - 1]))
    }

    /// Its fault has the bits of an index that is out of range. `None` if all are known to be in range.
    pub(crate) fn index_check(&self, indices: &Value, axis: usize, length: i64) -> Result<Option<Check>> {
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
        let (low, high) = (self.binary(Op::Less, indices, -length)?, self.binary(Op::GreaterEqual, indices, length)?);
        let outside = self.choose(&self.binary(Op::Or, &low, &high)?, &self.cast(indices, DType::U64)?, 0)?;
        let is_unsigned = indices.dtype() == DType::U64;
        let explain = Arc::new(move |bits: Number| {
            out_of_range(if is_unsigned { bits.integer() } else { (bits.integer() as i64).into() }, axis, length)
        });
        let whole = (!indices.is_part()).then(|| (indices.node.clone(), length));
        Ok(Some(Check { fault: self.max(&outside, &[])?, explain, indices: whole }))
    }
}
