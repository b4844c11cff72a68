//! Copies of some bytes of a memory, and how what a write has saved is put back into them.

use std::cmp::min_by_key;
use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_engine::{Contents, Footprint, Memory, Region, Saved};

use super::Effect;
use crate::buffer::Buffer;
use crate::graph::Operand;
use crate::layout::{Layout, Packing};
use crate::operations::indexing::{Action, Deposit};
use crate::schedule::Capture;
use crate::{Arrays, DType, Op, Value};

/// Holds the bytes of a footprint of another memory, one after the other.
pub(super) struct Excerpt {
    pub memory: Arc<Memory>,
    pub footprint: Footprint,
}

/// The elements that a write with gaps has overwritten.
pub(crate) struct SavedElements {
    /// In the row-major order of their sites.
    pub elements: Buffer,
    pub sites: Sites,
    /// Where position 0 lies in the memory that was written, in elements.
    pub start: i64,
}

pub(crate) enum Sites {
    View(Layout),
    Positions(Buffer),
}

impl Excerpt {
    pub fn new(memory: Arc<Memory>, footprint: &Footprint) -> Self {
        Self { memory, footprint: footprint.for_copying() }
    }

    pub fn all_of(memory: &Arc<Memory>) -> Self {
        Self::new(memory.clone(), &(0..memory.bytes()).into())
    }

    pub fn has_gaps(&self) -> bool {
        self.footprint.width < self.footprint.period
    }

    /// Where some bytes of the original lie, if there are no gaps.
    fn region(&self, bytes: &Range<usize>) -> Result<Region<'_>> {
        let first = self.footprint.range.start;
        Region::of_range(&self.memory, bytes.start - first..bytes.end - first)
    }

    /// A type of at most so many bytes, of which this holds whole elements. Arrays of several types may share one memory.
    fn word(&self, most_bytes: usize) -> DType {
        let Footprint { ref range, period, width } = self.footprint;
        let gaps = if self.has_gaps() { period | width } else { 0 };
        match (most_bytes | gaps | range.start | range.end | self.memory.buffer().0 as usize).trailing_zeros() {
            0 => DType::U8,
            1 => DType::U16,
            _ => DType::U32,
        }
    }
}

impl Arrays<'_> {
    /// A new copy of a footprint, all of which `from` holds.
    pub(super) fn excerpt(&self, from: &Excerpt, footprint: &Footprint) -> Result<Excerpt> {
        let copy = Excerpt::new(self.allocate_bytes(footprint.copied_bytes(), false)?, footprint);
        self.copy_common_bytes(from, &copy).map(|()| copy)
    }

    /// Undoes a write in a copy that no other thread knows.
    pub(super) fn put_back(&self, saved: &Saved, to: &Excerpt) -> Result<()> {
        let SavedElements { elements, sites, start } = match &saved.contents {
            Contents::Range(old) => return self.copy_common_bytes(&Excerpt::new(old.clone(), &saved.footprint), to),
            Contents::Elements { elements, .. } => elements.downcast_ref().expect("only arrays save elements"),
        };
        let positions = match sites {
            // Without its axes of length 1, a view has room for one more.
            Sites::View(view) => self.positions(Layout::of(view.axes().filter(|axis| axis.0 > 1), view.offset))?,
            Sites::Positions(buffer) => Value::of(buffer.clone(), &[buffer.length]),
        };
        let word = to.word(elements.dtype.bytes());
        let parts = (elements.dtype.bytes() / word.bytes()) as i64;
        let firsts = self.binary(Op::Multiply, &positions.repeated_along(&[1]), parts)?;
        let positions = self.binary(Op::Add, &firsts, &self.positions(Layout::of([(parts, 1)], start * parts))?)?;
        let words = Value::of(elements.reinterpreted(word), positions.shape());
        self.scatter_into(to, &self.places(to, &positions, word)?, &words)
    }

    fn copy_common_bytes(&self, from: &Excerpt, to: &Excerpt) -> Result<()> {
        let (a, b) = (&from.footprint.range, &to.footprint.range);
        if !from.has_gaps() && !to.has_gaps() {
            let common = a.start.max(b.start)..a.end.min(b.end);
            return self.stream.copy(&to.region(&common)?, &from.region(&common)?, self.waiter);
        }
        let word = to.word(from.word(DType::U32.bytes()).bytes());
        let smaller = min_by_key(from.footprint.within(b), to.footprint.within(a), Footprint::copied_bytes);
        let positions = self.positions(Packing::of(&smaller, 0, word).layout())?;
        let (sources, targets) = (self.places(from, &positions, word)?, self.places(to, &positions, word)?);
        let table = Buffer::over(from.memory.clone(), word);
        let words = self.gather(&Value::of(table.clone(), &[table.length]), &sources)?;
        self.scatter_into(to, &self.choose(&self.binary(Op::Less, &sources, 0)?, -1, &targets)?, &words)
    }

    /// Where the original's words at those positions lie in a copy, with -1 for each that it lacks.
    fn places(&self, copy: &Excerpt, positions: &Value, word: DType) -> Result<Value> {
        let Packing { first, period, width, .. } = Packing::of(&copy.footprint, 0, word);
        let length = (copy.footprint.range.len() / word.bytes()) as i64;
        let from_first = self.binary(Op::Subtract, positions, first)?.operand(DType::I64);
        let operands = [from_first].into_iter().chain([length, period, width].map(Operand::integer));
        self.step(Op::Packed, [DType::I64; 2], positions.shape().into(), operands)
    }

    fn scatter_into(&self, copy: &Excerpt, places: &Value, words: &Value) -> Result<()> {
        let (memory, action) = (
            &copy.memory,
            Action::Scatter { positions: places.clone(), values: words.clone(), deposit: Deposit::Write },
        );
        let whole = Buffer::over(memory.clone(), words.dtype());
        let write = self.overwritten(&Value::of(whole.clone(), &[whole.length]), &action, true)?;
        let effect =
            Effect { memory, access: memory.access(0..memory.bytes(), true), saved: &|_| None, is_valid: &|| true };
        // No input is a snapshot, so the schedule can't be out of date.
        self.run(Capture::of(&[&write.node]), &[], Some(effect)).map(drop)
    }
}
