//! Texture and surface objects.

use ferrogpu_device::Result;
use ferrogpu_device::backend::RawImage;
use ferrogpu_device::imaging::{AddressMode, Filter, Sampler};
use ferrogpu_device::runtime::{Kind, Raw, RawTexels, Storage};

use crate::CudaBackend;
use crate::arrays::array_format;
use crate::context::output;
use crate::sys::*;

/// The `CU_TRSF_*` bits for sampling `texels`, or nothing yet.
pub(crate) fn flags(sampler: &Sampler, texels: Option<&RawTexels>) -> u32 {
    let storage = texels.map(|texels| texels.storage);
    [
        (texels.is_some_and(|texels| texels.reads_integers), CU_TRSF_READ_AS_INTEGER),
        (sampler.normalized_coordinates, CU_TRSF_NORMALIZED_COORDINATES),
        (sampler.srgb, CU_TRSF_SRGB),
        // Otherwise the hardware blends two levels only near the middle between them.
        (matches!(storage, Some(Storage::Mipmaps(_))), CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
    ]
    .iter()
    .filter_map(|&(set, flag)| set.then_some(flag))
    .sum()
}

fn filter_mode(filter: Filter) -> CUfilter_mode {
    match filter {
        Filter::Nearest => CUfilter_mode::CU_TR_FILTER_MODE_POINT,
        Filter::Linear => CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
    }
}

fn address_mode(mode: AddressMode) -> CUaddress_mode {
    match mode {
        AddressMode::Wrap => CUaddress_mode::CU_TR_ADDRESS_MODE_WRAP,
        AddressMode::Clamp => CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
        AddressMode::Mirror => CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
        AddressMode::Border => CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER,
    }
}

/// The hardware samples a 1D image at the top edge of its one row, where it would blend in half a border.
pub(crate) fn addresses(sampler: &Sampler, texels: Option<&RawTexels>) -> [AddressMode; 3] {
    let [x, y, z] = sampler.address;
    [x, if is_row(texels) { AddressMode::Clamp } else { y }, z]
}

pub(crate) fn is_row(texels: Option<&RawTexels>) -> bool {
    texels.is_some_and(|texels| texels.axes == 1)
}

/// For integer texels, the hardware takes the border's bits as integers.
pub(crate) fn border(sampler: &Sampler, reads_integers: bool) -> [f32; 4] {
    sampler.border.map(|value| if reads_integers { f32::from_bits(value as i64 as u32) } else { value })
}

fn array_resource(image: RawImage) -> CUDA_RESOURCE_DESC {
    // SAFETY: zero is a valid value of each field, and means an array.
    let mut resource: CUDA_RESOURCE_DESC = unsafe { std::mem::zeroed() };
    resource.res.array.hArray = image.0 as _;
    resource
}

fn resource(texels: &RawTexels) -> CUDA_RESOURCE_DESC {
    let (format, channels) = (array_format(texels.format.channel), texels.format.channels as u32);
    let mut resource = array_resource(RawImage(0));
    match texels.storage {
        Storage::Image(image) => return array_resource(image),
        Storage::Mipmaps(array) => {
            resource.resType = CUresourcetype::CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
            resource.res.mipmap.hMipmappedArray = array as _;
        }
        Storage::Linear { address, bytes } => {
            resource.resType = CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear.devPtr = address;
            resource.res.linear.format = format;
            resource.res.linear.numChannels = channels;
            resource.res.linear.sizeInBytes = bytes;
        }
        Storage::Pitched { address, width, height, pitch } => {
            resource.resType = CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
            resource.res.pitch2D.devPtr = address;
            resource.res.pitch2D.format = format;
            resource.res.pitch2D.numChannels = channels;
            resource.res.pitch2D.width = width;
            resource.res.pitch2D.height = height;
            resource.res.pitch2D.pitchInBytes = pitch;
        }
    }
    resource
}

impl CudaBackend {
    pub(crate) unsafe fn texture_object(&self, texels: &RawTexels, sampler: &Sampler) -> Result<Raw> {
        let description = CUDA_TEXTURE_DESC {
            addressMode: addresses(sampler, Some(texels)).map(address_mode),
            filterMode: filter_mode(sampler.filter),
            flags: flags(sampler, Some(texels)),
            maxAnisotropy: sampler.max_anisotropy,
            mipmapFilterMode: filter_mode(sampler.mipmap_filter),
            mipmapLevelBias: sampler.level_bias,
            minMipmapLevelClamp: sampler.level_clamp[0],
            maxMipmapLevelClamp: sampler.level_clamp[1],
            borderColor: border(sampler, texels.reads_integers),
            reserved: [0; 12],
        };
        let driver = self.enter()?;
        // SAFETY: the texels are live, and both descriptions outlast the call.
        unsafe { output(|out| driver.cuTexObjectCreate(out, &resource(texels), &description, std::ptr::null())) }
            .map(|object| Kind::Texture.of(object))
    }

    pub(crate) unsafe fn surface_object(&self, image: RawImage) -> Result<Raw> {
        let driver = self.enter()?;
        // SAFETY: the array is live.
        unsafe { output(|out| driver.cuSurfObjectCreate(out, &array_resource(image))) }
            .map(|object| Kind::Surface.of(object))
    }
}
