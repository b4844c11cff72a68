//! Slices at offsets that OpenCL can't pass to a kernel. The kernel gets copies of them.

use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;

use super::{Call, Place};
use crate::usage::overlap;
use crate::{Argument, Memory, Region, Slice, Stream};

impl Call {
    fn slices(&self) -> impl Iterator<Item = (usize, &Slice, Place)> + Clone {
        self.arguments.iter().zip(&self.places).enumerate().filter_map(|(index, (argument, &place))| match argument {
            Argument::Memory(slice) => Some((index, slice, place)),
            _ => None,
        })
    }

    /// A kernel that gets a copy of a slice would not see writes through an overlapping argument.
    pub(super) fn check_copies_are_faithful(&self) -> Result<(), String> {
        for (first, slice, place) in self.slices().filter(|(.., place)| place.unaligned) {
            let clashes = |(_, other, at): &(usize, &Slice, Place)| {
                Arc::ptr_eq(&slice.memory, &other.memory)
                    && slice.range != other.range
                    && overlap(&slice.range, &other.range)
                    && (place.write || at.write)
            };
            if let Some((second, ..)) = self.slices().find(clashes) {
                return Err(format!(
                    "can't take arguments {first} and {second} on this device: they overlap, one is writable, and \
                     {first} starts at an offset that OpenCL can't pass. Declare both const, or copy one"
                ));
            }
        }
        Ok(())
    }

    /// Runs the kernel on aligned copies of the unaligned slices, and copies back those that it may have written.
    #[cold]
    pub(super) fn run_on_copies(&self, stream: &Stream, waiter: &Waiter) -> Result<()> {
        fn region(slice: &Slice) -> Result<Region<'_>> {
            Region::of_memory(&slice.memory, slice.range.start, slice.range.len(), 1, slice.range.len())
        }
        let mut arguments = self.arguments.clone();
        let mut copies: Vec<(&Slice, Slice, bool)> = Vec::new();
        for (index, slice, place) in self.slices().filter(|(.., place)| place.unaligned) {
            let same = |other: &Slice| Arc::ptr_eq(&slice.memory, &other.memory) && slice.range == other.range;
            let at = copies.iter().position(|(original, ..)| same(original)).unwrap_or(copies.len());
            if at == copies.len() {
                let memory = Arc::new(Memory::new(&stream.gpu, slice.range.len(), waiter)?);
                let copy = Slice { memory, element: slice.element, range: 0..slice.range.len() };
                stream.copy(&region(&copy)?, &region(slice)?, waiter)?;
                copies.push((slice, copy, false));
            }
            copies[at].2 |= place.write;
            arguments[index] = Argument::Memory(Slice { element: slice.element, ..copies[at].1.clone() });
        }
        Self::new(self.program.clone(), self.kernel, self.grid, arguments)?.run(stream, waiter)?;
        // Once the kernel is queued, its results must follow.
        let mut written = copies.iter().filter(|(.., write)| *write);
        written.try_for_each(|(original, copy, _)| stream.copy_at_once(&region(original)?, &region(copy)?, waiter))
    }
}
