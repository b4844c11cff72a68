//! Waiting for a device. Drivers' own waits can't be interrupted, so these poll.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;
use std::time::{Duration, Instant};

use crate::{ErrorKind, Result};

/// How long a wait keeps its core before it starts to sleep.
const SPIN: Duration = Duration::from_millis(2);
/// The same for a caller that can be suspended, whose thread has other callers to serve.
const SPIN_BEFORE_SUSPENDING: Duration = Duration::from_micros(100);
/// Work that ends within this time succeeds on an interrupted thread, so short calls never fail halfway. A sleeping
/// wait also looks for an interrupt this often.
const GRACE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// Half of the cores may spin. More would slow down the threads that have work to queue.
static MOST_SPINNERS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2)));
static SPINNERS: AtomicUsize = AtomicUsize::new(0);
static POLLERS: AtomicUsize = AtomicUsize::new(0);

/// What may end a wait early.
#[derive(Clone, Copy)]
pub struct Waiter<'a> {
    interrupted: Option<&'a dyn Fn() -> bool>,
    deadline: Option<Instant>,
    suspension: Option<&'a Suspension>,
}

/// Lets a call return in place of sleeping, as one on a virtual thread must.
///
/// The call fails with [`ErrorKind::Suspended`], and leaves here what it has done so far. Once the waker has been woken,
/// the caller repeats the call with the same suspension, and it goes on from there.
pub struct Suspension {
    pub waker: Waker,
    /// False makes the repeated call sleep after all.
    pub allowed: bool,
    progress: RefCell<Option<Box<dyn Any + Send>>>,
    progress_is_a_place: Cell<bool>,
    subscriptions: RefCell<Option<Box<dyn Any + Send>>>,
    started: Cell<Option<Instant>>,
    deadline: Cell<Option<Instant>>,
}

impl Suspension {
    pub fn new(waker: Waker) -> Self {
        let (progress, subscriptions, started, deadline) = Default::default();
        Self { waker, allowed: true, progress, progress_is_a_place: Cell::new(false), subscriptions, started, deadline }
    }

