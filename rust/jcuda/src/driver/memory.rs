//! Memory that the host can see.

use crate::outcome::{Outcome, check, driver};
use crate::pointers::{HostAllocation, ManagedAllocation, Source};

/// Allocates pinned host memory, which `getByteBuffer` then shows.
pub fn cuMemAllocHost(pp: &mut HostAllocation, bytesize: usize) -> Outcome {
    pp.bytes = bytesize;
    // SAFETY: writes one address.
    check(unsafe { driver()?.cuMemAllocHost((&raw mut pp.address).cast(), bytesize) })
}

/// Allocates pinned host memory, which `getByteBuffer` then shows.
pub fn cuMemHostAlloc(pp: &mut HostAllocation, bytesize: usize, Flags: u32) -> Outcome {
    pp.bytes = bytesize;
    // SAFETY: writes one address.
    check(unsafe { driver()?.cuMemHostAlloc((&raw mut pp.address).cast(), bytesize, Flags) })
}

/// Allocates managed memory, which `getByteBuffer` then shows.
pub fn cuMemAllocManaged(dptr: &mut ManagedAllocation, bytesize: usize, flags: u32) -> Outcome {
    dptr.bytes = bytesize;
    // SAFETY: writes one address.
    check(unsafe { driver()?.cuMemAllocManaged(&mut dptr.address, bytesize, flags) })
}

/// Pins native memory or a direct buffer. Keep the buffer reachable until it is unregistered.
pub unsafe fn cuMemHostRegister(p: Source, bytesize: usize, Flags: u32) -> Outcome {
    p.check_range(bytesize)?;
    // SAFETY: the memory has that many bytes, and doesn't move.
    check(unsafe { driver()?.cuMemHostRegister(p.lasting_address()? as _, bytesize, Flags) })
}
