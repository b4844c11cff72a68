//! Reads what Java packs into a `long[]` so that a call crosses JNI once.

use std::any::Any;
use std::iter::once_with;
use std::sync::Arc;

use ferrogpu_device::imaging::{Sampler, TexelFormat};
use ferrogpu_device::kernel::Scalar;
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Argument, Grid, Host, Image, Memory, Region, Slice, Texels};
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

/// Moves one argument, as `Arguments.java` wrote it, from the front of `words` to `arguments`. Gives the handle that
/// it names. `memory` resolves the handle of memory.
#[inline(always)]
pub fn argument(
    words: &mut &[i64],
    index: usize,
    arguments: &mut Vec<Argument>,
    memory: impl FnOnce(Handle) -> Result<Arc<Memory>>,
) -> Result<Option<Handle>> {
    let &[tag, first] = take(words, 2)? else { return Err(garbled()) };
    let (element, handle) = (ElementType::from_code(tag >> TAG_BITS)?.scalar(), Handle(first));
    // Each is built in its place. Moving it there would cost more than all its checks.
    arguments.reserve(1);
    match tag_of(tag)? {
        ArgumentTag::Scalar => arguments.extend(once_with(|| Argument::Scalar(element, first))),
        ArgumentTag::Memory => {
            let &[offset, bytes] = take(words, 2)? else { return Err(garbled()) };
            let range = size(offset)?..size(offset)? + size(bytes)?;
            let memory = memory(handle).map_err(|error| closed(index, error))?;
            arguments.extend(once_with(|| Argument::Memory(Slice { memory, element, range })));
            return Ok(Some(handle));
        }
        tag => {
            arguments.push(rare_argument(tag, element, first, words, index)?);
            return Ok(matches!(tag, ArgumentTag::Image | ArgumentTag::Texture).then_some(handle));
        }
    }
    Ok(None)
}

#[inline(never)]
fn rare_argument(tag: ArgumentTag, element: Scalar, first: i64, words: &mut &[i64], index: usize) -> Result<Argument> {
    let (handle, closed) = (Handle(first), |error| closed(index, error));
    Ok(match tag {
        ArgumentTag::Value => {
            let bytes = size(first)?;
            Argument::Value(element, bytes, take(words, bytes.div_ceil(8))?.iter().map(|&word| word as u64).collect())
        }
        ArgumentTag::Image => Argument::Image(handle.get().map_err(closed)?, size(take(words, 1)?[0])?),
        ArgumentTag::Texture => Argument::Texture(handle.get().map_err(closed)?),
        ArgumentTag::Sampler => Argument::Sampler(Box::new(Sampler::decode(take(words, size(first)?)?)?)),
        ArgumentTag::Local => Argument::Local(size(first)?),
        ArgumentTag::Scalar | ArgumentTag::Memory => return Err(garbled()),
    })
}

#[inline(always)]
fn take<'a>(words: &mut &'a [i64], count: usize) -> Result<&'a [i64]> {
    words.split_off(..count).ok_or_else(garbled)
}

#[cold]
fn closed(index: usize, error: Error) -> Error {
    Error::state(format!("argument {index}: {error}"))
}

#[inline]
fn tag_of(word: i64) -> Result<ArgumentTag> {
    ArgumentTag::from_code(word & ((1 << TAG_BITS) - 1))
}

/// Reads a grid followed by arguments. Tells `seen` the handle that each of those names.
#[inline]
pub fn launch(
    words: &[i64],
    arguments: &mut Vec<Argument>,
    memory: impl Fn(Handle) -> Result<Arc<Memory>>,
    mut seen: impl FnMut(Option<Handle>),
) -> Result<Grid> {
    let (grid, mut rest) = words.split_at_checked(Grid::WORDS).ok_or_else(garbled)?;
    while !rest.is_empty() {
        seen(argument(&mut rest, arguments.len(), arguments, &memory)?);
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
