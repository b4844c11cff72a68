//! Copies. Each is one of the driver drop-in's flat or 3D copies, and so takes Java memory as those do.

use std::ptr::null_mut;

use ferrogpu_cuda::status::INVALID_VALUE;
use ferrogpu_cuda::sys::CUmemorytype::{self, *};
use ferrogpu_cuda::sys::{CUDA_MEMCPY3D, CUcontext, CUstream};
use ferrogpu_device::backend::Extent;
use ferrogpu_transfer::{Direction, layout};

use super::context::{enter, primary};
use super::errors::{
    INVALID_CHANNEL_DESCRIPTOR, INVALID_MEMCPY_DIRECTION, INVALID_PITCH_VALUE, INVALID_RESOURCE_HANDLE,
};
use super::memory::{cudaFree, cudaMalloc};
use super::types::*;
use crate::copies::{Route, flat, is_empty};
use crate::formats::ArrayShape;
use crate::outcome::{Failure, Outcome, check, require};
use crate::pointers::{Destination, Hosts, Memory, Source};

const HOST_TO_HOST: i32 = 0;
const HOST_TO_DEVICE: i32 = 1;
const DEVICE_TO_HOST: i32 = 2;
const DEVICE_TO_DEVICE: i32 = 3;
const DEFAULT: i32 = 4;

#[inline]
unsafe fn copy_flat(to: Destination, from: Source, count: usize, kind: i32, stream: Option<CUstream>) -> Outcome {
    enter()?;
    let route = match kind {
        HOST_TO_DEVICE => Route::HostToDevice,
        DEVICE_TO_HOST => Route::DeviceToHost,
        DEVICE_TO_DEVICE => Route::DeviceToDevice,
        HOST_TO_HOST | DEFAULT => Route::Inferred,
        _ => return Err(Failure::Code(INVALID_MEMCPY_DIRECTION)),
    };
    // SAFETY: the stream is live, and native host memory holds the bytes.
    if count == 0 { Ok(()) } else { unsafe { flat(route, to, from, count, stream) } }
}

/// Copies `count` bytes in the direction that the `cudaMemcpyKind` gives.
pub unsafe fn cudaMemcpy(dst: Destination, src: Source, count: usize, kind: i32) -> Outcome {
    // SAFETY: native host memory holds the bytes.
    unsafe { copy_flat(dst, src, count, kind, None) }
}

/// Queues a `cudaMemcpy`. A Java array has been read or filled when the call returns.
pub unsafe fn cudaMemcpyAsync(dst: Destination, src: Source, count: usize, kind: i32, stream: cudaStream_t) -> Outcome {
    // SAFETY: the stream is live, and native host memory holds the bytes.
    unsafe { copy_flat(dst, src, count, kind, Some(stream)) }
}

/// Copies between two devices.
pub unsafe fn cudaMemcpyPeer(dst: Pointer, dstDevice: i32, src: Pointer, srcDevice: i32, count: usize) -> Outcome {
    let driver = enter()?;
    // SAFETY: the contexts are retained for good, and the driver checks the ranges.
    check(unsafe { driver.cuMemcpyPeer(dst, primary(driver, dstDevice)?, src, primary(driver, srcDevice)?, count) })
}

/// Queues a `cudaMemcpyPeer`.
pub unsafe fn cudaMemcpyPeerAsync(
    dst: Pointer,
    dstDevice: i32,
    src: Pointer,
    srcDevice: i32,
    count: usize,
    stream: cudaStream_t,
) -> Outcome {
    let driver = enter()?;
    let (to, from) = (primary(driver, dstDevice)?, primary(driver, srcDevice)?);
    // SAFETY: the stream is live, the contexts are retained for good, and the driver checks the ranges.
    check(unsafe { driver.cuMemcpyPeerAsync(dst, to, src, from, count, stream) })
}

/// One end of a 2D or 3D copy. Its origin is in bytes, rows and slices.
#[derive(Clone, Copy)]
struct End<'a> {
    storage: Storage<'a>,
    origin: [usize; 3],
    /// Set in a copy between devices.
    context: CUcontext,
}

