//! Slices that a kernel can't be given where they lie. It gets a copy, which is copied back if it may write.

use std::sync::Arc;

use ferrogpu_device::kernel::{Param, ParamKind, Signature};
use ferrogpu_device::runtime::{Owned, Packed};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};

use super::guards::{self, GUARD_BYTES};
use super::{Plan, Planned};
use crate::copy::DeviceCopy;
use crate::order::{Accesses, Reservation, overlap};
use crate::{Argument, Gpu, Memory, Region, Slice, Stream};

/// The most that a GPU's load or store needs its address to be a multiple of.
const WIDEST_ACCESS: usize = 16;

#[derive(Clone)]
pub(super) struct Relocation {
    /// The first of the arguments that are this very slice.
    pub argument: usize,
    /// The parameters that they fill.
    pub params: Vec<usize>,
    write: bool,
    guarded: bool,
}

/// Whether a CUDA kernel can use a slice at its address. A misaligned access would cost the process its context.
#[inline]
pub(super) fn is_aligned(slice: &Slice, param: &Param) -> bool {
    let address = slice.memory.buffer.0 as usize + slice.range.start;
    address.is_multiple_of(WIDEST_ACCESS) || address.is_multiple_of(alignment(slice, param))
}

fn alignment(slice: &Slice, param: &Param) -> usize {
    match param.kind {
        ParamKind::Pointer { alignment: Some(alignment), .. } => alignment.into(),
        // A type's alignment divides its size, and so the size of any number of them.
        ParamKind::Pointer { .. } => 1 << (slice.range.len() | WIDEST_ACCESS).trailing_zeros(),
        _ => slice.element.size(),
    }
}

/// A slice among the arguments.
#[derive(Clone, Copy)]
struct Passed<'a> {
    index: usize,
    slice: &'a Slice,
    param: usize,
    write: bool,
}

impl Passed<'_> {
    fn shares_memory(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slice.memory, &other.slice.memory)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.shares_memory(other) && self.slice.range == other.slice.range
    }

    /// Whether the kernel could tell if the two were apart.
    fn aliases(&self, other: &Self) -> bool {
        self.shares_memory(other)
            && !self.is_same(other)
            && overlap(&self.slice.range, &other.slice.range)
            && (self.write || other.write)
    }
}

impl Plan {
    /// Decides how each slice is passed, where some can't be passed by their address alone.
    pub(super) fn place_slices(&mut self, gpu: &Gpu, signature: &Signature, arguments: &[Argument]) -> Result<()> {
        let slices =
            arguments.iter().zip(&self.bindings).enumerate().filter_map(
                |(index, (argument, binding))| match argument {
                    Argument::Memory(slice) if !slice.range.is_empty() => {
                        Some(Passed { index, slice, param: binding.param.into(), write: binding.write })
                    }
                    _ => None,
                },
            );
        let slices: smallvec::SmallVec<[_; 8]> = slices.collect();
        for passed in slices
            .iter()
            .filter(|it| slices.iter().find(|first| first.is_same(it)).is_some_and(|first| first.index == it.index))
        {
            let Slice { memory, range, .. } = passed.slice;
            let same = || slices.iter().filter(|other| other.is_same(passed));
            let relatives = || slices.iter().filter(|other| other.shares_memory(passed));
            // OpenCL leaves it undefined to write a buffer beside its sub-buffer, or either of two that overlap.
            let needs_view = !gpu.has_addresses
                && (range.start > 0
                    || relatives().any(|other| other.slice.range.start > 0) && relatives().any(|other| other.write));
            let fits = match gpu.has_addresses {
                true => same().all(|it| is_aligned(it.slice, &signature.params[it.param])),
                false => !needs_view || gpu.runtime.view_alignment().is_some_and(|it| range.start.is_multiple_of(it)),
            };
            let alias = same().find_map(|it| slices.iter().find(|other| it.aliases(other)));
            if let Some(other) = alias.filter(|_| needs_view || !fits) {
                return Err(Error::argument(format!(
                    "{} can't take arguments {} and {} on this device: they overlap, one is writable, and the device \
                     can't pass both in place. Declare both const, or copy one",
                    signature.name, passed.index, other.index
                )));
            }
            // The kernel may reach shared memory in other ways, which a copy would not show.
            let guarded = gpu.has_guards() && (!fits || alias.is_none() && !memory.is_shared());
            let view = if fits && needs_view && !guarded { memory.view(range.clone())? } else { None };
            if let Some(view) = view {
                same().for_each(|it| self.packed.set(it.param, view.raw().value));
                self.objects.push(view);
            } else if guarded || !fits || needs_view {
                let (params, write) = (same().map(|it| it.param).collect(), same().any(|it| it.write));
                self.relocations.push(Relocation { argument: passed.index, params, write, guarded });
            }
        }
        Ok(())
    }
}

