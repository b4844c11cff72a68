//! What kind of memory an address is in.

use std::ffi::c_void;

use ferrogpu_cuda::Driver;
use ferrogpu_cuda::sys::CUmemorytype;
use ferrogpu_cuda::sys::CUpointer_attribute::{self, *};

use crate::outcome::{Outcome, check};

/// Asks for several attributes in one call. Each is zero for memory that the driver doesn't know.
pub fn attributes<const N: usize>(driver: &Driver, address: u64, keys: [CUpointer_attribute; N]) -> Outcome<[u64; N]> {
    let (mut keys, mut values) = (keys.map(|key| key as u32), [0u64; N]);
    let mut places = values.each_mut().map(|value| std::ptr::from_mut(value).cast::<c_void>());
    // SAFETY: the address is only looked up. Callers ask for numbers, which fill the low bytes of a value at most.
    check(unsafe { driver.cuPointerGetAttributes(N as u32, keys.as_mut_ptr(), places.as_mut_ptr(), address) })?;
    Ok(values)
}

pub struct Traits([u64; 3]);

impl Traits {
    pub fn of(driver: &Driver, address: u64) -> Outcome<Self> {
        let keys =
            [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS];
        attributes(driver, address, keys).map(Self)
    }

    pub fn known(&self) -> bool {
        self.0[0] != 0
    }

    /// Pinned or registered host memory.
    pub fn on_host(&self) -> bool {
        self.0[0] == CUmemorytype::CU_MEMORYTYPE_HOST as u64
    }

    pub fn managed(&self) -> bool {
        self.0[1] != 0
    }

    pub fn has_sync_memops(&self) -> bool {
        self.0[2] != 0
    }
}
