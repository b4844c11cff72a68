//! One checked launch: a kernel, its shape, and its arguments in the driver's form.

mod check;
mod unaligned;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use ferrogpu_compile::Signature;
use ferrogpu_device::runtime::{Function, Owned, Packed, Shape};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use super::argument::scalar_for;
use super::usage::Access;
use super::{Argument, Arguments, Grid, Program, Stream};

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
}
