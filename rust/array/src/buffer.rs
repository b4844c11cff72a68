//! Elements in device memory.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_engine::{Footprint, Memory, Region};

use crate::layout::Layout;
use crate::{Arrays, DType};

#[derive(Clone)]
pub(crate) struct Buffer {
    pub memory: Arc<Memory>,
    pub dtype: DType,
    /// Where element 0 lies in the memory, in elements. It is negative if the memory holds only later ones, as the copy of
    /// an overwritten part does.
    pub start: i64,
    pub length: i64,
}

impl Buffer {
    /// All of a memory.
    pub fn over(memory: Arc<Memory>, dtype: DType) -> Self {
        Self { length: (memory.bytes() / dtype.bytes()) as i64, memory, dtype, start: 0 }
    }

    /// The bytes of its memory that hold `count` elements from `first`.
    pub fn bytes(&self, first: i64, count: i64) -> Range<usize> {
        let start = if count == 0 { 0 } else { (self.start + first) as usize * self.dtype.bytes() };
        start..start + count as usize * self.dtype.bytes()
    }

    /// The bytes of its memory that hold any of its elements.
    pub fn all_bytes(&self) -> Range<usize> {
        let byte = |element: i64| (element.max(0) as usize * self.dtype.bytes()).min(self.memory.bytes());
        byte(self.start)..byte(self.start + self.length)
    }

    /// The bytes of its memory that hold a view which isn't empty.
    pub fn footprint(&self, view: &Layout) -> Footprint {
        view.footprint(self.start, self.dtype)
    }

    pub fn region(&self, first: i64, count: i64) -> Result<Region<'_>> {
        Region::of_range(&self.memory, self.bytes(first, count))
    }

    /// The same bytes as elements that are no larger.
    pub fn reinterpreted(&self, dtype: DType) -> Self {
        let parts = (self.dtype.bytes() / dtype.bytes()) as i64;
        Self { memory: self.memory.clone(), dtype, start: self.start * parts, length: self.length * parts }
    }
}

impl Arrays<'_> {
    /// Unless it is to hold `zeros`, the caller writes every byte that is later read.
    pub(crate) fn allocate_bytes(&self, bytes: usize, zeros: bool) -> Result<Arc<Memory>> {
        Memory::for_collector(&self.device.gpu, bytes, zeros, self.waiter)
    }

    pub(crate) fn allocate(&self, dtype: DType, length: i64, zeros: bool) -> Result<Buffer> {
        self.check_supports(dtype)?;
        Ok(Buffer::over(self.allocate_bytes(length as usize * dtype.bytes(), zeros)?, dtype))
    }
}
