//! Calls that were checked a moment ago. A loop that launches with the same memory then looks up no handle again.
//!
//! An entry keeps its objects alive, so closing any of their handles empties its place.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crossbeam_utils::CachePadded;
use crossbeam_utils::atomic::AtomicCell;
use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use ferrogpu_engine::{Call, Grid, Stream};

use crate::handles::Handle;
use crate::launch::Launch;
use crate::wire;

pub const PLACES: usize = 128;

static TABLE: [CachePadded<Place>; PLACES] = [const { CachePadded::new(Place::new()) }; PLACES];

struct Place {
    /// Taken out while it runs, so that nobody waits for it.
    entry: AtomicCell<Option<Box<Entry>>>,
    purges: AtomicU64,
    /// The last request that found no entry. Only one that comes twice is worth keeping.
    missed: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub stream: Handle,
    /// A program, or a [`Launch`].
    pub source: Handle,
    pub kernel: usize,
}

impl Target {
    fn purge_on_close(self, place: usize) -> bool {
        self.stream.purge_on_close(place) && self.source.purge_on_close(place)
    }
}

struct Entry {
    target: Target,
    words: Vec<i64>,
    /// For each argument that is a number, its index and its first word.
    numbers: Vec<(usize, usize)>,
    stream: Arc<Stream>,
    call: Call,
    /// What the place's count was while all the handles were still open.
    purges: u64,
}

impl Place {
    const fn new() -> Self {
        Self { entry: AtomicCell::new(None), purges: AtomicU64::new(0), missed: AtomicU32::new(0) }
    }

    #[inline]
    fn run(&self, entry: Box<Entry>, waiter: &Waiter) -> Result<()> {
        let (result, purges) = (entry.call.run(&entry.stream, waiter), entry.purges);
        self.entry.store(Some(entry));
        if self.purges.load(SeqCst) != purges {
            // The purge may have found the place empty.
            self.entry.take();
        }
        result
    }
}

impl Entry {
    /// Takes on the grid and the numbers of `words`, and says whether the two are then the same.
    #[inline]
    fn adapt(&mut self, target: Target, words: &[i64]) -> bool {
        if self.target != target || self.words.len() != words.len() {
            return false;
        }
        if words.is_empty() || self.words == words {
            return true;
        }
        let grid = &words[..Grid::WORDS];
        if self.words[..Grid::WORDS] != *grid && Grid::decode(grid).and_then(|grid| self.call.set_grid(grid)).is_ok() {
            self.words[..Grid::WORDS].copy_from_slice(grid);
        }
        for &(index, at) in &self.numbers {
            if self.words[at] == words[at]
                && self.words[at + 1] != words[at + 1]
                && wire::argument(&mut &words[at..], index).and_then(|(number, _)| self.call.set(index, number)).is_ok()
            {
                self.words[at + 1] = words[at + 1];
            }
        }
        self.words == words
    }
}

/// A request that found no entry.
struct Miss {
    hash: u32,
    index: usize,
    purges: u64,
}

impl Miss {
    /// Whether the last miss at this place was the same.
    fn repeats(&self, edition: u32) -> bool {
        let (missed, hash) = (&TABLE[self.index].missed, self.hash ^ edition);
        let repeats = missed.load(Relaxed) == hash;
        missed.store(hash, Relaxed);
        repeats
    }
}

/// Runs the entry that fits, or else `missed`.
#[inline(always)]
fn look_up(
    target: Target,
    words: &[i64],
    hash: u32,
    waiter: &Waiter,
    missed: impl FnOnce(Miss) -> Result<()>,
) -> Result<()> {
    // The top bits of a product with the golden ratio depend on all the others.
    let mix = |hash: u32, part: u32| (hash.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b9);
    let hash = [target.stream.0 as u32, target.source.0 as u32, target.kernel as u32].into_iter().fold(hash, mix);
    let index = (hash >> (u32::BITS - PLACES.ilog2())) as usize;
    let place = &TABLE[index];
    let purges = place.purges.load(SeqCst);
    if let Some(mut entry) = place.entry.take()
        && entry.purges == purges
        && entry.adapt(target, words)
    {
        return place.run(entry, waiter);
    }
    missed(Miss { hash, index, purges })
}

/// Launches a kernel with a grid and arguments as Java sent them. `hash` is of the arguments but for numbers.
#[inline]
pub fn launch(target: Target, words: &[i64], hash: u32, waiter: &Waiter) -> Result<()> {
    look_up(target, words, hash, waiter, |miss| check_and_launch(target, words, miss, waiter))
}

#[inline(never)]
fn check_and_launch(target: Target, words: &[i64], miss: Miss, waiter: &Waiter) -> Result<()> {
    let (stream, program) = (target.stream.get::<Stream>()?, target.source.get()?);
    if !miss.repeats(0) {
        return wire::call(program, target.kernel, words, |_, _, _| ())?.run(&stream, waiter);
    }
    let Miss { index, purges, .. } = miss;
    let (mut numbers, mut open) = (Vec::new(), target.purge_on_close(index));
    let call = wire::call(program, target.kernel, words, |argument, at, handle| match handle {
        Some(handle) => open &= handle.purge_on_close(index),
        None if wire::is_number(words[at]) => numbers.push((argument, at)),
        None => {}
    })?;
    if !open {
        return call.run(&stream, waiter);
    }
    TABLE[index].run(Box::new(Entry { target, words: words.to_vec(), numbers, stream, call, purges }), waiter)
}

/// Runs a [`Launch`].
#[inline]
pub fn run(launch: Handle, stream: Handle, waiter: &Waiter) -> Result<()> {
    let target = Target { stream, source: launch, kernel: 0 };
    look_up(target, &[], 0, waiter, |miss| resolve_and_run(target, miss, waiter))
}

#[inline(never)]
fn resolve_and_run(target: Target, miss: Miss, waiter: &Waiter) -> Result<()> {
    let (launch, stream) = (target.source.get::<Launch>()?, target.stream.get::<Stream>()?);
    let Miss { index, purges, .. } = miss;
    if !(miss.repeats(launch.edition()) && target.purge_on_close(index)) {
        return launch.call(Handle::is_open)?.run(&stream, waiter);
    }
    let call = Call::clone(&*launch.call(|handle| handle.purge_on_close(index))?);
    TABLE[index].run(Box::new(Entry { target, words: Vec::new(), numbers: Vec::new(), stream, call, purges }), waiter)
}

/// Empties a place whose entry may name a handle that has just been closed or changed.
pub fn purge(index: usize) {
    TABLE[index].purges.fetch_add(1, SeqCst);
    TABLE[index].entry.take();
}
