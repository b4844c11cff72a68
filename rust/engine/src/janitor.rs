//! One background thread for delayed clean-up. It exists only while there is some to do.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

struct Chore {
    due: Instant,
    period: Duration,
    /// Says whether to run again.
    run: Box<dyn FnMut() -> bool + Send>,
}

struct Chores {
    waiting: Vec<Chore>,
    staffed: bool,
}

static CHORES: Mutex<Chores> = Mutex::new(Chores { waiting: Vec::new(), staffed: false });
static ADDED: Condvar = Condvar::new();

/// Calls `run` once each `period` until it says false.
pub fn every(period: Duration, run: impl FnMut() -> bool + Send + 'static) {
    let mut chores = CHORES.lock();
    chores.waiting.push(Chore { due: Instant::now() + period, period, run: Box::new(run) });
    if chores.staffed {
        ADDED.notify_one();
    } else {
        // If no thread can start now, the next chore tries again.
        chores.staffed = std::thread::Builder::new().name("ferrogpu-janitor".into()).spawn(work).is_ok();
    }
}

fn work() {
    let mut chores = CHORES.lock();
    while let Some((next, due)) = chores.waiting.iter().map(|chore| chore.due).enumerate().min_by_key(|&(_, due)| due) {
        if ADDED.wait_until(&mut chores, due).timed_out() {
            let mut chore = chores.waiting.swap_remove(next);
            let again = MutexGuard::unlocked(&mut chores, || (chore.run)().then_some(chore));
            chores.waiting.extend(again.map(|chore| Chore { due: Instant::now() + chore.period, ..chore }));
        }
    }
    chores.staffed = false;
}
