//! Keeps the `java.lang.foreign.Arena` behind a direct buffer open, as the JDK's own I/O does. No public method can.

use std::ffi::CStr;
use std::ptr::null;

use ferrogpu_device::Result;
use jni::sys::{jmethodID, jobject};

use crate::convert::Object;
use crate::env::{Env, jni};

/// Says whether the buffer has an arena, which then needs a `release`. Throws if that is closed. Needs JDK 21.
pub fn acquire(env: &Env, buffer: Object) -> Result<bool> {
    call_on_session(env, buffer.0, c"acquire0")
}

/// Any thread may call.
pub fn release(env: &Env, buffer: Object) -> Result<()> {
    call_on_session(env, buffer.0, c"release0").map(drop)
}

fn call_on_session(env: &Env, buffer: jobject, name: &CStr) -> Result<bool> {
    // SAFETY: each method is looked up on its receiver's class, and takes no arguments.
    unsafe {
        let getter = method(env, buffer, c"session", c"()Ljdk/internal/foreign/MemorySessionImpl;")?;
        let session = jni!(env, CallObjectMethodA, buffer, getter, null());
        env.check()?;
        if !session.is_null() {
            jni!(env, CallVoidMethodA, session, method(env, session, name, c"()V")?, null());
            env.check()?;
        }
        Ok(!session.is_null())
    }
}

/// # Safety
/// `receiver` must be a live reference.
unsafe fn method(env: &Env, receiver: jobject, name: &CStr, signature: &CStr) -> Result<jmethodID> {
    // SAFETY: the caller vouches for the receiver, and the texts are C strings.
    env.made(unsafe { jni!(env, GetMethodID, jni!(env, GetObjectClass, receiver), name.as_ptr(), signature.as_ptr()) })
}