#[derive(Clone, Copy)]
enum Storage<'a> {
    Array(cudaArray),
    /// `rows` counts those of a slice.
    Linear {
        memory: Memory<'a>,
        pitch: usize,
        rows: usize,
    },
}

/// An [`End`] in the terms of the driver's struct.
struct Fields<'a> {
    kind: CUmemorytype,
    host: Memory<'a>,
    device: Pointer,
    array: cudaArray,
    pitch: usize,
    rows: usize,
}

impl<'a> End<'a> {
    fn array(array: cudaArray, x: usize, y: usize) -> Self {
        Self { storage: Storage::Array(array), origin: [x, y, 0], context: null_mut() }
    }

    fn plane(memory: Memory<'a>, pitch: usize, rows: usize) -> Self {
        Self { storage: Storage::Linear { memory, pitch, rows }, origin: [0; 3], context: null_mut() }
    }

    /// `stated` is where the copy's kind says that this end is.
    fn fields(&self, stated: CUmemorytype, extent: Extent) -> Outcome<Fields<'a>> {
        let none = Fields { kind: stated, host: Memory::native(0), device: 0, array: null_mut(), pitch: 0, rows: 0 };
        match self.storage {
            Storage::Array(array) => {
                require(!array.is_null(), INVALID_RESOURCE_HANDLE)?;
                Ok(Fields { kind: CU_MEMORYTYPE_ARRAY, array, ..none })
            }
            Storage::Linear { memory, pitch, rows } => {
                require(extent.is_flat() || pitch >= extent.row_bytes, INVALID_PITCH_VALUE)?;
                require(extent.slices == 1 || rows >= extent.rows, INVALID_PITCH_VALUE)?;
                let linear = Fields { pitch, rows, ..none };
                if stated == CU_MEMORYTYPE_HOST || stated == CU_MEMORYTYPE_UNIFIED && memory.java.is_some() {
                    return Ok(Fields { kind: CU_MEMORYTYPE_HOST, host: memory, ..linear });
                }
                Ok(Fields { device: memory.address().ok_or(Failure::Code(INVALID_VALUE))?, ..linear })
            }
        }
    }
}

/// Where the `cudaMemcpyKind` says that the destination and the source are.
fn places(kind: i32) -> Outcome<(CUmemorytype, CUmemorytype)> {
    match kind {
        HOST_TO_HOST => Ok((CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST)),
        HOST_TO_DEVICE => Ok((CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST)),
        DEVICE_TO_HOST => Ok((CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE)),
        DEVICE_TO_DEVICE => Ok((CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE)),
        DEFAULT => Ok((CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED)),
        _ => Err(Failure::Code(INVALID_MEMCPY_DIRECTION)),
    }
}

/// # Safety
/// The arrays and the stream are live, and native host memory holds the rows.
unsafe fn copy_box(dst: End, src: End, extent: Extent, kind: i32, stream: Option<CUstream>) -> Outcome {
    enter()?;
    if is_empty(extent) {
        return Ok(());
    }
    let stated = places(kind)?;
    for (end, place) in [(dst, stated.0), (src, stated.1)] {
        require(place != CU_MEMORYTYPE_HOST || !matches!(end.storage, Storage::Array(_)), INVALID_MEMCPY_DIRECTION)?;
    }
    let (to, from) = (dst.fields(stated.0, extent)?, src.fields(stated.1, extent)?);
    let mut description = CUDA_MEMCPY3D {
        srcXInBytes: src.origin[0],
        srcY: src.origin[1],
        srcZ: src.origin[2],
        srcLOD: 0,
        srcMemoryType: from.kind,
        srcHost: null_mut(),
        srcDevice: from.device,
        srcArray: from.array,
        reserved0: src.context.cast(),
        srcPitch: from.pitch,
        srcHeight: from.rows,
        dstXInBytes: dst.origin[0],
        dstY: dst.origin[1],
        dstZ: dst.origin[2],
        dstLOD: 0,
        dstMemoryType: to.kind,
        dstHost: null_mut(),
        dstDevice: to.device,
        dstArray: to.array,
        reserved1: dst.context.cast(),
        dstPitch: to.pitch,
        dstHeight: to.rows,
        WidthInBytes: extent.row_bytes,
        Height: extent.rows,
        Depth: extent.slices,
    };
    let hosts = Hosts { description: &raw mut description, from: from.host, to: to.host };
    let within_context = dst.context.is_null();
    // SAFETY: the handles are live. The peer struct is this one, with contexts in its reserved fields.
    unsafe {
        hosts.copy(within_context, stream, |driver, copy| match (within_context, stream) {
            (true, None) => driver.cuMemcpy3D(copy),
            (true, Some(stream)) => driver.cuMemcpy3DAsync(copy, stream),
            (false, None) => driver.cuMemcpy3DPeer(copy.cast()),
            (false, Some(stream)) => driver.cuMemcpy3DPeerAsync(copy.cast(), stream),
        })
    }
}

