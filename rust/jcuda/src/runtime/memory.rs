//! Allocating, filling and describing linear memory. Unlike the driver, the runtime accepts a size of zero.

use ferrogpu_cuda::status::{INVALID_VALUE, OUT_OF_MEMORY};
use ferrogpu_cuda::sys::CUpointer_attribute::*;
use ferrogpu_cuda::sys::CUstream;

use super::enter;
use super::types::{Pointer, cudaExtent, cudaPitchedPtr, cudaPointerAttributes, cudaStream_t};
use crate::copies;
use crate::driver::memory::{cuMemAllocManaged, cuMemHostAlloc, cuMemHostRegister};
use crate::outcome::{Failure, Outcome, check, require};
use crate::pointers::{HostAllocation, Source};

const MANAGED_MEMORY: i32 = 3;
const NO_DEVICE: i32 = -2;

/// Allocates device memory. A size of zero gives a null pointer.
pub fn cudaMalloc(devPtr: &mut Pointer, size: usize) -> Outcome {
    let driver = enter()?;
    // SAFETY: writes one address.
    if size == 0 { Ok(()) } else { check(unsafe { driver.cuMemAlloc(devPtr, size) }) }
}

/// Allocates `height` rows of at least `width` bytes, and gives the distance between them.
pub fn cudaMallocPitch(devPtr: &mut Pointer, pitch: &mut usize, width: usize, height: usize) -> Outcome {
    let driver = enter()?;
    if width == 0 || height == 0 {
        return Ok(());
    }
    // SAFETY: writes two integers.
    check(unsafe { driver.cuMemAllocPitch(devPtr, pitch, width, height, 4) })
}

/// Allocates a box of pitched rows. Its width is in bytes.
pub fn cudaMalloc3D(pitchedDevPtr: &mut cudaPitchedPtr, extent: &cudaExtent) -> Outcome {
    let rows = extent.height.checked_mul(extent.depth).ok_or(Failure::Code(OUT_OF_MEMORY))?;
    (pitchedDevPtr.xsize, pitchedDevPtr.ysize) = (extent.width, extent.height);
    cudaMallocPitch(&mut pitchedDevPtr.ptr, &mut pitchedDevPtr.pitch, extent.width, rows)
}

/// Allocates managed memory, which `getByteBuffer` then shows.
pub fn cudaMallocManaged(devPtr: &mut HostAllocation, size: usize, flags: u32) -> Outcome {
    enter()?;
    if size == 0 { Ok(()) } else { cuMemAllocManaged(devPtr, size, flags) }
}

/// Allocates pinned host memory, which `getByteBuffer` then shows.
pub fn cudaHostAlloc(ptr: &mut HostAllocation, size: usize, flags: u32) -> Outcome {
    enter()?;
    if size == 0 { Ok(()) } else { cuMemHostAlloc(ptr, size, flags) }
}

/// Allocates pinned host memory, which `getByteBuffer` then shows.
pub fn cudaMallocHost(ptr: &mut HostAllocation, size: usize) -> Outcome {
    cudaHostAlloc(ptr, size, 0)
}

/// Pins native memory or a direct buffer. Keep the buffer reachable until it is unregistered.
pub unsafe fn cudaHostRegister(ptr: Source, size: usize, flags: u32) -> Outcome {
    enter()?;
    // SAFETY: native memory has that many bytes.
    unsafe { cuMemHostRegister(ptr, size, flags) }
}

/// Frees device or managed memory. A null pointer only makes the thread's context.
pub unsafe fn cudaFree(devPtr: Pointer) -> Outcome {
    // SAFETY: the memory is not used afterwards. The driver accepts null, and then reports a failed kernel only.
    check(unsafe { enter()?.cuMemFree(devPtr) })
}

/// Frees pinned host memory, unless the pointer is null.
pub unsafe fn cudaFreeHost(ptr: Pointer) -> Outcome {
    let driver = enter()?;
    // SAFETY: the memory is not used afterwards.
    if ptr == 0 { Ok(()) } else { check(unsafe { driver.cuMemFreeHost(ptr as _) }) }
}

