//! Waits that Java does for itself: those of virtual threads, which would keep their carriers in native code, and those
//! of futures. Each has a token. When it is woken, one Java thread picks that up and acts on it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Wake, Waker};
use std::time::Duration;

use ferrogpu_device::wait::{Suspension, Waiter};
use ferrogpu_device::{ErrorKind, Result};
use ferrogpu_engine::{Backlog, Download, Subscription};
use jni::sys::jlong;
use parking_lot::{Condvar, Mutex};

use crate::convert::FromJava;
use crate::env::Env;
use crate::formats::{MUST_SLEEP, RESUMED};

static WOKEN: Mutex<Vec<i64>> = Mutex::new(Vec::new());
static SOME_WOKEN: Condvar = Condvar::new();
static SUSPENDED: Mutex<BTreeMap<i64, (Suspension, Arc<Token>)>> = Mutex::new(BTreeMap::new());

struct Token {
    id: i64,
    woken: AtomicBool,
}

impl Token {
    fn new(id: i64) -> Arc<Self> {
        Arc::new(Self { id, woken: AtomicBool::new(false) })
    }
}

impl Wake for Token {
    fn wake(self: Arc<Self>) {
        if !self.woken.swap(true, SeqCst) {
            WOKEN.lock().push(self.id);
            SOME_WOKEN.notify_one();
        }
    }
}

/// The tokens that have been woken since the last call. Waits up to `timeout` for the first.
pub fn woken(timeout: Duration) -> Vec<i64> {
    let mut woken = WOKEN.lock();
    if woken.is_empty() {
        SOME_WOKEN.wait_for(&mut woken, timeout);
    }
    std::mem::take(&mut *woken)
}

/// A parameter of a native that can be repeated: after a suspension, or once memory has been freed for it. The generator
/// writes that loop in Java, and leaves the parameter out there. It is zero unless the thread is virtual.
#[derive(Clone, Copy)]
pub struct Resume(i64);

impl FromJava for Resume {
    type Raw = jlong;
    #[inline]
    unsafe fn from_java(_: &Env, raw: jlong) -> Result<Self> {
        Ok(Self(raw))
    }
}

fn id(token: i64) -> i64 {
    token & !i64::from(RESUMED | MUST_SLEEP)
}

impl Resume {
    /// As [`Env::waiting`], with a waiter that suspends the call on a virtual thread.
    #[inline]
    pub fn waiting<T>(self, env: &Env, body: impl FnOnce(&Waiter) -> Result<T>) -> Result<T> {
        env.waiting(|waiter| if self.0 == 0 { body(waiter) } else { self.suspending(waiter, body) })
    }

    /// The same, and gives up after a timeout unless that is negative.
    pub fn waiting_for<T>(self, env: &Env, nanos: i64, body: impl FnOnce(&Waiter) -> Result<T>) -> Result<T> {
        self.waiting(env, |&waiter| {
            body(&nanos.try_into().map_or(waiter, |nanos| waiter.within(Duration::from_nanos(nanos))))
        })
    }

    #[inline(never)]
    fn suspending<T>(self, waiter: &Waiter, body: impl FnOnce(&Waiter) -> Result<T>) -> Result<T> {
        let kept = (self.0 & i64::from(RESUMED) != 0).then(|| SUSPENDED.lock().remove(&id(self.0))).flatten();
        let (suspension, token) = match kept {
            Some((mut suspension, token)) => {
                token.woken.store(false, SeqCst);
                suspension.repeat(self.0 & i64::from(MUST_SLEEP) == 0);
                (suspension, token)
            }
            None => {
                let token = Token::new(id(self.0));
                (Suspension::new(token.clone().into()), token)
            }
        };
        let result = body(&waiter.suspending(&suspension));
        if result.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Suspended)) {
            SUSPENDED.lock().insert(id(self.0), (suspension, token));
        }
        result
    }
}

/// How long a suspended call may stay parked.
pub fn time_to_park(token: i64) -> Duration {
    let suspended = SUSPENDED.lock();
    let asleep = suspended.get(&id(token)).filter(|(_, token)| !token.woken.load(SeqCst));
    asleep.map_or(Duration::ZERO, |(suspension, _)| suspension.time_left())
}

/// Gives up what a suspended call holds.
pub fn forget(token: i64) {
    let _suspension = { SUSPENDED.lock().remove(&id(token)) };
}

/// What a future waits for.
pub struct Pending {
    pub backlog: Backlog,
    pub download: Option<Download>,
    subscription: Mutex<Option<Subscription>>,
}

impl Pending {
    pub fn new(backlog: Backlog, download: Option<Download>) -> Arc<Self> {
        Arc::new(Self { backlog, download, subscription: Mutex::default() })
    }

    /// Has `token` woken once the work is done; with zero, none.
    pub fn watch(&self, token: i64) {
        *self.subscription.lock() = (token != 0).then(|| self.backlog.subscribe(&Waker::from(Token::new(token))));
    }
}
