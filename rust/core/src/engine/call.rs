//! One checked launch: a kernel, its shape, and its arguments in the driver's form.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use smallvec::SmallVec;

use super::argument::{expectation, same_layout, scalar_for, takes_image, takes_texture};
use super::usage::{Access, overlap};
use super::{Argument, Arguments, Grid, Memory, Program, Region, Slice, Stream};
use crate::compile::{Param, ParamKind, Signature};
use crate::runtime::{Function, Kind, Owned, Packed, Raw, Shape, Slot};
use crate::wait::Waiter;
use crate::{Error, Result};

/// Where each part of CUDA's one block of shared memory starts.
const LOCAL_ALIGNMENT: usize = 16;

#[derive(Clone)]
pub struct Call {
    pub(super) program: Arc<Program>,
    kernel: usize,
    grid: Grid,
    arguments: Arguments,
    shape: Shape,
    packed: Packed,
    /// For each argument, where it went.
    places: SmallVec<[Place; 16]>,
    /// Sub-buffers and samplers that were made for this call.
    objects: Vec<Arc<Owned>>,
    has_unaligned: bool,
}

#[derive(Clone, Copy)]
struct Place {
    param: u16,
    write: bool,
    /// A slice at an offset that the driver can't pass. The kernel gets a copy.
    unaligned: bool,
}

fn describe(signature: &Signature) -> String {
    format!("{}({})", signature.name, signature.params.iter().map(Param::to_string).collect::<Vec<_>>().join(", "))
}

/// How many parameters an argument fills: on OpenCL, a texture is an image and a sampler.
#[inline]
fn width(argument: &Argument, params: &[Param]) -> usize {
    match (argument, params) {
        (Argument::Texture(_), [_, Param { kind: ParamKind::Sampler, .. }, ..]) => 2,
        _ => 1,
    }
}

impl Call {
    #[inline]
    pub fn new(program: Arc<Program>, kernel: usize, grid: Grid, arguments: Arguments) -> Result<Self> {
        let (shape, packed, places, objects) = Default::default();
        let mut call = Self { program, kernel, grid, arguments, shape, packed, places, objects, has_unaligned: false };
        call.check()?;
        Ok(call)
    }

