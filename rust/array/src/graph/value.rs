//! A value, and other views of its elements.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::{Error, Result};

use super::{Node, Operand, State, Stored};
use crate::DType;
use crate::buffer::Buffer;
use crate::layout::{Axes, Layout};

/// A view of a node. Unlike an array's, its elements never change.
#[derive(Clone)]
pub struct Value {
    pub(crate) node: Arc<Node>,
    pub(crate) layout: Layout,
}

impl Value {
    /// The elements of a buffer that no other call knows.
    pub(crate) fn of(buffer: Buffer, shape: &[i64]) -> Self {
        Self { node: Node::stored(buffer, None), layout: Layout::dense(shape) }
    }

    pub(crate) fn dtype(&self) -> DType {
        self.node.dtype
    }

    pub(crate) fn shape(&self) -> &[i64] {
        &self.layout.shape
    }

    pub(crate) fn rank(&self) -> usize {
        self.layout.shape.len()
    }

    pub(crate) fn size(&self) -> i64 {
        self.layout.size()
    }

    /// Whether this may leave out some of its node's elements.
    pub(crate) fn is_part(&self) -> bool {
        self.layout.distinct_size() < self.node.length || self.layout.without_repeats().repeats()
    }

    pub(crate) fn check_ordered(&self) -> Result<()> {
        match self.dtype() {
            dtype if dtype.is_complex() => {
                Err(Error::argument(format!("{dtype} has no order; take abs() or real() first")))
            }
            _ => Ok(()),
        }
    }

    /// Whether this has each of its node's elements once, in their order.
    pub(crate) fn is_whole(&self) -> bool {
        self.size() == self.node.length && self.layout.is_dense()
    }

    /// How many elements of a mask are true, if an earlier call has waited to learn that.
    pub(crate) fn known_trues(&self) -> Option<i64> {
        Some(self.node.trues.load(Relaxed)).filter(|&count| count >= 0 && self.is_whole())
    }

    pub(crate) fn note_trues(&self, count: i64) {
        if self.is_whole() && !self.may_change_unseen() {
            self.node.trues.store(count, Relaxed);
        }
    }

    /// Whether this is less than half of a pending step, which may be far too large to store.
    pub(crate) fn is_part_of_step(&self) -> bool {
        2 * self.layout.distinct_size() < self.node.length && self.node.as_pending().is_some_and(|it| it.is_step())
    }

    /// Whether other code has the address of the elements, and so can write them without the engine's knowing.
    pub(crate) fn may_change_unseen(&self) -> bool {
        self.node.serial == 0
            && matches!(&*self.node.state(), State::Stored(Stored { buffer, snapshot: Some(_) }) if buffer.memory.is_shared())
    }

    pub(crate) fn into_operand(self) -> Operand {
        let dtype = self.dtype();
        Operand::Elements(self.node, self.layout, dtype)
    }

    /// The elements for a step or a kernel that takes them as `dtype`.
    pub(crate) fn operand(&self, dtype: DType) -> Operand {
        Operand::Elements(self.node.clone(), self.layout.clone(), dtype)
    }

    /// Says that a later schedule will read this too, so that the first stores it if it fits.
    pub(crate) fn will_reread(&self) {
        self.node.hints.open_use();
    }

    pub(crate) fn view(&self, layout: Layout) -> Self {
        Self { node: self.node.clone(), layout }
    }

    /// `count` elements along an axis, from `first` in steps of `step`. All must lie within it.
    pub(crate) fn along(&self, axis: usize, first: i64, count: i64, step: i64) -> Self {
        self.view(self.layout.along(axis, first, count, step))
    }

    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        self.view(self.layout.permuted(order))
    }

    pub(crate) fn move_axis(&self, from: usize, to: usize) -> Self {
        self.permuted(&Self::order_moving(self.rank(), from, to))
    }

    /// The order of so many axes in which one has moved to another place.
    pub(crate) fn order_moving(rank: usize, from: usize, to: usize) -> Axes {
        let mut order: Axes = (0..rank).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        order
    }

    pub(crate) fn with_new_axis(&self, axis: usize) -> Self {
        self.view(self.layout.with_new_axis(axis))
    }

    /// With new last axes of those lengths, along which the elements repeat.
    pub(crate) fn repeated_along(&self, lengths: &[i64]) -> Self {
        self.view(Layout::of(self.layout.axes().chain(lengths.iter().map(|&length| (length, 0))), self.layout.offset))
    }

    pub(crate) fn broadcast(&self, shape: &[i64]) -> Result<Self> {
        self.layout.broadcast(shape).map(|layout| self.view(layout))
    }
}
