//! Splits a fusion into what decides the kernel's text, and what is passed to it.

use std::sync::Arc;

use ferrogpu_device::kernel::Scalar;
use ferrogpu_engine::{Argument, Arguments};
use smallvec::SmallVec;

use super::{Fusion, Leaf, Step};
use crate::DType;
use crate::buffer::Buffer;
use crate::launch::pointer;

/// Up to here kernels count in 32 bits, with room for their loops to step past the end.
const NARROW: i64 = (1 << 31) - (1 << 26);

/// How the lanes of one load lie in a leaf.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Access {
    /// Side by side and aligned, so that one instruction moves them.
    Vector,
    /// The same, in a leaf without gaps, which needs no coordinates.
    DenseVector,
    /// Side by side in such a leaf, and not aligned.
    Dense,
    /// All are the same element.
    Splat,
    /// The last stride apart.
    Strided,
    /// Anywhere, since a load may run over the end of a row.
    Scattered,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) results: SmallVec<[u16; 2]>,
    /// The type is `None` for positions.
    pub(super) leaves: SmallVec<[(Option<DType>, Access); 8]>,
    pub(super) has_target: bool,
    pub(super) rank: usize,
    pub(super) lanes: i64,
    pub(super) is_wide: bool,
}

impl Leaf {
    fn offset(&self) -> i64 {
        self.layout.offset + self.buffer.as_ref().map_or(0, |buffer| buffer.start)
    }

    fn access(&self, lanes: i64, aligned: bool, stays_in_row: bool) -> Access {
        let is_whole = |elements: i64| elements % lanes == 0;
        // Memory that other code allocated may start anywhere.
        let starts_well = self.buffer.as_ref().is_none_or(|buffer| buffer.memory.buffer().0.is_multiple_of(16));
        let is_aligned = aligned && starts_well && is_whole(self.offset());
        match self.layout.strides.split_last() {
            _ if self.layout.is_dense() && is_aligned => Access::DenseVector,
            _ if self.layout.is_dense() => Access::Dense,
            _ if !stays_in_row => Access::Scattered,
            Some((0, _)) => Access::Splat,
            Some((1, outer)) if is_aligned && outer.iter().copied().all(is_whole) => Access::Vector,
            _ => Access::Strided,
        }
    }
}

/// A multiplier and a shift that divide any number below 2^31 by `length`.
fn reciprocal(length: i64) -> [i64; 2] {
    let shift = 31 + (length as u64).next_power_of_two().ilog2();
    [(1_u64 << shift).div_ceil(length as u64) as i64, shift.into()]
}

impl Fusion {
    /// Adds the arguments in the order in which `text` declares them, and the buffers that they name.
    pub fn bind(
        mut self,
        lanes: i64,
        line: i64,
        arguments: &mut Arguments,
        held: &mut SmallVec<[Arc<Buffer>; 4]>,
    ) -> Plan {
        self.merge_axes();
        let rank = self.shape.len();
        let (row, aligned) = (self.shape[rank - 1], line % lanes == 0 || line == self.size());
        let stays_in_row = rank == 1 || row % line == 0 || aligned && row % lanes == 0;
        let end = |leaf: &Leaf| leaf.layout.end() - leaf.layout.offset + leaf.offset();
        let is_wide = self.size() > NARROW || self.leaves.iter().any(|leaf| end(leaf) > NARROW);
        let integer = |value| Argument::Scalar(Scalar::I64, value);

        for &length in &self.shape[1..] {
            arguments.push(integer(length));
            arguments.extend((!is_wide).then(|| reciprocal(length)).into_iter().flatten().map(integer));
        }
        let mut leaves = SmallVec::new();
        for leaf in &self.leaves {
            let access = leaf.access(lanes, aligned, stays_in_row);
            leaves.push((leaf.buffer.as_ref().map(|buffer| buffer.dtype), access));
            arguments.extend(leaf.buffer.as_deref().map(pointer));
            arguments.push(integer(leaf.offset()));
            arguments.extend(leaf.layout.strides[..access.strides(rank)].iter().copied().map(integer));
        }
        for table in &self.tables {
            arguments.extend([pointer(table), integer(table.start)]);
        }
        self.numbers.iter().for_each(|&(number, dtype)| number.pass(dtype, arguments));
        held.extend(self.buffers().cloned());
        Plan { steps: self.steps, results: self.results, leaves, has_target: self.has_target, rank, lanes, is_wide }
    }
}

impl Access {
    /// How many strides are arguments. Those that the access implies are not.
    pub fn strides(self, rank: usize) -> usize {
        match self {
            Self::DenseVector | Self::Dense => 0,
            Self::Vector | Self::Splat => rank - 1,
            Self::Strided | Self::Scattered => rank,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_exactly() {
        for length in [2, 3, 7, 641, 1 << 16, 1_000_003, (1 << 30) + 1, NARROW] {
            let [multiplier, shift] = reciprocal(length);
            assert!(u32::try_from(multiplier).is_ok());
            let top = i64::from(i32::MAX);
            for number in [0, length - 1, length, top / length * length - 1, top / length * length, top] {
                assert_eq!((number * multiplier) >> shift, number / length, "{number} / {length}");
            }
        }
    }
}