fn rows(row_bytes: usize, rows: usize) -> Extent {
    Extent { row_bytes, rows, slices: 1 }
}

/// Copies `height` rows of `width` bytes.
pub unsafe fn cudaMemcpy2D(
    dst: Destination,
    dpitch: usize,
    src: Source,
    spitch: usize,
    width: usize,
    height: usize,
    kind: i32,
) -> Outcome {
    // SAFETY: native host memory holds the rows.
    unsafe {
        copy_box(End::plane(dst, dpitch, height), End::plane(src, spitch, height), rows(width, height), kind, None)
    }
}

/// Queues a `cudaMemcpy2D`. A Java array has been read or filled when the call returns.
pub unsafe fn cudaMemcpy2DAsync(
    dst: Destination,
    dpitch: usize,
    src: Source,
    spitch: usize,
    width: usize,
    height: usize,
    kind: i32,
    stream: cudaStream_t,
) -> Outcome {
    let (to, from) = (End::plane(dst, dpitch, height), End::plane(src, spitch, height));
    // SAFETY: the stream is live, and native host memory holds the rows.
    unsafe { copy_box(to, from, rows(width, height), kind, Some(stream)) }
}

/// Copies rows into a CUDA array. `wOffset` and `width` are in bytes.
pub unsafe fn cudaMemcpy2DToArray(
    dst: cudaArray,
    wOffset: usize,
    hOffset: usize,
    src: Source,
    spitch: usize,
    width: usize,
    height: usize,
    kind: i32,
) -> Outcome {
    // SAFETY: the array is live, and native host memory holds the rows.
    unsafe {
        copy_box(End::array(dst, wOffset, hOffset), End::plane(src, spitch, height), rows(width, height), kind, None)
    }
}

/// Queues a `cudaMemcpy2DToArray`. A Java array has been read when the call returns.
pub unsafe fn cudaMemcpy2DToArrayAsync(
    dst: cudaArray,
    wOffset: usize,
    hOffset: usize,
    src: Source,
    spitch: usize,
    width: usize,
    height: usize,
    kind: i32,
    stream: cudaStream_t,
) -> Outcome {
    let (to, from) = (End::array(dst, wOffset, hOffset), End::plane(src, spitch, height));
    // SAFETY: the array and the stream are live, and native host memory holds the rows.
    unsafe { copy_box(to, from, rows(width, height), kind, Some(stream)) }
}

/// Copies rows out of a CUDA array. `wOffset` and `width` are in bytes.
pub unsafe fn cudaMemcpy2DFromArray(
    dst: Destination,
    dpitch: usize,
    src: cudaArray,
    wOffset: usize,
    hOffset: usize,
    width: usize,
    height: usize,
    kind: i32,
) -> Outcome {
    // SAFETY: the array is live, and native host memory holds the rows.
    unsafe {
        copy_box(End::plane(dst, dpitch, height), End::array(src, wOffset, hOffset), rows(width, height), kind, None)
    }
}

