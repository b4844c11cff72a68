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
const MOST_REPEATS: u32 = 8;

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
/// The call fails with [`ErrorKind::Suspended`], and gives up its place in the order. Once the waker has been woken, the
/// caller repeats the call from its start, with the same suspension. So whatever a call does before a wait must either
/// be harmless to do again, or be done within [`Waiter::once`].
pub struct Suspension {
    pub waker: Waker,
    may_suspend: bool,
    repeats: u32,
    /// The result of each step that has begun, in the order in which they began. `None` stands for an unfinished step.
    results: RefCell<Vec<Option<Box<dyn Any + Send>>>>,
    /// How many of those steps the present attempt has come to.
    steps: Cell<usize>,
    subscriptions: RefCell<Option<Box<dyn Any + Send>>>,
    started: Cell<Option<Instant>>,
    deadline: Cell<Option<Instant>>,
}

impl Suspension {
    pub fn new(waker: Waker) -> Self {
        let (results, steps, subscriptions, started, deadline) = Default::default();
        Self { waker, may_suspend: true, repeats: 0, results, steps, subscriptions, started, deadline }
    }

    /// Prepares the next attempt at the call. Unless that `may_suspend`, it sleeps where it has to wait.
    pub fn repeat(&mut self, may_suspend: bool) {
        self.may_suspend = may_suspend;
        self.repeats += 1;
        self.steps.set(0);
    }

    /// The time until the call's timeout.
    pub fn time_left(&self) -> Duration {
        self.deadline.get().map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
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

    /// For a part of a call that can't be repeated.
    pub fn blocking(&self) -> Self {
        Self { suspension: None, ..*self }
    }

    /// For a wait at the end of which others may be faster than the repeated call. One that has often lost sleeps instead.
    pub fn without_starving(&self) -> Self {
        if self.suspension.is_some_and(|suspension| suspension.repeats >= MOST_REPEATS) {
            self.blocking()
        } else {
            *self
        }
    }

    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    pub fn is_patient(&self) -> bool {
        self.interrupted.is_none() && self.deadline.is_none()
    }

    /// Where to suspend the call, if it may be.
    pub fn suspension(&self) -> Option<&'a Suspension> {
        self.suspension.filter(|suspension| suspension.may_suspend)
    }

    /// Runs `step` unless an earlier attempt at this call has finished it, and gives its result either way.
    ///
    /// Steps may follow and contain one another. They are told apart by their order, so which step comes next may
    /// depend only on the call's arguments and on the results of the steps before it.
    #[inline]
    pub fn once<T: Any + Clone + Send>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(Suspension { results, steps, .. }) = self.suspension else { return step() };
        let index = steps.replace(steps.get() + 1);
        if index == results.borrow().len() {
            results.borrow_mut().push(None);
        }
        if let Some(result) = results.borrow()[index].as_ref().and_then(|result| result.downcast_ref::<T>()) {
            return Ok(result.clone());
        }
        let result = step()?;
        // The steps within this one never come up again.
        results.borrow_mut().splice(index.., [Some(Box::new(result.clone()) as _)]);
        steps.set(index + 1);
        Ok(result)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_call_does_each_step_once_however_they_nest() {
        let (mut suspension, done) = (Suspension::new(Waker::noop().clone()), RefCell::new(Vec::new()));
        let call = |waiter: &Waiter, waits_that_end: usize| {
            let step = |name: &'static str| waiter.once(|| Ok(name).inspect(|&name| done.borrow_mut().push(name)));
            let wait = |number| if number < waits_that_end { Ok(()) } else { Result::Err(ErrorKind::Suspended.into()) };
            let first = step("a")?;
            let nested = waiter.once(|| Ok([step("b")?, wait(0).and_then(|()| step("c"))?]))?;
            wait(1)?;
            let last = step("d")?;
            wait(2).map(|()| [first, nested[0], nested[1], last])
        };
        for waits_that_end in 0..3 {
            assert!(call(&Waiter::PATIENT.suspending(&suspension), waits_that_end).is_err());
            suspension.repeat(true);
        }
        assert_eq!(call(&Waiter::PATIENT.suspending(&suspension), 3).unwrap(), ["a", "b", "c", "d"]);
        assert_eq!(*done.borrow(), ["a", "b", "c", "d"]);
    }
}
