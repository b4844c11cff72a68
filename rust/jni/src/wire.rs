//! Reads what Java packs into a `long[]` so that a call crosses JNI once.

use std::sync::Arc;

use ferrogpu_compile::Scalar;
use ferrogpu_device::imaging::{Sampler, TexelFormat};
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Argument, Arguments, Call, Grid, Host, Image, Memory, Program, Region, Slice, Texels};
use smallvec::SmallVec;

use crate::convert::{Longs, Object};
use crate::env::Env;
use crate::handles::Handle;
use crate::host::JavaMemory;

pub type Words = SmallVec<[i64; 72]>;

/// Java's primitive types, in the order of `ElementType`.
const ELEMENTS: [Scalar; 8] =
    [Scalar::Bool, Scalar::I8, Scalar::I16, Scalar::U16, Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64];

#[cold]
fn garbled() -> Error {
    Error::argument("the Java classes and the native library disagree on a format")
}

#[inline]
fn sizes<const N: usize>(words: [i64; N]) -> Result<[usize; N]> {
    if words.iter().all(|&word| word >= 0) { Ok(words.map(|word| word as usize)) } else { Err(garbled()) }
}

/// A mipmap level, where -1 stands for all of them.
pub fn level(level: i64) -> Option<usize> {
    level.try_into().ok()
}

/// Takes one argument, as `Arguments.java` wrote it, off the front of `words`. Also gives the handle that it names.
#[inline]
pub fn argument(words: &mut &[i64], index: usize) -> Result<(Argument, Option<Handle>)> {
    let mut take = |count: usize| words.split_off(..count).ok_or_else(garbled);
    let &[tag, first] = take(2)? else { return Err(garbled()) };
    let element = *ELEMENTS.get((tag >> 8) as usize).ok_or_else(garbled)?;
    let handle = Handle(first);
    let closed = |error: Error| Error::state(format!("argument {index}: {error}"));
    Ok(match tag & 0xff {
        0 => (Argument::Scalar(element, first), None),
        1 => {
            let &[offset, bytes] = take(2)? else { return Err(garbled()) };
            let [offset, bytes] = sizes([offset, bytes])?;
            let memory = handle.get().map_err(closed)?;
            (Argument::Memory(Slice { memory, element, range: offset..offset + bytes }), Some(handle))
        }
        2 => {
            let [bytes] = sizes([first])?;
            (Argument::Value(element, bytes, take(bytes.div_ceil(8))?.iter().map(|&word| word as u64).collect()), None)
        }
        3 => (Argument::Image(handle.get().map_err(closed)?, sizes([take(1)?[0]])?[0]), Some(handle)),
        4 => (Argument::Texture(handle.get().map_err(closed)?), Some(handle)),
        5 => (Argument::Sampler(Box::new(Sampler::decode(take(sizes([first])?[0])?)?)), None),
        6 => (Argument::Local(sizes([first])?[0]), None),
        _ => return Err(garbled()),
    })
}

/// Whether an argument that starts with `tag` is a number, which has one more word.
pub fn is_number(tag: i64) -> bool {
    tag & 0xff == 0
}

/// A grid followed by arguments. Tells `seen` the index of each, its first word, and the handle that it names.
#[inline]
pub fn call(
    program: Arc<Program>,
    kernel: usize,
    words: &[i64],
    mut seen: impl FnMut(usize, usize, Option<Handle>),
) -> Result<Call> {
    let (grid, mut rest) = words.split_at_checked(Grid::WORDS).ok_or_else(garbled)?;
    let mut arguments = Arguments::new();
    while !rest.is_empty() {
        let (index, at) = (arguments.len(), words.len() - rest.len());
        let (argument, handle) = argument(&mut rest, index)?;
        arguments.push(argument);
        seen(index, at, handle);
    }
    Call::new(program, kernel, Grid::decode(grid)?, arguments)
}

/// One word for a level of an image, or six for rows in memory.
pub fn texels(holder: Handle, words: &[i64]) -> Result<Texels> {
    match *words {
        [index] => Texels::of_image(holder.get()?, level(index)),
        [offset, channel, channels, width, height, pitch] => {
            let format = TexelFormat::decode(channel, channels)?;
            Texels::of_memory(holder.get()?, sizes([offset])?[0], format, sizes([width, height, pitch])?)
        }
        _ => Err(garbled()),
    }
}

/// Both sides of a copy, as `Region.java` wrote them.
pub struct CopySides(SmallVec<[i64; 11]>);

impl CopySides {
    #[inline]
    pub fn read(env: &Env, words: &Longs) -> Result<Self> {
        let mut sides = Self(SmallVec::new());
        words.read(env, 11, &mut sides.0).map(|()| sides)
    }

    #[inline]
    pub fn with_region<T>(&self, target: Handle, visit: impl FnOnce(&Region) -> Result<T>) -> Result<T> {
        match sizes::<8>(std::array::from_fn(|index| self.0[index]))? {
            [0, offset, row_bytes, rows, pitch, ..] => {
                visit(&Region::of_memory(&*target.get::<Memory>()?, offset, row_bytes, rows, pitch)?)
            }
            [_, level, x, y, z, width, height, depth] => {
                visit(&Region::of_image(&*target.get::<Image>()?, level, [x, y, z], [width, height, depth])?)
            }
        }
    }

    /// `object` is that of the `HostRange` that the words describe.
    #[inline]
    pub fn with_host<T>(&self, env: &Env, object: Object, visit: impl FnOnce(Host) -> Result<T>) -> Result<T> {
        let [kind, offset] = sizes([self.0[8], self.0[10]])?;
        if kind == 2 {
            return visit(Host::Pinned(Handle(self.0[9]).get()?, offset));
        }
        // SAFETY: HostRange takes the kind and the size from the object itself.
        let memory = unsafe { JavaMemory::new(env, object, sizes([self.0[9]])?[0], kind == 1) }?;
        visit(Host::Pageable(&memory, offset))
    }
}
