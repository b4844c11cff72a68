//! The engine's needs on CUDA.

use std::sync::Arc;

use ferrogpu_compile::{Signature, Source};
use ferrogpu_device::backend::{RawBuffer, RawFence, RawImage, RawQueue};
use ferrogpu_device::capabilities::{Borrowing, Graphs, Modules, TextureReferences};
use ferrogpu_device::imaging::{ImageShape, Sampler};
use ferrogpu_device::runtime::{Built, Function, Kind, Raw, RawTexels, Runtime, doublings};
use ferrogpu_device::{Error, Result};

use crate::context::output;
use crate::sys::CUstream_flags;
use crate::{CudaBackend, kernels};

/// The driver has no fill for 64-bit values. This many bytes are set as two strided ones, and then copied on.
const STRIDED_FILL_BYTES: usize = 256 << 10;

impl Runtime for CudaBackend {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn shared_context(&self) -> Option<u64> {
        Some(self.device as u64)
    }

    fn graphs(&self) -> Option<&dyn Graphs> {
        Some(self)
    }

    fn modules(&self) -> Option<&dyn Modules> {
        Some(self)
    }

    fn texture_references(&self) -> Option<&dyn TextureReferences> {
        Some(self)
    }

    fn borrowing(&self) -> Option<&dyn Borrowing> {
        Some(self)
    }

    fn create_queue(&self, main: bool) -> Result<Raw> {
        let flags = if main { CUstream_flags::CU_STREAM_DEFAULT } else { CUstream_flags::CU_STREAM_NON_BLOCKING };
        let driver = self.enter()?;
        // SAFETY: writes one handle.
        unsafe { output(|out| driver.cuStreamCreate(out, flags as u32)) }.map(|stream| Kind::Queue.of(stream as u64))
    }

    fn allocate(&self, bytes: usize) -> Result<Raw> {
        let driver = self.enter()?;
        // SAFETY: writes one address.
        unsafe { output(|out| driver.cuMemAlloc(out, bytes)) }.map(|address| Kind::Buffer.of(address))
    }

    unsafe fn view(&self, buffer: RawBuffer, offset: usize, _: usize) -> Result<Option<Raw>> {
        Ok(Some(Kind::Unowned.of(buffer.0 + offset as u64)))
    }

    unsafe fn fill(
        &self,
        queue: RawQueue,
        buffer: RawBuffer,
        offset: usize,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let (driver, stream, start) = (self.enter_to_queue()?, queue.0 as _, buffer.0 + offset as u64);
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| pattern[(at + index) % pattern.len()]));
        let (low, high) = (word(0), word(4));
        // SAFETY: the caller vouches for the range, and each step stays within it.
        unsafe {
            match pattern.len() {
                1 => driver.cuMemsetD8Async(start, low as u8, bytes, stream).check(),
                2 => driver.cuMemsetD16Async(start, low as u16, bytes / 2, stream).check(),
                _ if low == high => driver.cuMemsetD32Async(start, low, bytes / 4, stream).check(),
                _ => {
                    let done = bytes.min(STRIDED_FILL_BYTES);
                    driver.cuMemsetD2D32Async(start, 8, low, 1, done / 8, stream).check()?;
                    driver.cuMemsetD2D32Async(start + 4, 8, high, 1, done / 8, stream).check()?;
                    doublings(done, bytes).try_for_each(|(at, step)| {
                        driver.cuMemcpyDtoDAsync(start + at as u64, start, step, stream).check()
                    })
                }
            }
        }
    }

    unsafe fn elapsed(&self, start: RawFence, end: RawFence) -> Result<i64> {
        let driver = self.enter()?;
        // SAFETY: the caller vouches for the events.
        let milliseconds = unsafe { output(|out| driver.cuEventElapsedTime(out, start.0 as _, end.0 as _)) }?;
        Ok((f64::from(milliseconds) * 1e6) as i64)
    }

    fn create_image(&self, shape: &ImageShape) -> Result<Raw> {
        self.create_array(shape)
    }

    unsafe fn level(&self, image: Raw, level: usize) -> Result<RawImage> {
        if image.kind != Kind::Mipmaps {
            return Ok(RawImage(image.value as usize));
        }
        let driver = self.enter()?;
        // SAFETY: the caller vouches for the array and the level.
        let array = unsafe { output(|out| driver.cuMipmappedArrayGetLevel(out, image.value as _, level as u32)) }?;
        Ok(RawImage(array as usize))
    }

    unsafe fn surface(&self, image: RawImage) -> Result<Raw> {
        // SAFETY: passed on from the caller.
        unsafe { self.surface_object(image) }
    }

    unsafe fn texture(&self, texels: &RawTexels, sampler: &Sampler) -> Result<Raw> {
        // SAFETY: passed on from the caller.
        unsafe { self.texture_object(texels, sampler) }
    }

    fn sampler(&self, _: &Sampler) -> Result<Raw> {
        Err(Error::unsupported("a CUDA kernel takes no sampler of its own; pass image.texture(sampler)"))
    }

    fn build(&self, source: &Source) -> Result<Built> {
        self.load(ferrogpu_compile::cuda::compile(source, &self.target()?)?)
    }

    unsafe fn function(self: Arc<Self>, module: Raw, signature: &Signature) -> Result<Box<dyn Function>> {
        // SAFETY: passed on from the caller.
        Ok(Box::new(unsafe { kernels::Kernel::new(self, module.value as _, signature) }?))
    }

    unsafe fn release(&self, Raw { kind, value }: Raw) {
        // A context that was reset has taken its objects with it.
        let Ok(driver) = self.enter() else { return };
        // SAFETY: the caller gives the object up.
        _ = unsafe {
            match kind {
                Kind::Unowned => return,
                Kind::Queue => driver.cuStreamDestroy(value as _),
                Kind::Buffer => driver.cuMemFree(value),
                Kind::Image => driver.cuArrayDestroy(value as _),
                Kind::Mipmaps => driver.cuMipmappedArrayDestroy(value as _),
                Kind::Texture => driver.cuTexObjectDestroy(value),
                Kind::Surface => driver.cuSurfObjectDestroy(value),
                Kind::Module => driver.cuModuleUnload(value as _),
                Kind::Graph => driver.cuGraphExecDestroy(value as _),
            }
        };
    }
}
