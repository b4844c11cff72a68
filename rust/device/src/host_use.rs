//! Counts the host memory behind Java's objects, which its collector can't see.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static BYTES: AtomicUsize = AtomicUsize::new(0);

/// Counts for as long as it lives.
pub struct HostUse(usize);

impl HostUse {
    pub fn new(bytes: usize) -> Self {
        BYTES.fetch_add(bytes, Relaxed);
        Self(bytes)
    }

    pub fn total_bytes() -> usize {
        BYTES.load(Relaxed)
    }
}

impl Drop for HostUse {
    fn drop(&mut self) {
        BYTES.fetch_sub(self.0, Relaxed);
    }
}
