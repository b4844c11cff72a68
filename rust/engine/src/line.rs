//! A driver's queue with its commands numbered, so that others can wait for "command n" without an event for each.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::{Arc, OnceLock};

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Fence, RawQueue};
use ferrogpu_device::runtime::Owned;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::usage::Access;

/// One command in this many gets a fence.
const STRIDE: u64 = 256;
/// How far the host may run ahead. CUDA blocks past 1024 in a way that can't be interrupted; PoCL grows without end.
const MOST_PENDING: u64 = 3 * STRIDE;
const MOST_REMEMBERED: usize = 32;

pub struct Line {
    /// Never zero.
    pub id: u64,
    backend: Arc<dyn Backend>,
    /// Held while submitting. For some other lines, the command that this one has already been made to follow.
    followed: Mutex<Vec<(u64, u64)>>,
    /// One more than `submitted` during a submission, and otherwise the same.
    started: AtomicU64,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// Oldest first.
    marks: Mutex<VecDeque<Arc<Mark>>>,
    queue: Owned,
    /// Takes the place of `queue` from when it is set.
    successor: OnceLock<Owned>,
}

/// A fence that comes after command `number`.
struct Mark {
    number: u64,
    fence: Fence,
}

/// A command on a line, with all before it.
#[derive(Clone)]
pub struct Point {
    pub line: Arc<Line>,
    pub number: u64,
}

/// The work that had been queued on some lines at one moment.
pub struct Backlog(pub(crate) Vec<Point>);

impl Line {
    pub fn new(backend: Arc<dyn Backend>, queue: Owned) -> Arc<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let (id, (followed, started, submitted, completed, marks, successor)) =
            (IDS.fetch_add(1, Relaxed), Default::default());
        Arc::new(Self { id, backend, followed, started, submitted, completed, marks, queue, successor })
    }

    pub fn raw(&self) -> RawQueue {
        RawQueue(self.successor.get().unwrap_or(&self.queue).raw().value as usize)
    }

    /// Goes on with the queue that `make` gives, if it gives one. A line does that once at most.
    pub fn move_to(&self, make: impl FnOnce() -> Result<Option<Owned>>) -> Result<()> {
        let _submitting = self.followed.lock();
        if self.successor.get().is_none()
            && let Some(next) = make()?
        {
            // SAFETY: both queues are ours, and of one context.
            unsafe {
                let end = Fence::new(&self.backend, self.raw(), false)?;
                self.backend.follow(RawQueue(next.raw().value as usize), end.raw())?;
            }
            _ = self.successor.set(next);
        }
        Ok(())
    }

    /// Queues `work` after the work on other lines that conflicts with `accesses`. Never waits for the device.
    #[inline]
    pub fn submit<'a, T>(
        self: &Arc<Self>,
        accesses: impl IntoIterator<Item = Access<'a>>,
        work: impl FnOnce(RawQueue) -> Result<T>,
    ) -> Result<T> {
        let mut followed = self.followed.lock();
        let number = self.submitted.load(Relaxed) + 1;
        self.started.store(number, SeqCst);
        let result = accesses
            .into_iter()
            .try_for_each(|access| access.note(self, number, |earlier| self.follow(&mut followed, earlier)))
            .and_then(|()| work(self.raw()));
        // A failed command takes its number too, since some usage may have noted it.
        self.submitted.store(number, Release);
        if number.is_multiple_of(STRIDE) {
            // Without this mark, whoever needs one makes it.
            _ = self.mark(number);
        }
        result
    }

    /// The command that some thread is submitting right now.
    pub fn in_flight(&self) -> Option<u64> {
        let started = self.started.load(SeqCst);
        (started > self.submitted.load(Acquire)).then_some(started)
    }

    /// Makes later commands wait for `earlier`, and says whether that covers all of it. It doesn't if another thread
    /// is submitting that very command, which then has no order against ours.
    fn follow(&self, followed: &mut Vec<(u64, u64)>, earlier: &Point) -> Result<bool> {
        let (other, number) = (&earlier.line, earlier.queued());
        let known = followed.iter().any(|&(id, upto)| id == other.id && upto >= number);
        if !known && let Some(mark) = other.mark(number)? {
            // SAFETY: both lines belong to one context, since they share a resource.
            unsafe { self.backend.follow(self.raw(), mark.fence.raw()) }?;
            followed.retain(|&(id, _)| id != other.id);
            followed.insert(0, (other.id, mark.number));
            followed.truncate(MOST_REMEMBERED);
        }
        Ok(number == earlier.number)
    }

    /// The earliest fence after command `number`, which has been submitted; `None` if that is known to be done.
    fn mark(&self, number: u64) -> Result<Option<Arc<Mark>>> {
        let mut marks = self.marks.lock();
        if self.completed.load(Acquire) >= number {
            return Ok(None);
        }
        if marks.back().is_none_or(|last| last.number < number) {
            let number = self.submitted.load(Acquire);
            // SAFETY: the queue is ours.
            let fence = unsafe { Fence::new(&self.backend, self.raw(), false) }?;
            marks.push_back(Arc::new(Mark { number, fence }));
        }
        Ok(marks.iter().find(|mark| mark.number >= number).cloned())
    }

    fn reached(&self, number: u64) -> Result<bool> {
        if self.completed.load(Acquire) >= number {
            return Ok(true);
        }
        // Asking about the whole queue saves an event.
        let last = number == self.submitted.load(Acquire);
        // SAFETY: the queue is ours.
        let idle = if last { unsafe { self.backend.idle(self.raw()) }? } else { None };
        let (reached, number) = match idle {
            Some(idle) => (idle, number),
            None => match self.mark(number)? {
                Some(mark) => (mark.fence.reached()?, mark.number),
                None => (true, number),
            },
        };
        if reached {
            self.completed.fetch_max(number, AcqRel);
            self.marks.lock().retain(|mark| mark.number > number);
        }
        Ok(reached)
    }

    /// Waits while too much is pending.
    #[inline]
    pub fn pace(&self, waiter: &Waiter) -> Result<()> {
        let submitted = self.submitted.load(Acquire);
        if submitted.saturating_sub(self.completed.load(Acquire)) < MOST_PENDING {
            return Ok(());
        }
        waiter.until(|| self.reached(submitted + 1 - MOST_PENDING))
    }

    /// All that has been submitted so far.
    pub fn end(self: &Arc<Self>) -> Point {
        Point { line: self.clone(), number: self.submitted.load(Acquire) }
    }
}

impl Point {
    fn queued(&self) -> u64 {
        self.number.min(self.line.submitted.load(Acquire))
    }

    /// Answers without asking the driver.
    pub fn known_reached(&self) -> bool {
        self.line.completed.load(Acquire) >= self.number
    }

    pub fn reached(&self) -> Result<bool> {
        self.line.reached(self.queued())
    }

    pub fn wait(&self, waiter: &Waiter) -> Result<()> {
        waiter.until(|| self.reached())
    }
}

impl Backlog {
    pub fn is_done(&self) -> Result<bool> {
        self.0.iter().try_fold(true, |done, point| Ok(done && point.reached()?))
    }

    pub fn wait(&self, waiter: &Waiter) -> Result<()> {
        waiter.until(|| self.is_done())
    }
}
