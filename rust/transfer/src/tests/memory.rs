use ferrogpu_device::Result;

use crate::{Block, HostMemory};

/// Host memory that stays where it is.
pub struct FixedMemory {
    address: usize,
    bytes: usize,
}

impl FixedMemory {
    /// # Safety
    /// The bytes must stay valid for as long as this lives.
    pub unsafe fn new(address: *mut u8, bytes: usize) -> Self {
        Self { address: address as usize, bytes }
    }
}

impl HostMemory for FixedMemory {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        Some(self.address as *mut u8)
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        // SAFETY: the caller vouches for the block.
        unsafe { block.copy_at(self.address as *mut u8) };
        Ok(())
    }
}
