//! The calls that change an array. Each reads its operands and writes its target at one moment.
//!
//! Where that costs no more, a write only gives the array another pending node, which fuses with the steps around it.
//! Any other is one command that changes the array's buffer, after saving what pending steps still read there.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Contents, Pattern, Saved, Saving};
use smallvec::SmallVec;

use crate::array::{self, Values, snapshots};
use crate::buffer::Buffer;
use crate::check::Check;
use crate::graph::Node;
use crate::layout::{Dims, Layout, axis_in};
use crate::operations::indexing::{Action, Deposit, NOWHERE, Tally};
use crate::run::{Effect, SavedElements, Sites};
use crate::{Array, Arrays, DType, Graph, Input, Number, Op, Value};

/// So many small writes can follow a large one or a new array in one kernel: one for each face of a grid.
const MOST_PATCHES: u8 = 6;
/// An array of fewer bytes is copied in the time that a launch takes.
const SMALL_ARRAY: i64 = 1 << 20;

/// What a write takes its elements from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Array(&'a Array),
    Number(Number),
}

/// What a call does to its target.
pub(crate) struct Write {
    action: Action,
    /// The action does nothing if this fails.
    check: Option<Check>,
}

/// Makes a write from the values of its target, its selector and its source.
type Planner<'a> = &'a dyn Fn(&Value, &[Value], Input) -> Result<Write>;

/// A call that writes.
struct Request<'a> {
    target: &'a Array,
    /// The selector if there is one, and then the source if that is an array.
    operands: SmallVec<[&'a Array; 2]>,
    source: Source<'a>,
    /// Whether the action is an assignment that needs no check.
    is_plain: bool,
    plan: Planner<'a>,
}

impl<'a> Request<'a> {
    fn new(
        target: &'a Array,
        selector: Option<&'a Array>,
        source: Source<'a>,
        is_plain: bool,
        plan: Planner<'a>,
    ) -> Self {
        let source_array = if let Source::Array(array) = source { Some(array) } else { None };
        Self { target, operands: selector.into_iter().chain(source_array).collect(), source, is_plain, plan }
    }

    fn write(&self, graph: &Graph, target: &Value, operands: &[Value]) -> Result<Write> {
        let input = match self.source {
            Source::Array(_) => Input::Value(&operands[operands.len() - 1]),
            Source::Number(number) => Input::Number(number),
        };
        graph.check_converts(input, target.dtype())?;
        (self.plan)(target, operands, input)
    }

    /// Stays the same until one of the operands gets other contents.
    fn version(&self) -> u64 {
        self.operands.iter().map(|operand| operand.version()).sum()
    }
}

