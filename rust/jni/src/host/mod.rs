//! Java arrays and direct buffers as host memory for the transfer engine.
//!
//! Each copying thread holds an array critical by itself, for one block. So a garbage collection waits microseconds
//! at most, whatever the driver does.

mod regions;
mod threads;

use std::ptr::null_mut;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use ferrogpu_core::transfer::{Block, HostMemory};
use ferrogpu_core::{Error, Result};
use jni::sys::jobject;
use regions::Element;

use crate::convert::Object;
use crate::env::{Env, jni};

pub struct JavaMemory<'a> {
    env: &'a Env,
    object: Object,
    bytes: usize,
    direct: Option<*mut u8>,
    /// A reference that is valid on other threads, once they take part.
    global: OnceLock<Object>,
}

// SAFETY: other threads come only after `share`, and then use the global reference and their own environments.
unsafe impl Sync for JavaMemory<'_> {}

impl<'a> JavaMemory<'a> {
    /// # Safety
    /// `object` must be a direct buffer if `direct`, else a primitive array, of at least `bytes` bytes.
    pub unsafe fn new(env: &'a Env, object: Object, bytes: usize, direct: bool) -> Result<Self> {
        threads::register(env)?;
        // SAFETY: the reference is live.
        let direct = direct.then(|| unsafe { jni!(env, GetDirectBufferAddress, object.0) }.cast::<u8>());
        if bytes > 0 && direct.is_some_and(<*mut u8>::is_null) {
            return Err(Error::argument("the buffer has no address"));
        }
        if direct.is_none() && SECTIONS_COPY.get().is_none() {
            regions::prepare(env)?;
            let _ = SECTIONS_COPY.set(sections_copy(env)?);
        }
        Ok(Self { env, object, bytes, direct, global: OnceLock::new() })
    }
}

impl HostMemory for JavaMemory<'_> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        self.direct
    }

    fn share(&self) -> Result<()> {
        if self.direct.is_none() && self.global.get().is_none() {
            // SAFETY: this is the owner's thread, where the local reference is live.
            let global = unsafe { jni!(self.env, NewGlobalRef, self.object.0) };
            let _ = self.global.set(Object(self.env.made(global)?));
        }
        Ok(())
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        // SAFETY: the caller vouches for the block; the reference and the environment both suit this thread.
        unsafe {
            if let Some(address) = self.direct {
                block.copy_at(address);
                return Ok(());
            }
            let (env, array) = match self.global.get() {
                Some(global) => (threads::env()?, global.0),
                None => (Env::new(self.env.raw()), self.object.0),
            };
            if SECTIONS_COPY.get() == Some(&false) {
                return copy_in_section(&env, array, block);
            }
            let element = Element::of(&env, array)?;
            block.runs().try_for_each(|run| element.copy(&env, array, block.direction(), run))
        }
    }
}

impl Drop for JavaMemory<'_> {
    fn drop(&mut self) {
        if let Some(global) = self.global.get() {
            // SAFETY: the reference is this object's own, and the transfer is over.
            unsafe { jni!(self.env, DeleteGlobalRef, global.0) };
        }
    }
}

/// Whether a critical section gives a copy of the whole array, as under `-Xcheck:jni`. Threads would then overwrite
/// each other's blocks.
static SECTIONS_COPY: OnceLock<bool> = OnceLock::new();

/// `isCopy` can't tell: checked JNI copies and says that it didn't.
fn sections_copy(env: &Env) -> Result<bool> {
    let mut seen = 0;
    // SAFETY: the array has one byte, and nothing but the write happens within the section.
    env.frame(|| unsafe {
        let array = env.made(jni!(env, NewByteArray, 1))?;
        let address = env.made(jni!(env, GetPrimitiveArrayCritical, array, null_mut()))?;
        address.cast::<i8>().write(1);
        jni!(env, ReleasePrimitiveArrayCritical, array, address, jni::sys::JNI_ABORT);
        jni!(env, GetByteArrayRegion, array, 0, 1, &mut seen);
        env.check().map(|()| null_mut())
    })?;
    Ok(seen == 0)
}

/// Copies a block within a critical section, which is what streaming stores need.
///
/// A thread that needs a collection gives up with `OutOfMemoryError` if it meets critical sections three times running.
/// So once a section has met a collection, all threads keep out of them until that thread has had its turn.
unsafe fn copy_in_section(env: &Env, array: jobject, block: &Block) -> Result<()> {
    /// Entering or leaving takes under a microsecond, unless a collection runs.
    const STALL_MICROS: u64 = 200;
    const TRUCE_MICROS: u64 = 1_000;
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    static TRUCE_ENDS: AtomicU64 = AtomicU64::new(0);

    let now = || EPOCH.elapsed().as_micros() as u64;
    let watch = |since: u64| {
        let now = now();
        if now - since > STALL_MICROS {
            TRUCE_ENDS.fetch_max(now + TRUCE_MICROS, Relaxed);
        }
    };
    let mut entering = now();
    if let Some(left) = TRUCE_ENDS.load(Relaxed).checked_sub(entering) {
        std::thread::sleep(Duration::from_micros(left));
        entering = now();
    }
    // SAFETY: the caller vouches for the array and the block, whose copy calls neither the JVM nor a driver.
    unsafe {
        let address = jni!(env, GetPrimitiveArrayCritical, array, null_mut());
        if address.is_null() {
            jni!(env, ExceptionClear);
            return Err(Error::unavailable("the JVM could not hold the array still"));
        }
        watch(entering);
        block.copy_at(address.cast());
        let leaving = now();
        jni!(env, ReleasePrimitiveArrayCritical, array, address, 0);
        watch(leaving);
    }
    Ok(())
}
