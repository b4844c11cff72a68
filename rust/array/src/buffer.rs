//! The memory of arrays, and the count that tells a garbage collector when to look for forgotten ones.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::Result;
use ferrogpu_engine::{Access, Memory, Region};

use crate::{Arrays, DType};

/// Elements in device memory, without gaps.
#[derive(Clone)]
pub(crate) struct Buffer {
    pub memory: Arc<Memory>,
    pub dtype: DType,
    /// In elements. Only memory that a user gave starts anywhere but at 0.
    pub start: i64,
    pub length: i64,
    _charge: Option<Arc<Charge>>,
}

/// A whole device's memory, in the unit of [`HELD`]. Counting shares lets one number serve all devices.
const WHOLE: u64 = 1 << 32;
/// So much garbage is let be. A collection then costs less than the work that made the garbage.
const ALLOWANCE: u64 = WHOLE / 16;
/// Small buffers count as this much, since their number costs time and host memory.
const LEAST_CHARGE: u64 = ALLOWANCE / 4096;

static HELD: AtomicU64 = AtomicU64::new(0);
/// The least that has been held since the last collection, which is taken to be in use.
static IN_USE: AtomicU64 = AtomicU64::new(0);

struct Charge(u64);

impl Drop for Charge {
    fn drop(&mut self) {
        IN_USE.fetch_min(HELD.fetch_sub(self.0, Relaxed) - self.0, Relaxed);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pressure {
    None,
    /// A collection is due, unless collections are taking too much of the time.
    Some,
    High,
}

pub fn pressure() -> Pressure {
    let in_use = IN_USE.load(Relaxed);
    match HELD.load(Relaxed).saturating_sub(in_use) {
        grown if grown <= ALLOWANCE.max(in_use / 2) => Pressure::None,
        grown if grown <= (4 * ALLOWANCE).max(in_use) => Pressure::Some,
        _ => Pressure::High,
    }
}

/// Notes that all forgotten arrays have just been dropped.
pub fn collected() {
    IN_USE.store(HELD.load(Relaxed), Relaxed);
}

impl Buffer {
    pub fn over(memory: Arc<Memory>, dtype: DType, start: i64, length: i64) -> Self {
        Self { memory, dtype, start, length, _charge: None }
    }

    /// The bytes of its memory that hold `count` elements from `first`.
    pub fn bytes(&self, first: i64, count: i64) -> Range<usize> {
        let start = if count == 0 { 0 } else { (self.start + first) as usize * self.dtype.bytes() };
        start..start + count as usize * self.dtype.bytes()
    }

    /// The first so many elements.
    pub fn shortened(self, length: i64) -> Self {
        Self { length, ..self }
    }

    /// The device address of an element, on a back end that has addresses.
    pub fn address(&self, element: i64) -> u64 {
        self.memory.buffer().0 + self.bytes(element, 1).start as u64
    }

    pub fn access(&self, write: bool) -> Access {
        self.memory.access(self.bytes(0, self.length), write)
    }

    pub fn region(&self, first: i64, count: i64) -> Result<Region<'_>> {
        let bytes = self.bytes(first, count);
        Region::of_memory(&self.memory, bytes.start, bytes.len(), 1, bytes.len())
    }
}

impl Arrays<'_> {
    /// A buffer of which the caller writes every element that is later read.
    pub(crate) fn allocate(&self, dtype: DType, length: i64) -> Result<Buffer> {
        self.buffer(dtype, length, false)
    }

    pub(crate) fn allocate_zeros(&self, dtype: DType, length: i64) -> Result<Buffer> {
        self.buffer(dtype, length, true)
    }

    fn buffer(&self, dtype: DType, length: i64, zeros: bool) -> Result<Buffer> {
        self.check_supports(dtype)?;
        let (gpu, bytes) = (&self.device.gpu, length as usize * dtype.bytes());
        let memory =
            if zeros { Memory::new(gpu, bytes, self.waiter) } else { Memory::uninitialized(gpu, bytes, self.waiter) }?;
        // A processor's memory is shared with all else that runs, so it counts for more.
        let room = self.hardware().memory_bytes / if self.hardware().is_cpu { 4 } else { 1 };
        let share = ((bytes as f64 / room.max(1) as f64 * WHOLE as f64) as u64).max(LEAST_CHARGE);
        HELD.fetch_add(share, Relaxed);
        Ok(Buffer { _charge: Some(Arc::new(Charge(share))), ..Buffer::over(Arc::new(memory), dtype, 0, length) })
    }
}