    /// The time until the call's timeout.
    pub fn time_left(&self) -> Duration {
        self.deadline.get().map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Gives up the call's place in the order, if that is all it has. The repeated call then takes a new one.
    pub fn give_way(&self) {
        if self.progress_is_a_place.get() {
            self.progress.take();
        }
    }

    /// Keeps what will wake the waker.
    pub fn subscribed(&self, subscriptions: impl Any + Send) {
        self.subscriptions.replace(Some(Box::new(subscriptions)));
    }
}

/// Counts a thread for as long as it lives.
struct Counted(&'static AtomicUsize);

impl Counted {
    /// Also gives the count before this thread.
    fn among(count: &'static AtomicUsize) -> (Self, usize) {
        (Self(count), count.fetch_add(1, Relaxed))
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl<'a> Waiter<'a> {
    /// Waits for as long as it takes.
    pub const PATIENT: Waiter<'static> = Waiter { interrupted: None, deadline: None, suspension: None };

    pub fn new(interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { interrupted: Some(interrupted), deadline: None, suspension: None }
    }

    /// A repeated call keeps the deadline that it had at first.
    pub fn within(self, timeout: Duration) -> Self {
        let deadline = self.suspension.and_then(|it| it.deadline.get()).or_else(|| Instant::now().checked_add(timeout));
        self.suspension.inspect(|suspension| suspension.deadline.set(deadline));
        Self { deadline, ..self }
    }

    pub fn suspending(self, suspension: &'a Suspension) -> Self {
        Self { suspension: Some(suspension), ..self }
    }

    /// For a step that a repeated call could not go on from.
    pub fn blocking(&self) -> Self {
        Self { suspension: None, ..*self }
    }

    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn is_patient(&self) -> bool {
        self.interrupted.is_none() && self.deadline.is_none()
    }

    /// Where to suspend the call, if it may be.
    pub fn suspension(&self) -> Option<&'a Suspension> {
        self.suspension.filter(|suspension| suspension.allowed)
    }

    /// What [`holding`](Self::holding) kept when this call was suspended, if that is a `T`.
    #[inline]
    pub fn resumed<T: Any>(&self) -> Option<T> {
        let kept = self.suspension?.progress.borrow_mut().take_if(|kept| kept.is::<T>())?;
        kept.downcast().ok().map(|kept| *kept)
    }

    /// Runs `wait`, and keeps `progress` for the repeated call if that suspends this one.
    pub fn holding<T: Any + Send, R>(&self, mut progress: T, wait: impl FnOnce(&mut T) -> Result<R>) -> Result<(T, R)> {
        match (wait(&mut progress), self.suspension) {
            (Err(error), Some(suspension)) if matches!(error.kind(), ErrorKind::Suspended) => {
                suspension.progress.replace(Some(Box::new(progress)));
                suspension.progress_is_a_place.set(false);
                Err(error)
            }
            (result, _) => result.map(|result| (progress, result)),
        }
    }

    /// As [`holding`](Self::holding), for a call that has done nothing yet but take its place in the order.
    pub fn holding_place<T: Any + Send, R>(&self, place: T, wait: impl FnOnce(&mut T) -> Result<R>) -> Result<(T, R)> {
        self.holding(place, wait).inspect_err(|_| _ = self.suspension.inspect(|it| it.progress_is_a_place.set(true)))
    }

    /// When a wait that begins now counts as having begun.
    pub fn start(&self) -> Instant {
        let start = self.suspension.and_then(|suspension| suspension.started.get()).unwrap_or_else(Instant::now);
        self.suspension.inspect(|suspension| suspension.started.set(Some(start)));
        start
    }

    /// Fails if a wait that began at `start` must end. Otherwise, gives how long it may sleep before it asks again.
    pub fn check(&self, start: Instant) -> Result<Duration> {
        let now = Instant::now();
        let left = self.deadline.map_or(GRACE, |deadline| deadline.saturating_duration_since(now));
        if left.is_zero() {
            return Err(ErrorKind::Timeout.into());
        }
        if now - start >= GRACE && self.interrupted.is_some_and(|interrupted| interrupted()) {
            return Err(ErrorKind::Interrupted.into());
        }
        Ok(left.min(GRACE))
    }

    /// Keeps the core while a wait is young, and says whether `done` came true meanwhile.
    ///
    /// Only a wait for work that `needs_cores` yields. On a busy machine, a yield costs a whole time slice.
    pub fn spin(&self, start: Instant, needs_cores: bool, mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
        let (_spinner, others) = Counted::among(&SPINNERS);
        if others >= *MOST_SPINNERS {
            return Ok(false);
        }
        let end = start + if self.suspension.is_some() { SPIN_BEFORE_SUSPENDING } else { SPIN };
        let end = self.deadline.map_or(end, |deadline| deadline.min(end));
        while Instant::now() < end {
            if done()? {
                return Ok(true);
            }
            if needs_cores { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
        Ok(false)
    }

    /// Returns once `done` says true, and never suspends. Sleeping adds about a thirtieth to a long wait.
    pub fn until(&self, needs_cores: bool, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
        if done()? {
            return Ok(());
        }
        let start = Instant::now();
        if self.blocking().spin(start, needs_cores, &mut done)? {
            return Ok(());
        }
        let _poller = Counted::among(&POLLERS);
        while !done()? {
            std::thread::sleep(pause(start.elapsed(), POLLERS.load(Relaxed) / 8).min(self.check(start)?));
        }
        Ok(())
    }
}

/// The time between two polls of something that has taken `waited`. Each unit of `crowd` lets it grow longer.
pub fn pause(waited: Duration, crowd: usize) -> Duration {
    (waited / 32).min(LONGEST_PAUSE * (1 + crowd.min(24) as u32))
}
