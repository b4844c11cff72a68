//! Counts the host memory behind Java's objects, which its collector can't see, and refuses what the host hasn't got.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Error, Result};

/// Asking the system takes longer than a small allocation, so it is asked once for this many bytes.
const UNCHECKED_BYTES: usize = 64 << 20;

static BYTES: AtomicUsize = AtomicUsize::new(0);
/// Bytes that have been allocated and never written. The system counts them as free until then.
static UNTOUCHED: AtomicUsize = AtomicUsize::new(0);

/// Counts for as long as it lives.
pub struct HostUse(&'static AtomicUsize, usize);

impl HostUse {
    pub fn new(bytes: usize) -> Self {
        Self::among(&BYTES, bytes)
    }

    fn among(total: &'static AtomicUsize, bytes: usize) -> Self {
        total.fetch_add(bytes, Relaxed);
        Self(total, bytes)
    }

    pub fn total_bytes() -> usize {
        BYTES.load(Relaxed)
    }
}

impl Drop for HostUse {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}

/// Fails unless the host has room for `bytes` more, since the system answers too many by killing the process. The
/// result keeps that room, and is to be dropped once the bytes have been written.
pub fn promise(bytes: usize) -> Result<HostUse> {
    static SINCE_ASKING: AtomicUsize = AtomicUsize::new(0);
    if bytes >= UNCHECKED_BYTES || SINCE_ASKING.fetch_add(bytes, Relaxed) + bytes >= UNCHECKED_BYTES {
        let spare = available().map(|available| available.saturating_sub(UNTOUCHED.load(Relaxed)));
        if let Some(spare) = spare.filter(|&spare| bytes.saturating_add(UNCHECKED_BYTES) > spare) {
            return Err(Error::out_of_memory(
                "allocation",
                format!("the host has {spare} bytes to spare, not {bytes}"),
            ));
        }
        SINCE_ASKING.store(0, Relaxed);
    }
    Ok(HostUse::among(&UNTOUCHED, bytes))
}

fn available() -> Option<usize> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(limit) as usize).filter(|&bytes| bytes > 0)
}