impl Arrays<'_> {
    /// Sets each element of `target`, which its views and its memory see too.
    pub fn assign(&self, target: &Array, source: Source) -> Result<()> {
        let plan = |target: &Value, _: &[Value], source: Input| {
            Ok(Write { action: Action::Assign(self.broadcast_source(source, target)?), check: None })
        };
        self.write(&Request::new(target, None, source, true, &plan))
    }

    /// Sets what a mask or an array of indices selects.
    pub fn set(&self, target: &Array, selector: &Array, source: Source) -> Result<()> {
        if selector.dtype() != DType::Bool {
            return self.scatter(target, selector, source, false);
        }
        let entry_rank = target.shape().len().saturating_sub(selector.shape().len());
        let is_plain = !matches!(source, Source::Array(values) if has_entries(values.shape(), entry_rank));
        let plan = |target: &Value, mask: &[Value], source: Input| self.masked(target, &mask[0], source);
        self.write(&Request::new(target, Some(selector), source, is_plain, &plan))
    }

    /// Sets the elements that `take` would give along the first axis, or adds to them. Nothing is written if an index is
    /// out of range.
    pub fn scatter(&self, target: &Array, indices: &Array, source: Source, adding: bool) -> Result<()> {
        let plan =
            |target: &Value, indices: &[Value], source: Input| self.scattering(target, &indices[0], source, adding);
        self.write(&Request::new(target, Some(indices), source, false, &plan))
    }

    fn write(&self, request: &Request) -> Result<()> {
        request.operands.iter().try_for_each(|operand| self.check_owns(operand))?;
        self.check_takes_writes(request.target)?;
        let check = self.waiter.once(|| match self.write_lazily(request)? {
            Some(write) => Ok(write.check),
            None => Ok(self.write_in_place(request)?.check),
        })?;
        // The write has been made, so it must not be repeated.
        check.map_or(Ok(()), |check| self.verify(&check).map_err(Error::for_good))
    }

    /// How many patches the target would have after a write that is a step, unless such a write costs too much.
    fn patches_after(&self, target: &Array) -> Option<u8> {
        let (is_in_step, each) = (self.loop_id() != 0, target.dtype().bytes() as i64);
        let (length, patches, is_free) = match target.contents() {
            array::Contents::Writable { buffer, .. } => (buffer.length, u8::MAX, false),
            array::Contents::Constant { node, patches, .. } => {
                // A pending array is about to be written whole anyway, and one that has just been has paid for a copy.
                let is_free = node.as_pending().is_some_and(|it| it.is_step()) || patches == 0 && node.is_written();
                (node.length, patches, is_free || node.bytes() <= SMALL_ARRAY)
            }
        };
        match 2 * target.size() >= length {
            _ if length * each > self.hardware.spare_bytes() && !is_in_step => None,
            true => Some(0),
            false => (is_free && patches < MOST_PATCHES).then(|| patches + 1),
        }
    }

    /// Gives the target another node, unless the write is better made in place. In the step of a loop it always does.
    fn write_lazily(&self, request: &Request) -> Result<Option<Write>> {
        let is_in_step = self.loop_id() != 0;
        // A view of its own has no evaluated part.
        let target = &request.target.view(request.target.layout.clone());
        let arrays: SmallVec<[_; 3]> = [target].into_iter().chain(request.operands.iter().copied()).collect();
        loop {
            let patches = self.patches_after(target).filter(|_| request.is_plain && target.size() > 0);
            if !is_in_step && (patches.is_none() || !arrays.iter().all(|array| array.freeze())) {
                return Ok(None);
            }
            let version = || target.version() + request.version();
            let (before, values) = (version(), snapshots(&arrays));
            // Another thread may have begun to write one in place just before that.
            if !is_in_step && (!arrays.iter().all(|array| array.freeze()) || version() != before) {
                continue;
            }
            let shape = patches.and_then(|_| values[0].block_shape());
            if shape.is_none() && !is_in_step {
                return Ok(None);
            }
            let write = request.write(self, &values[0], &values[1..])?;
            let step = match (&write.action, shape) {
                (Action::Assign(source), Some(shape)) => self.patched(&values[0], &shape, source)?,
                (action, _) if action.size() == 0 => return Ok(Some(write)),
                _ => None,
            };
            let node = step.map_or_else(|| self.overwritten(&values[0], &write.action, false), Ok)?.node;
            if self.is_due(&node, true, true) {
                self.blocking(|arrays| arrays.store(&[&node]))?;
            }
            if target.replace(&node, patches.unwrap_or(u8::MAX), || version() == before) {
                return Ok(Some(write));
            }
        }
    }

    fn write_in_place(&self, request: &Request) -> Result<Write> {
        let (writer, mut is_contended) = (self.writer(request.target)?, false);
        loop {
            // Writable operands are read in place by the command itself, so they need no snapshots.
            let present =
                |array: &Array, buffer| Value { node: Node::stored(buffer, None), layout: array.layout.clone() };
            let (version, read) =
                (request.version(), |array: &&Array| array.read().unwrap_or_else(|it| present(array, it)));
            let (values, target): (Values, _) =
                (request.operands.iter().map(read).collect(), present(request.target, writer.buffer.clone()));
            let write = request.write(self, &target, &values)?;
            if self.try_write(&writer.buffer, &target, &write, is_contended, &|| request.version() == version)? {
                return Ok(write);
            }
            is_contended = true;
        }
    }

    /// Says false if another thread has come between planning and queueing, so that nothing was done. A write that
    /// `is_contended` saves its elements whether or not a snapshot needs them, so that new ones can't starve it.
    fn try_write(
        &self,
        buffer: &Buffer,
        target: &Value,
        Write { action, check }: &Write,
        is_contended: bool,
        has_same_operands: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let (sites, pattern, dtype) = match action {
            Action::Assign(_) => (None, pattern(buffer, &target.layout), target.dtype()),
            Action::Scatter { positions, values, .. } => (Some(positions), None, values.dtype()),
        };
        let fault = check.as_ref().map(|check| &check.fault.node);
        if action.size() == 0 {
            return self.store(fault.as_slice()).map(|()| true);
        }
        let (memory, footprint) = (&*buffer.memory, buffer.footprint(&target.layout));
        let bytes = action.size() as usize * dtype.bytes();
        let needed_saving = || memory.saving(&footprint, bytes, pattern.as_ref());
        let saving = match (bytes < footprint.range.len()).then(needed_saving) {
            Some(Saving::Nothing) if is_contended => Saving::Elements,
            saving => saving.unwrap_or(Saving::Ranges),
        };
        let copies =
            if saving == Saving::Elements { self.old_elements(buffer, target, sites, dtype)? } else { Values::new() };
        let saved = |buffers: &[Buffer]| {
            let (elements, positions) = buffers[..copies.len()].split_first()?;
            let sites =
                positions.first().map_or_else(|| Sites::View(target.layout.clone()), |it| Sites::Positions(it.clone()));
            let elements =
                SavedElements { elements: elements.clone(), sites, start: buffer.reinterpreted(dtype).start };
            let contents = Contents::Elements { elements: Arc::new(elements), bytes, pattern: pattern.clone() };
            Some(Saved { footprint: footprint.clone(), contents })
        };
        let access = memory.access(footprint.range.clone(), true);
        let access = if saving == Saving::Ranges { access } else { access.without_saving() };
        let is_valid = || has_same_operands() && (saving != Saving::Nothing || needed_saving() == Saving::Nothing);
        // This is the latest node, so its passes come last.
        let write = self.overwritten(target, action, true)?;
        let roots: SmallVec<[_; 4]> = copies.iter().map(|copy| &copy.node).chain(fault).chain([&write.node]).collect();
        self.try_store(&roots, Some(Effect { memory, access, saved: &saved, is_valid: &is_valid }))
    }

    /// Copies of the elements at `positions` and of those positions, or else of all the target's elements.
    fn old_elements(&self, buffer: &Buffer, target: &Value, positions: Option<&Value>, dtype: DType) -> Result<Values> {
        let bits = Node::stored(buffer.reinterpreted(dtype.bits()), None);
        let old = match positions {
            Some(positions) => self.gather(&Value { node: bits, layout: span(target, dtype) }, positions),
            None => self.copy(&Value { node: bits, layout: target.layout.clone() }),
        };
        [old].into_iter().chain(positions.map(|positions| self.copy(positions))).collect()
    }
}

