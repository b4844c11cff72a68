//! Java arrays and direct buffers as host memory for the transfer engine.
//!
//! Each copying thread holds an array critical by itself, for one block. So a garbage collection waits microseconds
//! at most, whatever the driver does.

mod booleans;
mod regions;
mod rows;
mod sections;
mod shared;
mod threads;

pub use booleans::Booleans;
use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{Block, HostMemory};
use regions::Element;
pub use rows::JavaRows;
use shared::SharedObject;

use crate::convert::Object;
use crate::env::{Env, jni};

pub struct JavaMemory<'a> {
    object: SharedObject<'a>,
    bytes: usize,
    direct: Option<*mut u8>,
}

// SAFETY: a direct buffer's address is the same on every thread.
unsafe impl Sync for JavaMemory<'_> {}

/// Must precede a copy with an array. It allocates, so it runs where an exception reaches the caller.
#[inline]
fn prepare(env: &Env) -> Result<()> {
    if !sections::is_prepared() {
        regions::prepare(env)?;
        sections::prepare(env)?;
    }
    Ok(())
}

impl<'a> JavaMemory<'a> {
    /// # Safety
    /// `object` must be a primitive array of at least `bytes` bytes, or if `direct`, a direct buffer at whose address so
    /// many lie.
    pub unsafe fn new(env: &'a Env, object: Object, bytes: usize, direct: bool) -> Result<Self> {
        // SAFETY: the reference is live.
        let direct = direct.then(|| unsafe { jni!(env, GetDirectBufferAddress, object.0) }.cast::<u8>());
        match direct {
            Some(address) if bytes > 0 && address.is_null() => {
                return Err(Error::argument("the buffer has no address"));
            }
            Some(_) => {}
            None => prepare(env)?,
        }
        Ok(Self { object: SharedObject::new(env, object), bytes, direct })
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
        if self.direct.is_some() { Ok(()) } else { self.object.share() }
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        // SAFETY: the block fits this memory, and the reference and the environment both suit this thread.
        unsafe {
            if let Some(address) = self.direct {
                block.copy_at(address);
                return Ok(());
            }
            let (env, array) = self.object.get()?;
            let is_split = || Element::of(&env, array).map(|element| block.runs().any(|run| element.is_split_by(&run)));
            if sections::visit(&env, &[array], block.direction(), is_split, |starts| block.copy_at(starts[0]))? {
                return Ok(());
            }
            let element = Element::of(&env, array)?;
            block.runs().try_for_each(|run| element.copy(&env, array, block.direction(), run))
        }
    }
}
