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
use crate::check::Checks;
use crate::graph::Node;
use crate::layout::Layout;
use crate::operations::indexing::Action;
use crate::run::{Effect, SavedElements, Sites};
use crate::{Array, Arrays, DType, Graph, Index, Input, Number, Op, Value};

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
    pub action: Action,
    /// The action does nothing if one of these fails.
    pub checks: Checks,
}

/// Makes a write from the values of its target, its selectors and its source.
type Planner<'a> = &'a dyn Fn(&Value, &[Value], Input) -> Result<Write>;

/// A call that writes.
struct Request<'a> {
    target: &'a Array,
    /// The selectors, and then the source if that is an array.
    operands: SmallVec<[&'a Array; 2]>,
    source: Source<'a>,
    /// Whether the action is an assignment that needs no check.
    is_plain: bool,
    plan: Planner<'a>,
}

impl<'a> Request<'a> {
    fn new(
        target: &'a Array,
        selectors: impl IntoIterator<Item = &'a Array>,
        source: Source<'a>,
        is_plain: bool,
        plan: Planner<'a>,
    ) -> Self {
        let source_array = if let Source::Array(array) = source { Some(array) } else { None };
        Self { target, operands: selectors.into_iter().chain(source_array).collect(), source, is_plain, plan }
    }

    fn write(&self, graph: &Graph, target: &Value, operands: &[Value]) -> Result<Write> {
        let trimmed;
        let input = match self.source {
            Source::Array(_) => {
                // As in NumPy, values may have more axes than what they are written to, if those have a length of 1.
                let values = &operands[operands.len() - 1];
                trimmed =
                    values.view(Layout::of(values.layout.axes().skip_while(|it| it.0 == 1), values.layout.offset));
                Input::Value(&trimmed)
            }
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
        self.update(target, source, |_, source| match source {
            Input::Value(value) => Ok(value.clone()),
            Input::Number(number) => self.full(number, target.dtype(), target.shape()),
        })
    }

    /// Adds to each element of `target`, as NumPy's `+=` does.
    pub fn increase(&self, target: &Array, source: Source) -> Result<()> {
        self.update(target, source, |old, source| {
            let sums = self.binary(Op::Add, old, source)?;
            let (own, wider) = (old.dtype(), sums.dtype());
            if wider.kind() > own.kind() {
                return Err(Error::argument(format!("the sums are {wider}, which {own} can't hold; use astype first")));
            }
            Ok(sums)
        })
    }

    /// Assigns what follows from the target's present value and the source.
    fn update(&self, target: &Array, source: Source, new: impl Fn(&Value, Input) -> Result<Value>) -> Result<()> {
        let plan = |target: &Value, _: &[Value], source: Input| {
            Ok(Write { action: Action::Assign(new(target, source)?.broadcast(target.shape())?), checks: Checks::new() })
        };
        self.write(&Request::new(target, None, source, true, &plan))
    }

    /// Sets what the entries between square brackets select, or adds to it. Nothing is written if an index is out of range.
    pub fn set(&self, target: &Array, entries: &[Index], source: Source, adding: bool) -> Result<()> {
        let (view, selection) = target.select(entries)?;
        let selectors: SmallVec<[_; 2]> = entries.iter().filter_map(Index::array).collect();
        match selectors[..] {
            [] if adding => self.increase(&view, source),
            [] => self.assign(&view, source),
            [mask] if mask.dtype() == DType::Bool && !adding => {
                let rank = view.shape().len() + 1 - mask.shape().len().max(1);
                let has_entries = matches!(source, Source::Array(it) if selection.has_entries(it.shape(), rank));
                let is_plain = !has_entries || mask.read().is_ok_and(|mask| mask.known_trues().is_some());
                let plan = |target: &Value, mask: &[Value], source: Input| {
                    let mask = if mask[0].rank() == 0 { mask[0].with_new_axis(0) } else { mask[0].clone() };
                    self.masked(target, &selection, &mask, source)
                };
                self.write(&Request::new(&view, [mask], source, is_plain, &plan))
            }
            _ => {
                let plan = |target: &Value, operands: &[Value], source: Input| {
                    // A repeated call would plan with other values, so it could not go on from this wait.
                    let (selection, indices) =
                        self.blocking(|it| it.without_masks(&selection, &operands[..selectors.len()]))?;
                    self.scattering(target, (&selection, &indices), source, adding)
                };
                self.write(&Request::new(&view, selectors.iter().copied(), source, false, &plan))
            }
        }
    }

    fn write(&self, request: &Request) -> Result<()> {
        request.operands.iter().try_for_each(|operand| self.check_owns(operand))?;
        self.check_takes_writes(request.target)?;
        let checks = self.waiter.once(|| match self.write_lazily(request)? {
            Some(write) => Ok(write.checks),
            None => Ok(self.write_in_place(request)?.checks),
        })?;
        // The write has been made, so it must not be repeated.
        self.verify_all(&checks).map_err(Error::for_good)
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
        Write { action, checks }: &Write,
        is_contended: bool,
        has_same_operands: &dyn Fn() -> bool,
    ) -> Result<bool> {
        let (sites, pattern, dtype) = match action {
            Action::Assign(_) => (None, pattern(buffer, &target.layout), target.dtype()),
            Action::Scatter { positions, values, .. } => (Some(positions), None, values.dtype()),
        };
        let faults = || checks.iter().map(|check| &check.fault.node);
        if action.size() == 0 {
            return self.store(&faults().collect::<Vec<_>>()).map(|()| true);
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
        let roots: SmallVec<[_; 4]> =
            copies.iter().map(|copy| &copy.node).chain(faults()).chain([&write.node]).collect();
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
