//! The device's share of a copy: commands that move packed bytes between chunks and their place on the device.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::backend::{Extent, Fence, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};

use crate::layout::{self, Part};
use crate::pool::{Lease, Pool, Size};
use crate::{Direction, Queue};

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub pool: &'a Pool,
    pub queue: &'a dyn Queue,
    pub direction: Direction,
    pub place: Place,
    pub extent: Extent,
}

impl<'a> Link<'a> {
    /// Runs `work` on the queue, and returns its result.
    pub fn submit<T>(&self, mut work: impl FnMut(RawQueue) -> Result<T>) -> Result<T> {
        let mut result = None;
        self.queue.submit(&mut |queue| work(queue).map(|value| result = Some(value)))?;
        result.ok_or_else(|| Error::state("the queue took no work"))
    }

    /// A chunk; `None` if there is none yet.
    pub fn lease(&self, size: Size, first: bool) -> Result<Option<Lease<'a>>> {
        self.pool.take(size, first, || self.submit(Ok))
    }

    /// Queues the copy of the packed bytes in `range`, which start `offset` bytes into `chunk`.
    ///
    /// # Safety
    /// The place must be live, the extent must fit it, and the range must fit the extent and the chunk.
    pub unsafe fn send(&self, range: Range<usize>, chunk: &mut Lease, offset: usize) -> Result<Arc<Fence>> {
        let backend = &self.pool.backend;
        let start = chunk.address().wrapping_add(offset);
        let mut used = None;
        let sent = self.submit(|queue| {
            used = Some(queue);
            for Part { at, origin, extent } in layout::boxes(self.extent, range.clone()) {
                let staged = Place::Host { address: start.wrapping_add(at - range.start), pitch: extent.packed() };
                let (to, from) = self.direction.orient(self.place.advanced(origin), staged);
                // SAFETY: the caller vouches for both sides, and the chunk stays busy until the fence.
                unsafe { backend.copy(queue, to, from, extent) }?;
            }
            // SAFETY: `submit` vouches for the queue.
            Ok((queue, Arc::new(unsafe { Fence::new(backend, queue, false) }?)))
        });
        match (sent, used) {
            (Ok((queue, fence)), _) => {
                chunk.set_busy(Some((queue, fence.clone())));
                Ok(fence)
            }
            (Err(error), Some(queue)) => {
                // A command may be queued with no fence behind it, and the next holder would share the chunk with it.
                // SAFETY: the queue outlives the transfer.
                match unsafe { Fence::new(backend, queue, false) } {
                    Ok(fence) => chunk.set_busy(Some((queue, Arc::new(fence)))),
                    // SAFETY: as above.
                    Err(_) => _ = Waiter::PATIENT.until(|| Ok(unsafe { backend.idle(queue) }? != Some(false))),
                }
                Err(error)
            }
            (Err(error), None) => Err(error),
        }
    }
}
