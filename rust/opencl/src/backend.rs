//! Transfers and fences on OpenCL.

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_ALLOC_HOST_PTR};
use cl3::types::{CL_FALSE, CL_TRUE, cl_command_queue, cl_event, cl_mem};
use ferrogpu_device::backend::{Backend, Extent, Pitch, Place, RawBuffer, RawFence, RawQueue};
use ferrogpu_device::pinned::Pinned;
use ferrogpu_device::{Error, Result};

use crate::call::{cl, cl_get, cl_new};
use crate::{OpenClBackend, status};

/// A buffer that stays mapped. That is the only pinned memory that OpenCL has.
struct Mapping {
    backend: Arc<OpenClBackend>,
    buffer: usize,
    address: usize,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let (queue, buffer) = (self.backend.service(), self.buffer as cl_mem);
        // SAFETY: the mapping owns the buffer, and no copy uses its address any more.
        unsafe {
            if self.address != 0 {
                _ = cl!(clEnqueueUnmapMemObject(queue, buffer, self.address as _, 0, null(), null_mut()));
                _ = cl!(clFinish(queue));
            }
            _ = cl!(clReleaseMemObject(buffer));
        }
    }
}

impl Backend for OpenClBackend {
    fn pin(self: Arc<Self>, bytes: usize) -> Result<Pinned> {
        // SAFETY: the context lives as long as the back end.
        let buffer = unsafe { cl_new!(clCreateBuffer(self.context(), CL_MEM_ALLOC_HOST_PTR, bytes, null_mut())) }?;
        let (queue, access) = (self.service(), CL_MAP_READ | CL_MAP_WRITE);
        let mut mapping = Mapping { backend: self, buffer: buffer as usize, address: 0 };
        // SAFETY: the buffer is new, and has that many bytes.
        let address =
            unsafe { cl_new!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, access, 0, bytes, 0, null(), null_mut())) }?;
        mapping.address = address as usize;
        // SAFETY: the address stays mapped until the mapping is dropped.
        Ok(unsafe { Pinned::new(address.cast(), bytes, Box::new(mapping), None) })
    }

    unsafe fn copy(&self, queue: RawQueue, to: Place, from: Place, extent: Extent) -> Result<()> {
        let queue = queue.0 as cl_command_queue;
        macro_rules! enqueue {
            ($function:ident($($argument:expr),*)) => { cl!($function(queue, $($argument,)* 0, null(), null_mut())) };
        }
        let (bytes, region, start) = (extent.bytes(), [extent.row_bytes, extent.rows, extent.slices], [0; 3]);
        let packed = |pitch| extent.span(pitch) == Some(bytes);
        let texels = |[bytes, rows, slices]: [usize; 3], texel_bytes| [bytes / texel_bytes, rows, slices];
        // For an image without depth, the slice pitch must be zero.
        let slice = |pitch: Pitch| if extent.slices == 1 { 0 } else { pitch.slice };
        let row = |pitch: Pitch| if extent.is_flat() { 0 } else { pitch.row };
        use Place::{Buffer, Host, Image};
        // SAFETY: each side holds the whole extent, and stays allocated until the copy is done.
        unsafe {
            match (to, from) {
                (Buffer { buffer, offset, pitch }, Host { address, pitch: host }) if packed(pitch) && packed(host) => {
                    enqueue!(clEnqueueWriteBuffer(buffer.0 as _, CL_FALSE, offset, bytes, address.cast()))
                }
                (Host { address, pitch: host }, Buffer { buffer, offset, pitch }) if packed(pitch) && packed(host) => {
                    enqueue!(clEnqueueReadBuffer(buffer.0 as _, CL_FALSE, offset, bytes, address.cast()))
                }
                (Buffer { buffer, offset, pitch }, Host { address, pitch: host }) => {
                    enqueue!(clEnqueueWriteBufferRect(
                        buffer.0 as _,
                        CL_FALSE,
                        [offset, 0, 0].as_ptr(),
                        start.as_ptr(),
                        region.as_ptr(),
                        pitch.row,
                        slice(pitch),
                        host.row,
                        slice(host),
                        address.cast()
                    ))
                }
                (Host { address, pitch: host }, Buffer { buffer, offset, pitch }) => enqueue!(clEnqueueReadBufferRect(
                    buffer.0 as _,
                    CL_FALSE,
                    [offset, 0, 0].as_ptr(),
                    start.as_ptr(),
                    region.as_ptr(),
                    pitch.row,
                    slice(pitch),
                    host.row,
                    slice(host),
                    address.cast()
                )),
                (Buffer { buffer: to, offset: at, pitch }, Buffer { buffer: from, offset, pitch: source })
                    if packed(pitch) && packed(source) =>
                {
                    enqueue!(clEnqueueCopyBuffer(from.0 as _, to.0 as _, offset, at, bytes))
                }
                (Buffer { buffer: to, offset: at, pitch }, Buffer { buffer: from, offset, pitch: source }) => {
                    enqueue!(clEnqueueCopyBufferRect(
                        from.0 as _,
                        to.0 as _,
                        [offset, 0, 0].as_ptr(),
                        [at, 0, 0].as_ptr(),
                        region.as_ptr(),
                        source.row,
                        slice(source),
                        pitch.row,
                        slice(pitch)
                    ))
                }
                (Image { image, origin, texel_bytes }, Host { address, pitch }) => enqueue!(clEnqueueWriteImage(
                    image.0 as _,
                    CL_FALSE,
                    texels(origin, texel_bytes).as_ptr(),
                    texels(region, texel_bytes).as_ptr(),
                    row(pitch),
                    slice(pitch),
                    address.cast()
                )),
                (Host { address, pitch }, Image { image, origin, texel_bytes }) => enqueue!(clEnqueueReadImage(
                    image.0 as _,
                    CL_FALSE,
                    texels(origin, texel_bytes).as_ptr(),
                    texels(region, texel_bytes).as_ptr(),
                    row(pitch),
                    slice(pitch),
                    address.cast()
                )),
                (Image { image, origin, texel_bytes }, Buffer { buffer, offset, pitch }) if packed(pitch) => {
                    let (origin, region) = (texels(origin, texel_bytes), texels(region, texel_bytes));
                    enqueue!(clEnqueueCopyBufferToImage(
                        buffer.0 as _,
                        image.0 as _,
                        offset,
                        origin.as_ptr(),
                        region.as_ptr()
                    ))
                }
                (Buffer { buffer, offset, pitch }, Image { image, origin, texel_bytes }) if packed(pitch) => {
                    let (origin, region) = (texels(origin, texel_bytes), texels(region, texel_bytes));
                    enqueue!(clEnqueueCopyImageToBuffer(
                        image.0 as _,
                        buffer.0 as _,
                        origin.as_ptr(),
                        region.as_ptr(),
                        offset
                    ))
                }
                (Image { image: to, origin: at, texel_bytes }, Image { image: from, origin, .. }) => {
                    let [at, origin, region] = [at, origin, region].map(|bytes| texels(bytes, texel_bytes));
                    enqueue!(clEnqueueCopyImage(from.0 as _, to.0 as _, origin.as_ptr(), at.as_ptr(), region.as_ptr()))
                }
                _ => Err(Error::unsupported("OpenCL can't copy between these layouts")),
            }
        }
    }

    /// On a queue that runs in order, a barrier means the same as a marker. But NVIDIA's marker also waits for the
    /// kernels of all other queues, so it serves only where a time is wanted.
    unsafe fn fence(&self, queue: RawQueue, timed: bool) -> Result<RawFence> {
        let mut event = null_mut();
        // SAFETY: the queue is live, and the event is ours until it is returned.
        unsafe {
            if timed {
                cl!(clEnqueueMarkerWithWaitList(queue.0 as _, 0, null(), &mut event))?;
            } else {
                cl!(clEnqueueBarrierWithWaitList(queue.0 as _, 0, null(), &mut event))?;
            }
            cl!(clFlush(queue.0 as _)).inspect_err(|_| _ = cl!(clReleaseEvent(event)))?;
        }
        Ok(RawFence(event as usize))
    }

    unsafe fn reached(&self, fence: RawFence) -> Result<bool> {
        // SAFETY: the event has not been released.
        unsafe {
            match cl_get!(i32, clGetEventInfo(fence.0 as _, CL_EVENT_COMMAND_EXECUTION_STATUS))? {
                code if code < 0 => {
                    self.lost.store(true, Relaxed);
                    Err(status::lost("a queued command", code))
                }
                // Reading the status is no synchronization point. The wait is, and returns at once.
                CL_COMPLETE => cl!(clWaitForEvents(1, &(fence.0 as cl_event))).map(|()| true),
                _ => Ok(false),
            }
        }
    }

    unsafe fn follow(&self, queue: RawQueue, fence: RawFence) -> Result<()> {
        // SAFETY: the queue and the event are live.
        unsafe { cl!(clEnqueueBarrierWithWaitList(queue.0 as _, 1, &(fence.0 as cl_event), null_mut())) }
    }

    unsafe fn release_fence(&self, fence: RawFence, _: bool) {
        // SAFETY: the event is not used again.
        _ = unsafe { cl!(clReleaseEvent(fence.0 as _)) };
    }

    unsafe fn idle(&self, _: RawQueue) -> Result<Option<bool>> {
        Ok(None)
    }

    fn shares_host_memory(&self) -> bool {
        self.shares_host_memory
    }

    unsafe fn map(
        &self,
        queue: RawQueue,
        buffer: RawBuffer,
        offset: usize,
        bytes: usize,
        write: bool,
    ) -> Result<*mut u8> {
        let access = if write { CL_MAP_WRITE_INVALIDATE_REGION } else { CL_MAP_READ };
        // SAFETY: the queue is live, and the range lies within the buffer.
        unsafe {
            cl_new!(clEnqueueMapBuffer(
                queue.0 as _,
                buffer.0 as _,
                CL_FALSE,
                access,
                offset,
                bytes,
                0,
                null(),
                null_mut()
            ))
        }
        .map(<*mut _>::cast)
    }

    unsafe fn unmap(&self, queue: RawQueue, buffer: RawBuffer, address: *mut u8) -> Result<()> {
        // SAFETY: the address came from mapping this buffer, and is not used again.
        unsafe { cl!(clEnqueueUnmapMemObject(queue.0 as _, buffer.0 as _, address.cast(), 0, null(), null_mut())) }
    }
}
