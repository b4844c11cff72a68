//! Transfers and fences on CUDA.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::backend::{Backend, Extent, Pitch, Place, RawBuffer, RawFence, RawQueue};
use ferrogpu_device::pinned::Pinned;
use ferrogpu_device::{Error, Result};
use memmap2::MmapMut;

use crate::context::output;
use crate::sys::{
    CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE, CUDA_MEMCPY3D, CUarray, CUevent_flags, CUmemorytype,
    CUstream,
};
use crate::{CudaBackend, Status, status};

const MOST_SPARE_FENCES: usize = 256;

/// Ends the page lock on memory of our own.
struct Registration {
    backend: Arc<CudaBackend>,
    pages: Arc<MmapMut>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: `pin` registered this address.
        let ended = self
            .backend
            .enter()
            .and_then(|driver| unsafe { driver.cuMemHostUnregister(self.pages.as_ptr() as _) }.check());
        // A context that is gone has taken its registrations with it. Otherwise the driver still knows these addresses,
        // and would take whatever is mapped there next for the old pages.
        if ended.is_err() && self.backend.knows(self.pages.as_ptr()) {
            std::mem::forget(self.pages.clone());
        }
    }
}

/// Pinned memory that the driver allocated.
struct HostAllocation {
    backend: Arc<CudaBackend>,
    address: usize,
}

impl Drop for HostAllocation {
    fn drop(&mut self) {
        // SAFETY: `allocate_pinned` got this address from the driver. A context that is gone has taken it along.
        _ = self.backend.enter().map(|driver| unsafe { driver.cuMemFreeHost(self.address as _) });
    }
}

impl CudaBackend {
    /// For a device that can't register the host's own pages, as some Jetsons can't.
    fn allocate_pinned(self: Arc<Self>, bytes: usize) -> Result<Pinned> {
        let driver = self.enter()?;
        // SAFETY: writes one address, which stays valid until its owner frees it.
        unsafe {
            let address = output(|out| driver.cuMemHostAlloc(out, bytes, CU_MEMHOSTALLOC_PORTABLE))?;
            Ok(Pinned::new(
                address.cast(),
                bytes,
                Box::new(HostAllocation { backend: self, address: address as usize }),
                None,
            ))
        }
    }
}

impl Backend for CudaBackend {
    /// The pages are ours and not the driver's, since a reset would unmap those under Java's views.
    fn pin(self: Arc<Self>, bytes: usize) -> Result<Pinned> {
        let mut pages = MmapMut::map_anon(bytes)
            .map_err(|error| Error::out_of_memory("mmap", format!("no room for {bytes} bytes on the host: {error}")))?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        let address = pages.as_mut_ptr();
        // SAFETY: the pages stay mapped for as long as their owner lives, and the registration ends first.
        unsafe {
            let registered = self.enter()?.cuMemHostRegister(address.cast(), bytes, CU_MEMHOSTREGISTER_PORTABLE);
            if registered.code() == status::NOT_SUPPORTED {
                return self.allocate_pinned(bytes);
            }
            registered.check()?;
            let pages = Arc::new(pages);
            let registration = Registration { backend: self, pages: pages.clone() };
            Ok(Pinned::new(address, bytes, Box::new(pages), Some(Box::new(registration))))
        }
    }

    unsafe fn copy(&self, queue: RawQueue, to: Place, from: Place, extent: Extent) -> Result<()> {
        let (driver, stream) = (self.enter_to_queue()?, queue.0 as CUstream);
        let (to, from) = (Side::of(to, extent), Side::of(from, extent));
        let flat = [&to, &from].iter().all(|side| side.array.is_null() && side.pitch == extent.packed());
        let bytes = extent.bytes();
        use CUmemorytype::{CU_MEMORYTYPE_DEVICE as DEVICE, CU_MEMORYTYPE_HOST as HOST};
        // SAFETY: each side holds the whole extent, and stays allocated until the copy is done.
        unsafe {
            match (flat, to.kind, from.kind) {
                (true, DEVICE, HOST) => driver.cuMemcpyHtoDAsync(to.address, from.address as _, bytes, stream),
                (true, HOST, DEVICE) => driver.cuMemcpyDtoHAsync(to.address as _, from.address, bytes, stream),
                (true, DEVICE, DEVICE) => driver.cuMemcpyDtoDAsync(to.address, from.address, bytes, stream),
                _ => driver.cuMemcpy3DAsync(&describe(&to, &from, extent), stream),
            }
        }
        .check()
    }

    fn inline_bytes(&self) -> usize {
        self.inline_bytes
    }

    unsafe fn fence(&self, queue: RawQueue, timed: bool) -> Result<RawFence> {
        let flags = if timed { CUevent_flags::CU_EVENT_DEFAULT } else { CUevent_flags::CU_EVENT_DISABLE_TIMING };
        let driver = self.enter_to_queue()?;
        let spare = if timed { None } else { self.spare_fences.lock().pop() };
        // SAFETY: the event is ours, and the stream is live in this context.
        unsafe {
            let fence = match spare {
                Some(fence) => fence,
                None => RawFence(output(|out| driver.cuEventCreate(out, flags as u32))? as usize),
            };
            driver
                .cuEventRecord(fence.0 as _, queue.0 as _)
                .check()
                .inspect_err(|_| self.release_fence(fence, timed))?;
            Ok(fence)
        }
    }

