//! A copy with a device that shares the host's memory: map the buffer, and copy once.

use ferrogpu_device::Result;
use ferrogpu_device::backend::RawBuffer;
use ferrogpu_device::wait::Waiter;

use crate::Direction::Upload;
use crate::dma::Dma;
use crate::host::Task;
use crate::job::JobGuard;

/// # Safety
/// The buffer must be live, with room for the packed extent at `offset`, and the extent must fit the host memory.
pub unsafe fn run(dma: Dma, buffer: RawBuffer, offset: usize, task: Task, waiter: &Waiter) -> Result<()> {
    let (backend, bytes) = (&dma.pool.backend, dma.extent.bytes());
    // SAFETY: the range fits the buffer and the host memory, and is mapped from the fence until the job has ended.
    unsafe {
        let settle = |waiter| dma.submit(|queue| dma.fence(queue))?.wait(waiter);
        if dma.direction == Upload {
            // Mapping to write may discard the contents, so it must not be what an interrupt abandons.
            settle(waiter)?;
        }
        let address = dma.submit(|queue| backend.map(queue, buffer, offset, bytes, dma.direction == Upload))?;
        let copied = settle(waiter).and_then(|()| {
            let mut job = JobGuard::new(task, bytes)?;
            job.place(0, address);
            job.open(bytes);
            while job.copy_block() {}
            Waiter::PATIENT.until(true, || Ok(job.copied()? == bytes))
        });
        let unmapped = dma.submit(|queue| backend.unmap(queue, buffer, address));
        copied.and(unmapped)
    }
}
