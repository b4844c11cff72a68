//! The threads that help with large copies. They start on demand, sleep when idle, and end after a while.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::job::Job;
use crate::settings;

/// How long a helper looks for more work before it sleeps: longer than the device takes over one piece.
const LINGER: Duration = Duration::from_micros(250);
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// What the runtime that owns the host memory needs done on each helper thread.
pub struct ThreadHooks {
    /// Returns false if the thread can't be used.
    pub start: fn() -> bool,
    pub stop: fn(),
}

static HOOKS: OnceLock<ThreadHooks> = OnceLock::new();

/// Sets the hooks, before the first copy. Later calls do nothing.
pub fn set_thread_hooks(hooks: ThreadHooks) {
    let _ = HOOKS.set(hooks);
}

const ABSENT: u8 = 0;
const AWAKE: u8 = 1;
const ASLEEP: u8 = 2;

#[derive(Default)]
struct Worker {
    state: AtomicU8,
    thread: Mutex<Option<Thread>>,
}

/// Worker 0 stands for whichever thread posted a job.
static WORKERS: LazyLock<Vec<Worker>> =
    LazyLock::new(|| (0..settings::get().map_or(1, |settings| settings.threads)).map(|_| Worker::default()).collect());
static JOBS: Mutex<Vec<Arc<Job>>> = Mutex::new(Vec::new());
/// Counts changes to `JOBS`, so that helpers need its lock only then.
static VERSION: AtomicUsize = AtomicUsize::new(0);

pub fn post(job: &Arc<Job>) {
    JOBS.lock().push(job.clone());
    VERSION.fetch_add(1, Release);
}

pub fn withdraw(job: &Arc<Job>) {
    JOBS.lock().retain(|posted| !Arc::ptr_eq(posted, job));
    VERSION.fetch_add(1, Release);
}

/// Wakes the two helpers under `worker`, as far as the job has use for them. Waking costs the waker microseconds, so it
/// spreads as a tree. A missed wake-up is harmless: the poster copies too, and calls again.
pub fn wake(worker: usize, job: &Job) {
    for under in (2 * worker + 1..job.threads().min(WORKERS.len())).take(2) {
        let Worker { state, thread } = &WORKERS[under];
        if state.load(Relaxed) == AWAKE {
            continue;
        }
        match state.swap(AWAKE, AcqRel) {
            ASLEEP => thread.lock().iter().for_each(Thread::unpark),
            // A process that may start no more threads goes on with those it has.
            ABSENT => drop(thread::Builder::new().name(format!("ferrogpu-copy-{under}")).spawn(move || serve(under))),
            _ => {}
        }
    }
}

fn serve(worker: usize) {
    let Worker { state, thread } = &WORKERS[worker];
    if !HOOKS.get().is_none_or(|hooks| (hooks.start)()) {
        thread::sleep(IDLE_TIMEOUT);
        return state.store(ABSENT, Release);
    }
    *thread.lock() = Some(thread::current());
    loop {
        help(worker);
        state.store(ASLEEP, Release);
        let since = Instant::now();
        while state.load(Acquire) == ASLEEP && since.elapsed() < IDLE_TIMEOUT {
            thread::park_timeout(IDLE_TIMEOUT);
        }
        if state.compare_exchange(ASLEEP, ABSENT, AcqRel, Acquire).is_ok() {
            break;
        }
    }
    if let Some(hooks) = HOOKS.get() {
        (hooks.stop)();
    }
}

/// Copies blocks until there have been none for a while.
fn help(worker: usize) {
    let (mut jobs, mut version) = (Vec::new(), None);
    let mut busy_at = Instant::now();
    while busy_at.elapsed() < LINGER {
        let newest = Some(VERSION.load(Acquire));
        if version != newest
            && let Some(posted) = JOBS.try_lock()
        {
            jobs.clear();
            jobs.extend(posted.iter().filter(|job| job.threads() > worker).cloned());
            drop(posted);
            version = newest;
            jobs.iter().for_each(|job| wake(worker, job));
        }
        let mut busy = false;
        for job in &jobs {
            if job.copy_block() {
                wake(worker, job);
                busy = true;
            }
        }
        if busy {
            busy_at = Instant::now();
        } else {
            // Unlike a spin, this leaves the core to any thread that needs it.
            thread::yield_now();
        }
    }
}
