//! What `Waits.java` and `Completions.java` need.

use std::time::Duration;

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;

use crate::handles::Held;
use crate::waits::{self, Pending};

pub fn woken(timeout_millis: usize) -> Vec<i64> {
    waits::woken(Duration::from_millis(timeout_millis as u64))
}

pub fn nanos_to_park(token: i64) -> i64 {
    waits::time_to_park(token).as_nanos().try_into().unwrap_or(i64::MAX)
}

pub fn forget(token: i64) {
    waits::forget(token);
}

pub fn watch(pending: Held<Pending>, token: i64) {
    pending.watch(token);
}

/// Whether the work is done, or comes to be within so long a spin.
pub fn ends_within(pending: Held<Pending>, micros: usize) -> Result<bool> {
    pending.backlog.ends_soon(&Waiter::PATIENT.within(Duration::from_micros(micros as u64)))
}
