//! Copies that take one command and one thread.

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Extent, Place};
use ferrogpu_device::wait::Waiter;
use smallvec::SmallVec;

use crate::dma::Dma;
use crate::host::{Packing, Task};
use crate::pool::{Lease, Need, Size};
use crate::{Direction, HostSide};

/// Gives `send` a copy of the host's rows, for an upload that travels within its command, and so needs no chunk.
///
/// # Safety
/// The extent must fit the host memory.
pub unsafe fn inline<T>(host: HostSide, extent: Extent, send: impl FnOnce(Place) -> Result<T>) -> Result<T> {
    let mut copy = SmallVec::<[u64; 512]>::new();
    copy.reserve_exact(extent.bytes().div_ceil(8));
    let (address, task) =
        (copy.as_mut_ptr().cast(), Task { direction: Direction::Upload, host, extent, packing: Packing::Plain });
    // SAFETY: the extent fits the host memory, and the copy has room for it.
    unsafe { task.copy(0..extent.bytes(), address) }?;
    send(Place::Host { address, pitch: extent.packed() })
}

impl Lease {
    /// The chunk as the host's side of a command that moves `extent`.
    pub fn place(&self, extent: Extent) -> Place {
        Place::Host { address: self.address(), pitch: extent.packed() }
    }

    /// Fills the chunk from `host` for an upload, or empties it into `host` after a download.
    ///
    /// # Safety
    /// The extent must fit the host memory and the chunk, and the device must be done with the chunk.
    pub unsafe fn exchange(&self, direction: Direction, host: HostSide, extent: Extent) -> Result<()> {
        // SAFETY: the extent fits both sides, and nothing else uses the chunk.
        unsafe { Task { direction, host, extent, packing: Packing::Staged }.copy(0..extent.bytes(), self.address()) }
    }
}

/// # Safety
/// The copy's place must be live, and the extent must fit it, the host memory and a small chunk.
pub unsafe fn through_a_chunk(dma: Dma, host: HostSide, waiter: &Waiter) -> Result<()> {
    let (mut leased, range) = (None, 0..dma.extent.bytes());
    let mut chunk = loop {
        if let Some(chunk) = leased {
            break chunk;
        }
        waiter.until(dma.needs_cores(), || {
            leased = dma.lease(Size::holding(range.end), Need::First)?;
            Ok(leased.is_some())
        })?;
    };
    // SAFETY: the extent fits all three, and the host touches the chunk only before the command and after its fence.
    unsafe {
        if dma.direction == Direction::Upload {
            chunk.exchange(dma.direction, host, dma.extent)?;
            return dma.send(range, &mut chunk, 0).map(drop);
        }
        dma.send(range, &mut chunk, 0)?.wait(waiter)?;
        chunk.exchange(dma.direction, host, dma.extent)
    }
}