/// Whether values of that shape have an entry for each that a mask selects, and not one for all.
fn has_entries(shape: &[i64], entry_rank: usize) -> bool {
    shape.len() > entry_rank && shape[0] != 1
}

/// What tells an assignment to a view with gaps from those to other views.
fn pattern(buffer: &Buffer, view: &Layout) -> Option<Pattern> {
    let head = [buffer.dtype.bytes() as i64, buffer.start + view.offset];
    (!view.is_dense()).then(|| head.into_iter().chain(view.shape.iter().chain(&view.strides).copied()).collect())
}

/// All positions from a view's least to its greatest, counted in elements of a type that is no larger than its own.
fn span(view: &Value, dtype: DType) -> Layout {
    let (parts, first) = ((view.dtype().bytes() / dtype.bytes()) as i64, view.layout.first());
    Layout::of([((view.layout.end() - first) * parts, 1)], first * parts)
}

impl Graph<'_> {
    fn broadcast_source(&self, source: Input, target: &Value) -> Result<Value> {
        match source {
            Input::Value(value) => value.broadcast(target.shape()),
            Input::Number(number) => self.full(number, target.dtype(), target.shape()),
        }
    }

    /// A write of what a mask selects.
    fn masked(&self, target: &Value, mask: &Value, source: Input) -> Result<Write> {
        let entry = Self::entry_shape(target, mask)?;
        let choosing = |mask: &Value, values: Value, check| {
            let chosen = self.choose(&mask.repeated_along(entry), &self.with_type(&values, target.dtype())?, target)?;
            Ok(Write { action: Action::Assign(chosen), check })
        };
        let values = match source {
            Input::Value(values) if has_entries(values.shape(), entry.len()) => values,
            _ => {
                let one: Dims = [1].iter().chain(entry).copied().collect();
                let values = self.spread(source, target.dtype(), &one)?;
                return choosing(
                    mask,
                    values.view(Layout::of(values.layout.axes().skip(1), values.layout.offset)),
                    None,
                );
            }
        };
        let (given, shape) = (values.shape()[0], values.shape().to_vec());
        let values = values.broadcast(&[given].iter().chain(entry).copied().collect::<Dims>())?;
        let selected = self.sum(mask, &[])?;
        let fits = self.binary(Op::Equal, &selected, given)?;
        let explain = Arc::new(move |fault: Number| {
            Error::argument(format!(
                "the mask selects {} entries, but the values have the shape {shape:?}",
                fault.integer() - 1
            ))
        });
        let check =
            Some(Check { fault: self.choose(&fits, 0, &self.binary(Op::Add, &selected, 1)?)?, explain, indices: None });
        if values.size() == 0 || mask.size() == 0 {
            let nothing = self.full(Number::Integer(0), target.dtype(), &[0])?;
            let action = Action::Scatter { positions: nothing.clone(), values: nothing, deposit: Deposit::Write };
            return Ok(Write { action, check });
        }
        let ranks = self.binary(Op::Subtract, &self.reshaped(&self.cumsum(mask)?, mask.shape())?, 1)?;
        let values = self.gather(&values, &self.addresses(&values, &ranks, 0)?)?;
        choosing(&self.binary(Op::And, mask, &fits)?, values, check)
    }

    /// A write at indices along the first axis.
    fn scattering(&self, target: &Value, indices: &Value, source: Input, adding: bool) -> Result<Write> {
        let (dtype, axis) = (target.dtype(), axis_in(0, target.rank())?);
        let check = self.index_check(indices, axis, target.shape()[axis])?;
        let positions_in = |view: &Value| {
            let positions = self.addresses(view, indices, axis)?;
            if let Some(check) = &check { self.choose(&check.fault, NOWHERE, &positions) } else { Ok(positions) }
        };
        let positions = positions_in(target)?;
        let values = self.spread(source, dtype, positions.shape())?;
        let (positions, values, deposit) = match dtype {
            _ if !adding || positions.size() == 0 => (positions, values, Deposit::Write),
            // Devices add atomically only at 32 and 64 bits. So each part of a complex number is added by itself.
            DType::C64 | DType::C128 => {
                let part = self.positions(Layout::dense(&[2]))?;
                let positions = self.binary(Op::Multiply, &positions.repeated_along(&[1]), 2)?;
                self.additions(self.binary(Op::Add, &positions, &part)?, self.parts(&values)?, dtype.real())?
            }
            // Smaller numbers are added in wider copies, which are then written back.
            _ if dtype.bytes() < 4 => {
                let wide = if dtype.is_inexact() { DType::F32 } else { DType::I32 };
                let places = positions_in(&target.view(Layout::dense(target.shape())))?;
                let tally = Tally { dtype: wide, length: target.size(), deposit: Deposit::Add, finds_greatest: false };
                let [sums, _] = self.tally(tally, [places.clone(), values, self.gather(target, &positions)?])?;
                (positions, self.cast(&self.gather(&sums, &places)?, dtype)?, Deposit::Write)
            }
            _ => self.additions(positions, values, dtype)?,
        };
        Ok(Write { action: Action::Scatter { positions, values, deposit }, check })
    }
}