/// New memory, with a view from `start` on if the device needs one to pass that.
fn room_for_copy(gpu: &Arc<Gpu>, bytes: usize, start: usize, waiter: &Waiter) -> Result<(Memory, Option<Arc<Owned>>)> {
    // A block from the pool may have views that are in the way. Holding it makes the pool give another.
    let mut unfit = Vec::new();
    loop {
        let memory = Memory::uninitialized(gpu, bytes, waiter)?;
        if gpu.has_addresses || start == 0 {
            return Ok((memory, None));
        }
        // A view that runs to the block's end serves its next owners too.
        match memory.view(start..memory.allocated_bytes())? {
            None => unfit.push(memory),
            view => return Ok((memory, view)),
        }
    }
}

impl Planned<'_> {
    pub(super) fn slice(&self, relocation: &Relocation) -> &Slice {
        let Argument::Memory(slice) = &self.arguments[relocation.argument] else {
            unreachable!("only slices are relocated")
        };
        slice
    }

    /// Calls `launch` with the copies in place of their slices, and with its accesses to them.
    #[cold]
    pub(super) fn run_on_copies(
        &self,
        stream: &Stream,
        command: &Reservation,
        waiter: &Waiter,
        launch: impl FnOnce(&Packed, Accesses) -> Result<bool>,
    ) -> Result<bool> {
        let (gpu, relocations) = (&stream.gpu, &self.plan.relocations);
        let (mut packed, mut copies) = (self.plan.packed.clone(), Vec::new());
        for (index, relocation) in relocations.iter().enumerate() {
            let Slice { memory, range, .. } = self.slice(relocation);
            let margin = if relocation.guarded { GUARD_BYTES } else { 0 };
            let (copy, view) = room_for_copy(gpu, range.len().next_multiple_of(8) + 2 * margin, margin, waiter)?;
            let inner = margin..margin + range.len();
            if relocation.guarded {
                guards::paint(&copy, index, stream, command)?;
            }
            DeviceCopy::plan(
                &Region::of_range(&copy, inner.clone())?,
                &Region::of_range(memory, range.clone())?,
                waiter,
            )?
            .submit(stream, command)?;
            // The copy's block keeps the view.
            let pointer = view.map_or(copy.buffer.0 + margin as u64, |view| view.raw().value);
            relocation.params.iter().for_each(|&param| packed.set(param, pointer));
            copies.push((relocation, copy, inner));
        }
        if !launch(&packed, copies.iter().map(|(_, copy, _)| copy.access(0..copy.bytes(), true)).collect())? {
            return Ok(false);
        }
        for (relocation, copy, inner) in copies.iter().filter(|(relocation, ..)| relocation.write) {
            let Slice { memory, range, .. } = self.slice(relocation);
            DeviceCopy::plan(
                &Region::of_range(memory, range.clone())?,
                &Region::of_range(copy, inner.clone())?,
                waiter,
            )?
            .submit(stream, command)?;
        }
        for (index, (relocation, copy, inner)) in
            copies.iter().enumerate().filter(|(_, (it, ..))| it.guarded && it.write)
        {
            self.inspect_guards(relocation, index, copy, inner, stream, waiter)?;
        }
        Ok(true)
    }
}