    /// Leaves the call as it was if `grid` doesn't fit.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        let limits = self.program.kernel(self.kernel)?.1.limits();
        match grid.shape(limits, self.shape.local_bytes) {
            Ok(shape) if grid.local_bytes == self.grid.local_bytes => (self.grid, self.shape) = (grid, shape),
            _ => *self = Self::new(self.program.clone(), self.kernel, grid, self.arguments.clone())?,
        }
        Ok(())
    }

    /// Leaves the call as it was if `argument` doesn't fit.
    pub fn set(&mut self, index: usize, argument: Argument) -> Result<()> {
        let place = self.places.get(index).ok_or_else(|| Error::argument(format!("there is no argument {index}")))?;
        let param = usize::from(place.param);
        if let (Argument::Scalar(given, value), Argument::Scalar(..)) = (&argument, &self.arguments[index])
            && let Some((bits, _)) = scalar_for(&self.program.kernel(self.kernel)?.0.params[param], *given, *value)
            && let Some(at) = self.packed.slots[param].at
        {
            (self.packed.words[usize::from(at)], self.arguments[index]) = (bits, argument);
        } else {
            let mut arguments = self.arguments.clone();
            arguments[index] = argument;
            *self = Self::new(self.program.clone(), self.kernel, self.grid, arguments)?;
        }
        Ok(())
    }

    #[inline]
    fn check(&mut self) -> Result<()> {
        let (signature, function) = self.program.kernel(self.kernel)?;
        let (params, limits, gpu) = (&signature.params[..], function.limits(), &self.program.gpu);
        let refusal = |problem: String| Error::argument(format!("{} {problem}", describe(signature)));
        let filled =
            self.arguments.iter().fold(0, |at, argument| at + width(argument, params.get(at..).unwrap_or(&[])));
        if filled != params.len() {
            let (given, wanted) = (self.arguments.len(), (self.arguments.len() + params.len()).saturating_sub(filled));
            return Err(refusal(format!("takes {wanted} arguments, but was given {given}")));
        }
        if self.grid.local_bytes > 0 && !limits.one_local_block {
            return Err(refusal("can't use Grid.sharedBytes, which is CUDA's; pass LocalMemory".to_owned()));
        }
        let (packed, objects, mut local_bytes) = (&mut self.packed, &mut self.objects, self.grid.local_bytes);
        let mut keep = |raw: Raw| {
            if raw.kind != Kind::Unowned {
                objects.push(Arc::new(gpu.own(raw)));
            }
            raw.value
        };
        for (index, argument) in self.arguments.iter().enumerate() {
            let at = packed.slots.len();
            let param = &params[at];
            let mut place = Place { param: at as u16, write: false, unaligned: false };
            let named = || {
                let name = param.name.as_ref().map_or(String::new(), |name| format!(" '{name}'"));
                format!("argument {index}{name} of {}", describe(signature))
            };
            let mismatch =
                || Error::argument(format!("{} needs {}, but was given {argument}", named(), expectation(param)));
            let owned =
                |owner| gpu.check_owns(owner, "").map_err(|_| Error::argument(named() + " belongs to another Gpu"));
            let handle_sized = param.size == Some(8) && param.kind == ParamKind::Untyped;
            match (argument, &param.kind) {
                (&Argument::Scalar(given, value), _) => {
                    let (bits, bytes) = scalar_for(param, given, value).ok_or_else(mismatch)?;
                    packed.push(&[bits], bytes);
                }
                (Argument::Memory(Slice { memory, element: given, range }), kind) => {
                    place.write = match *kind {
                        ParamKind::Pointer { element, constant }
                            if element.is_none_or(|it| same_layout(*given, it)) =>
                        {
                            !constant
                        }
                        _ if handle_sized => true,
                        _ => return Err(mismatch()),
                    };
                    owned(&memory.gpu)?;
                    memory.range(range.start, range.len())?;
                    let view = match range {
                        _ if range.is_empty() => Some(0),
                        _ if range.start == 0 => Some(memory.buffer.0),
                        // SAFETY: the range has just been checked.
                        _ => unsafe { gpu.runtime.view(memory.buffer, range.start, range.len()) }?.map(&mut keep),
                    };
                    place.unaligned = view.is_none();
                    packed.push(&[view.unwrap_or(0)], 8);
                }
                (&Argument::Value(given, bytes, ref words), kind) => {
                    let size = param.size.unwrap_or(bytes);
                    let fits = match *kind {
                        ParamKind::Vector(lane, lanes) => {
                            same_layout(given, lane) && bytes == lane.size() * lanes as usize
                        }
                        ParamKind::Bytes | ParamKind::Untyped => bytes == size && bytes > 0,
                        _ => false,
                    };
                    if !fits {
                        return Err(mismatch());
                    }
                    // OpenCL pads three lanes to four.
                    let mut words = words.to_vec();
                    words.resize(size.div_ceil(8), 0);
                    packed.push(&words, size);
                }
                (Argument::Image(image, level), _) if handle_sized || takes_image(param, image.shape.kind) => {
                    owned(&image.gpu)?;
                    place.write = !matches!(param.kind, ParamKind::Image { writable: false, .. });
                    packed.push(&[image.surface(*level)?], 8);
                }
                (Argument::Texture(texture), _) if self.program.portable && texture.texels.raw.reads_integers => {
                    let format = texture.texels.raw.format;
                    return Err(Error::argument(format!(
                        "{} is read as floats, which texels of {format} are not",
                        named()
                    )));
                }
                (Argument::Texture(texture), _) if width(argument, &params[at..]) == 2 => {
                    let readable = matches!(param.kind, ParamKind::Image { writable: false, .. });
                    let image = texture.texels.image().filter(|_| readable && takes_image(param, texture.texels.kind));
                    owned(texture.texels.gpu())?;
                    packed.push(&[image.ok_or_else(mismatch)?.0 as u64], 8);
                    packed.push(&[texture.raw()], 8);
                }
                (Argument::Texture(texture), _) if handle_sized || takes_texture(param, texture.texels.kind) => {
                    owned(texture.texels.gpu())?;
                    packed.push(&[texture.raw()], 8);
                }
                (Argument::Sampler(sampler), ParamKind::Sampler) => {
                    packed.push(&[keep(gpu.runtime.sampler(sampler)?)], 8)
                }
                (&Argument::Local(bytes), ParamKind::Local) => {
                    let start = local_bytes.min(u32::MAX as usize).next_multiple_of(LOCAL_ALIGNMENT);
                    local_bytes = start.saturating_add(bytes);
                    match limits.one_local_block {
                        true => packed.push(&[start as u64], param.size.unwrap_or(4)),
                        false => packed.slots.push(Slot { at: None, bytes: bytes as u32 }),
                    }
                }
                _ => return Err(mismatch()),
            }
            self.has_unaligned |= place.unaligned;
            self.places.push(place);
        }
        self.shape = self.grid.shape(limits, local_bytes).map_err(refusal)?;
        if self.has_unaligned { self.check_copies_are_faithful().map_err(refusal) } else { Ok(()) }
    }

    fn slices(&self) -> impl Iterator<Item = (usize, &Slice, Place)> + Clone {
        self.arguments.iter().zip(&self.places).enumerate().filter_map(|(index, (argument, &place))| match argument {
            Argument::Memory(slice) => Some((index, slice, place)),
            _ => None,
        })
    }

    /// A kernel that gets a copy of a slice would not see writes through an overlapping argument.
    fn check_copies_are_faithful(&self) -> Result<(), String> {
        for (first, slice, place) in self.slices().filter(|(.., place)| place.unaligned) {
            let clashes = |(_, other, at): &(usize, &Slice, Place)| {
                Arc::ptr_eq(&slice.memory, &other.memory)
                    && slice.range != other.range
                    && overlap(&slice.range, &other.range)
                    && (place.write || at.write)
            };
            if let Some((second, ..)) = self.slices().find(clashes) {
                return Err(format!(
                    "can't take arguments {first} and {second} on this device: they overlap, one is writable, and \
                     {first} starts at an offset that OpenCL can't pass. Declare both const, or copy one"
                ));
            }
        }
        Ok(())
    }

    pub(super) fn parts(&self) -> Result<(&dyn Function, &Shape, &Packed)> {
        Ok((self.program.kernel(self.kernel)?.1, &self.shape, &self.packed))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shape.groups.contains(&0)
    }

    /// Whether running this takes more than queueing the kernel as it was checked.
    pub(super) fn is_dynamic(&self) -> bool {
        self.has_unaligned
            || self.program.kernel(self.kernel).is_ok_and(|(signature, _)| self.uses_references(signature))
    }

    #[inline]
    fn uses_references(&self, signature: &Signature) -> bool {
        !signature.references.is_empty() || self.program.has_discovered.load(SeqCst)
    }

    /// Clears the arguments that are new.
    #[inline]
    pub(super) fn initialise(&self, stream: &Stream, waiter: &Waiter) -> Result<()> {
        self.arguments.iter().try_for_each(|argument| match argument {
            Argument::Memory(slice) => slice.memory.initialise(&stream.line),
            Argument::Image(image, level) => image.initialise_level(&stream.line, *level, waiter),
            Argument::Texture(texture) => texture.texels.initialise(&stream.line, waiter),
            _ => Ok(()),
        })
    }

    #[inline]
    pub(super) fn accesses(&self) -> impl Iterator<Item = Access<'_>> {
        let arguments = self.arguments.iter().zip(&self.places).filter_map(|(argument, place)| match argument {
            Argument::Memory(slice) => Some(slice.memory.access(slice.range.clone(), place.write)),
            Argument::Image(image, _) => Some(image.usage.whole(place.write)),
            Argument::Texture(texture) => Some(texture.texels.access(false)),
            _ => None,
        });
        arguments.chain(self.program.access())
    }

    #[inline]
    pub fn run(&self, stream: &Stream, waiter: &Waiter) -> Result<()> {
        self.program.gpu.check_owns(&stream.gpu, "stream")?;
        if self.is_empty() {
            return Ok(());
        }
        if self.has_unaligned {
            return self.run_on_copies(stream, waiter);
        }
        stream.line.pace(waiter)?;
        self.initialise(stream, waiter)?;
        let (signature, function) = self.program.kernel(self.kernel)?;
        // SAFETY: `check` matched the arguments and the shape to the kernel, and `self` keeps them alive.
        let launch = |queue| unsafe { function.launch(queue, &self.shape, &self.packed) };
        if !self.uses_references(signature) {
            return stream.line.submit(self.accesses(), launch);
        }
        let mut references = self.program.references.lock();
        let discovered = (0..references.len()).filter(|&index| references[index].discovered);
        let used: SmallVec<[usize; 8]> = signature.references.iter().copied().chain(discovered).collect();
        used.iter().try_for_each(|&index| references[index].prepare(&signature.name, &stream.line, waiter))?;
        let bound = used.iter().flat_map(|&index| references[index].accesses());
        stream.line.submit(self.accesses().chain(bound), launch)?;
        used.iter().for_each(|&index| references[index].launched());
        Ok(())
    }

    /// Runs the kernel on aligned copies of the unaligned slices, and copies back those that it may have written.
    #[cold]
    fn run_on_copies(&self, stream: &Stream, waiter: &Waiter) -> Result<()> {
        fn region(slice: &Slice) -> Result<Region<'_>> {
            Region::of_memory(&slice.memory, slice.range.start, slice.range.len(), 1, slice.range.len())
        }
        let mut arguments = self.arguments.clone();
        let mut copies: Vec<(&Slice, Slice, bool)> = Vec::new();
        for (index, slice, place) in self.slices().filter(|(.., place)| place.unaligned) {
            let same = |other: &Slice| Arc::ptr_eq(&slice.memory, &other.memory) && slice.range == other.range;
            let at = copies.iter().position(|(original, ..)| same(original)).unwrap_or(copies.len());
            if at == copies.len() {
                let memory = Arc::new(Memory::new(&stream.gpu, slice.range.len(), waiter)?);
                let copy = Slice { memory, element: slice.element, range: 0..slice.range.len() };
                stream.copy(&region(&copy)?, &region(slice)?, waiter)?;
                copies.push((slice, copy, false));
            }
            copies[at].2 |= place.write;
            arguments[index] = Argument::Memory(Slice { element: slice.element, ..copies[at].1.clone() });
        }
        Self::new(self.program.clone(), self.kernel, self.grid, arguments)?.run(stream, waiter)?;
        // Once the kernel is queued, its results must follow.
        let mut written = copies.iter().filter(|(.., write)| *write);
        written.try_for_each(|(original, copy, _)| stream.copy(&region(original)?, &region(copy)?, &Waiter::PATIENT))
    }
}
