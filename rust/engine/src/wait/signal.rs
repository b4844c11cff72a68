//! A condition that one thread makes true for others.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::Waker;
use std::time::Instant;

use ferrogpu_device::Result;
use parking_lot::Mutex;

use super::{Condition, Subscription};

#[derive(Default)]
pub struct Signal {
    raised: AtomicBool,
    /// A waker that has been withdrawn is one that only this list still holds.
    wakers: Mutex<Vec<Arc<Waker>>>,
}

impl Signal {
    pub fn is_raised(&self) -> bool {
        self.raised.load(SeqCst)
    }

    pub fn raise(&self) {
        let mut wakers = self.wakers.lock();
        self.raised.store(true, std::sync::atomic::Ordering::Release);
        let woken = std::mem::take(&mut *wakers);
        drop(wakers);
        woken.iter().filter(|waker| Arc::strong_count(waker) > 1).for_each(|waker| waker.wake_by_ref());
    }
}

impl Condition for Signal {
    fn is_true(&self) -> Result<bool> {
        Ok(self.is_raised())
    }

    fn needs_cores(&self) -> bool {
        true
    }

    fn subscribe(&self, waker: &Waker, _: Instant) -> Subscription {
        let mut wakers = self.wakers.lock();
        if self.is_raised() {
            waker.wake_by_ref();
            return Subscription(None);
        }
        if wakers.len() == wakers.capacity() {
            wakers.retain(|waker| Arc::strong_count(waker) > 1);
            let live = wakers.len();
            wakers.reserve(live);
        }
        let waker = Arc::new(waker.clone());
        wakers.push(waker.clone());
        Subscription::ended_by(move || drop(waker))
    }
}
