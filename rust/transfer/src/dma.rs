//! The device's share of a copy: commands that move packed bytes between chunks and their place on the device.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::backend::{Extent, Fence, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};

use crate::layout::{self, Part};
use crate::pool::{Lease, Need, Pool, Size};
use crate::{Direction, Queue};

#[derive(Clone, Copy)]
pub struct Dma<'a> {
    pub pool: &'a Arc<Pool>,
    pub queue: &'a dyn Queue,
    pub direction: Direction,
    pub place: Place,
    pub extent: Extent,
}

impl Dma<'_> {
    /// Runs `work` on the queue, and returns its result.
    pub fn submit<T>(&self, mut work: impl FnMut(RawQueue) -> Result<T>) -> Result<T> {
        let mut result = None;
        self.queue.submit(&mut |queue| work(queue).map(|value| result = Some(value)))?;
        result.ok_or_else(|| Error::state("the queue took no work"))
    }

    /// Marks the work so far. Only for use within [`submit`](Self::submit).
    pub fn fence(&self, queue: RawQueue) -> Result<Arc<Fence>> {
        // SAFETY: `Queue::submit` keeps the queue live while its work runs.
        let fence = Arc::new(unsafe { Fence::new(&self.pool.backend, queue, false) }?);
        self.queue.fenced(&fence);
        Ok(fence)
    }

    /// A chunk; `None` if there is none yet.
    pub fn lease(&self, size: Size, need: Need) -> Result<Option<Lease>> {
        self.pool.take(size, need, self.queue.raw())
    }

    /// Whether waiting threads must leave their cores to the device.
    pub fn needs_cores(&self) -> bool {
        self.pool.backend.shares_host_memory()
    }

    /// Queues the copy of the packed bytes in `range`, which start `offset` bytes into `chunk`.
    ///
    /// # Safety
    /// The place must be live, the extent must fit it, and the range must fit the extent and the chunk.
    pub unsafe fn send(&self, range: Range<usize>, chunk: &mut Lease, offset: usize) -> Result<Arc<Fence>> {
        let (backend, start) = (&self.pool.backend, chunk.address().wrapping_add(offset));
        self.submit(|queue| {
            let sent = layout::boxes(self.extent, range.clone()).try_for_each(|Part { at, origin, extent }| {
                let staged = Place::Host { address: start.wrapping_add(at - range.start), pitch: extent.packed() };
                let (to, from) = self.direction.orient(self.place.advanced(origin), staged);
                // SAFETY: the box lies within the place and the chunk, which stays busy until the fence.
                unsafe { backend.copy(queue, to, from, extent) }
            });
            // Even a failed copy may have queued a command, and the next holder must not share the chunk with that.
            let fence = self.fence(queue);
            match fence.clone().or_else(|_| self.fence(queue)) {
                Ok(fence) => chunk.busy_until(queue, fence),
                // SAFETY: `Queue::submit` keeps the queue live while its work runs.
                Err(_) => _ = Waiter::PATIENT.until(true, || Ok(unsafe { backend.idle(queue) }? != Some(false))),
            }
            sent.and(fence)
        })
    }
}
