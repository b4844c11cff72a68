//! The commands that use one resource.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::backend::Completion;

use super::history::History;
use super::reservation::Claim;
use super::{Access, Positions, Uninitialized, overlap};
use crate::queue::{Position, Queue};

/// A queue's uses of more ranges than this merge into one, which may order more than is needed.
const MOST_RANGES: usize = 24;
/// How many of the latest uses a new one is compared with, in case it only repeats one.
const LOOK_BACK: usize = 8;

#[derive(Default)]
pub(super) struct Log {
    reads: Uses,
    writes: Uses,
    /// What reservations want of the resource, in the order in which they were made.
    pub claims: VecDeque<Claim>,
    pub uninitialized: Option<Uninitialized>,
    /// One for each memory within the resource that has snapshots.
    pub histories: Vec<History>,
}

#[derive(Default)]
struct Uses {
    list: Vec<Use>,
    /// The id of the queue that made them all, or zero.
    sole_queue: u64,
    /// How many were left after the last compaction.
    compacted: usize,
}

struct Use {
    at: Position,
    range: Range<usize>,
}

impl Log {
    /// Whether a command with this access can take its place without a reservation.
    #[inline]
    pub fn admits(&self, access: &Access) -> bool {
        self.uninitialized.is_none()
            && self.histories.iter().all(|history| history.bytes_to_save(access, u64::MAX).is_empty())
            && !self.claims.iter().any(|claim| access.conflicts_with(&claim.range, claim.write))
    }

    /// Adds to `earlier` the last command of each other queue that conflicts with `access`.
    #[inline]
    pub fn find_conflicts(&mut self, access: &Access, queue: &Queue, earlier: &mut Positions) {
        self.writes.find_conflicts(&access.range, queue, earlier);
        if access.write {
            self.reads.find_conflicts(&access.range, queue, earlier);
        }
    }

    #[inline]
    pub fn record(&mut self, access: &Access, queue: &Arc<Queue>, number: u64) {
        if access.write { &mut self.writes } else { &mut self.reads }.record(&access.range, queue, number);
    }

    /// Forgets the uses within a range whose writer has been made to wait for them. Whoever conflicts with one of them
    /// conflicts with that writer too. `waited_for` is sorted by queue.
    pub fn supersede(&mut self, range: &Range<usize>, waited_for: &[Position]) {
        let covered = |at: &Position| {
            let found = waited_for.binary_search_by_key(&at.queue.id, |it| it.queue.id);
            found.is_ok_and(|index| waited_for[index].number >= at.number)
        };
        for uses in [&mut self.reads, &mut self.writes] {
            uses.list.retain(|it| !(range.start <= it.range.start && it.range.end <= range.end && covered(&it.at)));
        }
    }

    pub fn pending(&mut self) -> Positions {
        let mut pending = Positions::new();
        for uses in [&mut self.reads, &mut self.writes] {
            uses.list.retain(|earlier| !earlier.at.known_reached());
            pending.extend(uses.list.iter().map(|earlier| earlier.at.clone()));
        }
        keep_last_of_each_queue(&mut pending);
        pending
    }
}

fn keep_last_of_each_queue(positions: &mut Positions) {
    if positions.len() > 1 {
        positions.sort_unstable_by_key(|at| (at.queue.id, !at.number));
        positions.dedup_by_key(|at| at.queue.id);
    }
}

impl Uses {
    #[inline]
    fn find_conflicts(&mut self, range: &Range<usize>, queue: &Queue, earlier: &mut Positions) {
        if self.sole_queue != queue.id && !self.list.is_empty() {
            self.scan(range, queue, earlier);
        }
    }

    #[inline(never)]
    fn scan(&mut self, range: &Range<usize>, queue: &Queue, earlier: &mut Positions) {
        self.list.retain(|other| !other.at.known_reached());
        let mut others = self.list.iter().filter(|other| other.at.queue.id != queue.id).peekable();
        if others.peek().is_none() {
            self.sole_queue = queue.id;
        }
        earlier.extend(others.filter(|other| overlap(range, &other.range)).map(|other| other.at.clone()));
        keep_last_of_each_queue(earlier);
    }

    #[inline]
    fn record(&mut self, range: &Range<usize>, queue: &Arc<Queue>, number: u64) {
        let mut latest = self.list.iter_mut().rev().take(LOOK_BACK);
        match latest.find(|earlier| Arc::ptr_eq(&earlier.at.queue, queue) && earlier.range == *range) {
            Some(same) => same.at.number = number,
            None => self.add(range, queue, number),
        }
    }

    #[inline(never)]
    fn add(&mut self, range: &Range<usize>, queue: &Arc<Queue>, number: u64) {
        if self.list.len() >= 2 * self.compacted.max(MOST_RANGES) {
            self.compact();
        }
        self.sole_queue = if self.list.is_empty() || self.sole_queue == queue.id { queue.id } else { 0 };
        self.list.push(Use { at: Position { queue: queue.clone(), number }, range: range.clone() });
    }

    fn compact(&mut self) {
        self.list.retain(|earlier| !earlier.at.known_reached());
        self.list.sort_unstable_by_key(|it| (it.at.queue.id, it.range.start, it.range.end, !it.at.number));
        self.list.dedup_by(|next, kept| next.at.queue.id == kept.at.queue.id && next.range == kept.range);
        for uses in
            self.list.chunk_by_mut(|a, b| a.at.queue.id == b.at.queue.id).filter(|uses| uses.len() > MOST_RANGES)
        {
            let hull = uses[0].range.start..uses.iter().map(|it| it.range.end).fold(0, usize::max);
            uses[0].at.number = uses.iter().map(|it| it.at.number).fold(0, u64::max);
            uses[0].range = hull;
            uses[1..].iter_mut().for_each(|merged| merged.range = 0..0);
        }
        self.list.retain(|it| !it.range.is_empty());
        self.compacted = self.list.len();
    }
}
