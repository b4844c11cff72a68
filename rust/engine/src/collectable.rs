//! Counts the device memory that only a garbage collector frees, since the collector itself can't see it.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::Gpu;

/// A whole device's memory. Counting shares of a device lets one number serve all devices.
pub const WHOLE_DEVICE: u64 = 1 << 40;
/// Smaller buffers are counted apart, since they are never worth a full collection.
const LARGE_BYTES: usize = 256 << 10;

static SMALL: AtomicU64 = AtomicU64::new(0);
static LARGE: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static HAS_MADE_LARGE: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread has made a large buffer since it last asked.
pub fn has_made_large_buffer() -> bool {
    HAS_MADE_LARGE.take()
}

/// The share of a device that small buffers take.
pub fn small_buffers() -> u64 {
    SMALL.load(Relaxed)
}

/// The share of a device that large buffers take.
pub fn large_buffers() -> u64 {
    LARGE.load(Relaxed)
}

/// Counts one buffer for as long as it lives.
pub(crate) struct Charge(&'static AtomicU64, u64);

impl Charge {
    pub fn new(gpu: &Gpu, bytes: usize) -> Self {
        // The host's memory counts twice, since the JVM and other programs need it too.
        let weight = if gpu.runtime.shares_host_memory() { 2.0 } else { 1.0 };
        let share = (weight * bytes as f64 / gpu.pool.capacity.max(1) as f64 * WHOLE_DEVICE as f64) as u64;
        let total = if bytes < LARGE_BYTES {
            &SMALL
        } else {
            HAS_MADE_LARGE.set(true);
            &LARGE
        };
        total.fetch_add(share, Relaxed);
        Self(total, share)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
