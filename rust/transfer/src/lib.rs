//! The transfer engine: copies between pageable host memory and a device.
//!
//! A copy goes through pinned chunks ([`pool`]). A large one is a [`pipeline`], in which threads ([`workers`]) copy
//! blocks ([`job`]) while the device moves earlier ones ([`dma`]). Host memory is held still for a block at a time,
//! and never during a call to a driver.

mod cache;
mod dma;
pub mod endings;
mod fixed;
mod host;
mod job;
pub mod layout;
mod mapped;
mod pipeline;
mod pool;
mod settings;
mod small;
#[cfg(test)]
mod tests;
mod workers;

use std::sync::Arc;

use dma::Dma;
use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Extent, Fence, Place, RawBuffer, RawQueue};
use ferrogpu_device::wait::Waiter;
pub use fixed::FixedMemory;
pub use host::{Block, HostMemory, HostSide, Run};
use host::{Packing, Task};
pub use pool::Lease;
use pool::{Need, Pool, Size};
pub use small::inline;
pub use workers::{ThreadHooks, set_thread_hooks};

/// A copy of up to this many bytes takes one chunk, one command and one thread.
pub const SMALL: usize = 128 << 10;

/// An upload of up to this many bytes can be staged whole while earlier work still runs.
const MOST_STAGED_EARLY: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
}

impl Direction {
    /// The destination and the source, given the side nearer the device and the side nearer the host.
    pub fn orient<T>(self, device: T, host: T) -> (T, T) {
        if self == Self::Upload { (device, host) } else { (host, device) }
    }
}

/// Where a transfer's commands go.
pub trait Queue {
    /// Runs `work`, which queues commands and never waits, after all that the transfer must follow.
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()>;

    /// The driver's queue that the next work is likely to go to.
    fn raw(&self) -> RawQueue;

    /// Tells of a fence that the running `work` has put behind its commands.
    fn fenced(&self, _fence: &Arc<Fence>) {}
}

/// One context's means of moving pageable memory.
pub struct Staging {
    pool: Arc<Pool>,
}

impl Staging {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { pool: Pool::open(backend) }
    }

    pub fn backend(&self) -> &Arc<dyn Backend> {
        &self.pool.backend
    }

    /// Whether such an upload can travel within its command: see [`inline`].
    pub fn inlines(&self, to: Place, extent: Extent) -> bool {
        matches!(to, Place::Buffer { .. }) && extent.is_flat() && extent.bytes() <= self.pool.backend.inline_bytes()
    }

    /// The chunk for a copy of up to [`SMALL`] bytes that may lie behind earlier work on `queue`; `None` if such copies
    /// have all the chunks that they may.
    pub fn early_chunk(&self, bytes: usize, queue: RawQueue) -> Result<Option<Lease>> {
        self.pool.take(Size::holding(bytes), Need::Early, queue)
    }

    /// The chunks with which [`upload_early`](Self::upload_early) can stage a larger upload whole, if they can be had.
    pub fn early_chunks(&self, to: Place, extent: Extent, queue: RawQueue) -> Result<Option<Vec<Lease>>> {
        if !(SMALL + 1..=MOST_STAGED_EARLY).contains(&extent.bytes()) || self.mappable(to, extent).is_some() {
            return Ok(None);
        }
        let count = extent.bytes().div_ceil(job::segment_bytes(extent, Size::Large.bytes()));
        (0..count).map(|_| self.pool.take(Size::Large, Need::Early, queue)).collect()
    }

    /// Uploads through the result of [`early_chunks`](Self::early_chunks), and never waits for the device.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer).
    pub unsafe fn upload_early(
        &self,
        queue: &dyn Queue,
        place: Place,
        host: HostSide,
        extent: Extent,
        chunks: Vec<Lease>,
    ) -> Result<()> {
        let direction = Direction::Upload;
        let dma = Dma { pool: &self.pool, queue, direction, place, extent };
        // SAFETY: the place is live, and the extent fits both sides.
        unsafe {
            pipeline::run(dma, Task { direction, host, extent, packing: Packing::Staged }, chunks, &Waiter::PATIENT)
        }
    }

    /// The buffer and offset, if mapping it saves a copy.
    fn mappable(&self, place: Place, extent: Extent) -> Option<(RawBuffer, usize)> {
        match place {
            Place::Buffer { buffer, offset, pitch }
                if self.pool.backend.shares_host_memory() && layout::is_packed(extent, pitch) =>
            {
                Some((buffer, offset))
            }
            _ => None,
        }
    }

    /// An upload has read all of `host` when this returns, and the device may still be receiving it. A download has
    /// written all of `host`, and never touches it afterwards, even if the wait was cut short.
    ///
    /// # Safety
    /// `place` must be live in this context, and `extent`, which is not empty, must fit both sides.
    pub unsafe fn transfer(
        &self,
        direction: Direction,
        queue: &dyn Queue,
        place: Place,
        host: HostSide,
        extent: Extent,
        waiter: &Waiter,
    ) -> Result<()> {
        let dma = Dma { pool: &self.pool, queue, direction, place, extent };
        let task = Task { direction, host, extent, packing: Packing::Staged };
        // SAFETY: the place is live, and the extent fits both sides. The driver reads an inline upload at once.
        unsafe {
            if direction == Direction::Upload && self.inlines(place, extent) {
                inline(host, extent, |from| dma.submit(|queue| self.pool.backend.copy(queue, place, from, extent)))
            } else if extent.bytes() <= SMALL {
                small::through_a_chunk(dma, host, waiter)
            } else if let Some((buffer, offset)) = self.mappable(place, extent) {
                mapped::run(dma, buffer, offset, Task { packing: Packing::Plain, ..task }, waiter)
            } else {
                pipeline::run(dma, task, Vec::new(), waiter)
            }
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.pool.close();
    }
}
