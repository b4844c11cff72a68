//! CUDA arrays.

use ferrogpu_device::imaging::{ChannelType, ImageKind, ImageShape, TexelFormat};
use ferrogpu_device::runtime::{Kind, Raw};
use ferrogpu_device::{Error, Result};

use crate::context::output;
use crate::sys::*;
use crate::{CudaBackend, status};

/// Each format, with the channel type that reads it as integers and the one that reads it as floats.
const FORMATS: [(CUarray_format, ChannelType, ChannelType); 8] = {
    use CUarray_format::*;
    use ChannelType::*;
    [
        (CU_AD_FORMAT_UNSIGNED_INT8, Uint8, Unorm8),
        (CU_AD_FORMAT_SIGNED_INT8, Int8, Snorm8),
        (CU_AD_FORMAT_UNSIGNED_INT16, Uint16, Unorm16),
        (CU_AD_FORMAT_SIGNED_INT16, Int16, Snorm16),
        (CU_AD_FORMAT_UNSIGNED_INT32, Uint32, Uint32),
        (CU_AD_FORMAT_SIGNED_INT32, Int32, Int32),
        (CU_AD_FORMAT_HALF, Float16, Float16),
        (CU_AD_FORMAT_FLOAT, Float32, Float32),
    ]
};

pub(crate) fn array_format(channel: ChannelType) -> CUarray_format {
    let row = FORMATS.iter().find(|&&(_, integers, floats)| channel == integers || channel == floats);
    row.expect("the table has every channel type").0
}

pub(crate) fn texel_format(format: u32, channels: usize, reads_integers: bool) -> Result<TexelFormat> {
    let row = FORMATS.iter().find(|row| row.0 as u32 == format);
    let &(_, integers, floats) =
        row.ok_or_else(|| Error::unsupported(format!("array format {format:#x} is unknown")))?;
    Ok(TexelFormat { channel: if reads_integers { integers } else { floats }, channels })
}

impl CudaBackend {
    pub(crate) fn create_array(&self, shape: &ImageShape) -> Result<Raw> {
        use ImageKind::*;
        let [width, height, depth] = shape.size;
        let (height, depth, flags) = match shape.kind {
            D1 => (0, 0, 0),
            D2 => (height, 0, 0),
            D3 => (height, depth, 0),
            Layered1D => (0, depth, CUDA_ARRAY3D_LAYERED),
            Layered2D => (height, depth, CUDA_ARRAY3D_LAYERED),
            Cubemap => (height, depth, CUDA_ARRAY3D_CUBEMAP),
            LayeredCubemap => (height, depth, CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_LAYERED),
        };
        let driver = self.enter()?;
        let create = |uses: u32| {
            let descriptor = CUDA_ARRAY3D_DESCRIPTOR {
                Width: width,
                Height: height,
                Depth: depth,
                Format: array_format(shape.format.channel),
                NumChannels: shape.format.channels as u32,
                Flags: flags | uses,
            };
            // SAFETY: each writes one handle.
            unsafe {
                match shape.levels as u32 {
                    1 => {
                        output(|out| driver.cuArray3DCreate(out, &descriptor)).map(|array| Kind::Image.of(array as u64))
                    }
                    levels => output(|out| driver.cuMipmappedArrayCreate(out, &descriptor, levels))
                        .map(|array| Kind::Mipmaps.of(array as u64)),
                }
            }
        };
        // An array serves surfaces and gathers where it can. Each of those has size limits of its own.
        let gather = if shape.kind == D2 && shape.levels == 1 { CUDA_ARRAY3D_TEXTURE_GATHER } else { 0 };
        let refused = |error: &Error| error.as_driver().is_some_and(|error| error.code == status::INVALID_VALUE);
        let or_with =
            |made: Result<Raw>, uses| made.or_else(|error| if refused(&error) { create(uses) } else { Err(error) });
        [CUDA_ARRAY3D_SURFACE_LDST, 0].into_iter().fold(create(CUDA_ARRAY3D_SURFACE_LDST | gather), or_with).map_err(
            |error| {
                if refused(&error) {
                    Error::argument(format!("a {shape} is larger than this device allows"))
                } else {
                    error
                }
            },
        )
    }

    /// # Safety
    /// `array` must be a live `CUarray`.
    pub(crate) unsafe fn describe_array(&self, array: u64) -> Result<ImageShape> {
        /// `CUDA_ARRAY3D_DESCRIPTOR`, with room for a format that the enum lacks.
        #[repr(C)]
        struct Descriptor([usize; 3], u32, u32, u32);
        let driver = self.enter()?;
        // SAFETY: the layouts agree, and the array has not been destroyed.
        let Descriptor(size, format, channels, flags) =
            unsafe { output(|out: *mut Descriptor| driver.cuArray3DGetDescriptor(out.cast(), array as _)) }?;
        let kind = match (flags & CUDA_ARRAY3D_CUBEMAP != 0, flags & CUDA_ARRAY3D_LAYERED != 0, size) {
            (true, true, _) => ImageKind::LayeredCubemap,
            (true, false, _) => ImageKind::Cubemap,
            (false, true, [_, 0, _]) => ImageKind::Layered1D,
            (false, true, _) => ImageKind::Layered2D,
            (false, false, [_, 0, 0]) => ImageKind::D1,
            (false, false, [_, _, 0]) => ImageKind::D2,
            (false, false, _) => ImageKind::D3,
        };
        Ok(ImageShape {
            kind,
            format: texel_format(format, channels as usize, true)?,
            size: size.map(|n| n.max(1)),
            levels: 1,
        })
    }
}
