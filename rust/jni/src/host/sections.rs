//! Copies within a critical section, which gives the address that streaming stores need.
//!
//! A thread that needs a collection gets `OutOfMemoryError` if it meets sections three times running. So once a section
//! has met a collection there is a pause, in which all threads keep out of sections.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use ferrogpu_device::Result;
use ferrogpu_transfer::Direction;
use jni::sys::{JNI_ABORT, jobject};
use smallvec::SmallVec;

use crate::env::{Env, jni};

/// The most arrays that a thread holds at once, which is what a local frame has room for.
pub const MOST_ARRAYS: usize = 16;

/// Entering or leaving takes about a microsecond at most, unless a collection runs.
const STALL_MICROS: u64 = 100;
/// Time for the waiting thread to get a core and try again, on a busy machine too.
const PAUSE_MICROS: u64 = 25_000;

static DIRECT: OnceLock<bool> = OnceLock::new();
/// Some JVMs give the address of a small array, and a copy of a large one that they keep in pieces.
static MET_A_COPY: AtomicBool = AtomicBool::new(false);
static PAUSE_ENDS: AtomicU64 = AtomicU64::new(0);

fn now_micros() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_micros() as u64
}

pub fn is_prepared() -> bool {
    DIRECT.get().is_some()
}

/// Finds out whether sections are direct. `isCopy` alone can't tell: checked JNI copies and says that it didn't.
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
fn are_direct() -> bool {
    DIRECT.get() == Some(&true) && !MET_A_COPY.load(Relaxed)
}

fn pause_left() -> Duration {
    Duration::from_micros(PAUSE_ENDS.load(Relaxed).saturating_sub(now_micros()))
}

fn watched<T>(call: impl FnOnce() -> T) -> T {
    let (start, result, end) = (now_micros(), call(), now_micros());
    if end - start > STALL_MICROS {
        PAUSE_ENDS.fetch_max(end + PAUSE_MICROS, Relaxed);
    }
    result
}

/// Runs `copy` on the addresses of `arrays`. Says false, with nothing done, if the caller must copy regions instead.
/// `is_split` says whether the copy covers only a part of some element.
///
/// # Safety
/// The arrays must be live primitive arrays, and `copy` must call neither the JVM nor a driver.
#[inline]
pub unsafe fn visit(
    env: &Env,
    arrays: &[jobject],
    direction: Direction,
    is_split: impl FnOnce() -> Result<bool>,
    copy: impl FnOnce(&[*mut u8]),
) -> Result<bool> {
    if !are_direct() {
        return Ok(false);
    }
    let pause = pause_left();
    if !pause.is_zero() {
        // A region rewrites all of an element, and a neighbouring block may be in a section on the rest of it.
        if !is_split()? {
            return Ok(false);
        }
        std::thread::sleep(pause);
    }
    let (mut starts, mut is_copy) = (SmallVec::<[*mut u8; MOST_ARRAYS]>::new(), false);
    watched(|| {
        for &array in arrays {
            // SAFETY: the array is live, and sections may nest.
            let start = unsafe { jni!(env, GetPrimitiveArrayCritical, array, &mut is_copy) }.cast::<u8>();
            starts.extend((!start.is_null()).then_some(start));
            if start.is_null() || is_copy {
                break;
            }
        }
    });
    let held = starts.len() == arrays.len() && !is_copy;
    if held {
        copy(&starts);
    }
    // To write a copy back would undo what other threads have done to the array since.
    let mode = if held && direction == Direction::Download { 0 } else { JNI_ABORT };
    watched(|| {
        for (&array, &start) in arrays.iter().zip(&starts).rev() {
            // SAFETY: this ends the section that gave the address.
            unsafe { jni!(env, ReleasePrimitiveArrayCritical, array, start.cast(), mode) };
        }
    });
    if !held {
        // Only making a copy can fail, and its exception would stay on a helper thread, where nobody sees it.
        // SAFETY: allowed outside a section.
        unsafe { jni!(env, ExceptionClear) };
        MET_A_COPY.store(true, Relaxed);
    }
    Ok(held)
}
