//! What the transfer engine needs from a driver. Handles here are raw: the layers above own them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::Result;
use crate::pinned::Pinned;
use crate::wait::Waiter;

/// A `CUstream` or `cl_command_queue`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawQueue(pub usize);

/// A `CUevent` or `cl_event`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawFence(pub usize);

/// A `CUdeviceptr` or the `cl_mem` of a buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawBuffer(pub u64);

/// A `CUarray` or the `cl_mem` of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawImage(pub usize);

/// The size of a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub row_bytes: usize,
    pub rows: usize,
    pub slices: usize,
}

impl Extent {
    pub fn flat(bytes: usize) -> Self {
        Self { row_bytes: bytes, rows: 1, slices: 1 }
    }

    pub fn bytes(self) -> usize {
        self.row_bytes * self.rows * self.slices
    }

    pub fn is_flat(self) -> bool {
        self.rows == 1 && self.slices == 1
    }

    /// The layout that leaves no gaps.
    pub fn packed(self) -> Pitch {
        Pitch { row: self.row_bytes, slice: self.row_bytes * self.rows }
    }

    /// Bytes from the first one copied to just past the last; `None` on overflow.
    pub fn span(self, pitch: Pitch) -> Option<usize> {
        if self.row_bytes == 0 || self.rows == 0 || self.slices == 0 {
            return Some(0);
        }
        let slices = (self.slices - 1).checked_mul(pitch.slice)?;
        (self.rows - 1).checked_mul(pitch.row)?.checked_add(slices)?.checked_add(self.row_bytes)
    }
}

/// Bytes from one row to the next, and from one slice to the next. `slice` is a multiple of `row`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pitch {
    pub row: usize,
    pub slice: usize,
}

/// Where a copy starts or lands.
#[derive(Debug, Clone, Copy)]
pub enum Place {
    Host {
        address: *mut u8,
        pitch: Pitch,
    },
    Buffer {
        buffer: RawBuffer,
        offset: usize,
        pitch: Pitch,
    },
    /// `origin` is bytes, rows and slices. A layer counts as a slice.
    Image {
        image: RawImage,
        origin: [usize; 3],
        texel_bytes: usize,
    },
}

impl Place {
    /// The place that lies the given bytes, rows and slices further on.
    pub fn advanced(mut self, [bytes, rows, slices]: [usize; 3]) -> Self {
        let distance = |pitch: Pitch| bytes + rows * pitch.row + slices * pitch.slice;
        match &mut self {
            Self::Host { address, pitch } => *address = address.wrapping_add(distance(*pitch)),
            Self::Buffer { offset, pitch, .. } => *offset += distance(*pitch),
            Self::Image { origin, .. } => *origin = [origin[0] + bytes, origin[1] + rows, origin[2] + slices],
        }
        self
    }
}

/// One driver context. Any thread may call.
///
/// # Safety
/// The unsafe methods need live handles of this context, and ranges that lie within them.
#[allow(clippy::missing_safety_doc)]
pub trait Backend: Send + Sync {
    /// Allocates page-locked host memory.
    fn pin(self: Arc<Self>, bytes: usize) -> Result<Pinned>;

    /// Queues a copy. Host memory must stay valid until a later fence is reached.
    unsafe fn copy(&self, queue: RawQueue, to: Place, from: Place, extent: Extent) -> Result<()>;

    /// Up to this size, a flat copy to a buffer may come from any host memory, which the driver reads before it returns.
    fn inline_bytes(&self) -> usize {
        0
    }

    /// Marks the work queued so far, and sends it to the device.
    unsafe fn fence(&self, queue: RawQueue, timed: bool) -> Result<RawFence>;

    /// Once this has said true, the host and all queues see what the work before the fence wrote.
    unsafe fn reached(&self, fence: RawFence) -> Result<bool>;

    /// Waits for a fence, however long that takes.
    unsafe fn block(&self, fence: RawFence) -> Result<()> {
        // SAFETY: the fence is live for the whole call.
        Waiter::PATIENT.until(self.shares_host_memory(), || unsafe { self.reached(fence) })
    }

    /// Makes later work on `queue` wait for `fence`.
    unsafe fn follow(&self, queue: RawQueue, fence: RawFence) -> Result<()>;

    unsafe fn release_fence(&self, fence: RawFence, timed: bool);

    /// Whether all queued work is done; `None` where only a fence can tell.
    unsafe fn idle(&self, queue: RawQueue) -> Result<Option<bool>>;

    /// Whether buffers live in host memory, so that mapping one copies nothing.
    fn shares_host_memory(&self) -> bool;

    /// Queues a mapping, to overwrite or else to read. The address is usable once a later fence is reached.
    unsafe fn map(
        &self,
        queue: RawQueue,
        buffer: RawBuffer,
        offset: usize,
        bytes: usize,
        write: bool,
    ) -> Result<*mut u8>;

    unsafe fn unmap(&self, queue: RawQueue, buffer: RawBuffer, address: *mut u8) -> Result<()>;
}

/// Queued work whose end can be asked about.
pub trait Completion: Send + Sync {
    /// Answers without asking the driver.
    fn known_reached(&self) -> bool;

    fn reached(&self) -> Result<bool>;

    /// Whether the work will touch no memory again. A query that fails says that only if the context is lost.
    fn is_over(&self) -> Result<bool> {
        self.reached().or_else(|error| if error.is_fatal() { Ok(true) } else { Err(error) })
    }
}

/// A driver's event, which marks the work that was queued before it.
pub struct Fence {
    backend: Arc<dyn Backend>,
    raw: RawFence,
    timed: bool,
    reached: AtomicBool,
}

impl Fence {
    /// # Safety
    /// `queue` must be a live queue of `backend`.
    pub unsafe fn new(backend: &Arc<dyn Backend>, queue: RawQueue, timed: bool) -> Result<Self> {
        // SAFETY: `queue` is a live queue of this back end.
        let raw = unsafe { backend.fence(queue, timed) }?;
        Ok(Self { backend: backend.clone(), raw, timed, reached: AtomicBool::new(false) })
    }

    pub fn raw(&self) -> RawFence {
        self.raw
    }

    pub fn wait(&self, waiter: &Waiter) -> Result<()> {
        if !waiter.is_patient() {
            return waiter.until(self.backend.shares_host_memory(), || self.reached());
        }
        // SAFETY: `self` owns the fence.
        unsafe { self.backend.block(self.raw) }.inspect(|()| self.reached.store(true, Release))
    }
}

impl Completion for Fence {
    fn known_reached(&self) -> bool {
        self.reached.load(Acquire)
    }

    fn reached(&self) -> Result<bool> {
        // SAFETY: `self` owns the fence.
        if !self.known_reached() && unsafe { self.backend.reached(self.raw) }? {
            self.reached.store(true, Release);
        }
        Ok(self.known_reached())
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: `self` owns the fence, and drivers let one go that is still pending.
        unsafe { self.backend.release_fence(self.raw, self.timed) }
    }
}
