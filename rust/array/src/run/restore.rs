//! Gives snapshots their elements back, in memory of their own, once a write has changed the array's.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_engine::{Contents, Footprint, Memory, Moment, Region, Saved, Snapshot};

use super::Effect;
use crate::buffer::Buffer;
use crate::graph::{Node, Stored};
use crate::layout::Layout;
use crate::operations::Deposit;
use crate::schedule::Scheduler;
use crate::{Arrays, Op, Value};

/// A copy starts at a multiple of so many bytes of its original, so that elements of every type lie whole in it.
const ALIGNMENT: usize = 16;
/// Gaps of these sizes are left out of a copy. Smaller ones take longer to skip than to copy, and drivers refuse larger ones.
const SKIPPED_GAPS: Range<usize> = 4 << 10..1 << 30;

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

struct Overwritten<'a> {
    node: &'a Node,
    buffer: Buffer,
    snapshot: Arc<Snapshot>,
}

impl Overwritten<'_> {
    fn range(&self) -> &Range<usize> {
        &self.snapshot.footprint().range
    }

    /// `copy` holds the bytes of the node's memory from `first` on.
    fn move_to(&self, copy: &Arc<Memory>, first: usize) {
        let start = self.buffer.start - (first / self.buffer.dtype.bytes()) as i64;
        self.node.relocate(Stored { buffer: Buffer { memory: copy.clone(), start, ..self.buffer }, snapshot: None });
    }

    /// Moves to what one write has saved, if that is all of the snapshot. Most are overwritten whole, and need no more.
    fn move_to_saved_range(&self) -> bool {
        let saved = self.snapshot.first_overwritten().map(|(_, saved)| saved);
        let Some(Saved { footprint: Footprint { range, .. }, contents: Contents::Range(copy) }) = &saved else {
            return false;
        };
        let holds_all = range.start <= self.range().start
            && self.range().end <= range.end
            && range.start.is_multiple_of(self.buffer.dtype.bytes());
        holds_all.then(|| self.move_to(copy, range.start)).is_some()
    }
}

impl Arrays<'_> {
    pub(super) fn restore<'a>(&self, nodes: impl Iterator<Item = &'a Arc<Node>>) -> Result<()> {
        let overwritten = |node: &'a Arc<Node>| {
            let Stored { buffer, snapshot } = node.as_stored()?;
            Some(Overwritten { node, buffer, snapshot: snapshot.filter(|snapshot| !snapshot.is_intact(Moment::NOW))? })
        };
        let mut due: Vec<_> = nodes.filter_map(overwritten).filter(|it| !it.move_to_saved_range()).collect();
        // Overlapping views of one state of an array, as a stencil has, share one copy.
        while let Some(first) = due.pop() {
            let (memory, version) = (first.buffer.memory.clone(), first.snapshot.version());
            let is_alike = |other: &Overwritten| {
                Arc::ptr_eq(&other.buffer.memory, &memory)
                    && other.snapshot.footprint().may_overlap(&first.range().clone().into())
                    && other.snapshot.version() == version
            };
            let others: Vec<_> = due.extract_if(.., |other| is_alike(other)).collect();
            let hull =
                others.iter().fold(first.snapshot.footprint().clone(), |hull, it| hull.hull(it.snapshot.footprint()));
            let range = hull.range.start / ALIGNMENT * ALIGNMENT
                ..hull.range.end.next_multiple_of(ALIGNMENT).min(memory.bytes());

            let copy = self.allocate_bytes(range.len(), false)?;
            self.copy_footprint(&copy, range.start, &memory, &hull)?;
            // A write that was under way until that copy may have come between two of the snapshots.
            let version = first.snapshot.version();
            let (others, apart): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.snapshot.version() == version);
            due.extend(apart);
            for saved in first.snapshot.overwritten(&hull).iter().rev() {
                self.put_back(saved, &copy, &range)?;
            }
            others.iter().chain([&first]).for_each(|it| it.move_to(&copy, range.start));
        }
        Ok(())
    }

    /// Copies a footprint into `copy`, which stands for the memory from its byte `first` on.
    fn copy_footprint(&self, copy: &Memory, first: usize, from: &Memory, footprint: &Footprint) -> Result<()> {
        let Footprint { ref range, period, width } = *footprint;
        let has_gaps = SKIPPED_GAPS.contains(&period.saturating_sub(width)) && width < SKIPPED_GAPS.end;
        let rows = if has_gaps { (range.len() - 1) / period } else { 0 };
        if rows > 0 {
            let region = |memory, offset| Region::of_memory(memory, offset, width, rows, period);
            self.device.stream.copy(&region(copy, range.start - first)?, &region(from, range.start)?, self.waiter)?;
        }
        let rest = range.start + rows * period..range.end;
        self.copy_bytes(copy, rest.start - first, from, rest)
    }

    fn copy_bytes(&self, to: &Memory, at: usize, from: &Memory, range: Range<usize>) -> Result<()> {
        self.device.stream.copy(
            &Region::of_range(to, at..at + range.len())?,
            &Region::of_range(from, range)?,
            self.waiter,
        )
    }

    /// `copy` stands for that range of the memory that was written.
    fn put_back(&self, saved: &Saved, copy: &Arc<Memory>, range: &Range<usize>) -> Result<()> {
        match &saved.contents {
            Contents::Range(old) => {
                let own = &saved.footprint.range;
                let common = own.start.max(range.start)..own.end.min(range.end);
                self.copy_bytes(copy, common.start - range.start, old, common.start - own.start..common.end - own.start)
            }
            Contents::Elements { elements, .. } => {
                let elements = elements.downcast_ref().expect("only arrays save elements");
                self.scatter_back(elements, copy, range.start)
            }
        }
    }

    fn scatter_back(&self, saved: &SavedElements, copy: &Arc<Memory>, first_byte: usize) -> Result<()> {
        let SavedElements { elements, sites, start } = saved;
        let positions = match sites {
            Sites::View(layout) => self.positions(layout.clone())?,
            Sites::Positions(buffer) => Value::of(buffer.clone(), &[buffer.length]),
        };
        let positions = self.binary(Op::Add, &positions, start - (first_byte / elements.dtype.bytes()) as i64)?;
        let (elements, target) =
            (Value::of(elements.clone(), positions.shape()), Buffer::over(copy.clone(), elements.dtype));
        let mut scheduler = Scheduler::new(**self);
        let slot = scheduler.store(&Node::stored(target, None));
        let fusion = scheduler.fuse_deposit(&positions, Some(&elements), slot.dtype);
        scheduler.deposit(fusion, Deposit::Write, slot, None);
        let access = copy.access(0..copy.bytes(), true);
        // No other thread knows the copy, and nothing writes what has been saved, so the schedule can't be out of date.
        self.run(&scheduler.finish(), Some(Effect { memory: copy, access, saved: &|_| None, is_valid: &|| true }))
            .map(drop)
    }
}
