//! Looking elements up by an array of indices.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::{Layout, axis_in, checked_size};
use crate::views::out_of_range;
use crate::{Arrays, DType, Detached, Graph, Number, Op, Value};

impl Arrays<'_> {
    /// What lies at the indices along an axis, in whose place their own axes then stand.
    pub fn take(&self, array: &Value, indices: &Value, axis: i32) -> Result<Value> {
        let axis = axis_in(axis, array.rank())?;
        let length = array.shape()[axis];
        if let Some(worst) = self.worst_index(indices, axis, length)? {
            Graph::check_worst_index(self.numbers(&worst)?[0], indices.dtype(), axis, length)?;
        }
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
        let dtype = table.dtype();
        if positions.size() == 0 {
            return self.full(Number::Integer(0), dtype, positions.shape());
        }
        let [first, last] = [table.layout.first(), table.layout.end() - 1].map(Operand::integer);
        let operands = [Operand::Table(table.node.clone()), positions.operand(DType::I64), first, last];
        self.step(Op::Gather, [dtype; 2], positions.shape().into(), operands)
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

    /// One number, which has the bits of an index that is out of range, or is 0 if none is. `None` if there are no indices.
    pub(crate) fn worst_index(&self, indices: &Value, axis: usize, length: i64) -> Result<Option<Value>> {
        if !indices.dtype().is_integer() {
            return Err(Error::argument(format!("indices must be integers, not {}", indices.dtype())));
        }
        if indices.size() == 0 {
            return Ok(None);
        }
        if length == 0 {
            return Err(Error::argument(format!("every index is out of range for axis {axis} of length 0")));
        }
        indices.will_reread();
        let (low, high) = (self.binary(Op::Less, indices, -length)?, self.binary(Op::GreaterEqual, indices, length)?);
        let outside = self.choose(&self.binary(Op::Or, &low, &high)?, &self.cast(indices, DType::U64)?, 0)?;
        self.max(&outside, &[]).map(Some)
    }

    /// Fails unless the [worst index](Self::worst_index) of that type is 0.
    pub(crate) fn check_worst_index(worst: Number, dtype: DType, axis: usize, length: i64) -> Result<()> {
        match worst.integer() {
            0 => Ok(()),
            bits if dtype == DType::U64 => Err(out_of_range(bits, axis, length)),
            bits => Err(out_of_range(bits as i64, axis, length)),
        }
    }
}