/// Tells what kind of memory a pointer is in. A Java array is unregistered memory with no address.
pub fn cudaPointerGetAttributes(attributes: &mut cudaPointerAttributes, ptr: Source) -> Outcome {
    let keys = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
    ];
    let address = ptr.address().unwrap_or(0);
    let [kind, managed, device, on_device, on_host] = copies::attributes(enter()?, address, keys)?;
    // The two APIs number host and device memory alike.
    attributes.r#type = if managed == 0 { kind as i32 } else { MANAGED_MEMORY };
    attributes.device = if kind == 0 { NO_DEVICE } else { device as i32 };
    (attributes.devicePointer, attributes.hostPointer) = (on_device, if kind == 0 { address } else { on_host });
    Ok(())
}

unsafe fn fill(to: Pointer, value: i32, count: usize, stream: Option<CUstream>) -> Outcome {
    let driver = enter()?;
    // SAFETY: the stream is live, and the driver checks the range.
    unsafe {
        match stream {
            _ if count == 0 => Ok(()),
            None => check(driver.cuMemsetD8(to, value as u8, count)),
            Some(stream) => check(driver.cuMemsetD8Async(to, value as u8, count, stream)),
        }
    }
}

unsafe fn fill_rows(
    to: Pointer,
    pitch: usize,
    value: i32,
    width: usize,
    rows: usize,
    stream: Option<CUstream>,
) -> Outcome {
    let driver = enter()?;
    // SAFETY: the stream is live, and the driver checks the range.
    unsafe {
        match stream {
            _ if width == 0 || rows == 0 => Ok(()),
            None => check(driver.cuMemsetD2D8(to, pitch, value as u8, width, rows)),
            Some(stream) => check(driver.cuMemsetD2D8Async(to, pitch, value as u8, width, rows, stream)),
        }
    }
}

unsafe fn fill_box(to: &cudaPitchedPtr, value: i32, extent: &cudaExtent, stream: Option<CUstream>) -> Outcome {
    let cudaExtent { width, height, depth } = *extent;
    if width == 0 || height == 0 || depth == 0 {
        return enter().map(drop);
    }
    let span = to.pitch.checked_mul(to.ysize).and_then(|slice| slice.checked_mul(depth)).zip(height.checked_mul(depth));
    require(span.is_some() && height <= to.ysize, INVALID_VALUE)?;
    // Slices without gaps between them are one run of rows.
    let (rows, runs) = if height == to.ysize { (height * depth, 1) } else { (height, depth) };
    (0..runs).try_for_each(|run| {
        let start = to.ptr.wrapping_add((run * to.pitch * to.ysize) as u64);
        // SAFETY: the stream is live.
        unsafe { fill_rows(start, to.pitch, value, width, rows, stream) }
    })
}

/// Sets `count` bytes to the low byte of `value`.
pub unsafe fn cudaMemset(devPtr: Pointer, value: i32, count: usize) -> Outcome {
    // SAFETY: there is no stream.
    unsafe { fill(devPtr, value, count, None) }
}

/// Queues a `cudaMemset`.
pub unsafe fn cudaMemsetAsync(devPtr: Pointer, value: i32, count: usize, stream: cudaStream_t) -> Outcome {
    // SAFETY: the stream is live.
    unsafe { fill(devPtr, value, count, Some(stream)) }
}

/// Sets `height` rows of `width` bytes to the low byte of `value`.
pub unsafe fn cudaMemset2D(devPtr: Pointer, pitch: usize, value: i32, width: usize, height: usize) -> Outcome {
    // SAFETY: there is no stream.
    unsafe { fill_rows(devPtr, pitch, value, width, height, None) }
}

/// Queues a `cudaMemset2D`.
pub unsafe fn cudaMemset2DAsync(
    devPtr: Pointer,
    pitch: usize,
    value: i32,
    width: usize,
    height: usize,
    stream: cudaStream_t,
) -> Outcome {
    // SAFETY: the stream is live.
    unsafe { fill_rows(devPtr, pitch, value, width, height, Some(stream)) }
}

/// Sets a box, whose width is in bytes, to the low byte of `value`.
pub unsafe fn cudaMemset3D(pitchedDevPtr: &cudaPitchedPtr, value: i32, extent: &cudaExtent) -> Outcome {
    // SAFETY: there is no stream.
    unsafe { fill_box(pitchedDevPtr, value, extent, None) }
}

/// Queues a `cudaMemset3D`.
pub unsafe fn cudaMemset3DAsync(
    pitchedDevPtr: &cudaPitchedPtr,
    value: i32,
    extent: &cudaExtent,
    stream: cudaStream_t,
) -> Outcome {
    // SAFETY: the stream is live.
    unsafe { fill_box(pitchedDevPtr, value, extent, Some(stream)) }
}
