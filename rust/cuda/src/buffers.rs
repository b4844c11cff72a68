//! Device memory. It comes from a stream-ordered pool where the driver has one, since `cuMemFree` stops the whole card.

use ferrogpu_device::Result;
use ferrogpu_device::runtime::{Kind, Raw};

use crate::context::output;
use crate::sys::*;
use crate::{CudaBackend, Driver, pools};

/// A pool of our own, with a stream for its allocations and one for its frees. The engine frees only memory that no work
/// uses, so neither stream ever waits for another.
pub struct BufferPool {
    pool: usize,
    allocations: usize,
    frees: usize,
}

impl BufferPool {
    /// # Safety
    /// A context of the pool's device must be current, and nothing else may know the pool.
    unsafe fn new(driver: &'static Driver, pool: usize) -> Result<Self> {
        let mut made = Self { pool, allocations: 0, frees: 0 };
        // SAFETY: the call writes one handle.
        let stream =
            || unsafe { output(|out| driver.cuStreamCreate(out, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) };
        let filled = [&mut made.allocations, &mut made.frees]
            .into_iter()
            .try_for_each(|slot| stream().map(|it| *slot = it as usize));
        // SAFETY: the context is still current, and nothing else knows these objects.
        filled.inspect_err(|_| unsafe { made.destroy(driver, true) }).map(|()| made)
    }

    /// # Safety
    /// The pool must not be used again. Its context must be current if it `has_streams`, which a reset takes away.
    pub unsafe fn destroy(&self, driver: &Driver, has_streams: bool) {
        // SAFETY: each handle is this pool's own, or zero.
        unsafe {
            for stream in [self.allocations, self.frees].into_iter().filter(|&stream| has_streams && stream != 0) {
                _ = driver.cuStreamDestroy(stream as _);
            }
            _ = driver.cuMemPoolDestroy(self.pool as _);
        }
    }
}

impl CudaBackend {
    fn buffer_pool(&self) -> Result<Option<&BufferPool>> {
        if let Some(pool) = self.buffer_pool.get() {
            return Ok(pool.as_ref());
        }
        let (_entered, driver) = (self.enter()?, crate::driver()?);
        let pool = pools::create(driver, self.device)?;
        // SAFETY: the context is current, and a pool that is new or has lost the race is known to nobody.
        unsafe {
            let made = pool.map(|pool| BufferPool::new(driver, pool)).transpose()?;
            self.buffer_pool.set(made).err().flatten().inspect(|second| second.destroy(driver, true));
        }
        self.buffer_pool()
    }

    pub(crate) fn allocate_buffer(&self, bytes: usize, separate: bool) -> Result<Raw> {
        let (pool, driver) = (if separate { None } else { self.buffer_pool()? }, self.enter()?);
        // SAFETY: each allocation writes one address, and the pool's handles live as long as this context.
        unsafe {
            let Some(pool) = pool else {
                return output(|out| driver.cuMemAlloc(out, bytes)).map(|address| Kind::Buffer.of(address));
            };
            let stream = pool.allocations as CUstream;
            let address = output(|out| driver.cuMemAllocFromPoolAsync(out, bytes, pool.pool as _, stream))
                // The pool keeps what it took for an allocation that then didn't fit, which may be all of the card.
                .inspect_err(|_| _ = (driver.cuStreamSynchronize(stream), driver.cuMemPoolTrimTo(pool.pool as _, 0)))?;
            // From here on, any stream may use the memory.
            driver.cuStreamSynchronize(stream).check().inspect_err(|_| _ = driver.cuMemFreeAsync(address, stream))?;
            Ok(Kind::PooledBuffer.of(address))
        }
    }

    /// # Safety
    /// `address` must come from the pool, and none of our queued work may use it.
    pub(crate) unsafe fn free_pooled(&self, address: u64, shared: bool) {
        let Some(Some(pool)) = self.buffer_pool.get() else { return };
        // SAFETY: the address and the pool are ours, and the one byte is known to nobody else.
        unsafe {
            let Ok(driver) = self.enter() else {
                // Pooled memory outlives a reset, though its streams don't.
                return self.enter_after_reset().into_iter().for_each(|driver| _ = driver.cuMemFree(address));
            };
            if shared {
                // A plain free waits for other code's work. Unlike cuCtxSynchronize, it spoils no stream capture.
                _ = match output(|out| driver.cuMemAlloc(out, 1)) {
                    Ok(byte) => driver.cuMemFree(byte),
                    Err(_) => driver.cuCtxSynchronize(),
                };
            }
            _ = driver.cuMemFreeAsync(address, pool.frees as _);
        }
    }

    pub(crate) fn trim_pool(&self) {
        if let (Some(Some(pool)), Ok(driver)) = (self.buffer_pool.get(), self.enter()) {
            // SAFETY: the stream is the pool's. The pool gives its unused memory back whenever a stream is synchronized.
            _ = unsafe { driver.cuStreamSynchronize(pool.frees as _) };
        }
    }
}
