use ferrogpu_device::pinned::Pages;
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Gpu, PinnedMemory};

use crate::convert::Object;
use crate::env::{Env, jni};
use crate::handles::{Handle, Held};

pub fn allocate(env: &Env, gpu: Held<Gpu>, bytes: usize) -> Result<Handle> {
    gpu.handle.adopt(env.waiting(|waiter| PinnedMemory::new(&gpu, bytes, waiter))?)
}

/// A handle that keeps the pages mapped, whatever is closed meanwhile.
pub fn pages(memory: Held<PinnedMemory>) -> Handle {
    Handle::unowned(memory.pages().clone())
}

/// A direct `ByteBuffer`. Java keeps `pages` open for as long as that is reachable.
pub fn view(env: &Env, pages: Held<Pages>, offset: usize, bytes: usize) -> Result<Object> {
    if offset + bytes > pages.bytes() {
        return Err(Error::argument("the view doesn't fit the pinned memory"));
    }
    // SAFETY: the range lies within the pages.
    env.made(unsafe { jni!(env, NewDirectByteBuffer, pages.address().add(offset).cast(), bytes as i64) }).map(Object)
}
