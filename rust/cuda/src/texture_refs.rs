//! Texture and surface references. Each function needs a reference of a module that is still loaded.

use ferrogpu_device::capabilities::{Binding, TextureReferences};
use ferrogpu_device::imaging::{AddressMode, Filter, Sampler};
use ferrogpu_device::runtime::{RawTexels, Storage};
use ferrogpu_device::{Error, Result};

use crate::CudaBackend;
use crate::arrays::{array_format, texel_format};
use crate::context::output;
use crate::sys::*;
use crate::textures::{addresses, border, flags, is_row};

impl TextureReferences for CudaBackend {
    unsafe fn reference(&self, module: u64, name: &str, surface: bool) -> Result<u64> {
        let (mut texture, mut surface_ref) = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: the module is loaded, and the name is a C string.
        self.look_up(if surface { "surface reference" } else { "texture reference" }, name, |driver, name| unsafe {
            match surface {
                true => driver.cuModuleGetSurfRef(&mut surface_ref, module as _, name),
                false => driver.cuModuleGetTexRef(&mut texture, module as _, name),
            }
        })?;
        Ok(if surface { surface_ref as u64 } else { texture as u64 })
    }

    unsafe fn bind_surface(&self, reference: u64, texels: &RawTexels) -> Result<()> {
        let Storage::Image(array) = texels.storage else {
            return Err(Error::argument("a surface takes one level of an image"));
        };
        // SAFETY: the reference's module is loaded, and the array is live.
        unsafe { self.enter()?.cuSurfRefSetArray(reference as _, array.0 as _, 0) }.check()
    }

    unsafe fn bind_texture(&self, reference: u64, texels: &RawTexels) -> Result<()> {
        let (driver, reference) = (self.enter()?, reference as CUtexref);
        let (format, channels) = (array_format(texels.format.channel), texels.format.channels as u32);
        // SAFETY: the reference's module is loaded, and the texels are live.
        unsafe {
            driver.cuTexRefSetFormat(reference, format as u32, channels as i32).check()?;
            match texels.storage {
                Storage::Image(array) => driver.cuTexRefSetArray(reference, array.0 as _, CU_TRSA_OVERRIDE_FORMAT),
                Storage::Mipmaps(array) => {
                    driver.cuTexRefSetMipmappedArray(reference, array as _, CU_TRSA_OVERRIDE_FORMAT)
                }
                Storage::Linear { address, bytes } => driver.cuTexRefSetAddress(&mut 0, reference, address, bytes),
                Storage::Pitched { address, width, height, pitch } => {
                    let shape =
                        CUDA_ARRAY_DESCRIPTOR { Width: width, Height: height, Format: format, NumChannels: channels };
                    driver.cuTexRefSetAddress2D(reference, &shape, address, pitch)
                }
            }
        }
        .check()
    }

    unsafe fn set_sampler(&self, reference: u64, sampler: &Sampler, texels: Option<&RawTexels>) -> Result<()> {
        let (driver, reference) = (self.enter()?, reference as CUtexref);
        let mut border = border(sampler, texels.is_some_and(|texels| texels.reads_integers));
        // SAFETY: the reference's module is loaded, and the border has four values.
        unsafe {
            for (axis, mode) in (0..).zip(addresses(sampler, texels)) {
                driver.cuTexRefSetAddressMode(reference, axis, mode as u32).check()?;
            }
            driver.cuTexRefSetFilterMode(reference, sampler.filter as u32).check()?;
            driver.cuTexRefSetFlags(reference, flags(sampler, texels)).check()?;
            driver.cuTexRefSetBorderColor(reference, border.as_mut_ptr()).check()?;
            driver.cuTexRefSetMaxAnisotropy(reference, sampler.max_anisotropy).check()?;
            driver.cuTexRefSetMipmapFilterMode(reference, sampler.mipmap_filter as u32).check()?;
            driver.cuTexRefSetMipmapLevelBias(reference, sampler.level_bias).check()?;
            driver.cuTexRefSetMipmapLevelClamp(reference, sampler.level_clamp[0], sampler.level_clamp[1]).check()
        }
    }

    unsafe fn get_sampler(&self, reference: u64, given: &Sampler, texels: Option<&RawTexels>) -> Result<Sampler> {
        let (driver, reference) = (self.enter()?, reference as CUtexref);
        let (mut border, mut min, mut max) = ([0.0; 4], 0.0, 0.0);
        // SAFETY: the reference's module is loaded, and each call has room for what it writes.
        unsafe {
            let address =
                |axis| AddressMode::decode(output(|out| driver.cuTexRefGetAddressMode(out, reference, axis))?.into());
            let flags = output(|out| driver.cuTexRefGetFlags(out, reference))?;
            driver.cuTexRefGetBorderColor(border.as_mut_ptr(), reference).check()?;
            driver.cuTexRefGetMipmapLevelClamp(&mut min, &mut max, reference).check()?;
            Ok(Sampler {
                filter: Filter::decode(output(|out| driver.cuTexRefGetFilterMode(out, reference))?.into())?,
                address: [address(0)?, if is_row(texels) { given.address[1] } else { address(1)? }, address(2)?],
                normalized_coordinates: flags & CU_TRSF_NORMALIZED_COORDINATES != 0,
                srgb: flags & CU_TRSF_SRGB != 0,
                mipmap_filter: Filter::decode(
                    output(|out| driver.cuTexRefGetMipmapFilterMode(out, reference))?.into(),
                )?,
                max_anisotropy: output(|out| driver.cuTexRefGetMaxAnisotropy(out, reference))? as u32,
                level_bias: output(|out| driver.cuTexRefGetMipmapLevelBias(out, reference))?,
                level_clamp: [min, max],
                border: if flags & CU_TRSF_READ_AS_INTEGER != 0 { given.border } else { border },
            })
        }
    }

    unsafe fn get_binding(&self, reference: u64, storage: Storage) -> Result<Binding> {
        let (driver, reference) = (self.enter()?, reference as CUtexref);
        let (mut format, mut channels) = (0, 0);
        // SAFETY: the reference's module is loaded, and each call has room for what it writes.
        unsafe {
            driver.cuTexRefGetFormat(&mut format, &mut channels, reference).check()?;
            let flags = output(|out| driver.cuTexRefGetFlags(out, reference))?;
            let handles = match storage {
                Storage::Image(_) => [0, output(|out| driver.cuTexRefGetArray(out, reference))? as u64, 0],
                Storage::Mipmaps(_) => [0, 0, output(|out| driver.cuTexRefGetMipmappedArray(out, reference))? as u64],
                _ => [output(|out| driver.cuTexRefGetAddress(out, reference))?, 0, 0],
            };
            let format = texel_format(format, channels as usize, flags & CU_TRSF_READ_AS_INTEGER != 0)?;
            Ok(Binding { format, flags, handles })
        }
    }

    /// A texture that starts elsewhere would need an offset that old kernels don't add.
    fn check_texture_start(&self, address: u64) -> Result<()> {
        let alignment = self.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?;
        if address.is_multiple_of(alignment as u64) {
            return Ok(());
        }
        Err(Error::argument(format!("a texture over a slice must start at a multiple of {alignment} bytes")))
    }
}
