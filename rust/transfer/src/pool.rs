//! Pinned chunks for staging, pinned on demand and within one budget for the process.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Fence, RawQueue};
use ferrogpu_device::pinned::Pinned;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::endings::while_none_ends;
use crate::{SMALL, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Small,
    Large,
}

impl Size {
    pub const fn bytes(self) -> usize {
        match self {
            Self::Small => SMALL,
            // One huge page. Larger commands are no faster.
            Self::Large => 2 << 20,
        }
    }

    /// How many chunks one queue may keep busy, so that a stalled one leaves room for the others.
    pub const fn window(self) -> usize {
        match self {
            Self::Small => 32,
            Self::Large => 16,
        }
    }
}

static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Locked while a chunk is taken from another context's pool, so that the pool can't close meanwhile.
static POOLS: Mutex<Vec<Arc<Pool>>> = Mutex::new(Vec::new());

/// Bytes counted against the budget.
struct Grant(usize);

impl Grant {
    fn new(bytes: usize, budget: usize) -> Option<Self> {
        let add = |pinned| Some(pinned + bytes).filter(|&total| total <= budget);
        PINNED_BYTES.fetch_update(Relaxed, Relaxed, add).ok().map(|_| Self(bytes))
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        PINNED_BYTES.fetch_sub(self.0, Relaxed);
    }
}

struct Chunk {
    /// The queue that last used the chunk, and the point at which it is done with it.
    busy: Option<(RawQueue, Arc<Fence>)>,
    pinned: Pinned,
    _grant: Grant,
}

impl Chunk {
    fn queue(&self) -> Option<RawQueue> {
        self.busy.as_ref().map(|(queue, _)| *queue)
    }
}

pub struct Pool {
    pub backend: Arc<dyn Backend>,
    /// For each size, the chunks that no transfer holds: free ones first, then busy ones from the oldest.
    shelves: [Mutex<VecDeque<Chunk>>; 2],
}

impl Pool {
    pub fn open(backend: Arc<dyn Backend>) -> Arc<Self> {
        let pool = Arc::new(Self { backend, shelves: Default::default() });
        POOLS.lock().push(pool.clone());
        pool
    }

    /// Frees the chunks, once the device is done with them.
    pub fn close(self: &Arc<Self>) {
        POOLS.lock().retain(|pool| !Arc::ptr_eq(pool, self));
        for chunk in self.shelves.iter().flat_map(|shelf| std::mem::take(&mut *shelf.lock())) {
            if let Some((_, fence)) = &chunk.busy {
                let _ = fence.wait(&Waiter::PATIENT);
            }
        }
    }

    /// A chunk for a transfer on `queue`; `None` if it has to wait for one. Only a transfer's `first` chunk is
    /// worth taking from another pool, since unpinning waits for the device.
    pub fn take(&self, size: Size, first: bool, queue: impl FnOnce() -> Result<RawQueue>) -> Result<Option<Lease<'_>>> {
        let lease = |chunk| Some(Lease { pool: self, size, chunk: Some(chunk) });
        if let Some(chunk) = self.free(size)? {
            return Ok(lease(chunk));
        }
        let (queue, shelf) = (Some(queue()?), &self.shelves[size as usize]);
        if shelf.lock().iter().filter(|chunk| chunk.queue() == queue).count() >= size.window() {
            return Ok(None);
        }
        let budget = settings::get()?.pinned_bytes;
        // Large copies leave a share for small ones.
        let budget = if size == Size::Large { budget - budget / 16 } else { budget };
        loop {
            if let Some(grant) = Grant::new(size.bytes(), budget) {
                return match self.backend.clone().pin(size.bytes()) {
                    Ok(pinned) => Ok(lease(Chunk { busy: None, pinned, _grant: grant })),
                    // The system will pin no more, but a busy chunk will come free.
                    Err(error) if error.is_out_of_memory() && !shelf.lock().is_empty() => Ok(None),
                    Err(error) => Err(error),
                };
            }
            if !first || while_none_ends(|| self.make_room(size)) != Some(true) {
                return Ok(None);
            }
        }
    }

    /// Removes a chunk that the device is done with. One whose fence fails is freed, since it may fail for ever.
    fn free(&self, size: Size) -> Result<Option<Chunk>> {
        let mut shelf = self.shelves[size as usize].lock();
        let mut stalled = SmallVec::<[RawQueue; 8]>::new();
        for index in 0..shelf.len() {
            let reached = match &shelf[index].busy {
                None => Ok(true),
                Some((queue, _)) if stalled.contains(queue) => continue,
                Some((_, fence)) => fence.reached(),
            };
            if matches!(reached, Ok(false)) {
                stalled.extend(shelf[index].queue());
                continue;
            }
            let chunk = shelf.remove(index);
            drop(shelf);
            return reached.map(|_| chunk.map(|chunk| Chunk { busy: None, ..chunk }));
        }
        Ok(None)
    }

    /// Frees one unused chunk of another size or context.
    fn make_room(&self, wanted: Size) -> bool {
        let pools = POOLS.lock();
        let shelves =
            [Size::Large, Size::Small].into_iter().flat_map(|size| pools.iter().map(move |pool| (pool, size)));
        shelves
            .filter(|&(pool, size)| !std::ptr::eq(&**pool, self) || size != wanted)
            .any(|(pool, size)| !matches!(pool.free(size), Ok(None)))
    }
}

/// A chunk that one transfer holds. Dropping it returns it, busy or not.
pub struct Lease<'a> {
    pool: &'a Pool,
    size: Size,
    chunk: Option<Chunk>,
}

impl Lease<'_> {
    pub fn address(&self) -> *mut u8 {
        self.chunk.as_ref().map_or(std::ptr::null_mut(), |chunk| chunk.pinned.address())
    }

    /// Keeps others from the chunk until the fence is reached; with `None`, declares the device done with it.
    pub fn set_busy(&mut self, busy: Option<(RawQueue, Arc<Fence>)>) {
        if let Some(chunk) = &mut self.chunk {
            chunk.busy = busy;
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut shelf = self.pool.shelves[self.size as usize].lock();
        match self.chunk.take() {
            Some(chunk) if chunk.busy.is_some() => shelf.push_back(chunk),
            chunk => chunk.into_iter().for_each(|chunk| shelf.push_front(chunk)),
        }
    }
}
