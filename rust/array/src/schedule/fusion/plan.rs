//! Splits a fusion into what decides the kernel's text, and what is passed to it.

use smallvec::SmallVec;

use super::{Action, Fusion, Leaf, Step};
use crate::schedule::launch::{Kind, Launch, Name};
use crate::{DType, Number};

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
        self.layout.offset + self.slot.map_or(0, |slot| slot.start)
    }

    fn access(&self, lanes: i64, aligned: bool, stays_in_row: bool) -> Access {
        let is_whole = |elements: i64| elements % lanes == 0;
        let is_aligned = aligned && self.slot.is_none_or(|slot| slot.is_aligned) && is_whole(self.offset());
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
    /// Adds the parameters of `load` and `store` to a launch, under the names that `text` uses.
    pub fn bind(mut self, lanes: i64, line: i64, launch: &mut Launch) -> Plan {
        self.merge_axes();
        let rank = self.shape.len();
        let (row, aligned) = (self.shape[rank - 1], line % lanes == 0 || line == self.size());
        let stays_in_row = rank == 1 || row % line == 0 || aligned && row % lanes == 0;
        let end = |leaf: &Leaf| leaf.layout.end() - leaf.layout.offset + leaf.offset();
        let is_wide = self.size() > NARROW || self.leaves.iter().any(|leaf| end(leaf) > NARROW);
        let name = |word, number: usize| Name(word, Some(number as u16), None);

        for (axis, &length) in self.shape.iter().enumerate().skip(1) {
            launch.pass(name("length", axis), Kind::Index, length);
            if !is_wide {
                let [multiplier, shift] = reciprocal(length);
                launch.pass(name("multiplier", axis), Kind::Uint, multiplier).pass(
                    name("shift", axis),
                    Kind::Int,
                    shift,
                );
            }
        }
        let mut leaves = SmallVec::new();
        for (index, leaf) in self.leaves.iter().enumerate() {
            let access = leaf.access(lanes, aligned, stays_in_row);
            leaves.push((leaf.slot.map(|slot| slot.dtype), access));
            if let Some(slot) = leaf.slot {
                let kind = if self.has_target && index + 1 == self.leaves.len() { Kind::Output } else { Kind::Input };
                launch.pass(name("memory", index), kind, slot.memory as i64);
            }
            launch.pass(name("offset", index), Kind::Index, leaf.offset());
            for (axis, &stride) in (0..).zip(&leaf.layout.strides[..access.strides(rank)]) {
                launch.pass(Name("stride", Some(index as u16), Some(axis)), Kind::Index, stride);
            }
        }
        for (index, table) in self.tables.iter().enumerate() {
            launch.pass(name("table", index), Kind::Input, table.memory as i64);
            launch.pass(name("start", index), Kind::Long, table.start);
        }
        let number_steps = self.steps.iter().enumerate().filter(|(_, step)| step.action == Action::Number);
        for ((index, step), &number) in number_steps.zip(&self.numbers) {
            launch.pass_number(name("number", index), number, step.dtype);
            if step.dtype.is_complex() {
                launch.pass_number(name("imaginary", index), Number::Float(number.imaginary()), step.dtype);
            }
        }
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
