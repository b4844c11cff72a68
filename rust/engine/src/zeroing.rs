//! New memory reads as zeros, as in Java. Clearing waits for the first use, which often overwrites it all anyway.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use ferrogpu_device::Result;
use parking_lot::Mutex;

pub struct Zeroing {
    due: AtomicBool,
    running: Mutex<()>,
}

impl Zeroing {
    pub fn new(due: bool) -> Self {
        Self { due: AtomicBool::new(due), running: Mutex::new(()) }
    }

    /// Runs `clear` unless that has been done. Other threads wait, so that it never lands on top of their writes.
    #[inline]
    pub fn ensure(&self, clear: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.due.load(Acquire) {
            let _running = self.running.lock();
            if self.due.load(Acquire) {
                clear()?;
                self.due.store(false, Release);
            }
        }
        Ok(())
    }

    /// Runs `write`, which takes the place of the clearing if it `covers` everything and succeeds.
    #[inline]
    pub fn around<T>(&self, covers: bool, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut skipped = false;
        if covers {
            self.ensure(|| {
                skipped = true;
                Ok(())
            })?;
        }
        write().inspect_err(|_| _ = self.due.fetch_or(skipped, Release))
    }
}
