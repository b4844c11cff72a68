//! The device's side of a copy: a checked part of some memory or image.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::backend::{Extent, Pitch, Place};
use ferrogpu_device::{Error, Result};

use crate::order::{Access, overlap};
use crate::{Gpu, Image, Memory};

pub struct Region<'a> {
    target: Target<'a>,
    pub(crate) place: Place,
    pub(crate) extent: Extent,
    /// In memory, from the first byte to the last.
    range: Range<usize>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Memory(&'a Memory),
    Image(&'a Image),
}

impl<'a> Region<'a> {
    /// `rows` rows of `row_bytes` bytes, each `pitch` bytes after the one before.
    pub fn of_memory(memory: &'a Memory, offset: usize, row_bytes: usize, rows: usize, pitch: usize) -> Result<Self> {
        let extent = Extent { row_bytes, rows, slices: 1 };
        let pitch = Pitch { row: pitch, slice: pitch.saturating_mul(rows) };
        let span = extent.span(pitch).filter(|_| pitch.row >= row_bytes);
        let range = memory.range(offset, span.ok_or_else(|| Error::argument("the rows don't fit their pitch"))?)?;
        let place = Place::Buffer { buffer: memory.buffer, offset, pitch };
        Ok(Self { target: Target::Memory(memory), place, extent, range })
    }

    /// `origin` and `size` are in texels.
    pub fn of_image(image: &'a Image, level: usize, origin: [usize; 3], size: [usize; 3]) -> Result<Self> {
        let (raw, limit) = (image.level(level)?.raw, image.shape.level_size(level));
        if (0..3).any(|axis| origin[axis].saturating_add(size[axis]) > limit[axis]) {
            return Err(Error::argument(format!("{size:?} texels at {origin:?} don't fit an image of {limit:?}")));
        }
        let texel_bytes = image.shape.format.bytes();
        let place = Place::Image { image: raw, origin: [origin[0] * texel_bytes, origin[1], origin[2]], texel_bytes };
        let extent = Extent { row_bytes: size[0] * texel_bytes, rows: size[1], slices: size[2] };
        Ok(Self { target: Target::Image(image), place, extent, range: 0..usize::MAX })
    }

    pub fn of_range(memory: &'a Memory, range: Range<usize>) -> Result<Self> {
        Self::of_memory(memory, range.start, range.len(), 1, range.len())
    }

    pub(crate) fn all_of(memory: &'a Memory) -> Result<Self> {
        Self::of_range(memory, 0..memory.bytes())
    }

    pub fn bytes(&self) -> usize {
        self.extent.bytes()
    }

    pub(crate) fn gpu(&self) -> &'a Arc<Gpu> {
        match self.target {
            Target::Memory(memory) => &memory.gpu,
            Target::Image(image) => &image.gpu,
        }
    }

    pub(crate) fn access(&self, write: bool) -> Access {
        match self.target {
            Target::Memory(memory) if write => memory.write_access(self.range.clone(), self.bytes()),
            Target::Memory(memory) => memory.access(self.range.clone(), false),
            Target::Image(image) => image.resource.whole(write),
        }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.access(true).conflicts(&other.access(false)) && overlap(&self.range, &other.range)
    }

    /// This region's place for a copy of `extent`, which has as many bytes. Only gapless memory can change its shape.
    pub(crate) fn shaped(&self, extent: Extent) -> Option<Place> {
        match self.place {
            place if extent == self.extent => Some(place),
            Place::Buffer { buffer, offset, .. } if self.range.len() == self.bytes() => {
                Some(Place::Buffer { buffer, offset, pitch: extent.packed() })
            }
            _ => None,
        }
    }
}
