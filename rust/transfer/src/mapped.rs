//! A copy with a device that shares the host's memory: map the buffer, and copy once.

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Fence, RawBuffer};
use ferrogpu_device::wait::Waiter;

use crate::Direction::Upload;
use crate::host::Task;
use crate::job::Shift;
use crate::link::Link;

/// # Safety
/// The buffer must be live, with room for the packed extent at `offset`, and the extent must fit the host memory.
pub unsafe fn run(link: Link, buffer: RawBuffer, offset: usize, task: Task, waiter: &Waiter) -> Result<()> {
    let (backend, bytes) = (&link.pool.backend, link.extent.bytes());
    // SAFETY: `submit` vouches for the queue, and the caller for the rest.
    unsafe {
        let settle = |waiter| link.submit(|queue| Fence::new(backend, queue, false))?.wait(waiter);
        if link.direction == Upload {
            // Mapping to write may discard the contents, so it must not be what an interrupt abandons.
            settle(waiter)?;
        }
        let address = link.submit(|queue| backend.map(queue, buffer, offset, bytes, link.direction == Upload))?;
        let copied = settle(waiter).and_then(|()| {
            let mut shift = Shift::new(task, bytes)?;
            shift.place(0, address);
            shift.open(bytes);
            while shift.lend_a_hand() {}
            Waiter::PATIENT.until(|| Ok(shift.copied()? == bytes))
        });
        let unmapped = link.submit(|queue| backend.unmap(queue, buffer, address));
        copied.and(unmapped)
    }
}