/// Queues a `cudaMemcpy2DFromArray`. A Java array has been filled when the call returns.
pub unsafe fn cudaMemcpy2DFromArrayAsync(
    dst: Destination,
    dpitch: usize,
    src: cudaArray,
    wOffset: usize,
    hOffset: usize,
    width: usize,
    height: usize,
    kind: i32,
    stream: cudaStream_t,
) -> Outcome {
    let (to, from) = (End::plane(dst, dpitch, height), End::array(src, wOffset, hOffset));
    // SAFETY: the array and the stream are live, and native host memory holds the rows.
    unsafe { copy_box(to, from, rows(width, height), kind, Some(stream)) }
}

/// Copies rows between CUDA arrays. The horizontal offsets and `width` are in bytes.
pub unsafe fn cudaMemcpy2DArrayToArray(
    dst: cudaArray,
    wOffsetDst: usize,
    hOffsetDst: usize,
    src: cudaArray,
    wOffsetSrc: usize,
    hOffsetSrc: usize,
    width: usize,
    height: usize,
    kind: i32,
) -> Outcome {
    let (to, from) = (End::array(dst, wOffsetDst, hOffsetDst), End::array(src, wOffsetSrc, hOffsetSrc));
    // SAFETY: the arrays are live.
    unsafe { copy_box(to, from, rows(width, height), kind, None) }
}

/// A CUDA array's shape, with the bytes and the edge of its elements.
///
/// # Safety
/// `array` is null or live.
unsafe fn measure(array: cudaArray) -> Outcome<(ArrayShape, (usize, usize))> {
    // SAFETY: the array is null or live.
    let shape = unsafe { ArrayShape::of(enter()?, array) }?;
    Ok((shape, shape.element().ok_or(Failure::Code(INVALID_CHANNEL_DESCRIPTOR))?))
}

/// A copy of `count` bytes that starts at `[x, y]` in a CUDA array, and runs on through its next rows.
///
/// # Safety
/// As for [`copy_box`].
unsafe fn copy_wrapping(
    direction: Direction,
    array: cudaArray,
    [x, y]: [usize; 2],
    other: Memory,
    count: usize,
    kind: i32,
    stream: Option<CUstream>,
) -> Outcome {
    if count == 0 {
        return enter().map(drop);
    }
    other.check_range(count)?;
    // SAFETY: the array is live.
    let (shape, (bytes, edge)) = unsafe { measure(array) }?;
    let whole = rows(shape.width.div_ceil(edge) * bytes, shape.height.div_ceil(edge).max(1));
    require(x < whole.row_bytes && y < whole.rows, INVALID_VALUE)?;
    let start = y * whole.row_bytes + x;
    require(count <= whole.bytes() - start, INVALID_VALUE)?;
    layout::boxes(whole, start..start + count).try_for_each(|part| {
        let linear = End::plane(other.advanced(part.at - start), part.extent.row_bytes, part.extent.rows);
        let (to, from) = direction.orient(End::array(array, part.origin[0], part.origin[1]), linear);
        // SAFETY: the array and the stream are live, and the part lies within the `count` bytes.
        unsafe { copy_box(to, from, part.extent, kind, stream) }
    })
}

/// Copies `count` bytes into a CUDA array, going on at the start of each next row. `wOffset` is in bytes.
pub unsafe fn cudaMemcpyToArray(
    dst: cudaArray,
    wOffset: usize,
    hOffset: usize,
    src: Source,
    count: usize,
    kind: i32,
) -> Outcome {
    // SAFETY: the array is live, and native host memory holds the bytes.
    unsafe { copy_wrapping(Direction::Upload, dst, [wOffset, hOffset], src, count, kind, None) }
}

