//! A copy with a device that shares the host's memory: map the buffer, and copy once.

use ferrogpu_device::Result;
use ferrogpu_device::backend::RawBuffer;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::Direction::Upload;
use crate::dma::Dma;
use crate::host::Task;
use crate::job::JobGuard;

/// The buffers that are mapped for reading. PoCL tells mappings apart by their address alone, so two threads that read
/// the same bytes would unmap each other's.
static BEING_READ: Mutex<Vec<RawBuffer>> = Mutex::new(Vec::new());

struct Reading(RawBuffer);

impl Reading {
    fn alone(buffer: RawBuffer, waiter: &Waiter) -> Result<Self> {
        let claim = || {
            let mut buffers = BEING_READ.lock();
            let free = !buffers.contains(&buffer);
            buffers.extend(free.then_some(buffer));
            Ok(free)
        };
        waiter.until(true, claim).map(|()| Self(buffer))
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        BEING_READ.lock().retain(|&buffer| buffer != self.0);
    }
}

/// # Safety
/// The buffer must be live, with room for the packed extent at `offset`, and the extent must fit the host memory.
pub unsafe fn run(dma: Dma, buffer: RawBuffer, offset: usize, task: Task, waiter: &Waiter) -> Result<()> {
    let (backend, bytes, upload) = (&dma.pool.backend, dma.extent.bytes(), dma.direction == Upload);
    let reading = (!upload).then(|| Reading::alone(buffer, waiter)).transpose()?;
    if upload {
        // Mapping to write may discard the contents, so it must not be what an interrupt abandons.
        dma.submit(|queue| dma.fence(queue))?.wait(waiter)?;
    }
    // SAFETY: the range fits the buffer and the host memory, and is mapped from the fence until the job has ended.
    unsafe {
        let (address, mapped) =
            dma.submit(|queue| Ok((backend.map(queue, buffer, offset, bytes, upload)?, dma.fence(queue))))?;
        let copied = mapped.and_then(|mapped| mapped.wait(waiter)).and_then(|()| {
            let mut job = JobGuard::new(task, bytes)?;
            job.place(0, address);
            job.open(bytes);
            while job.copy_block() {}
            Waiter::PATIENT.until(true, || Ok(job.copied()? == bytes))
        });
        let unmapped = dma.submit(|queue| {
            backend.unmap(queue, buffer, address)?;
            reading.is_some().then(|| dma.fence(queue)).transpose()
        });
        copied.and(unmapped)?.map_or(Ok(()), |unmapped| unmapped.wait(waiter))
    }
}
