//! Pinned host memory that users hold.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use ferrogpu_device::pinned::{Pages, Pinned};
use ferrogpu_device::runtime::Kind;
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Result, host_use};
use parking_lot::Mutex;

use crate::Gpu;
use crate::order::Resource;
use crate::pool::making_room;

pub struct PinnedMemory {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) resource: Resource,
    pages: Arc<Pages>,
    bytes: usize,
    pinned: Option<Pinned>,
}

/// A context's pinned memory by address, so that a buffer that views some is copied without staging.
#[derive(Default)]
pub(crate) struct Registry(Mutex<BTreeMap<usize, Weak<PinnedMemory>>>);

impl PinnedMemory {
    pub fn new(gpu: &Arc<Gpu>, bytes: usize, waiter: &Waiter) -> Result<Arc<Self>> {
        // Pinning touches every page.
        let pinned =
            making_room(waiter, || host_use::promise(bytes).and_then(|_room| gpu.runtime.clone().pin(bytes.max(1))))?;
        // SAFETY: the pages are new, so nothing else uses them.
        unsafe { pinned.address().write_bytes(0, bytes) };
        let pages = pinned.pages().clone();
        let memory = Arc::new(Self {
            gpu: gpu.clone(),
            resource: Resource::new(&gpu.context.order),
            pages,
            bytes,
            pinned: Some(pinned),
        });
        gpu.pinned.0.lock().insert(memory.pages.address() as usize, Arc::downgrade(&memory));
        Ok(memory)
    }

    /// The pinned memory of `gpu` that holds all of these bytes, and their offset in it.
    pub(crate) fn containing(gpu: &Gpu, address: usize, bytes: usize) -> Option<(Arc<Self>, usize)> {
        let (start, memory) =
            gpu.pinned.0.lock().range(..=address).next_back().map(|(&at, memory)| (at, memory.clone()))?;
        memory
            .upgrade()
            .filter(|memory| address - start + bytes <= memory.bytes)
            .map(|memory| (memory, address - start))
    }

    pub fn pages(&self) -> &Arc<Pages> {
        &self.pages
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        self.gpu.pinned.0.lock().remove(&(self.pages.address() as usize));
        self.gpu.context.release(self.pinned.take(), Kind::Buffer, self.bytes, self.resource.pending());
    }
}
