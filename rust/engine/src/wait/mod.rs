//! Waiting on the host. A wait spins while it is young and a core is to spare, and then sleeps until it is woken.

mod short_lock;
mod signal;
mod watcher;

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::Thread;
use std::time::Instant;

use ferrogpu_device::backend::Completion;
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{ErrorKind, Result};
pub(crate) use short_lock::ShortLock;
pub(crate) use signal::Signal;
use smallvec::SmallVec;
pub(crate) use watcher::Sleepers;

use crate::queue::Position;

/// Something that comes true once, and then stays so.
pub(crate) trait Condition {
    fn is_true(&self) -> Result<bool>;

    /// [`is_true`](Self::is_true) for a spinning wait, which may leave the asking to another.
    fn glance(&self) -> Result<bool> {
        self.is_true()
    }

    /// Whether spinning on this would keep a core from the work that makes it true.
    fn needs_cores(&self) -> bool;

    /// Wakes `waker` once this is true, or asking about it fails. The wait has been going on `since`.
    fn subscribe(&self, waker: &Waker, since: Instant) -> Subscription;
}

/// Dropping this withdraws a waker.
pub struct Subscription(Option<Box<dyn FnOnce() + Send + Sync>>);

impl Subscription {
    fn ended_by(withdraw: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(withdraw)))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|withdraw| withdraw());
    }
}

struct Unparker(Thread);

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Returns once one of the conditions is true.
pub(crate) fn for_any(conditions: &[&dyn Condition], waiter: &Waiter) -> Result<()> {
    let any = |test: fn(&dyn Condition) -> Result<bool>| {
        conditions.iter().try_fold(false, |found, &condition| Result::<_>::Ok(found || test(condition)?))
    };
    // A wait that may time out at once needs a true answer.
    if if waiter.has_deadline() { any(|condition| condition.is_true()) } else { any(|condition| condition.glance()) }? {
        return Ok(());
    }
    let start = waiter.start();
    if waiter.spin(start, conditions[0].needs_cores(), || any(|condition| condition.glance()))? {
        return Ok(());
    }
    let subscribe = |waker| conditions.iter().map(|it| it.subscribe(waker, start)).collect::<SmallVec<[_; 2]>>();
    if let Some(suspension) = waiter.suspension() {
        waiter.check(start)?;
        suspension.subscribed(subscribe(&suspension.waker));
        return Err(ErrorKind::Suspended.into());
    }
    let waker = Arc::new(Unparker(std::thread::current())).into();
    loop {
        let (longest, _subscriptions) = (waiter.check(start)?, subscribe(&waker));
        std::thread::park_timeout(longest);
        if any(|condition| condition.is_true())? {
            return Ok(());
        }
    }
}

/// The work that had been queued on some queues at one moment.
#[derive(Clone)]
pub struct Backlog(Vec<Position>);

impl Backlog {
    pub(crate) fn of(ends: Vec<Position>) -> Self {
        ends.iter().for_each(|end| end.queue.expect_wait(end.number));
        Self(ends)
    }

    pub(crate) fn wait(mut self, waiter: &Waiter) -> Result<()> {
        if self.0.len() > 1 {
            // Asking makes the fences, and all of those are then on their way at once.
            self.0.retain(|end| !end.reached().unwrap_or(false));
        }
        while let Some(end) = self.0.last() {
            for_any(&[end], waiter)?;
            self.0.pop();
        }
        Ok(())
    }

    /// Waits for work that has only to be over, as that of a lost context is.
    pub(crate) fn outlast(self, waiter: &Waiter) -> Result<()> {
        self.wait(&waiter.blocking()).or_else(|error| if error.is_fatal() { Ok(()) } else { Err(error) })
    }

    /// Says whether the work ends within a spin of the waiter's length. Never sleeps.
    pub fn ends_soon(&self, waiter: &Waiter) -> Result<bool> {
        self.0.iter().try_fold(true, |done, end| {
            Ok(done && (end.reached()? || waiter.spin(Instant::now(), end.queue.needs_cores, || end.glance())?))
        })
    }

    /// Wakes `waker` when some of the work is done, or asking about it fails.
    pub fn subscribe(&self, waker: &Waker) -> Subscription {
        match self.0.iter().find(|end| !end.known_reached()) {
            Some(end) => end.subscribe(waker, Instant::now()),
            None => {
                waker.wake_by_ref();
                Subscription(None)
            }
        }
    }
}
