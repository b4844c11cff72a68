//! A driver's queue with its commands numbered, so that anybody can wait for "command n" without an event for each.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Completion, Fence, RawQueue};
use ferrogpu_device::runtime::{Owned, Runtime};
use ferrogpu_device::wait::Waiter;
use parking_lot::{Mutex, MutexGuard};

use crate::wait::{self, ShortLock, Sleepers};

/// At least one command in this many gets a fence, so that pacing has one to wait for.
const FENCE_STRIDE: u64 = 256;
/// How far the host may run ahead. CUDA blocks past 1024 in a way that can't be interrupted; PoCL grows without end.
const MOST_PENDING: u64 = 3 * FENCE_STRIDE;
const MOST_REMEMBERED_WAITS: usize = 32;

pub struct Queue {
    pub id: u64,
    /// The id of the Gpu whose `synchronize` covers this queue, or zero.
    pub gpu: u64,
    /// Whether the device works on the host's cores.
    pub needs_cores: bool,
    runtime: Arc<dyn Runtime>,
    raw: AtomicUsize,
    /// The driver's objects, which go once their stream is closed and its work is done.
    handles: Weak<Handles>,
    /// The submit lock. For some other queues, it holds the command that this one has already been made to wait for.
    waited_for: ShortLock<Vec<(u64, u64)>>,
    /// The last number given out. It is ahead of `submitted` while a thread is handing a command to the driver.
    numbered: AtomicU64,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// The latest command that somebody has asked about.
    awaited: AtomicU64,
    /// How many threads wait for room.
    paced: AtomicU64,
    /// The latest command with a fence behind it.
    fenced: AtomicU64,
    /// Each with the last command before it, the oldest first.
    fences: Mutex<VecDeque<(u64, Arc<Fence>)>>,
    /// Whether other code has the driver's handle. It may then be capturing at any time, which a query would spoil.
    shared: AtomicBool,
    /// Whether the order lists this queue as one that may have work.
    pub listed: AtomicBool,
    pub sleepers: Sleepers,
}

struct Handles {
    first: Owned,
    /// Takes the place of the first from when it is set.
    timed: OnceLock<Owned>,
}

/// A queue that can take commands, since this keeps the driver's object.
#[derive(Clone)]
pub struct OpenQueue {
    pub queue: Arc<Queue>,
    handles: Arc<Handles>,
}

/// A command on a queue, with all before it.
#[derive(Clone)]
pub struct Position {
    pub queue: Arc<Queue>,
    pub number: u64,
}

impl OpenQueue {
    pub fn new(runtime: &Arc<dyn Runtime>, raw: Owned, gpu: u64) -> Self {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let value = raw.raw().value as usize;
        let handles = Arc::new(Handles { first: raw, timed: OnceLock::new() });
        let queue = Queue {
            id: IDS.fetch_add(1, Relaxed),
            gpu,
            needs_cores: runtime.shares_host_memory(),
            runtime: runtime.clone(),
            raw: value.into(),
            handles: Arc::downgrade(&handles),
            waited_for: ShortLock::default(),
            numbered: 0.into(),
            submitted: 0.into(),
            completed: 0.into(),
            awaited: 0.into(),
            paced: 0.into(),
            fenced: 0.into(),
            fences: Mutex::default(),
            shared: false.into(),
            listed: false.into(),
            sleepers: Sleepers::default(),
        };
        Self { queue: Arc::new(queue), handles }
    }

