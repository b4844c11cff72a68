//! What a Java `Pointer` is to a call.

use ferrogpu_device::Error;
use ferrogpu_transfer::HostMemory;

use crate::Outcome;

/// A place in native memory, a Java array or a direct buffer.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    /// The parameter's name, for messages.
    pub name: &'static str,
    /// The array or buffer, whose length is `capacity`.
    pub java: Option<&'a dyn HostMemory>,
    pub read_only: bool,
    /// The address from which `offset` counts in native memory.
    pub base: u64,
    pub offset: i64,
    /// The bytes that exist from offset 0 on, if that is known.
    pub capacity: Option<usize>,
}

/// Memory that a call reads.
pub type Source<'a> = Memory<'a>;
/// Memory that a call writes.
pub type Destination<'a> = Memory<'a>;

/// The struct that describes a copy, with what its two host pointers point to.
pub struct Hosts<'a, T> {
    /// The call's own copy of the struct. Its enums may hold any integer.
    pub description: *mut T,
    pub from: Source<'a>,
    pub to: Destination<'a>,
}

/// A new allocation that `Pointer.getByteBuffer` can show.
#[repr(C)]
pub struct HostAllocation {
    pub address: u64,
    pub bytes: usize,
}

/// The same, for a `CUdeviceptr`.
pub type ManagedAllocation = HostAllocation;

impl Memory<'_> {
    pub(crate) const fn native(address: u64) -> Self {
        Self { name: "", java: None, read_only: false, base: address, offset: 0, capacity: None }
    }

    pub(crate) fn advanced(self, bytes: usize) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }

    /// Refuses a call that would touch `bytes` bytes from here on, if fewer exist.
    #[inline]
    pub(crate) fn check_range(&self, bytes: usize) -> Outcome {
        let Self { name, offset, capacity: Some(capacity), .. } = *self else { return Ok(()) };
        if usize::try_from(offset).ok().and_then(|start| start.checked_add(bytes)).is_some_and(|end| end <= capacity) {
            return Ok(());
        }
        let bytes = bytes as i64;
        let message = format!("The call needs {bytes} bytes from offset {offset} of '{name}', which has {capacity}");
        Err(Error::argument(message).into())
    }

    #[inline]
    pub(crate) fn check_writable(&self) -> Outcome {
        if self.read_only {
            return Err(Error::argument(format!("'{}' points to a read-only buffer", self.name)).into());
        }
        Ok(())
    }

    /// `None` for a Java array, which the collector may move.
    #[inline]
    pub(crate) fn address(&self) -> Option<u64> {
        let base = self.java.map_or(Some(self.base), |java| java.fixed_address().map(|start| start as u64))?;
        Some(base.wrapping_add_signed(self.offset))
    }

    /// The address, for a call after which the driver keeps it.
    pub(crate) fn lasting_address(&self) -> Outcome<u64> {
        self.address().ok_or_else(|| {
            let needed = "must point to native memory or a direct buffer: a Java array has no lasting address";
            Error::argument(format!("'{}' {needed}", self.name)).into()
        })
    }
}
