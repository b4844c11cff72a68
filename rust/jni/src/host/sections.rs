//! Copies within a critical section, which gives the address that streaming stores need.
//!
//! A thread that needs a collection gets `OutOfMemoryError` if it meets sections three times running. So once a section
//! has met a collection there is a truce, in which all threads keep out of sections.

use std::ptr::null_mut;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::Block;
use jni::sys::{JNI_ABORT, jobject};

use crate::env::{Env, jni};

/// Entering or leaving takes under a microsecond, unless a collection runs.
const STALL_MICROS: u64 = 100;
/// Time for the waiting thread to get a core and try again, on a busy machine too.
const TRUCE_MICROS: u64 = 25_000;

static DIRECT: OnceLock<bool> = OnceLock::new();
static TRUCE_ENDS: AtomicU64 = AtomicU64::new(0);

fn now_micros() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_micros() as u64
}

pub fn is_prepared() -> bool {
    DIRECT.get().is_some()
}

/// Finds out whether sections are direct. `isCopy` can't tell: checked JNI copies and says that it didn't.
pub fn prepare(env: &Env) -> Result<()> {
    let mut seen = 0;
    // SAFETY: the array has one byte, and nothing but the write happens within the section.
    env.frame(|| unsafe {
        let array = env.made(jni!(env, NewByteArray, 1))?;
        let address = env.made(jni!(env, GetPrimitiveArrayCritical, array, null_mut()))?;
        address.cast::<i8>().write(1);
        jni!(env, ReleasePrimitiveArrayCritical, array, address, JNI_ABORT);
        jni!(env, GetByteArrayRegion, array, 0, 1, &mut seen);
        env.check().map(|()| null_mut())
    })?;
    let _ = DIRECT.set(seen == 1);
    Ok(())
}

/// False if a section gives a copy of the whole array, as under `-Xcheck:jni`. Threads would then overwrite each
/// other's blocks.
pub fn are_direct() -> bool {
    DIRECT.get() == Some(&true)
}

pub fn truce_left() -> Duration {
    Duration::from_micros(TRUCE_ENDS.load(Relaxed).saturating_sub(now_micros()))
}

fn watched<T>(call: impl FnOnce() -> T) -> T {
    let (start, result, end) = (now_micros(), call(), now_micros());
    if end - start > STALL_MICROS {
        TRUCE_ENDS.fetch_max(end + TRUCE_MICROS, Relaxed);
    }
    result
}

/// # Safety
/// `array` must be a live primitive array that the block fits, and the block's packed bytes must be valid.
pub unsafe fn copy(env: &Env, array: jobject, block: &Block) -> Result<()> {
    // SAFETY: the caller vouches for both, and the copy calls neither the JVM nor a driver.
    unsafe {
        let address = watched(|| jni!(env, GetPrimitiveArrayCritical, array, null_mut()));
        if address.is_null() {
            // An exception would stay on a helper thread, where nobody sees it.
            jni!(env, ExceptionClear);
            return Err(Error::unavailable("the JVM could not hold the array still"));
        }
        block.copy_at(address.cast());
        watched(|| jni!(env, ReleasePrimitiveArrayCritical, array, address, 0));
    }
    Ok(())
}