    /// Takes the submit lock, which is never held during a wait for the device.
    #[inline]
    pub fn lock(&self) -> Submission<'_> {
        if crate::profile::is_running(self.queue.gpu) {
            // Without a timed queue, the profile lacks this command.
            _ = self.allow_timing();
        }
        self.lock_as_it_is()
    }

    #[inline]
    fn lock_as_it_is(&self) -> Submission<'_> {
        Submission { queue: &self.queue, waited_for: self.queue.waited_for.lock(self.queue.needs_cores), calls: 1 }
    }

    /// Moves to a queue whose events can be timed, if the back end needs one. The driver's handle then stays the same.
    pub fn allow_timing(&self) -> Result<()> {
        let (_submission, runtime) = (self.lock_as_it_is(), &self.queue.runtime);
        if self.handles.timed.get().is_none()
            && let Some(raw) = runtime.create_timed_queue()?
        {
            let next = RawQueue(raw.value as usize);
            // SAFETY: the runtime has just made the new queue, and `self` keeps the old one.
            let owned = unsafe {
                let owned = Owned::new(runtime, raw);
                runtime.follow(
                    next,
                    self.queue.new_fence(RawQueue(self.handles.first.raw().value as usize), false)?.raw(),
                )?;
                owned
            };
            _ = self.handles.timed.set(owned);
            self.queue.raw.store(next.0, Release);
        }
        Ok(())
    }

    /// From now on each command gets its fence at once, so that no other thread ever has to touch the driver's queue.
    pub fn share(&self) -> Result<()> {
        let _submission = self.lock();
        self.queue.fence_after(self.queue.submitted.load(Acquire))?;
        self.queue.shared.store(true, SeqCst);
        Ok(())
    }

    /// A test of whether the work that other code has queued through the driver's handle is done; `None` if it has none.
    pub fn foreign_work(&self) -> Result<Option<impl Fn() -> Result<bool> + Send + use<>>> {
        if !self.queue.is_shared() {
            return Ok(None);
        }
        let this = self.clone();
        // SAFETY: the clone keeps the queue.
        let idle = move || unsafe { this.queue.runtime.idle(this.queue.raw()) };
        let fence = idle()?.is_none().then(|| self.queue.new_fence(self.queue.raw(), false)).transpose()?;
        Ok(Some(move || fence.as_ref().map_or_else(|| Ok(idle()? != Some(false)), |fence| fence.reached())))
    }

    /// Whether all queued work is done, other code's too where the driver can tell that at once.
    pub fn is_idle(&self) -> Result<bool> {
        // SAFETY: `self` keeps the queue.
        let foreign = if self.queue.is_shared() { unsafe { self.queue.runtime.idle(self.queue.raw()) }? } else { None };
        foreign.map_or_else(|| self.queue.end().reached(), Ok)
    }
}

impl Queue {
    #[inline]
    pub fn raw(&self) -> RawQueue {
        RawQueue(self.raw.load(Acquire))
    }

    pub fn is_shared(&self) -> bool {
        self.shared.load(SeqCst)
    }

    /// All that has been queued so far.
    pub fn end(self: &Arc<Self>) -> Position {
        Position { queue: self.clone(), number: self.numbered.load(Acquire) }
    }

    pub fn last_number(&self) -> u64 {
        self.numbered.load(Acquire)
    }

    #[inline]
    pub fn has_completed(&self, number: u64) -> bool {
        self.completed.load(SeqCst) >= number
    }

