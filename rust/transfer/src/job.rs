//! The processor's share of a copy: blocks that move between host memory and packed bytes, on any thread.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, OnceLock};

use ferrogpu_device::backend::Extent;
use ferrogpu_device::{Error, Result};

use crate::host::{BLOCK, Task};
use crate::{settings, workers};

/// A copy gets a further thread for each so many bytes.
const BYTES_PER_THREAD: usize = 128 << 10;

/// Cuts between whole rows or slices keep the device's commands few.
fn block_bytes(extent: Extent) -> usize {
    let unit = [extent.packed().slice, extent.row_bytes].into_iter().find(|&unit| unit <= BLOCK).unwrap_or(1);
    BLOCK / unit * unit
}

/// The whole blocks that go into one segment of at most `limit` packed bytes.
pub fn segment_bytes(extent: Extent, limit: usize) -> usize {
    let block = block_bytes(extent);
    if extent.bytes() <= limit { extent.bytes().next_multiple_of(block) } else { limit / block * block }
}

pub struct Job {
    /// Borrowed by the [`JobGuard`], and used only by a thread that has claimed a block.
    task: Task<'static>,
    threads: usize,
    block_bytes: usize,
    segment_bytes: usize,
    /// Where each segment of the packed bytes lies.
    segments: Box<[AtomicPtr<u8>]>,
    /// Blocks below this one may be claimed.
    open: AtomicUsize,
    claimed: AtomicUsize,
    done: Box<[AtomicBool]>,
    failure: OnceLock<Error>,
}

impl Job {
    /// How many threads the job can keep busy, its owner included.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Copies the next block; false if none is ready.
    pub fn copy_block(&self) -> bool {
        let claim = |next| (next < self.open.load(Acquire)).then(|| next + 1);
        let Ok(block) = self.claimed.fetch_update(AcqRel, Relaxed, claim) else {
            return false;
        };
        let start = block * self.block_bytes;
        let range = start..self.task.extent.bytes().min(start + self.block_bytes);
        let packed = self.segments[start / self.segment_bytes].load(Acquire).wrapping_add(start % self.segment_bytes);
        let keeping_up = self.open.load(Relaxed).saturating_sub(block) * self.block_bytes <= self.segment_bytes;
        // SAFETY: the block is open, so its segment is placed; and the job outlasts every claimed block.
        let copy = || unsafe { self.task.for_block(block, self.threads, keeping_up).copy(range, packed) };
        // The owner waits for this block, so a panic has to reach it as an error.
        let copied = catch_unwind(AssertUnwindSafe(copy));
        if let Err(error) = copied.unwrap_or_else(|_| Err(Error::unavailable("a copying thread panicked"))) {
            let _ = self.failure.set(error);
        }
        self.done[block].store(true, Release);
        true
    }
}

/// The owner's hold on a job. Once it is dropped, no thread touches the job's memory.
pub struct JobGuard<'a> {
    job: Arc<Job>,
    /// Blocks below this one are done.
    finished: usize,
    _borrowed: PhantomData<Task<'a>>,
}

impl<'a> JobGuard<'a> {
    /// Starts a job whose packed bytes lie in segments of at most `segment_limit` bytes.
    ///
    /// # Safety
    /// The task's extent, which is not empty, must fit its host memory.
    pub unsafe fn new(task: Task<'a>, segment_limit: usize) -> Result<Self> {
        let (extent, bytes) = (task.extent, task.extent.bytes());
        let (block_bytes, segment_bytes) = (block_bytes(extent), segment_bytes(extent, segment_limit));
        let blocks = bytes.div_ceil(block_bytes);
        let threads = (bytes / BYTES_PER_THREAD).clamp(1, settings::get()?.threads);
        if threads > 1 {
            task.host.memory.share()?;
        }
        let job = Arc::new(Job {
            // SAFETY: `drop` ends all use of it within `'a`.
            task: unsafe { std::mem::transmute::<Task<'a>, Task<'static>>(task) },
            threads,
            block_bytes,
            segment_bytes,
            segments: (0..bytes.div_ceil(segment_bytes)).map(|_| AtomicPtr::default()).collect(),
            open: AtomicUsize::new(0),
            claimed: AtomicUsize::new(0),
            done: (0..blocks).map(|_| AtomicBool::new(false)).collect(),
            failure: OnceLock::new(),
        });
        if threads > 1 {
            workers::post(&job);
        }
        Ok(Self { job, finished: 0, _borrowed: PhantomData })
    }

    pub fn block_bytes(&self) -> usize {
        self.job.block_bytes
    }

    pub fn segment_bytes(&self) -> usize {
        self.job.segment_bytes
    }

    /// # Safety
    /// The segment's bytes at `address` must be the job's alone from when they are opened until they are copied.
    pub unsafe fn place(&self, segment: usize, address: *mut u8) {
        self.job.segments[segment].store(address, Release);
    }

    /// Lets threads copy the first `bytes` packed bytes, which end with a block or with the copy.
    ///
    /// # Safety
    /// Their segments must have been placed.
    pub unsafe fn open(&self, bytes: usize) {
        self.job.open.store(bytes.div_ceil(self.job.block_bytes), Release);
        self.wake();
    }

    pub fn wake(&self) {
        workers::wake(0, &self.job);
    }

    /// Copies a block on this thread; false if none is ready.
    pub fn copy_block(&self) -> bool {
        let copied = self.job.copy_block();
        if copied {
            self.wake();
        }
        copied
    }

    /// How many packed bytes are done, counting from the first.
    pub fn copied(&mut self) -> Result<usize> {
        self.advance();
        match self.job.failure.get() {
            Some(error) => Err(error.clone()),
            None => Ok(self.job.task.extent.bytes().min(self.finished * self.job.block_bytes)),
        }
    }

    fn advance(&mut self) {
        self.finished += self.job.done[self.finished..].iter().take_while(|done| done.load(Acquire)).count();
    }
}

impl Drop for JobGuard<'_> {
    fn drop(&mut self) {
        let claimed = self.job.claimed.swap(usize::MAX, AcqRel);
        if self.job.threads > 1 {
            workers::withdraw(&self.job);
        }
        self.advance();
        while self.finished < claimed {
            std::thread::yield_now();
            self.advance();
        }
    }
}
