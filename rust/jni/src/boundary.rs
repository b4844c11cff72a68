//! The one wrapper around every export: errors and panics become Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrogpu_device::{Error, ErrorKind, Result, Severity};
use jni::sys::{JNIEnv, jvalue};

use crate::convert::IntoJava;
use crate::env::{Env, UPCALLS, jni};
use crate::formats::Failure;

/// # Safety
/// `env` must be the environment that the JVM passed to the export.
#[inline(always)]
pub unsafe fn boundary<T: IntoJava>(env: *mut JNIEnv, body: impl FnOnce(&Env) -> Result<T>) -> T::Raw {
    // SAFETY: the JVM passes an export the environment of the thread that runs it.
    let env = unsafe { Env::new(env) };
    match catch_unwind(AssertUnwindSafe(|| body(&env)?.into_java(&env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => throw(&env, &error),
        Err(panic) => throw(&env, &panicked(&*panic)),
    }
    T::IGNORED
}

#[cold]
fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::unavailable(format!("ferrogpu has a bug; please report it: {}", text.unwrap_or("a panic")))
}

/// Raises `error` in Java, unless an exception is pending already.
#[cold]
pub fn throw(env: &Env, error: &Error) {
    let (kind, message, detail) = match error.kind() {
        ErrorKind::Argument(_) => (Failure::Argument, error.to_string(), ""),
        ErrorKind::State(_) => (Failure::State, error.to_string(), ""),
        ErrorKind::Unsupported(_) => (Failure::Unsupported, error.to_string(), ""),
        ErrorKind::Suspended => (Failure::Suspended, String::new(), ""),
        ErrorKind::Unavailable(_) | ErrorKind::Kernel(_) | ErrorKind::Pending => {
            (Failure::Other, error.to_string(), "")
        }
        ErrorKind::Interrupted => (Failure::Interrupted, error.to_string(), ""),
        ErrorKind::Timeout => (Failure::Timeout, error.to_string(), ""),
        ErrorKind::Compile { message, log } => (Failure::Compile, message.clone(), log.as_str()),
        ErrorKind::Driver(driver) => {
            let kind = match driver.severity {
                Severity::Ordinary => Failure::Other,
                Severity::OutOfMemory => Failure::OutOfMemory,
                Severity::OutOfMemoryForGood => Failure::OutOfMemoryForGood,
                Severity::ContextLost => Failure::ContextLost,
                Severity::ProcessLost => Failure::ProcessLost,
            };
            (kind, error.to_string(), driver.name.as_str())
        }
    };
    let (call, code) = error.as_driver().map_or(("", 0), |driver| (driver.call, driver.code));
    // Each step that fails leaves its own exception pending, which then stands for this one.
    let _ = env.frame(|| {
        env.check()?;
        let signature = c"(ILjava/lang/String;Ljava/lang/String;Ljava/lang/String;I)Ljava/lang/RuntimeException;";
        let (class, method) = env.static_method(UPCALLS, c"failure", signature)?;
        let text = |text: &str| text.into_java(env).map(|l| jvalue { l });
        let arguments = [jvalue { i: kind as i32 }, text(&message)?, text(call)?, text(detail)?, jvalue { i: code }];
        // SAFETY: the arguments match the signature.
        let exception = unsafe { jni!(env, CallStaticObjectMethodA, class, method, arguments.as_ptr()) };
        env.check()?;
        // SAFETY: the method returns an exception, never null.
        unsafe { jni!(env, Throw, exception) };
        Ok(std::ptr::null_mut())
    });
}
