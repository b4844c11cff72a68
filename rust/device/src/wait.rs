//! Waiting for a device. Drivers' own waits can't be interrupted, so these poll.

use std::time::{Duration, Instant};

use crate::{ErrorKind, Result};

/// How long a wait keeps its core before it starts to sleep.
const SPIN: Duration = Duration::from_millis(2);
/// Work that ends within this time succeeds on an interrupted thread, so short calls never fail halfway.
const GRACE: Duration = Duration::from_millis(50);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

/// What may end a wait early.
#[derive(Clone, Copy)]
pub struct Waiter<'a> {
    interrupted: Option<&'a dyn Fn() -> bool>,
    deadline: Option<Instant>,
}

impl<'a> Waiter<'a> {
    /// Waits for as long as it takes.
    pub const PATIENT: Waiter<'static> = Waiter { interrupted: None, deadline: None };

    pub fn new(interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { interrupted: Some(interrupted), deadline: None }
    }

    pub fn within(self, timeout: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(timeout), ..self }
    }

    pub fn is_patient(&self) -> bool {
        self.interrupted.is_none() && self.deadline.is_none()
    }

    /// Returns once `done` says true. Sleeping adds about a thirtieth to a long wait.
    pub fn until(&self, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
        if done()? {
            return Ok(());
        }
        let start = Instant::now();
        while !done()? {
            let now = Instant::now();
            let waited = now - start;
            if self.deadline.is_some_and(|deadline| now >= deadline) {
                return Err(ErrorKind::Timeout.into());
            }
            if waited >= GRACE && self.interrupted.is_some_and(|interrupted| interrupted()) {
                return Err(ErrorKind::Interrupted.into());
            }
            if waited >= SPIN {
                std::thread::sleep((waited / 32).min(LONGEST_SLEEP));
            } else if waited >= Duration::from_micros(20) {
                // On a CPU device the work may need this very core.
                std::thread::yield_now();
            }
        }
        Ok(())
    }
}
