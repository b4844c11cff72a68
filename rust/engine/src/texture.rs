//! Texels together with a sampler.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_compile::Scalar;
use ferrogpu_device::backend::{Extent, Pitch, RawImage};
use ferrogpu_device::imaging::{ImageKind, Sampler, TexelFormat};
use ferrogpu_device::runtime::{Kind, Owned, RawTexels, Storage};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};

use crate::order::{Access, Resource};
use crate::{Gpu, Image, Memory, Stream};

/// What a texture or a texture reference samples.
#[derive(Clone)]
pub struct Texels {
    holder: Holder,
    pub(crate) kind: ImageKind,
    pub(crate) raw: RawTexels,
}

#[derive(Clone)]
enum Holder {
    Image(Arc<Image>),
    Memory(Arc<Memory>, Range<usize>),
}

impl Texels {
    /// One level of an image, or all of it.
    pub fn of_image(image: Arc<Image>, level: Option<usize>) -> Result<Self> {
        let storage = match (level, image.storage.raw()) {
            (None, whole) if whole.kind == Kind::Mipmaps => Storage::Mipmaps(whole.value),
            _ => Storage::Image(image.level(level.unwrap_or(0))?.raw),
        };
        Ok(Self::new(image.shape.kind, image.shape.format, storage, Holder::Image(image)))
    }

    /// `height` rows of `width` texels in CUDA memory; with a `pitch` of zero, one row for `tex1Dfetch`.
    pub fn of_memory(
        memory: Arc<Memory>,
        offset: usize,
        format: TexelFormat,
        [width, height, pitch]: [usize; 3],
    ) -> Result<Self> {
        let extent = Extent { row_bytes: width.saturating_mul(format.bytes()), rows: height, slices: 1 };
        let bytes = extent.span(Pitch { row: pitch, slice: 0 }).filter(|&bytes| bytes > 0);
        let range =
            memory.range(offset, bytes.ok_or_else(|| Error::argument("a texture needs at least one texel"))?)?;
        let address = memory.buffer.0 + offset as u64;
        memory.gpu.texture_references()?.check_texture_start(address)?;
        let (kind, storage) = match pitch {
            0 => (ImageKind::D1, Storage::Linear { address, bytes: range.len() }),
            _ => (ImageKind::D2, Storage::Pitched { address, width, height, pitch }),
        };
        Ok(Self::new(kind, format, storage, Holder::Memory(memory, range)))
    }

    fn new(kind: ImageKind, format: TexelFormat, storage: Storage, holder: Holder) -> Self {
        let raw = RawTexels { storage, format, axes: kind.axes(), reads_integers: format.channel.reads_as_integer() };
        Self { holder, kind, raw }
    }

    pub(crate) fn first_level(self) -> Result<Self> {
        match (self.raw.storage, &self.holder) {
            (Storage::Mipmaps(_), Holder::Image(image)) => Self::of_image(image.clone(), Some(0)),
            _ => Ok(self),
        }
    }

    pub(crate) fn image(&self) -> Option<RawImage> {
        if let Storage::Image(image) = self.raw.storage { Some(image) } else { None }
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        match &self.holder {
            Holder::Image(image) => &image.gpu,
            Holder::Memory(memory, _) => &memory.gpu,
        }
    }

    pub(crate) fn access(&self, write: bool) -> Access {
        match &self.holder {
            Holder::Image(image) => image.resource.whole(write),
            Holder::Memory(memory, range) => memory.access(range.clone(), write),
        }
    }

    fn resource(&self) -> &Resource {
        match &self.holder {
            Holder::Image(image) => &image.resource,
            Holder::Memory(memory, _) => memory.resource(),
        }
    }

    pub(crate) fn check(&self, sampler: &Sampler) -> Result<()> {
        match self.raw.storage {
            // A fetch by index ignores the sampler.
            Storage::Linear { .. } => Ok(()),
            _ if sampler.srgb && (self.raw.reads_integers || self.raw.format.channel.stored_as() != Scalar::U8) => {
                Err(Error::argument("sRGB needs unsigned 8-bit texels that are read as floats"))
            }
            storage => sampler.check(self.raw.axes, self.raw.reads_integers, matches!(storage, Storage::Mipmaps(_))),
        }
    }
}

pub struct Texture {
    pub(crate) texels: Texels,
    object: Owned,
}

impl Texture {
    pub fn new(gpu: &Gpu, texels: Texels, sampler: &Sampler) -> Result<Self> {
        gpu.check_owns(texels.gpu(), "memory or image")?;
        texels.check(sampler)?;
        // SAFETY: `texels` keeps what it describes alive.
        let object = gpu.own(unsafe { gpu.runtime.texture(&texels.raw, sampler) }?);
        Ok(Self { texels, object })
    }

    /// The driver's handle, once all work queued on the texels is done.
    pub fn expose(&self, stream: &Stream, waiter: &Waiter) -> Result<u64> {
        stream.gpu.check_owns(self.texels.gpu(), "texture")?;
        match &self.texels.holder {
            Holder::Image(image) => image.expose(None, stream, waiter),
            Holder::Memory(memory, _) => memory.expose(stream, waiter),
        }
        .map(|_| self.raw())
    }

    /// The `CUtexObject` or `cl_sampler`.
    pub(crate) fn raw(&self) -> u64 {
        self.object.raw().value
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.texels.gpu().context.release(self.object.take(), Kind::Texture, 0, self.texels.resource().pending());
    }
}
