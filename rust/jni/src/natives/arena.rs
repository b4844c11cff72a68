//! Calls the private methods with which the JDK's own I/O keeps an `Arena` open. `Arenas.java` finds them.

use std::ptr::null;

use ferrogpu_device::Result;
use jni::sys::jmethodID;

use crate::convert::Object;
use crate::env::{Env, jni};

/// The `jmethodID` of a method.
///
/// # Safety
/// `method` must be a `java.lang.reflect.Method`.
pub unsafe fn method_id(env: &Env, method: Object) -> Result<i64> {
    // SAFETY: the object is a reflected method.
    env.made(unsafe { jni!(env, FromReflectedMethod, method.0) }).map(|id| id as i64)
}

/// Calls `action` on what `getter` returns for `buffer`, unless that is null, and says whether it did.
///
/// # Safety
/// Both must come from [`method_id`] and take no arguments: `getter` a method of `buffer` that returns an object, and
/// `action` a void method of that object.
pub unsafe fn call_on_session(env: &Env, buffer: Object, getter: i64, action: i64) -> Result<bool> {
    // SAFETY: each method belongs to its receiver's class, and takes no arguments.
    unsafe {
        let session = jni!(env, CallObjectMethodA, buffer.0, getter as jmethodID, null());
        env.check()?;
        if !session.is_null() {
            jni!(env, CallVoidMethodA, session, action as jmethodID, null());
            env.check()?;
        }
        Ok(!session.is_null())
    }
}
