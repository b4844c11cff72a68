//! Attaches the transfer engine's threads to the JVM, as daemons, for as long as they live.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{ThreadHooks, set_thread_hooks};
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVM, JavaVMAttachArgs, jint};

use crate::env::Env;

static VM: AtomicPtr<JavaVM> = AtomicPtr::new(null_mut());

/// Calls a function of the JVM. Needs an `unsafe` block.
macro_rules! vm {
    ($function:ident $(, $argument:expr)*) => {{
        let vm = VM.load(Acquire);
        ((**vm).v1_4.$function)(vm $(, $argument)*)
    }};
}

/// The JVM calls this as it loads the library, and so before any copy can start a thread.
#[unsafe(no_mangle)]
extern "system" fn JNI_OnLoad(vm: *mut JavaVM, _: *mut c_void) -> jint {
    VM.store(vm, Release);
    set_thread_hooks(ThreadHooks { start: attach, stop: detach });
    JNI_VERSION_1_8
}

/// The environment of this thread, which is a Java thread or one of the engine's.
pub fn env() -> Result<Env> {
    let mut env: *mut c_void = null_mut();
    // SAFETY: writes one pointer, which then belongs to this thread.
    unsafe {
        match vm!(GetEnv, &mut env, JNI_VERSION_1_8) {
            JNI_OK => Ok(Env::new(env.cast())),
            _ => Err(Error::state("the JVM is shutting down")),
        }
    }
}

fn attach() -> bool {
    let name = c"ferrogpu-copy".as_ptr().cast_mut();
    let (mut env, mut arguments) = (null_mut(), JavaVMAttachArgs { version: JNI_VERSION_1_8, name, group: null_mut() });
    // SAFETY: the arguments are live during the call, which only reads the name.
    unsafe { vm!(AttachCurrentThreadAsDaemon, &mut env, (&raw mut arguments).cast()) == JNI_OK }
}

fn detach() {
    // SAFETY: the thread has no Java frames.
    unsafe { vm!(DetachCurrentThread) };
}
