//! The host's side of a copy.

use std::ops::Range;

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Extent, Pitch};

use crate::{Direction, cache, layout};

/// The most that a thread copies at a time.
pub(crate) const BLOCK: usize = 64 << 10;

/// Host memory that may move between visits, as a Java array does.
pub trait HostMemory: Sync {
    fn bytes(&self) -> usize;

    /// The address, if the memory never moves.
    fn fixed_address(&self) -> Option<*mut u8>;

    /// Called on the owner's thread before any other thread calls [`copy`](Self::copy).
    fn share(&self) -> Result<()> {
        Ok(())
    }

    /// Copies one block, which takes microseconds and never waits for a driver.
    ///
    /// # Safety
    /// The block must fit this memory, and its packed bytes must be valid.
    unsafe fn copy(&self, block: &Block) -> Result<()>;
}

impl dyn HostMemory + '_ {
    /// Copies `bytes` at `offset` to `other`, for an upload, or from it, on this thread.
    ///
    /// # Safety
    /// The range must fit this memory, and `other` must be valid for as many bytes.
    pub unsafe fn exchange(&self, direction: Direction, offset: usize, other: *mut u8, bytes: usize) -> Result<()> {
        let extent = Extent::flat(bytes);
        let host = HostSide { memory: self, offset, pitch: extent.packed() };
        let task = Task { direction, host, extent, packing: Packing::Plain };
        // SAFETY: each block lies within the range, for which both sides are valid.
        (0..bytes).step_by(BLOCK).try_for_each(|at| unsafe { task.copy(at..bytes.min(at + BLOCK), other.add(at)) })
    }
}

/// Where a copy's rows lie in host memory.
#[derive(Clone, Copy)]
pub struct HostSide<'a> {
    pub memory: &'a dyn HostMemory,
    pub offset: usize,
    pub pitch: Pitch,
}

/// What the processor's share of a copy is: between `host` and the same rows packed end to end.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub direction: Direction,
    pub host: HostSide<'a>,
    pub extent: Extent,
    pub packing: Packing,
}

/// What the packed bytes are, which decides how a copy treats the caches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packing {
    /// Only processors use them.
    Plain,
    /// A device's DMA uses them.
    Staged,
    /// The same, and a thread evicts them when it is done. That halves its rate, and raises the device's.
    StagedAndEvicted,
}

impl Task<'_> {
    /// The task for one block of a copy that has so many threads. They evict only as far as they outrun the device.
    pub fn for_block(self, block: usize, threads: usize, keeping_up: bool) -> Self {
        let worth_it = match self.direction {
            Direction::Download => threads >= 6 && keeping_up,
            Direction::Upload => threads >= 10 && block % 2 == 1,
        };
        let evict = worth_it && self.packing == Packing::Staged && cache::can_evict();
        if evict { Self { packing: Packing::StagedAndEvicted, ..self } } else { self }
    }

    /// Copies the packed bytes in `range`, the first of which is at `packed`.
    ///
    /// # Safety
    /// The extent must fit the host memory, and `packed` must be valid for the range.
    pub unsafe fn copy(self, range: Range<usize>, packed: *mut u8) -> Result<()> {
        // SAFETY: the range lies within the task, and `packed` is valid for as many bytes.
        unsafe { self.host.memory.copy(&Block { task: self, range, packed }) }
    }
}

/// A part of a copy that one thread does at once.
pub struct Block<'a> {
    task: Task<'a>,
    range: Range<usize>,
    packed: *mut u8,
}

/// Contiguous bytes of a block.
#[derive(Clone, Copy)]
pub struct Run {
    /// From the start of the host memory.
    pub offset: usize,
    pub packed: *mut u8,
    pub bytes: usize,
}

/// A result of up to this size is likely to be used while it is still in a cache.
const CACHEABLE: usize = 4 << 20;
/// NVIDIA's driver reads a smaller upload with the processor, so that should stay in the cache.
const WORTH_STREAMING: usize = 32 << 10;

impl Block<'_> {
    pub fn direction(&self) -> Direction {
        self.task.direction
    }

    pub fn bytes(&self) -> usize {
        self.range.len()
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let Task { host, extent, .. } = self.task;
        layout::runs(extent, host.pitch, self.range.clone()).map(move |run| Run {
            offset: host.offset + run.pitched,
            packed: self.packed.wrapping_add(run.packed - self.range.start),
            bytes: run.bytes,
        })
    }

    /// Does the copy, with the host memory at `start`.
    ///
    /// # Safety
    /// As for [`HostMemory::copy`], and the memory must stay at `start` meanwhile.
    pub unsafe fn copy_at(&self, start: *mut u8) {
        // SAFETY: the block fits the memory at `start`, so each run does.
        unsafe { self.copy_runs(self.runs().map(|run| (start.add(run.offset), run))) }
    }

    /// Copies consecutive runs of this block, or parts of them, each with the address of its first byte on the host.
    ///
    /// # Safety
    /// Both sides of each run must be valid for its bytes.
    pub unsafe fn copy_runs(&self, runs: impl Iterator<Item = (*mut u8, Run)>) {
        let Task { direction, extent, packing, .. } = self.task;
        let streaming = match (direction, packing) {
            (Direction::Upload, Packing::Staged) => extent.bytes() >= WORTH_STREAMING,
            (Direction::Upload, Packing::StagedAndEvicted) => false,
            _ => extent.bytes() > CACHEABLE,
        };
        // SAFETY: each run lies within both sides, which are apart.
        unsafe {
            let (mut first, mut copied) = (None, 0);
            for (host, Run { packed, bytes, .. }) in runs {
                (first, copied) = (first.or(Some(packed)), copied + bytes);
                let (to, from) = direction.orient(packed, host);
                if streaming { cache::stream(to, from, bytes) } else { to.copy_from_nonoverlapping(from, bytes) }
            }
            if streaming {
                cache::publish();
            }
            if let Some(first) = first.filter(|_| packing == Packing::StagedAndEvicted) {
                cache::evict(first, copied);
            }
        }
    }
}
