//! Copies within the device.

use ferrogpu_device::backend::{Extent, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::order::{Accesses, Reservation};
use crate::profile::Activity;
use crate::queue::Position;
use crate::{Gpu, Memory, Region, Stream};

/// A checked copy between two regions, which must outlive it.
pub(crate) struct DeviceCopy {
    /// One, or two if the bytes go through `_between`.
    moves: SmallVec<[(Place, Place, Extent); 2]>,
    pub accesses: Accesses,
    _between: Option<Memory>,
}

// SAFETY: none of the places is on the host, so they hold handles and no pointers.
unsafe impl Send for DeviceCopy {}
// SAFETY: as above.
unsafe impl Sync for DeviceCopy {}

/// The one driver command that copies `from` over `to`, if their shapes allow it.
fn single_move(to: &Region, from: &Region) -> Option<(Place, Place, Extent)> {
    [to.extent, from.extent].into_iter().find_map(|extent| Some((to.shaped(extent)?, from.shaped(extent)?, extent)))
}

impl DeviceCopy {
    pub fn plan(to: &Region, from: &Region, waiter: &Waiter) -> Result<Self> {
        if to.bytes() != from.bytes() {
            return Err(Error::argument(format!("can't copy {} bytes over {}", from.bytes(), to.bytes())));
        }
        let (mut moves, mut accesses, mut between) = (SmallVec::new(), Accesses::new(), None);
        if to.bytes() > 0 {
            accesses.extend([to.access(true), from.access(false)]);
            moves.extend(single_move(to, from).filter(|_| !to.overlaps(from)));
        }
        if to.bytes() > 0 && moves.is_empty() {
            let flat = Region::all_of(between.insert(Memory::uninitialized(to.gpu(), to.bytes(), waiter)?))?;
            // Flat memory takes any shape.
            moves.extend([single_move(&flat, from), single_move(to, &flat)].into_iter().flatten());
            accesses.push(flat.access(true));
        }
        Ok(Self { moves, accesses, _between: between })
    }

    /// # Safety
    /// Both regions must still be open, and `queue` must be a live queue of `gpu`.
    pub unsafe fn queue(&self, gpu: &Gpu, queue: RawQueue) -> Result<()> {
        // SAFETY: each move lies within its checked regions, which don't overlap.
        self.moves.iter().try_for_each(|&(to, from, extent)| unsafe {
            gpu.timed(queue, Activity::device_copy(extent.bytes()), || gpu.runtime.copy(queue, to, from, extent))
        })
    }

    /// Queues the copy as a step of `command`, right after planning it.
    pub fn submit(self, stream: &Stream, command: &Reservation) -> Result<Position> {
        command.submit(&stream.open, &self.accesses, |commands| {
            // SAFETY: the caller still holds the regions that it planned with.
            unsafe { self.queue(&stream.gpu, commands.raw()) }.map(|()| stream.position(commands.number()))
        })
    }
}

impl Stream {
    /// Queues a copy within the device. The regions may overlap.
    pub fn copy(&self, to: &Region, from: &Region, waiter: &Waiter) -> Result<()> {
        self.check(to)?;
        self.check(from)?;
        let copy = DeviceCopy::plan(to, from, waiter)?;
        if copy.moves.is_empty() {
            return Ok(());
        }
        // SAFETY: the regions' borrows keep them open, and the queue is the stream's.
        self.enqueue(&copy.accesses, waiter, |queue| unsafe { copy.queue(&self.gpu, queue) })
    }
}
