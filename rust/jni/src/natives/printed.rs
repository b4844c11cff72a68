//! What kernels print.

use ferrogpu_device::Result;
use ferrogpu_dylib::printed;

use crate::env::{Env, jni};

/// Java's own output goes on to where it went, since a notebook shows that already.
pub fn capture(env: &Env) -> Result<()> {
    let class = env.class(c"java/io/FileDescriptor")?;
    // SAFETY: the class was just found, and each field is used with the type that it was found by.
    unsafe {
        let out =
            env.made(jni!(env, GetStaticFieldID, class, c"out".as_ptr(), c"Ljava/io/FileDescriptor;".as_ptr()))?;
        let number = env.made(jni!(env, GetFieldID, class, c"fd".as_ptr(), c"I".as_ptr()))?;
        let (out, original) = (jni!(env, GetStaticObjectField, class, out), printed::capture()?);
        jni!(env, SetIntField, out, number, original);
    }
    Ok(())
}

pub fn take() -> Vec<u8> {
    printed::take()
}
