//! Looking elements up by an array of indices.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use crate::graph::{Node, Operand, Operands};
use crate::layout::{Dims, Layout, axis_in, checked_size};
use crate::views::out_of_range;
use crate::{Array, Arrays, DType, Number, Op, Reduction};

impl Arrays<'_> {
    /// What NumPy's `take` gives: the indices' axes stand in the place of `axis`.
    pub fn take(&self, array: &Array, indices: &Array, axis: i64) -> Result<Array> {
        let (axis, node) = (axis_in(axis, array.rank())?, array.node());
        self.gather(node, &self.addresses(array, indices, axis)?)
    }

    /// The node's elements at positions that are known to lie within it. This is a pending step like any other.
    pub(crate) fn gather(&self, node: Arc<Node>, positions: &Array) -> Result<Array> {
        let (dtype, last) = (node.dtype, Number::Integer((self.store(&node)?.length - 1).into()));
        let operands = [Operand::Table(node), positions.operand(DType::I64), Operand::Number(last, DType::I64)];
        self.pending(Op::Gather, [dtype; 2], positions.shape().into(), Operands::from_iter(operands))
    }

    /// The position in the array's node of each element that the indices select along an axis. Waits to check them.
    pub(crate) fn addresses(&self, array: &Array, indices: &Array, axis: usize) -> Result<Array> {
        self.check_owns(indices)?;
        if !indices.dtype().is_integer() {
            return Err(Error::argument(format!("indices must be integers, not {}", indices.dtype())));
        }
        // What is checked is then what is used, whatever writes the indices meanwhile.
        let indices = &Array::of(indices.node(), &[]).view(indices.layout.clone());
        let (length, stride) = (array.shape()[axis], array.layout.strides[axis]);
        self.will_reread(indices);
        self.check_indices(indices, axis, length)?;
        let indices = self.with_type(indices, DType::I64)?;
        let from_start =
            self.choose(&self.binary(Op::Less, &indices, 0)?, &self.binary(Op::Add, &indices, length)?, &indices)?;
        let offsets = self.binary(Op::Multiply, &from_start, stride)?;

        let own = array.layout.axes();
        let selected = indices.shape().iter().map(|&length| (length, 0));
        let starts = Layout::of(own.clone().take(axis).chain(selected).chain(own.skip(axis + 1)), array.layout.offset);
        checked_size(&starts.shape)?;
        let trailing = std::iter::repeat_n(1, array.rank() - axis - 1);
        let offsets = self.reshape(&offsets, &indices.shape().iter().copied().chain(trailing).collect::<Dims>())?;
        self.binary(Op::Add, &self.positions(starts)?, &offsets)
    }

    fn check_indices(&self, indices: &Array, axis: usize, length: i64) -> Result<()> {
        let (low, high) = (self.binary(Op::Less, indices, -length)?, self.binary(Op::GreaterEqual, indices, length)?);
        let outside = self.binary(Op::Or, &low, &high)?;
        if indices.size() == 0 || self.item(&self.reduce(Reduction::Any, &outside, &[])?)? == Number::Bool(false) {
            return Ok(());
        }
        Err(out_of_range(self.item(&self.filter(indices, &outside)?.along(0, 0, 1, 1))?, axis, length))
    }
}
