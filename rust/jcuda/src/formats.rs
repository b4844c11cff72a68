//! The formats and shapes of CUDA arrays, in both APIs' terms.

use std::mem::MaybeUninit;

use ferrogpu_cuda::Driver;
use ferrogpu_cuda::sys::CUarray_format::{self, *};
use ferrogpu_cuda::sys::{CUDA_ARRAY3D_DESCRIPTOR, CUarray};

use crate::outcome::{Outcome, check};

/// The integer in a field that is declared as a closed enum, but that a caller or the driver filled in.
///
/// # Safety
/// The field is readable.
pub unsafe fn integer<T>(field: *const T) -> u32 {
    const { assert!(size_of::<T>() == 4) };
    // SAFETY: the field is readable, and has four bytes.
    unsafe { field.cast::<u32>().read() }
}

/// One of the driver's formats.
#[derive(Clone, Copy)]
pub struct Format {
    pub driver: CUarray_format,
    /// The runtime API's `cudaChannelFormatKind`.
    pub kind: i32,
    pub channel_bits: i32,
    /// `None` if an array may have 1, 2 or 4.
    pub channels: Option<u32>,
    /// The bytes of a block of 4 × 4 texels, if the format is compressed.
    pub block_bytes: Option<usize>,
}

const fn plain(driver: CUarray_format, kind: i32, channel_bits: i32) -> Format {
    Format { driver, kind, channel_bits, channels: None, block_bytes: None }
}

const fn fixed(driver: CUarray_format, kind: i32, channel_bits: i32, channels: u32) -> Format {
    Format { channels: Some(channels), ..plain(driver, kind, channel_bits) }
}

const fn compressed(driver: CUarray_format, kind: i32, channel_bits: i32, channels: u32, block_bytes: usize) -> Format {
    Format { block_bytes: Some(block_bytes), ..fixed(driver, kind, channel_bits, channels) }
}

pub const SIGNED: i32 = 0;
pub const UNSIGNED: i32 = 1;
pub const FLOAT: i32 = 2;

pub const FORMATS: &[Format] = &[
    plain(CU_AD_FORMAT_SIGNED_INT8, SIGNED, 8),
    plain(CU_AD_FORMAT_SIGNED_INT16, SIGNED, 16),
    plain(CU_AD_FORMAT_SIGNED_INT32, SIGNED, 32),
    plain(CU_AD_FORMAT_UNSIGNED_INT8, UNSIGNED, 8),
    plain(CU_AD_FORMAT_UNSIGNED_INT16, UNSIGNED, 16),
    plain(CU_AD_FORMAT_UNSIGNED_INT32, UNSIGNED, 32),
    plain(CU_AD_FORMAT_HALF, FLOAT, 16),
    plain(CU_AD_FORMAT_FLOAT, FLOAT, 32),
    fixed(CU_AD_FORMAT_NV12, 4, 8, 3),
    fixed(CU_AD_FORMAT_UNORM_INT8X1, 5, 8, 1),
    fixed(CU_AD_FORMAT_UNORM_INT8X2, 6, 8, 2),
    fixed(CU_AD_FORMAT_UNORM_INT8X4, 7, 8, 4),
    fixed(CU_AD_FORMAT_UNORM_INT16X1, 8, 16, 1),
    fixed(CU_AD_FORMAT_UNORM_INT16X2, 9, 16, 2),
    fixed(CU_AD_FORMAT_UNORM_INT16X4, 10, 16, 4),
    fixed(CU_AD_FORMAT_SNORM_INT8X1, 11, 8, 1),
    fixed(CU_AD_FORMAT_SNORM_INT8X2, 12, 8, 2),
    fixed(CU_AD_FORMAT_SNORM_INT8X4, 13, 8, 4),
    fixed(CU_AD_FORMAT_SNORM_INT16X1, 14, 16, 1),
    fixed(CU_AD_FORMAT_SNORM_INT16X2, 15, 16, 2),
    fixed(CU_AD_FORMAT_SNORM_INT16X4, 16, 16, 4),
    compressed(CU_AD_FORMAT_BC1_UNORM, 17, 8, 4, 8),
    compressed(CU_AD_FORMAT_BC1_UNORM_SRGB, 18, 8, 4, 8),
    compressed(CU_AD_FORMAT_BC2_UNORM, 19, 8, 4, 16),
    compressed(CU_AD_FORMAT_BC2_UNORM_SRGB, 20, 8, 4, 16),
    compressed(CU_AD_FORMAT_BC3_UNORM, 21, 8, 4, 16),
    compressed(CU_AD_FORMAT_BC3_UNORM_SRGB, 22, 8, 4, 16),
    compressed(CU_AD_FORMAT_BC4_UNORM, 23, 8, 1, 8),
    compressed(CU_AD_FORMAT_BC4_SNORM, 24, 8, 1, 8),
    compressed(CU_AD_FORMAT_BC5_UNORM, 25, 8, 2, 16),
    compressed(CU_AD_FORMAT_BC5_SNORM, 26, 8, 2, 16),
    compressed(CU_AD_FORMAT_BC6H_UF16, 27, 16, 3, 16),
    compressed(CU_AD_FORMAT_BC6H_SF16, 28, 16, 3, 16),
    compressed(CU_AD_FORMAT_BC7_UNORM, 29, 8, 4, 16),
    compressed(CU_AD_FORMAT_BC7_UNORM_SRGB, 30, 8, 4, 16),
];

impl Format {
    pub fn numbered(driver: u32) -> Option<Self> {
        FORMATS.iter().copied().find(|format| format.driver as u32 == driver)
    }
}

/// What the driver says of a CUDA array. A dimension that it lacks is 0.
#[derive(Clone, Copy)]
pub struct ArrayShape {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    /// `None` if the runtime API has no name for it.
    pub format: Option<Format>,
    pub channels: u32,
    pub flags: u32,
}

impl ArrayShape {
    /// # Safety
    /// `array` is null or live.
    pub unsafe fn of(driver: &Driver, array: CUarray) -> Outcome<Self> {
        let mut shape = MaybeUninit::<CUDA_ARRAY3D_DESCRIPTOR>::zeroed();
        let shape = shape.as_mut_ptr();
        // SAFETY: the driver fills the struct in, and its enum is read as an integer.
        unsafe {
            check(driver.cuArray3DGetDescriptor(shape, array))?;
            Ok(Self {
                width: (*shape).Width,
                height: (*shape).Height,
                depth: (*shape).Depth,
                format: Format::numbered(integer(&raw const (*shape).Format)),
                channels: (*shape).NumChannels,
                flags: (*shape).Flags,
            })
        }
    }

    /// The bytes of the unit that copies count in, and the texels along its edge.
    pub fn element(&self) -> Option<(usize, usize)> {
        let format = self.format?;
        let texel_bytes = format.channel_bits as usize / 8 * self.channels as usize;
        Some(format.block_bytes.map_or((texel_bytes, 1), |bytes| (bytes, 4)))
    }

    /// `None` for all but the plain formats. The rows of others need not be rows of texels.
    pub fn plain_texel_bytes(&self) -> Option<usize> {
        self.element().filter(|_| self.format.is_some_and(|format| format.channels.is_none())).map(|(bytes, _)| bytes)
    }
}