/// Queues a `cudaMemcpyToArray`. A Java array has been read when the call returns.
pub unsafe fn cudaMemcpyToArrayAsync(
    dst: cudaArray,
    wOffset: usize,
    hOffset: usize,
    src: Source,
    count: usize,
    kind: i32,
    stream: cudaStream_t,
) -> Outcome {
    // SAFETY: the array and the stream are live, and native host memory holds the bytes.
    unsafe { copy_wrapping(Direction::Upload, dst, [wOffset, hOffset], src, count, kind, Some(stream)) }
}

/// Copies `count` bytes out of a CUDA array, going on at the start of each next row. `wOffset` is in bytes.
pub unsafe fn cudaMemcpyFromArray(
    dst: Destination,
    src: cudaArray,
    wOffset: usize,
    hOffset: usize,
    count: usize,
    kind: i32,
) -> Outcome {
    // SAFETY: the array is live, and native host memory holds the bytes.
    unsafe { copy_wrapping(Direction::Download, src, [wOffset, hOffset], dst, count, kind, None) }
}

/// Queues a `cudaMemcpyFromArray`. A Java array has been filled when the call returns.
pub unsafe fn cudaMemcpyFromArrayAsync(
    dst: Destination,
    src: cudaArray,
    wOffset: usize,
    hOffset: usize,
    count: usize,
    kind: i32,
    stream: cudaStream_t,
) -> Outcome {
    // SAFETY: the array and the stream are live, and native host memory holds the bytes.
    unsafe { copy_wrapping(Direction::Download, src, [wOffset, hOffset], dst, count, kind, Some(stream)) }
}

/// Copies `count` bytes between CUDA arrays, going on at the start of each next row.
pub unsafe fn cudaMemcpyArrayToArray(
    dst: cudaArray,
    wOffsetDst: usize,
    hOffsetDst: usize,
    src: cudaArray,
    wOffsetSrc: usize,
    hOffsetSrc: usize,
    count: usize,
    kind: i32,
) -> Outcome {
    require(count == 0 || kind == DEVICE_TO_DEVICE || kind == DEFAULT, INVALID_MEMCPY_DIRECTION)?;
    // The arrays' rows may break at different bytes, so the copy passes through linear memory.
    let mut between = 0;
    cudaMalloc(&mut between, count)?;
    // SAFETY: the arrays are live, and the free waits for both copies.
    unsafe {
        let copied = cudaMemcpyFromArray(Memory::native(between), src, wOffsetSrc, hOffsetSrc, count, kind)
            .and_then(|()| cudaMemcpyToArray(dst, wOffsetDst, hOffsetDst, Memory::native(between), count, kind));
        copied.and(cudaFree(between))
    }
}

/// One half of a struct for a 3D copy.
struct Half<'a> {
    array: cudaArray,
    position: cudaPos,
    pitched: cudaPitchedPtr,
    memory: Memory<'a>,
    context: CUcontext,
}

impl<'a> Half<'a> {
    /// The bytes and the edge of the elements, if this half is a CUDA array.
    ///
    /// # Safety
    /// The array is null or live.
    unsafe fn element(&self) -> Outcome<Option<(usize, usize)>> {
        require(self.array.is_null() == (self.memory.address() != Some(0)), INVALID_VALUE)?;
        // SAFETY: the array is live.
        (!self.array.is_null()).then(|| unsafe { measure(self.array) }.map(|(_, element)| element)).transpose()
    }

    /// NVIDIA's runtime counts `x` in the copy's elements even in linear memory, where its reference says bytes.
    fn end(self, (bytes, edge): (usize, usize)) -> End<'a> {
        let Self { array, position: cudaPos { x, y, z }, pitched, memory, context } = self;
        let linear = Storage::Linear { memory, pitch: pitched.pitch, rows: pitched.ysize };
        let storage = if array.is_null() { linear } else { Storage::Array(array) };
        End { storage, origin: [(x / edge).saturating_mul(bytes), y / edge, z], context }
    }
}

