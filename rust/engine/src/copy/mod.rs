//! Copies in stream order: to and from the host, and within the device.
//!
//! A copy of pinned memory, or a small one, is a single command for the driver. A [large](large) one takes many, under
//! a reservation.

mod device;
mod download;
mod large;
mod upload;

use std::sync::Arc;

pub(crate) use device::DeviceCopy;
pub use download::Download;
use ferrogpu_device::backend::{Extent, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{Direction, HostMemory, HostSide};

use crate::profile::Activity;
use crate::queue::Position;
use crate::{Gpu, PinnedMemory, Region, Stream, wait};

/// The host's side of a copy, without gaps, and the byte at which it starts.
pub enum Host<'a> {
    Pageable(&'a dyn HostMemory, usize),
    Pinned(Arc<PinnedMemory>, usize),
}

/// A host side that has room for its region.
enum Checked<'a> {
    Pageable(HostSide<'a>),
    Pinned(Arc<PinnedMemory>, usize),
}

impl<'a> Host<'a> {
    fn check_room(&self, bytes: usize) -> Result<()> {
        let (size, offset) = match *self {
            Self::Pageable(memory, offset) => (memory.bytes(), offset),
            Self::Pinned(ref memory, offset) => (memory.bytes(), offset),
        };
        if offset.checked_add(bytes).is_none_or(|end| end > size) {
            return Err(Error::argument(format!("{bytes} bytes at offset {offset} don't fit host memory of {size}")));
        }
        Ok(())
    }

    /// Checks that there is room for `region`, and recognises views of pinned memory.
    fn checked(self, region: &Region) -> Result<Checked<'a>> {
        self.check_room(region.bytes())?;
        Ok(match self {
            Self::Pinned(memory, offset) => {
                region.gpu().check_owns(&memory.gpu, "pinned memory")?;
                Checked::Pinned(memory, offset)
            }
            Self::Pageable(memory, offset) => memory
                .fixed_address()
                .and_then(|address| PinnedMemory::containing(region.gpu(), address as usize + offset, region.bytes()))
                .map(|(pinned, offset)| Checked::Pinned(pinned, offset))
                .unwrap_or(Checked::Pageable(HostSide { memory, offset, pitch: region.extent.packed() })),
        })
    }
}

/// Memory for a detour on the device; `None` if there is no room for one.
fn unless_short<T>(allocated: Result<T>) -> Result<Option<T>> {
    allocated.map(Some).or_else(|error| if error.is_out_of_memory() { Ok(None) } else { Err(error) })
}

impl Gpu {
    /// Hands the driver a copy to or from the host that takes one command. `pinned` says if the program's own memory is.
    ///
    /// # Safety
    /// As for [`Backend::copy`](ferrogpu_device::backend::Backend::copy).
    #[inline]
    unsafe fn transfer(&self, queue: RawQueue, to: Place, from: Place, extent: Extent, pinned: bool) -> Result<()> {
        let activity = Activity::transfer(matches!(from, Place::Host { .. }), pinned, extent.bytes());
        // SAFETY: the queue and both places are live, and the extent fits both.
        unsafe { self.timed(queue, activity, || self.runtime.copy(queue, to, from, extent)) }
    }
}

impl Stream {
    fn check(&self, region: &Region) -> Result<()> {
        self.gpu.check_owns(region.gpu(), "memory or image")
    }

    /// Copies between `region` and `host`, and is done with `host` when it returns.
    pub fn transfer(&self, region: &Region, host: Host, upload: bool, waiter: &Waiter) -> Result<()> {
        self.check(region)?;
        let direction = if upload { Direction::Upload } else { Direction::Download };
        match host.checked(region)? {
            _ if region.bytes() == 0 => Ok(()),
            Checked::Pinned(memory, offset) => {
                let end = waiter.once(|| self.queue_pinned(region, &memory, offset, direction, waiter))?;
                wait::for_any(&[&end], waiter)
            }
            Checked::Pageable(from) if upload => self.upload(region, from, false, waiter),
            Checked::Pageable(to) => self.download(to, region, waiter),
        }
    }

    fn queue_pinned(
        &self,
        region: &Region,
        memory: &PinnedMemory,
        offset: usize,
        direction: Direction,
        waiter: &Waiter,
    ) -> Result<Position> {
        let host =
            Place::Host { address: memory.pages().address().wrapping_add(offset), pitch: region.extent.packed() };
        let ((to, from), upload) = (direction.orient(region.place, host), direction == Direction::Upload);
        let accesses = [region.access(upload), memory.resource.access(offset..offset + region.bytes(), !upload)];
        self.order().enqueue(&self.open, &accesses, waiter, |commands| {
            commands.expect_wait();
            // SAFETY: both sides have been checked, and neither is freed before its logged commands are done.
            unsafe { self.gpu.transfer(commands.raw(), to, from, region.extent, true) }?;
            Ok(self.position(commands.number()))
        })
    }
}
