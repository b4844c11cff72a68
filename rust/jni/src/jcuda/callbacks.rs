//! The functions through which the driver calls Java. A callback is a number, whose high bits choose the Java
//! dispatcher: each class loader that holds the drop-in has its own.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use ferrogpu_device::Result;
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVM, JavaVMAttachArgs, jmethodID, jvalue, jweak};
use parking_lot::RwLock;

use crate::convert::Object;
use crate::env::{Env, jni};

const DISPATCHER_SHIFT: u32 = 44;

/// The argument that tells the dispatcher to forget a callback.
const RELEASE: i64 = i64::MIN;

/// A `LongBinaryOperator` of callback and argument. It is held weakly, so that its class loader can go.
#[derive(Clone, Copy)]
struct Dispatcher {
    vm: *mut JavaVM,
    object: jweak,
    method: jmethodID,
}

// SAFETY: JNI lets every thread use the VM, a weak global reference and a method ID.
unsafe impl Send for Dispatcher {}
// SAFETY: as above.
unsafe impl Sync for Dispatcher {}

static DISPATCHERS: RwLock<Vec<Dispatcher>> = RwLock::new(Vec::new());

thread_local! {
    /// The occupancy callback gets no user data, but runs on the thread that asked.
    static OCCUPANCY: Cell<i64> = const { Cell::new(0) };
}

/// Returns the number from which this dispatcher's callbacks count.
pub fn add_dispatcher(env: &Env, operator: Object) -> Result<i64> {
    let class = env.class(c"java/util/function/LongBinaryOperator")?;
    let mut vm = null_mut();
    // SAFETY: the class and the object are live, and the texts are C strings.
    let dispatcher = unsafe {
        jni!(env, GetJavaVM, &mut vm);
        let method = env.made(jni!(env, GetMethodID, class, c"applyAsLong".as_ptr(), c"(JJ)J".as_ptr()))?;
        Dispatcher { vm, method, object: env.made(jni!(env, NewWeakGlobalRef, operator.0))? }
    };
    let mut all = DISPATCHERS.write();
    all.push(dispatcher);
    Ok((all.len() as i64 - 1) << DISPATCHER_SHIFT)
}

pub fn select_occupancy(id: i64) {
    OCCUPANCY.set(id);
}

pub extern "system" fn host_function(id: *mut c_void) {
    dispatch(id as i64, 0);
}

pub extern "system" fn stream_callback(_stream: *mut c_void, status: i32, id: *mut c_void) {
    dispatch(id as i64, status.into());
}

pub extern "system" fn release(id: *mut c_void) {
    dispatch(id as i64, RELEASE);
}

pub extern "system" fn occupancy(block_size: i32) -> usize {
    let id = OCCUPANCY.get();
    let bytes = dispatch(id, block_size.into());
    // The callback may have asked a question of its own.
    OCCUPANCY.set(id);
    bytes as usize
}

fn dispatch(id: i64, argument: i64) -> i64 {
    let Some(dispatcher) = DISPATCHERS.read().get((id >> DISPATCHER_SHIFT) as usize).copied() else { return 0 };
    let vm = dispatcher.vm;
    let mut raw = null_mut();
    // SAFETY: the VM outlives the library's use, and the environment stays on this thread.
    unsafe {
        let functions = &(**vm).v1_4;
        if (functions.GetEnv)(vm, &mut raw, JNI_VERSION_1_8) == JNI_OK {
            return dispatcher.call(&Env::new(raw.cast()), id, argument);
        }
        let name = c"CUDA callback".as_ptr().cast_mut();
        let mut attach = JavaVMAttachArgs { version: JNI_VERSION_1_8, name, group: null_mut() };
        if (functions.AttachCurrentThreadAsDaemon)(vm, &mut raw, (&raw mut attach).cast()) != JNI_OK {
            return 0;
        }
        let result = dispatcher.call(&Env::new(raw.cast()), id, argument);
        // At once: the driver joins its threads at exit, when a thread that tries to detach would block for ever.
        (functions.DetachCurrentThread)(vm);
        result
    }
}

impl Dispatcher {
    fn call(self, env: &Env, id: i64, argument: i64) -> i64 {
        // SAFETY: the method is the object's and takes two longs. The local reference is null once the object is gone.
        unsafe {
            let object = jni!(env, NewLocalRef, self.object);
            if object.is_null() {
                return 0;
            }
            let arguments = [jvalue { j: id }, jvalue { j: argument }];
            let result = jni!(env, CallLongMethodA, object, self.method, arguments.as_ptr());
            // Java logs a callback's exceptions, so this is a failure of the logging. Describing it also clears it.
            let failed = env.check().inspect_err(|_| jni!(env, ExceptionDescribe)).is_err();
            jni!(env, DeleteLocalRef, object);
            if failed { 0 } else { result }
        }
    }
}
