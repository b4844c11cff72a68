//! Reads what Java packs into a `long[]` so that a call crosses JNI once.

use std::any::Any;
use std::sync::Arc;

use ferrogpu_device::imaging::{Sampler, TexelFormat};
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Argument, Arguments, Grid, Host, Image, Memory, Region, Slice, Texels};
use ferrogpu_transfer::HostMemory;
use smallvec::SmallVec;

use crate::convert::{Longs, Object};
use crate::env::Env;
pub use crate::formats::CopySides;
use crate::formats::{ArgumentTag, ElementType, HostKind, MemoryTexels, RegionKind, TAG_BITS, garbled, size};
use crate::handles::Handle;
use crate::host::{Booleans, JavaMemory, JavaRows};

pub type Words = SmallVec<[i64; 72]>;

/// A mipmap level, where -1 stands for all of them.
pub fn level(level: i64) -> Option<usize> {
    level.try_into().ok()
}

/// Takes one argument, as `Arguments.java` wrote it, off the front of `words`. Also gives the handle that it names.
#[inline]
pub fn argument(words: &mut &[i64], index: usize) -> Result<(Argument, Option<Handle>)> {
    let mut take = |count: usize| words.split_off(..count).ok_or_else(garbled);
    let &[tag, first] = take(2)? else { return Err(garbled()) };
    let element = ElementType::from_code(tag >> TAG_BITS)?.scalar();
    let handle = Handle(first);
    let closed = |error: Error| Error::state(format!("argument {index}: {error}"));
    Ok(match tag_of(tag)? {
        ArgumentTag::Scalar => (Argument::Scalar(element, first), None),
        ArgumentTag::Memory => {
            let &[offset, bytes] = take(2)? else { return Err(garbled()) };
            let (offset, bytes) = (size(offset)?, size(bytes)?);
            let memory = handle.get().map_err(closed)?;
            (Argument::Memory(Slice { memory, element, range: offset..offset + bytes }), Some(handle))
        }
        ArgumentTag::Value => {
            let bytes = size(first)?;
            (Argument::Value(element, bytes, take(bytes.div_ceil(8))?.iter().map(|&word| word as u64).collect()), None)
        }
        ArgumentTag::Image => (Argument::Image(handle.get().map_err(closed)?, size(take(1)?[0])?), Some(handle)),
        ArgumentTag::Texture => (Argument::Texture(handle.get().map_err(closed)?), Some(handle)),
        ArgumentTag::Sampler => (Argument::Sampler(Box::new(Sampler::decode(take(size(first)?)?)?)), None),
        ArgumentTag::Local => (Argument::Local(size(first)?), None),
    })
}

#[inline]
fn tag_of(word: i64) -> Result<ArgumentTag> {
    ArgumentTag::from_code(word & ((1 << TAG_BITS) - 1))
}

/// Reads a grid followed by arguments. Tells `seen` the handle that each of those names.
#[inline]
pub fn launch(words: &[i64], arguments: &mut Arguments, mut seen: impl FnMut(Option<Handle>)) -> Result<Grid> {
    let (grid, mut rest) = words.split_at_checked(Grid::WORDS).ok_or_else(garbled)?;
    while !rest.is_empty() {
        let (argument, handle) = argument(&mut rest, arguments.len())?;
        arguments.push(argument);
        seen(handle);
    }
    Grid::decode(grid)
}

/// One word for a level of an image, or [`MemoryTexels`].
pub fn texels(holder: Handle, words: &[i64]) -> Result<Texels> {
    if let [index] = *words {
        return Texels::of_image(holder.get()?, level(index));
    }
    let MemoryTexels { offset, channel_type, channels, width, height, pitch } = MemoryTexels::from_words(words)?;
    Texels::of_memory(holder.get()?, offset, TexelFormat::decode(channel_type, channels)?, [width, height, pitch])
}

impl CopySides {
    #[inline]
    pub fn read(env: &Env, words: &Longs) -> Result<Self> {
        let mut read = SmallVec::<[i64; CopySides::WORDS]>::new();
        words.read(env, Self::WORDS as i32, &mut read)?;
        Self::from_words(&read)
    }

    /// The memory or image that the region lies in.
    pub fn owner(&self, target: Handle) -> Result<Arc<dyn Any + Send + Sync>> {
        Ok(match self.kind {
            RegionKind::Memory => target.get::<Memory>()?,
            RegionKind::Image => target.get::<Image>()?,
        })
    }

    #[inline]
    pub fn with_region<T>(&self, target: Handle, visit: impl FnOnce(&Region) -> Result<T>) -> Result<T> {
        let Self { level, pitch, x, y, z, width, height, depth, .. } = *self;
        match self.kind {
            RegionKind::Memory => visit(&Region::of_memory(&*target.get::<Memory>()?, x, width, height, pitch)?),
            RegionKind::Image => {
                visit(&Region::of_image(&*target.get::<Image>()?, level, [x, y, z], [width, height, depth])?)
            }
        }
    }

    /// # Safety
    /// Unless the host's side is pinned memory, `object` must be of its kind and size, and stay allocated meanwhile.
    #[inline]
    pub unsafe fn with_host<T>(&self, env: &Env, object: Object, visit: impl FnOnce(Host) -> Result<T>) -> Result<T> {
        if self.host_kind == HostKind::Pinned {
            return visit(Host::Pinned(Handle(self.host_size).get()?, self.host_offset));
        }
        let pageable = |memory: &dyn HostMemory| {
            let booleans = Booleans(memory);
            let is_boolean = matches!(self.host_kind, HostKind::BooleanArray | HostKind::BooleanRows);
            visit(Host::Pageable(if is_boolean { &booleans } else { memory }, self.host_offset))
        };
        if matches!(self.host_kind, HostKind::Rows | HostKind::BooleanRows) {
            // SAFETY: the object is an array of equal rows, which have this size in all.
            let rows = unsafe { JavaRows::new(env, object, size(self.host_size)?) }?;
            return pageable(&rows);
        }
        let direct = self.host_kind == HostKind::DirectBuffer;
        // SAFETY: the object is an array or a direct buffer, as `direct` says, of this size.
        let memory = unsafe { JavaMemory::new(env, object, size(self.host_size)?, direct) }?;
        pageable(&memory)
    }
}
