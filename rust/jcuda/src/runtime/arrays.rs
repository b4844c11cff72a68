//! CUDA arrays. The two APIs give their flags the same values.

use ferrogpu_cuda::status::INVALID_VALUE;
use ferrogpu_cuda::sys::{CUDA_ARRAY3D_CUBEMAP, CUDA_ARRAY3D_DESCRIPTOR, CUDA_ARRAY3D_LAYERED};

use super::enter;
use super::errors::INVALID_CHANNEL_DESCRIPTOR;
use super::types::{cudaArray, cudaChannelFormatDesc, cudaExtent, cudaMipmappedArray};
use crate::formats::{ArrayShape, FORMATS, Format};
use crate::outcome::{Failure, Outcome, check, require};

impl cudaChannelFormatDesc {
    pub(super) fn of(format: Option<Format>, channels: u32) -> Outcome<Self> {
        let format = format.ok_or(Failure::Code(INVALID_CHANNEL_DESCRIPTOR))?;
        let [x, y, z, w] = [0, 1, 2, 3].map(|channel| if channel < channels { format.channel_bits } else { 0 });
        Ok(Self { x, y, z, w, f: format.kind })
    }

    /// The driver's format and number of channels.
    pub(super) fn format(&self) -> Outcome<(Format, u32)> {
        let channels = [self.x, self.y, self.z, self.w].into_iter().filter(|&bits| bits != 0).count() as u32;
        let fits = |format: &&Format| {
            format.channels.map_or([1, 2, 4].contains(&channels), |fixed| fixed == channels)
                && Self::of(Some(**format), channels).is_ok_and(|described| described == *self)
        };
        FORMATS.iter().find(fits).map(|&format| (format, channels)).ok_or(Failure::Code(INVALID_CHANNEL_DESCRIPTOR))
    }

    fn array(&self, extent: &cudaExtent, Flags: u32) -> Outcome<CUDA_ARRAY3D_DESCRIPTOR> {
        let ((format, NumChannels), cudaExtent { width: Width, height: Height, depth: Depth }) =
            (self.format()?, *extent);
        Ok(CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format: format.driver, NumChannels, Flags })
    }
}

/// Allocates a CUDA array of one to three dimensions, with layers, or as a cube map. Its extent is in texels.
pub fn cudaMalloc3DArray(
    array: &mut cudaArray,
    desc: &cudaChannelFormatDesc,
    extent: &cudaExtent,
    flags: u32,
) -> Outcome {
    // SAFETY: reads one struct and writes one handle.
    check(unsafe { enter()?.cuArray3DCreate(array, &desc.array(extent, flags)?) })
}

/// Allocates a CUDA array, which has one dimension if `height` is 0.
pub fn cudaMallocArray(
    array: &mut cudaArray,
    desc: &cudaChannelFormatDesc,
    width: usize,
    height: usize,
    flags: u32,
) -> Outcome {
    require(flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP) == 0, INVALID_VALUE)?;
    cudaMalloc3DArray(array, desc, &cudaExtent { width, height, depth: 0 }, flags)
}

/// As `cudaMalloc3DArray`, with `numLevels` levels of detail.
pub fn cudaMallocMipmappedArray(
    mipmappedArray: &mut cudaMipmappedArray,
    desc: &cudaChannelFormatDesc,
    extent: &cudaExtent,
    numLevels: u32,
    flags: u32,
) -> Outcome {
    // SAFETY: reads one struct and writes one handle.
    check(unsafe { enter()?.cuMipmappedArrayCreate(mipmappedArray, &desc.array(extent, flags)?, numLevels) })
}

/// Frees a CUDA array, unless the handle is null.
pub unsafe fn cudaFreeArray(array: cudaArray) -> Outcome {
    let driver = enter()?;
    // SAFETY: the array is live, and is not used afterwards.
    if array.is_null() { Ok(()) } else { check(unsafe { driver.cuArrayDestroy(array) }) }
}

/// Frees a mipmapped array, unless the handle is null.
pub unsafe fn cudaFreeMipmappedArray(mipmappedArray: cudaMipmappedArray) -> Outcome {
    let driver = enter()?;
    // SAFETY: the array is live, and is not used afterwards.
    if mipmappedArray.is_null() { Ok(()) } else { check(unsafe { driver.cuMipmappedArrayDestroy(mipmappedArray) }) }
}

/// Gives a CUDA array's format, extent and flags.
pub unsafe fn cudaArrayGetInfo(
    desc: Option<&mut cudaChannelFormatDesc>,
    extent: Option<&mut cudaExtent>,
    flags: Option<&mut u32>,
    array: cudaArray,
) -> Outcome {
    // SAFETY: the array is live.
    let shape @ ArrayShape { width, height, depth, .. } = unsafe { ArrayShape::of(enter()?, array) }?;
    if let Some(desc) = desc {
        *desc = cudaChannelFormatDesc::of(shape.format, shape.channels)?;
    }
    if let Some(extent) = extent {
        *extent = cudaExtent { width, height, depth };
    }
    if let Some(flags) = flags {
        *flags = shape.flags;
    }
    Ok(())
}

/// Gives a CUDA array's format.
pub unsafe fn cudaGetChannelDesc(desc: &mut cudaChannelFormatDesc, array: cudaArray) -> Outcome {
    // SAFETY: the array is live.
    unsafe { cudaArrayGetInfo(Some(desc), None, None, array) }
}