    /// Whether one more command may be queued.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.has_completed((self.submitted.load(Acquire) + 1).saturating_sub(MOST_PENDING))
    }

    /// The command to wait for before a newcomer may queue one, if too much is pending. It goes after those that wait
    /// already, so that they wake one at a time.
    #[inline]
    pub fn pacing(self: &Arc<Self>) -> Option<Position> {
        let submitted = self.submitted.load(Acquire);
        let number = (submitted + 1 + self.paced.load(Relaxed)).saturating_sub(MOST_PENDING).min(submitted);
        (!self.has_completed(number)).then(|| Position { queue: self.clone(), number })
    }

    /// Waits while too much is pending.
    pub fn pace(self: &Arc<Self>, waiter: &Waiter) -> Result<()> {
        let Some(oldest) = self.pacing() else { return Ok(()) };
        self.paced.fetch_add(1, Relaxed);
        let result = wait::for_any(&[&oldest], waiter);
        self.paced.fetch_sub(1, Relaxed);
        result
    }

    /// Whether some thread is handing a command to the driver right now.
    pub fn is_submitting(&self) -> bool {
        self.waited_for.is_locked()
    }

    /// `raw` is this queue's, and the caller keeps its handles.
    fn new_fence(&self, raw: RawQueue, timed: bool) -> Result<Arc<Fence>> {
        // SAFETY: the driver's queue lives as long as its handles.
        unsafe { Fence::new(&(self.runtime.clone() as Arc<dyn Backend>), raw, timed) }.map(Arc::new)
    }

    /// The earliest fence behind command `number`, which has been submitted, and the last command before that fence.
    /// `None` if the command is known to be done.
    fn fence_after(&self, number: u64) -> Result<Option<(u64, Arc<Fence>)>> {
        let mut fences = self.fences.lock();
        if self.has_completed(number) {
            return Ok(None);
        }
        if fences.back().is_none_or(|&(last, _)| last < number) {
            // Handles go early only with a context that is lost, whose work is over.
            let Some(_handles) = self.handles.upgrade() else { return Ok(None) };
            let last = self.submitted.load(Acquire);
            fences.push_back((last, self.new_fence(self.raw(), false)?));
            self.fenced.fetch_max(last, Relaxed);
        }
        Ok(fences.get(fences.partition_point(|&(last, _)| last < number)).cloned())
    }

    /// Asks the driver whether command `number` is done.
    pub fn poll(&self, number: u64) -> Result<bool> {
        if self.has_completed(number) {
            return Ok(true);
        }
        self.expect_wait(number);
        let submitted = self.submitted.load(Acquire);
        if number > submitted {
            return Ok(false);
        }
        // Asking about the whole queue saves an event.
        let unfenced_end = number == submitted && self.fenced.load(Relaxed) < number && !self.is_shared();
        let idle = match unfenced_end.then(|| self.handles.upgrade()).flatten() {
            // SAFETY: the driver's queue lives as long as its handles.
            Some(_handles) => unsafe { self.runtime.idle(self.raw()) }?,
            None => None,
        };
        let (reached, last) = match idle {
            Some(idle) => (idle, number),
            None => match self.fence_after(number)? {
                Some((last, fence)) => (fence.reached()?, last),
                None => (true, number),
            },
        };
        if reached {
            self.complete(last);
        }
        Ok(reached)
    }

    /// Polls `number`, and else the oldest fence, which other threads may be waiting for.
    pub fn poll_oldest_awaited(&self, number: u64) -> Result<()> {
        if !self.poll(number)? {
            let oldest = self.fences.lock().front().map(|&(last, _)| last).filter(|&last| last < number);
            oldest.map(|oldest| self.poll(oldest)).transpose()?;
        }
        Ok(())
    }

    /// Makes the next command come behind a fence, so that a wait for this one never includes later work.
    pub fn expect_wait(&self, number: u64) {
        if self.awaited.load(Relaxed) < number {
            self.awaited.fetch_max(number, SeqCst);
        }
    }

    /// Notes that the commands up to `number` are done.
    pub fn complete(&self, number: u64) {
        if self.completed.fetch_max(number, SeqCst) < number {
            let mut fences = self.fences.lock();
            while fences.pop_front_if(|(last, _)| *last <= number).is_some() {}
            drop(fences);
            self.sleepers.wake(number);
        }
    }
}

/// A queue's submit lock, while it is held.
pub struct Submission<'a> {
    queue: &'a Arc<Queue>,
    waited_for: MutexGuard<'a, Vec<(u64, u64)>>,
    calls: usize,
}

/// What a command's work is given.
pub struct Commands<'a> {
    queue: &'a Queue,
    number: u64,
}

