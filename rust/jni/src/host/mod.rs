//! Java arrays and direct buffers as host memory for the transfer engine.
//!
//! Each copying thread holds an array critical by itself, for one block. So a garbage collection waits microseconds
//! at most, whatever the driver does.

mod regions;
mod sections;
mod threads;

use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{Block, HostMemory};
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
        if direct.is_none() && !sections::is_prepared() {
            regions::prepare(env)?;
            sections::prepare(env)?;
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
            let truce = sections::truce_left();
            if sections::are_direct() && truce.is_zero() {
                return sections::copy(&env, array, block);
            }
            let element = Element::of(&env, array)?;
            // A region rewrites all of an element, and a neighbouring block may be in a section on the rest of it.
            if sections::are_direct() && block.runs().any(|run| element.is_split_by(&run)) {
                std::thread::sleep(truce);
                return sections::copy(&env, array, block);
            }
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
