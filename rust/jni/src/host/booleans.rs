//! The JVM takes a boolean to be 0 or 1, and a kernel may have written any byte.

use std::slice;

use ferrogpu_device::Result;
use ferrogpu_transfer::{Block, Direction, HostMemory, Run};

/// Host memory that is given only zeros and ones.
pub struct Booleans<'a>(pub &'a dyn HostMemory);

impl HostMemory for Booleans<'_> {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        None
    }

    fn share(&self) -> Result<()> {
        self.0.share()
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        // SAFETY: the block fits the memory, and a download's packed bytes have been written.
        unsafe {
            let packed = |run: &Run| slice::from_raw_parts(run.packed, run.bytes);
            let is_tidy = |run: Run| packed(&run).iter().fold(0, |bits, byte| bits | byte) <= 1;
            if block.direction() == Direction::Upload || block.runs().all(is_tidy) {
                return self.0.copy(block);
            }
            // The packed bytes may be the device's own memory, which must stay as it is.
            block.runs().try_for_each(|run| {
                let mut tidy: Vec<u8> = packed(&run).iter().map(|&byte| byte.min(1)).collect();
                self.0.exchange(Direction::Download, run.offset, tidy.as_mut_ptr(), run.bytes)
            })
        }
    }
}
