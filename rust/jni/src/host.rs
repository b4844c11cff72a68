//! Java arrays and direct buffers as host memory for the transfer engine.

use ferrogpu_core::transfer::HostMemory;
use ferrogpu_core::{Error, Result};

use crate::convert::Object;
use crate::env::{Env, jni};

pub struct JavaMemory<'a> {
    env: &'a Env,
    object: Object,
    bytes: usize,
    direct: Option<*mut u8>,
}

impl<'a> JavaMemory<'a> {
    /// # Safety
    /// `object` must be a direct buffer if `direct`, else a primitive array, of at least `bytes` bytes.
    pub unsafe fn new(env: &'a Env, object: Object, bytes: usize, direct: bool) -> Result<Self> {
        // SAFETY: the reference is live.
        let direct = direct.then(|| unsafe { jni!(env, GetDirectBufferAddress, object.0) }.cast::<u8>());
        if bytes > 0 && direct.is_some_and(<*mut u8>::is_null) {
            return Err(Error::argument("the buffer has no address"));
        }
        Ok(Self { env, object, bytes, direct })
    }
}

impl HostMemory for JavaMemory<'_> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        self.direct
    }

    fn hold(&self, visit: &mut dyn FnMut(*mut u8)) -> Result<()> {
        if let Some(address) = self.direct {
            visit(address);
            return Ok(());
        }
        // SAFETY: the object is a primitive array, and `visit` calls neither the JVM nor a driver that may wait.
        unsafe {
            let address =
                self.env.made(jni!(self.env, GetPrimitiveArrayCritical, self.object.0, std::ptr::null_mut()))?;
            visit(address.cast());
            jni!(self.env, ReleasePrimitiveArrayCritical, self.object.0, address, 0);
        }
        Ok(())
    }
}
