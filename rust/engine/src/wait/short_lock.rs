//! A lock that is held for a few microseconds, while sleeping on it would take ten times that.

use std::cell::Cell;
use std::time::{Duration, Instant};

use ferrogpu_device::wait::Waiter;
use parking_lot::{Mutex, MutexGuard};

const LONGEST_SPIN: Duration = Duration::from_micros(30);
/// How often a thread may pass those that sleep, before it joins them. Waking one takes about as long as that.
const MOST_OVERTAKES: u8 = 4;

#[derive(Default)]
pub struct ShortLock<T> {
    value: Mutex<T>,
    /// Those who spun in vain sleep here, and are served in turn. Otherwise the spinners would starve them.
    line: Mutex<()>,
}

impl<T> ShortLock<T> {
    /// If the device `needs_cores`, spinning would take them from it.
    #[inline]
    pub fn lock(&self, needs_cores: bool) -> MutexGuard<'_, T> {
        (!self.line.is_locked()).then(|| self.value.try_lock()).flatten().unwrap_or_else(|| self.contend(needs_cores))
    }

    pub fn is_locked(&self) -> bool {
        self.value.is_locked()
    }

    #[cold]
    fn contend(&self, needs_cores: bool) -> MutexGuard<'_, T> {
        thread_local!(static OVERTAKES: Cell<u8> = const { Cell::new(0) });
        let may_spin = !self.line.is_locked() || OVERTAKES.replace(OVERTAKES.get() + 1) < MOST_OVERTAKES;
        may_spin.then(|| self.spin(needs_cores)).flatten().unwrap_or_else(|| {
            OVERTAKES.set(0);
            let turn = self.line.lock();
            let taken = self.spin(needs_cores).unwrap_or_else(|| self.value.lock());
            MutexGuard::unlock_fair(turn);
            taken
        })
    }

    fn spin(&self, needs_cores: bool) -> Option<MutexGuard<'_, T>> {
        let mut taken = self.value.try_lock();
        if taken.is_none() {
            _ = Waiter::PATIENT.within(LONGEST_SPIN).spin(Instant::now(), needs_cores, || {
                taken = (!self.is_locked()).then(|| self.value.try_lock()).flatten();
                Ok(taken.is_some())
            });
        }
        taken
    }
}
