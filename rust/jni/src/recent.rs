//! Calls that were checked a moment ago. A loop that launches with the same memory then looks up no handle again.
//!
//! An entry keeps its objects alive, so closing any of their handles empties its place.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crossbeam_utils::CachePadded;
use crossbeam_utils::atomic::AtomicCell;
use ferrogpu_core::Result;
use ferrogpu_core::engine::{Call, Grid, Stream};
use ferrogpu_core::wait::Waiter;

use crate::handles::Handle;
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

/// A launch as Java sent it.
pub struct Request<'a> {
    pub target: Target,
    pub words: &'a [i64],
    /// Of the target, and of the arguments but for numbers.
    pub hash: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub stream: Handle,
    pub program: Handle,
    pub kernel: usize,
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
    /// Takes on the grid and the numbers of `request`, and says whether the two are then the same.
    #[inline]
    fn adapt(&mut self, request: &Request) -> bool {
        let words = request.words;
        if self.target != request.target || self.words.len() != words.len() {
            return false;
        }
        if self.words == words {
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

#[inline]
pub fn launch(request: &Request, waiter: &Waiter) -> Result<()> {
    let index = (request.hash >> (u32::BITS - PLACES.ilog2())) as usize;
    let place = &TABLE[index];
    let purges = place.purges.load(SeqCst);
    if let Some(mut entry) = place.entry.take()
        && entry.purges == purges
        && entry.adapt(request)
    {
        return place.run(entry, waiter);
    }
    check_and_launch(request, index, purges, waiter)
}

#[inline(never)]
fn check_and_launch(request: &Request, index: usize, purges: u64, waiter: &Waiter) -> Result<()> {
    let (place, target, words) = (&TABLE[index], request.target, request.words);
    let (stream, program) = (target.stream.get::<Stream>()?, target.program.get()?);
    if place.missed.load(Relaxed) != request.hash {
        place.missed.store(request.hash, Relaxed);
        return wire::call(program, target.kernel, words, |_, _, _| ())?.run(&stream, waiter);
    }
    let (mut numbers, mut open) =
        (Vec::new(), target.stream.purge_on_close(index) && target.program.purge_on_close(index));
    let call = wire::call(program, target.kernel, words, |argument, at, handle| match handle {
        Some(handle) => open &= handle.purge_on_close(index),
        None if wire::is_number(words[at]) => numbers.push((argument, at)),
        None => {}
    })?;
    if !open {
        return call.run(&stream, waiter);
    }
    place.run(Box::new(Entry { target, words: words.to_vec(), numbers, stream, call, purges }), waiter)
}

/// Empties a place whose entry may name a handle that has just been closed.
pub fn purge(index: usize) {
    TABLE[index].purges.fetch_add(1, SeqCst);
    TABLE[index].entry.take();
}