/// The extent and the positions count texels if a CUDA array takes part, and otherwise bytes.
///
/// # Safety
/// As for [`copy_box`].
unsafe fn copy_halves(dst: Half, src: Half, extent: cudaExtent, kind: i32, stream: Option<CUstream>) -> Outcome {
    // SAFETY: the arrays and the stream are live, and native host memory holds the rows.
    unsafe {
        let (to_element, from_element) = (dst.element()?, src.element()?);
        require(to_element.zip(from_element).is_none_or(|(to, from)| to.0 == from.0), INVALID_VALUE)?;
        // NVIDIA's runtime doesn't mind if the kind calls a destination array host memory.
        let kind = match (to_element, kind) {
            (Some(_), HOST_TO_HOST) => HOST_TO_DEVICE,
            (Some(_), DEVICE_TO_HOST) => DEVICE_TO_DEVICE,
            _ => kind,
        };
        require(from_element.is_none() || !matches!(kind, HOST_TO_HOST | HOST_TO_DEVICE), INVALID_VALUE)?;
        let (bytes, edge) = from_element.or(to_element).unwrap_or((1, 1));
        let (to, from) = (dst.end(to_element.unwrap_or((bytes, 1))), src.end(from_element.unwrap_or((bytes, 1))));
        let row_bytes = extent.width.div_ceil(edge).saturating_mul(bytes);
        copy_box(to, from, Extent { row_bytes, rows: extent.height.div_ceil(edge), slices: extent.depth }, kind, stream)
    }
}

/// The destination and the source of either struct.
macro_rules! halves {
    ($hosts:ident, $p:ident, $to:expr, $from:expr) => {
        (
            Half { array: $p.dstArray, position: $p.dstPos, pitched: $p.dstPtr, memory: $hosts.to, context: $to },
            Half { array: $p.srcArray, position: $p.srcPos, pitched: $p.srcPtr, memory: $hosts.from, context: $from },
        )
    };
}

unsafe fn copy_3d(hosts: Hosts<cudaMemcpy3DParms>, stream: Option<CUstream>) -> Outcome {
    // SAFETY: the description is the call's own and holds no enum. Its arrays and the stream are live.
    unsafe {
        let p = &*hosts.description;
        let (to, from) = halves!(hosts, p, null_mut(), null_mut());
        copy_halves(to, from, p.extent, p.kind, stream)
    }
}

unsafe fn copy_3d_peer(hosts: Hosts<cudaMemcpy3DPeerParms>, stream: Option<CUstream>) -> Outcome {
    let driver = enter()?;
    // SAFETY: as in `copy_3d`.
    unsafe {
        let p = &*hosts.description;
        let (to, from) = halves!(hosts, p, primary(driver, p.dstDevice)?, primary(driver, p.srcDevice)?);
        copy_halves(to, from, p.extent, DEVICE_TO_DEVICE, stream)
    }
}

/// Copies a box. Its extent and positions are in texels if a CUDA array takes part, and otherwise in bytes.
pub unsafe fn cudaMemcpy3D(p: Hosts<cudaMemcpy3DParms>) -> Outcome {
    // SAFETY: the arrays are live, and native host memory holds the rows.
    unsafe { copy_3d(p, None) }
}

/// Queues a `cudaMemcpy3D`. A Java array has been read or filled when the call returns.
pub unsafe fn cudaMemcpy3DAsync(p: Hosts<cudaMemcpy3DParms>, stream: cudaStream_t) -> Outcome {
    // SAFETY: the arrays and the stream are live, and native host memory holds the rows.
    unsafe { copy_3d(p, Some(stream)) }
}

/// Copies a box between two devices.
pub unsafe fn cudaMemcpy3DPeer(p: Hosts<cudaMemcpy3DPeerParms>) -> Outcome {
    // SAFETY: the arrays are live.
    unsafe { copy_3d_peer(p, None) }
}

/// Queues a `cudaMemcpy3DPeer`.
pub unsafe fn cudaMemcpy3DPeerAsync(p: Hosts<cudaMemcpy3DPeerParms>, stream: cudaStream_t) -> Outcome {
    // SAFETY: the arrays and the stream are live.
    unsafe { copy_3d_peer(p, Some(stream)) }
}