    unsafe fn reached(&self, fence: RawFence) -> Result<bool> {
        let driver = self.enter()?;
        // SAFETY: the event has not been released. Waiting for one that is done returns at once.
        unsafe {
            let reached = ready(driver.cuEventQuery(fence.0 as _))?;
            if reached && self.prints.load(Relaxed) {
                driver.cuEventSynchronize(fence.0 as _).check()?;
            }
            Ok(reached)
        }
    }

    unsafe fn block(&self, fence: RawFence) -> Result<()> {
        // SAFETY: the event has not been released.
        unsafe { self.enter()?.cuEventSynchronize(fence.0 as _) }.check()
    }

    unsafe fn follow(&self, queue: RawQueue, fence: RawFence) -> Result<()> {
        // SAFETY: the stream and the event are live in this context.
        unsafe { self.enter_to_queue()?.cuStreamWaitEvent(queue.0 as _, fence.0 as _, 0) }.check()
    }

    unsafe fn release_fence(&self, fence: RawFence, timed: bool) {
        let mut spares = self.spare_fences.lock();
        if !timed && spares.len() < MOST_SPARE_FENCES {
            return spares.push(fence);
        }
        drop(spares);
        if let Ok(driver) = self.enter_to_queue() {
            // SAFETY: the caller gives the event up.
            _ = unsafe { driver.cuEventDestroy(fence.0 as _) };
        }
    }

    unsafe fn idle(&self, queue: RawQueue) -> Result<Option<bool>> {
        if self.prints.load(Relaxed) {
            return Ok(None);
        }
        // SAFETY: the stream is live in this context.
        ready(unsafe { self.enter()?.cuStreamQuery(queue.0 as _) }).map(Some)
    }

    fn shares_host_memory(&self) -> bool {
        false
    }

    unsafe fn map(&self, _: RawQueue, _: RawBuffer, _: usize, _: usize, _: bool) -> Result<*mut u8> {
        Err(unmappable())
    }

    unsafe fn unmap(&self, _: RawQueue, _: RawBuffer, _: *mut u8) -> Result<()> {
        Err(unmappable())
    }
}

fn unmappable() -> Error {
    Error::unsupported("CUDA device memory can't be mapped")
}

fn ready(status: Status) -> Result<bool> {
    if status.code() == status::NOT_READY { Ok(false) } else { status.check().map(|()| true) }
}

/// One side of a copy, in the driver's terms.
struct Side {
    kind: CUmemorytype,
    address: u64,
    array: CUarray,
    origin: [usize; 3],
    pitch: Pitch,
}

impl Side {
    fn of(place: Place, extent: Extent) -> Self {
        // The driver checks pitches that the copy never uses.
        let used = |pitch: Pitch| {
            let row = if extent.is_flat() { extent.row_bytes } else { pitch.row };
            Pitch { row, slice: if extent.slices == 1 { row * extent.rows } else { pitch.slice } }
        };
        let linear = |kind, address, pitch| Self { kind, address, array: std::ptr::null_mut(), origin: [0; 3], pitch };
        match place {
            Place::Host { address, pitch } => linear(CUmemorytype::CU_MEMORYTYPE_HOST, address as u64, used(pitch)),
            Place::Buffer { buffer, offset, pitch } => {
                linear(CUmemorytype::CU_MEMORYTYPE_DEVICE, buffer.0 + offset as u64, used(pitch))
            }
            Place::Image { image, origin, .. } => {
                Self { array: image.0 as _, origin, ..linear(CUmemorytype::CU_MEMORYTYPE_ARRAY, 0, extent.packed()) }
            }
        }
    }
}

fn describe(to: &Side, from: &Side, extent: Extent) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        srcXInBytes: from.origin[0],
        srcY: from.origin[1],
        srcZ: from.origin[2],
        srcLOD: 0,
        srcMemoryType: from.kind,
        srcHost: from.address as _,
        srcDevice: from.address,
        srcArray: from.array,
        reserved0: std::ptr::null_mut(),
        srcPitch: from.pitch.row,
        srcHeight: from.pitch.slice / from.pitch.row,
        dstXInBytes: to.origin[0],
        dstY: to.origin[1],
        dstZ: to.origin[2],
        dstLOD: 0,
        dstMemoryType: to.kind,
        dstHost: to.address as _,
        dstDevice: to.address,
        dstArray: to.array,
        reserved1: std::ptr::null_mut(),
        dstPitch: to.pitch.row,
        dstHeight: to.pitch.slice / to.pitch.row,
        WidthInBytes: extent.row_bytes,
        Height: extent.rows,
        Depth: extent.slices,
    }
}
