//! A reference that the copying threads can use beside the thread that owns it.

use std::sync::OnceLock;

use ferrogpu_device::Result;
use jni::sys::jobject;

use super::threads;
use crate::convert::Object;
use crate::env::{Env, jni};

pub struct SharedObject<'a> {
    env: &'a Env,
    local: Object,
    /// Made only once other threads take part.
    global: OnceLock<Object>,
}

// SAFETY: other threads come only after `share`, and then use the global reference and their own environments.
unsafe impl Sync for SharedObject<'_> {}

impl<'a> SharedObject<'a> {
    pub fn new(env: &'a Env, local: Object) -> Self {
        Self { env, local, global: OnceLock::new() }
    }

    /// The owner's thread calls this before any other calls [`get`](Self::get).
    pub fn share(&self) -> Result<()> {
        if self.global.get().is_none() {
            // SAFETY: this is the owner's thread, where the local reference is live.
            let global = unsafe { jni!(self.env, NewGlobalRef, self.local.0) };
            let _ = self.global.set(Object(self.env.made(global)?));
        }
        Ok(())
    }

    /// The calling thread's environment, and a reference that is live there.
    #[inline]
    pub fn get(&self) -> Result<(Env, jobject)> {
        match self.global.get() {
            Some(global) => Ok((threads::env()?, global.0)),
            // SAFETY: until the object is shared, only the owner's thread calls.
            None => Ok((unsafe { Env::new(self.env.raw()) }, self.local.0)),
        }
    }
}

impl Drop for SharedObject<'_> {
    fn drop(&mut self) {
        if let Some(global) = self.global.get() {
            // SAFETY: the reference is this object's own, and the transfer is over.
            unsafe { jni!(self.env, DeleteGlobalRef, global.0) };
        }
    }
}