impl<'a> Submission<'a> {
    pub fn queue(&self) -> &'a Arc<Queue> {
        self.queue
    }

    /// Says that the command is so many calls of the driver. Each counts towards its limit, and so takes a number.
    #[inline]
    pub fn of_calls(self, calls: usize) -> Self {
        Self { calls, ..self }
    }

    /// Gives out the number of a command that will first wait for so many others. Each such wait counts towards the
    /// driver's limit too, so it takes a number. [`run`](Self::run) must follow.
    #[inline]
    pub fn number(&mut self, waits: usize) -> u64 {
        let number = self.queue.numbered.load(Relaxed) + (self.calls + waits).min(FENCE_STRIDE as usize) as u64;
        self.queue.numbered.store(number, Release);
        number
    }

    /// Hands the numbered command to the driver, behind the `earlier` ones on other queues.
    #[inline]
    pub fn run<T>(mut self, earlier: &[Position], work: impl FnOnce(&Commands) -> Result<T>) -> Result<T> {
        /// A command that fails or panics keeps its number, since others may already be waiting for it.
        struct Submitted<'a>(&'a Queue, u64);
        impl Drop for Submitted<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.submitted.store(self.1, Release);
            }
        }
        let (queue, number) = (&**self.queue, self.queue.numbered.load(Relaxed));
        let submitted = Submitted(queue, number);
        let (previous, fenced) = (queue.submitted.load(Relaxed), queue.fenced.load(Relaxed));
        let known = fenced.max(queue.completed.load(Relaxed));
        if queue.awaited.load(SeqCst) > known && previous > known || previous >= known + FENCE_STRIDE {
            // If this fails, whoever needs the fence makes it.
            _ = queue.fence_after(previous);
        }
        let commands = Commands { queue, number };
        let result = earlier.iter().try_for_each(|earlier| self.wait_for(earlier)).and_then(|()| work(&commands));
        if queue.shared.load(Relaxed) {
            _ = commands.fence_shared();
        }
        drop(submitted);
        result
    }

    fn wait_for(&mut self, earlier: &Position) -> Result<()> {
        let Position { queue: other, number } = earlier;
        if self.waited_for.iter().any(|&(id, last)| id == other.id && last >= *number) {
            return Ok(());
        }
        // That command took its place before ours, so its thread waits for nothing of ours.
        Waiter::PATIENT.until(true, || Ok(other.submitted.load(Acquire) >= *number))?;
        if let Some((last, fence)) = other.fence_after(*number)? {
            // SAFETY: this queue is open while it is locked, and both belong to one context.
            unsafe { self.queue.runtime.follow(self.queue.raw(), fence.raw()) }?;
            self.waited_for.retain(|&(id, _)| id != other.id);
            self.waited_for.insert(0, (other.id, last));
            self.waited_for.truncate(MOST_REMEMBERED_WAITS);
        }
        Ok(())
    }
}

impl Commands<'_> {
    #[inline]
    pub fn raw(&self) -> RawQueue {
        self.queue.raw()
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// Ends the command with a fence of its own.
    pub fn fence(&self, timed: bool) -> Result<Arc<Fence>> {
        self.queue.new_fence(self.raw(), timed).inspect(|fence| self.fenced(fence.clone()))
    }

    /// Lets others use a fence that the work has put behind all of its commands.
    pub fn fenced(&self, fence: Arc<Fence>) {
        self.queue.fences.lock().push_back((self.number, fence));
        self.queue.fenced.fetch_max(self.number, AcqRel);
    }

    /// Announces a wait for this command, before any other can follow it.
    pub fn expect_wait(&self) {
        self.queue.expect_wait(self.number);
    }

    #[cold]
    fn fence_shared(&self) -> Result<()> {
        let queue = self.queue;
        // SAFETY: the queue is open while a command is being submitted.
        if !unsafe { queue.runtime.is_capturing(self.raw()) }? {
            return if queue.fenced.load(Relaxed) < self.number { self.fence(false).map(drop) } else { Ok(()) };
        }
        // A captured command doesn't run, so it is done when those before it are.
        let mut fences = queue.fences.lock();
        fences.retain(|&(last, _)| last < self.number);
        match fences.back().map(|(_, fence)| fence.clone()) {
            Some(fence) => fences.push_back((self.number, fence)),
            None => {
                drop(fences);
                queue.complete(self.number);
            }
        }
        Ok(())
    }
}

impl Completion for Position {
    #[inline]
    fn known_reached(&self) -> bool {
        self.queue.has_completed(self.number)
    }

    fn reached(&self) -> Result<bool> {
        self.queue.poll(self.number)
    }
}
