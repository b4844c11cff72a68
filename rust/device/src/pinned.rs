//! Host memory that a device reads and writes directly.

use std::any::Any;
use std::sync::Arc;

use crate::host_use::HostUse;

/// Page-locked host memory. Dropping it ends the device's access, so no copy may be in flight then.
pub struct Pinned {
    /// Declared first, so that the driver lets go of the pages before they are freed.
    _registration: Option<Box<dyn Any + Send + Sync>>,
    pages: Arc<Pages>,
}

/// The pages behind a [`Pinned`]. The host can use them for as long as this lives, whatever becomes of the device.
pub struct Pages {
    address: usize,
    bytes: usize,
    _owner: Box<dyn Any + Send + Sync>,
    _use: HostUse,
}

impl Pinned {
    /// # Safety
    /// `bytes` bytes at `address` must stay readable and writable until `owner` is dropped.
    pub unsafe fn new(
        address: *mut u8,
        bytes: usize,
        owner: Box<dyn Any + Send + Sync>,
        registration: Option<Box<dyn Any + Send + Sync>>,
    ) -> Self {
        let pages = Arc::new(Pages { address: address as usize, bytes, _owner: owner, _use: HostUse::new(bytes) });
        Self { _registration: registration, pages }
    }

    pub fn pages(&self) -> &Arc<Pages> {
        &self.pages
    }

    pub fn address(&self) -> *mut u8 {
        self.pages.address()
    }

    pub fn bytes(&self) -> usize {
        self.pages.bytes
    }
}

impl Pages {
    pub fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
