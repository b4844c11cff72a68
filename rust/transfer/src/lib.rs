//! The transfer engine: copies between pageable host memory and a device.
//!
//! A copy goes through pinned chunks ([`pool`]). A large one is a [`pipeline`], in which threads ([`crew`]) copy
//! blocks ([`job`]) while the device moves earlier ones ([`link`]). Host memory is held still for a block at a time,
//! and never during a call to a driver.

mod cache;
mod crew;
pub mod endings;
mod host;
mod job;
pub mod layout;
mod link;
mod mapped;
mod pipeline;
mod pool;
mod settings;
mod small;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use crew::{ThreadHooks, set_thread_hooks};
use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Extent, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
pub use host::{Block, HostMemory, HostSide, Run};
use host::{Packing, Task};
use link::Link;
use pool::Pool;

/// A copy of up to this many bytes takes one chunk, one command and one thread.
pub const SMALL: usize = 128 << 10;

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

    /// Has read all of `from` when it returns; the device may still be receiving it.
    ///
    /// # Safety
    /// `to` must be live in this context, and `extent`, which is not empty, must fit both sides.
    pub unsafe fn upload(
        &self,
        queue: &dyn Queue,
        to: Place,
        from: HostSide,
        extent: Extent,
        waiter: &Waiter,
    ) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { self.transfer(Direction::Upload, queue, to, from, extent, waiter) }
    }

    /// Has written all of `to` when it returns, and never touches it afterwards, even if the wait was cut short.
    ///
    /// # Safety
    /// `from` must be live in this context, and `extent`, which is not empty, must fit both sides.
    pub unsafe fn download(
        &self,
        queue: &dyn Queue,
        to: HostSide,
        from: Place,
        extent: Extent,
        waiter: &Waiter,
    ) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { self.transfer(Direction::Download, queue, from, to, extent, waiter) }
    }

    /// An upload or a download.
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
        let link = Link { pool: &self.pool, queue, direction, place, extent };
        let task = Task { direction, host, extent, packing: Packing::Staged };
        // SAFETY: the caller vouches for both sides.
        unsafe {
            match place {
                Place::Buffer { .. }
                    if direction == Direction::Upload
                        && extent.is_flat()
                        && extent.bytes() <= self.pool.backend.inline_bytes() =>
                {
                    small::inline(link, Task { packing: Packing::Plain, ..task })
                }
                _ if extent.bytes() <= SMALL => small::through_a_chunk(link, task, waiter),
                Place::Buffer { buffer, offset, pitch }
                    if self.pool.backend.shares_host_memory() && layout::is_packed(extent, pitch) =>
                {
                    mapped::run(link, buffer, offset, Task { packing: Packing::Plain, ..task }, waiter)
                }
                _ => pipeline::run(link, task, waiter),
            }
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.pool.close();
    }
}
