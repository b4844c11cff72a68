//! A thin view of `JNIEnv`. The jni crate's own costs 50 ns a call, ten times the transition itself.

use std::ffi::CStr;

use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{ErrorKind, Result};
use jni::sys::{JNIEnv, jclass, jmethodID, jobject};

/// Calls a JNI function on an [`Env`]. Needs an `unsafe` block.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)* $(,)?) => {{
        let env = $env.raw();
        ((**env).v1_4.$function)(env $(, $argument)*)
    }};
}
pub(crate) use jni;

/// The Java class that native code calls back.
pub const UPCALLS: &CStr = c"dev/ferrogpu/internal/Upcalls";

/// The calling thread's JNI environment, for the length of one export.
pub struct Env(*mut JNIEnv);

impl Env {
    /// # Safety
    /// `raw` must belong to this thread.
    pub unsafe fn new(raw: *mut JNIEnv) -> Self {
        Self(raw)
    }

    pub fn raw(&self) -> *mut JNIEnv {
        self.0
    }

    /// Fails if an exception is pending.
    pub fn check(&self) -> Result<()> {
        // SAFETY: allowed at any time.
        if unsafe { jni!(self, ExceptionCheck) } { Err(ErrorKind::Pending.into()) } else { Ok(()) }
    }

    /// JNI functions that make something return null once they have raised an exception.
    pub fn made<T>(&self, pointer: *mut T) -> Result<*mut T> {
        if pointer.is_null() { Err(ErrorKind::Pending.into()) } else { Ok(pointer) }
    }

    /// Runs `body`, and frees the local references that it made but for the one that it returns, which may be null.
    pub fn frame(&self, body: impl FnOnce() -> Result<jobject>) -> Result<jobject> {
        // SAFETY: allowed at any time.
        if unsafe { jni!(self, PushLocalFrame, 16) } != 0 {
            return Err(ErrorKind::Pending.into());
        }
        let result = body();
        // SAFETY: pops the frame pushed above.
        let kept = unsafe { jni!(self, PopLocalFrame, *result.as_ref().unwrap_or(&std::ptr::null_mut())) };
        result.map(|_| kept)
    }

    pub fn class(&self, name: &CStr) -> Result<jclass> {
        // SAFETY: the name is a C string.
        self.made(unsafe { jni!(self, FindClass, name.as_ptr()) })
    }

    pub fn static_method(&self, class: &CStr, name: &CStr, signature: &CStr) -> Result<(jclass, jmethodID)> {
        let class = self.class(class)?;
        // SAFETY: the class was just found, and the texts are C strings.
        let method = unsafe { jni!(self, GetStaticMethodID, class, name.as_ptr(), signature.as_ptr()) };
        Ok((class, self.made(method)?))
    }

    /// Runs `body` with a waiter that gives up when this Java thread is interrupted.
    #[inline]
    pub fn waiting<T>(&self, body: impl FnOnce(&Waiter) -> T) -> T {
        body(&Waiter::new(&|| self.interrupted()))
    }

    /// A failure to ask also ends the wait, and its exception is the one that the caller sees.
    fn interrupted(&self) -> bool {
        let mut interrupted = true;
        let asked = self.frame(|| {
            self.check()?;
            let (class, method) = self.static_method(UPCALLS, c"interrupted", c"()Z")?;
            // SAFETY: the method takes no arguments.
            interrupted = unsafe { jni!(self, CallStaticBooleanMethodA, class, method, std::ptr::null()) };
            self.check().map(|()| std::ptr::null_mut())
        });
        interrupted || asked.is_err()
    }
}
