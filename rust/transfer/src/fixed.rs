//! Host memory that stays where it is.

use std::marker::PhantomData;

use ferrogpu_device::Result;

use crate::{Block, HostMemory};

pub struct FixedMemory<'a> {
    address: usize,
    bytes: usize,
    _borrowed: PhantomData<&'a mut [u8]>,
}

impl<'a> FixedMemory<'a> {
    pub fn of(bytes: &'a mut [u8]) -> Self {
        Self { address: bytes.as_mut_ptr() as usize, bytes: bytes.len(), _borrowed: PhantomData }
    }
}

impl HostMemory for FixedMemory<'_> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        Some(self.address as *mut u8)
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        // SAFETY: the block fits these bytes, which are borrowed and so stay where they are.
        unsafe { block.copy_at(self.address as *mut u8) };
        Ok(())
    }
}
