//! Linear device memory. Types and slices are Java's business; this checks bytes.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::backend::RawBuffer;
use ferrogpu_device::host_use::HostUse;
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};

use crate::line::Line;
use crate::pool::Block;
use crate::usage::{Access, Usage};
use crate::zeroing::Zeroing;
use crate::{Gpu, Program, Stream};

pub struct Memory {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) buffer: RawBuffer,
    bytes: usize,
    origin: Origin,
    pub(crate) zeroing: Zeroing,
    _host_use: Option<HostUse>,
}

enum Origin {
    Pooled(Box<Block>),
    Global(Arc<Program>),
    /// Empty, or owned by other code.
    Unowned(Usage),
}

impl Memory {
    pub fn new(gpu: &Arc<Gpu>, bytes: usize, waiter: &Waiter) -> Result<Self> {
        Self::pooled(gpu, bytes, false, waiter)
    }

    pub(crate) fn pooled(gpu: &Arc<Gpu>, bytes: usize, idle: bool, waiter: &Waiter) -> Result<Self> {
        if bytes == 0 {
            return Ok(Self::at(gpu, 0, 0, Origin::Unowned(Usage::default())));
        }
        let block = gpu.pool.take(bytes, idle, waiter)?;
        Ok(Self::at(gpu, block.buffer.raw().value, bytes, Origin::Pooled(block)))
    }

    pub(crate) fn global(program: &Arc<Program>, address: u64, bytes: usize) -> Self {
        Self::at(&program.gpu, address, bytes, Origin::Global(program.clone()))
    }

    /// CUDA memory that other code owns.
    ///
    /// # Safety
    /// It must outlive this object and the work queued on it.
    pub unsafe fn borrowed(gpu: &Arc<Gpu>, address: u64, bytes: usize) -> Result<Self> {
        gpu.borrowing()?.check_allocated(address, bytes)?;
        Ok(Self::at(gpu, address, bytes, Origin::Unowned(Usage::default())))
    }

    fn at(gpu: &Arc<Gpu>, buffer: u64, bytes: usize, origin: Origin) -> Self {
        let zeroing = Zeroing::new(matches!(origin, Origin::Pooled(_)));
        Self { gpu: gpu.clone(), buffer: RawBuffer(buffer), bytes, origin, zeroing, _host_use: gpu.host_use(bytes) }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The `CUdeviceptr` or `cl_mem`, once all work queued on it is done, since other code can't know of that work.
    pub fn expose(&self, stream: &Stream, waiter: &Waiter) -> Result<u64> {
        self.gpu.check_owns(&stream.gpu, "stream")?;
        self.initialise(&stream.line)?;
        waiter.until(|| self.usage().is_idle())?;
        Ok(self.buffer.0)
    }

    #[inline]
    pub(crate) fn range(&self, offset: usize, bytes: usize) -> Result<Range<usize>> {
        match offset.checked_add(bytes) {
            Some(end) if end <= self.bytes => Ok(offset..end),
            _ => Err(Error::argument(format!("{bytes} bytes at offset {offset} don't fit memory of {}", self.bytes))),
        }
    }

    #[inline]
    pub(crate) fn usage(&self) -> &Usage {
        match &self.origin {
            Origin::Pooled(block) => &block.usage,
            Origin::Global(program) => &program.globals,
            Origin::Unowned(usage) => usage,
        }
    }

    #[inline]
    pub(crate) fn access(&self, range: Range<usize>, write: bool) -> Access<'_> {
        Access { usage: self.usage(), range, write }
    }

    #[inline]
    pub(crate) fn initialise(&self, line: &Arc<Line>) -> Result<()> {
        self.zeroing.ensure(|| self.queue_fill(line, 0..self.bytes, &[0]))
    }

    /// Runs `work`, which writes that many bytes, on memory that has been cleared unless that is all of them.
    pub(crate) fn initialised<T>(
        &self,
        line: &Arc<Line>,
        written: usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.zeroing.around(written == self.bytes, || self.initialise(line).and_then(|()| work()))
    }

    /// Sets each element of `element_bytes` bytes in the range to the low bytes of `bits`.
    pub fn fill(
        &self,
        stream: &Stream,
        range: Range<usize>,
        bits: u64,
        element_bytes: usize,
        waiter: &Waiter,
    ) -> Result<()> {
        self.gpu.check_owns(&stream.gpu, "stream")?;
        let range = self.range(range.start, range.len())?;
        let whole = |bytes: usize| bytes.is_multiple_of(element_bytes);
        if ![1, 2, 4, 8].contains(&element_bytes) || !whole(range.start) || !whole(range.end) {
            return Err(Error::argument(format!("bytes {range:?} are not whole elements of {element_bytes} bytes")));
        }
        if range.is_empty() {
            return Ok(());
        }
        stream.line.pace(waiter)?;
        self.initialised(&stream.line, range.len(), || {
            self.queue_fill(&stream.line, range, &bits.to_le_bytes()[..element_bytes])
        })
    }

    fn queue_fill(&self, line: &Arc<Line>, range: Range<usize>, pattern: &[u8]) -> Result<()> {
        // Drivers fill faster with a longer pattern, and PoCL's speed is in proportion to it.
        let repeated: [u8; 8] = std::array::from_fn(|index| pattern[index % pattern.len()]);
        let pattern = if (range.start | range.end).is_multiple_of(8) { &repeated } else { pattern };
        // SAFETY: the callers have checked the range against this memory.
        line.submit([self.access(range.clone(), true)], |queue| unsafe {
            self.gpu.runtime.fill(queue, self.buffer, range.start, range.len(), pattern)
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Origin::Pooled(block) = std::mem::replace(&mut self.origin, Origin::Unowned(Usage::default())) {
            self.gpu.pool.put(block);
        }
    }
}
