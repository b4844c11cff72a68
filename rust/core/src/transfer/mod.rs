//! Copies between pageable host memory and a device.

use std::sync::Arc;

use crate::Result;
use crate::backend::{Backend, Extent, Fence, Pitch, Place, RawQueue};
use crate::wait::Waiter;

/// Host memory that may move between visits, as a Java array does.
pub trait HostMemory {
    fn bytes(&self) -> usize;

    /// The address, if the memory never moves.
    fn fixed_address(&self) -> Option<*mut u8>;

    /// Holds the memory still during `visit`, which must not wait for a driver.
    fn hold(&self, visit: &mut dyn FnMut(*mut u8)) -> Result<()>;
}

/// The host's side of a copy.
#[derive(Clone, Copy)]
pub struct HostSide<'a> {
    pub memory: &'a dyn HostMemory,
    pub offset: usize,
    pub pitch: Pitch,
}

/// Where a transfer's commands go.
pub trait Queue {
    /// Runs `work`, which queues commands and never waits, after all that the transfer must follow.
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()>;
}

/// One context's means of moving pageable memory.
pub struct Staging {
    backend: Arc<dyn Backend>,
}

impl Staging {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend }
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
        let chunk = self.backend.clone().pin(extent.bytes())?;
        // SAFETY: the extent fits both sides.
        from.memory.hold(&mut |host| unsafe {
            copy_rows(chunk.address(), extent.packed(), host.add(from.offset), from.pitch, extent)
        })?;
        let staged = Place::Host { address: chunk.address(), pitch: extent.packed() };
        // SAFETY: the chunk outlives the copy.
        unsafe { self.copy(queue, to, staged, extent, waiter) }
    }

    /// Has written all of `to` when it returns.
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
        let chunk = self.backend.clone().pin(extent.bytes())?;
        let staged = Place::Host { address: chunk.address(), pitch: extent.packed() };
        // SAFETY: the chunk outlives the copy.
        unsafe { self.copy(queue, staged, from, extent, waiter) }?;
        // SAFETY: the extent fits both sides.
        to.memory.hold(&mut |host| unsafe {
            copy_rows(host.add(to.offset), to.pitch, chunk.address(), extent.packed(), extent)
        })
    }

    unsafe fn copy(&self, queue: &dyn Queue, to: Place, from: Place, extent: Extent, waiter: &Waiter) -> Result<()> {
        let run = |copy: bool, waiter: &Waiter| {
            let mut fence = None;
            // SAFETY: the caller vouches for the places, and `submit` for the queue.
            queue.submit(&mut |raw| unsafe {
                if copy {
                    self.backend.copy(raw, to, from, extent)?;
                }
                fence = Some(Fence::new(&self.backend, raw, false)?);
                Ok(())
            })?;
            fence.map_or(Ok(()), |fence| fence.wait(waiter))
        };
        // Earlier work may take any time, but a queued copy can't be abandoned.
        run(false, waiter)?;
        run(true, &Waiter::PATIENT)
    }
}

unsafe fn copy_rows(to: *mut u8, to_pitch: Pitch, from: *const u8, from_pitch: Pitch, extent: Extent) {
    for slice in 0..extent.slices {
        for row in 0..extent.rows {
            let at = |pitch: Pitch| slice * pitch.slice + row * pitch.row;
            // SAFETY: the caller has checked that the extent fits both sides.
            unsafe { to.add(at(to_pitch)).copy_from_nonoverlapping(from.add(at(from_pitch)), extent.row_bytes) }
        }
    }
}
