//! Pinned chunks for staging, pinned on demand and within one budget for the process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Backend, Completion, RawQueue};
use ferrogpu_device::pinned::Pinned;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::endings::while_none_ends;
use crate::{SMALL, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Tiny,
    Small,
    Large,
}

impl Size {
    pub fn holding(bytes: usize) -> Self {
        [Self::Tiny, Self::Small].into_iter().find(|size| bytes <= size.bytes()).unwrap_or(Self::Large)
    }

    pub const fn bytes(self) -> usize {
        match self {
            Self::Tiny => 16 << 10,
            Self::Small => SMALL,
            // One huge page. Larger commands are no faster.
            Self::Large => 2 << 20,
        }
    }

    /// How many chunks one queue may keep busy, so that a stalled one leaves room for the others.
    pub const fn window(self) -> usize {
        match self {
            Self::Tiny => 256,
            Self::Small => 32,
            Self::Large => 16,
        }
    }
}

/// How much a transfer needs a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It would hold the chunk for as long as earlier work takes. Such transfers share a part of the budget, so that
    /// they never starve those that could run now.
    Early,
    /// It has chunks, and one more would make it faster.
    Further,
    /// It can't start without one. Only that is worth unpinning another, which waits for the device.
    First,
}

static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// The part of those that a transfer holds, or that a device may still be using.
static USED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Locked while a chunk is taken from another context's pool, so that the pool can't close meanwhile.
static POOLS: Mutex<Vec<Arc<Pool>>> = Mutex::new(Vec::new());

/// Bytes that count towards a total for as long as this lives.
struct Grant(&'static AtomicUsize, usize);

impl Grant {
    fn new(total: &'static AtomicUsize, bytes: usize, limit: usize) -> Option<Self> {
        let add = |counted| Some(counted + bytes).filter(|&sum| sum <= limit);
        total.fetch_update(Relaxed, Relaxed, add).ok().map(|_| Self(total, bytes))
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}

struct Chunk {
    pinned: Pinned,
    _pinned: Grant,
}

/// A chunk that queued work uses.
struct Busy {
    chunk: Chunk,
    until: Arc<dyn Completion>,
    _used: Grant,
}

/// The chunks of one size that no transfer holds.
#[derive(Default)]
struct Stock {
    free: Vec<Chunk>,
    /// For each queue, the oldest first. None is empty.
    busy: BTreeMap<usize, VecDeque<Busy>>,
    /// The queue after which the next look at the others starts.
    last_asked: usize,
}

impl Stock {
    /// Frees the queue's oldest chunk if the device is done with it, and with it those that are known to be done.
    fn reclaim(&mut self, queue: usize) -> Result<()> {
        let Some(busy) = self.busy.get_mut(&queue) else { return Ok(()) };
        let mut over = busy[0].until.is_over()?;
        while let Some(done) = busy.pop_front_if(|next| std::mem::take(&mut over) || next.until.known_reached()) {
            self.free.push(done.chunk);
        }
        if busy.is_empty() {
            self.busy.remove(&queue);
        }
        Ok(())
    }

    /// Asks about the next `count` queues in turn.
    fn reclaim_some(&mut self, count: usize) {
        for _ in 0..count.min(self.busy.len()) {
            let next = self.busy.range(self.last_asked + 1..).chain(&self.busy).next();
            let Some((&queue, _)) = next else { return };
            self.last_asked = queue;
            // Another queue's failure is for its own transfers to report.
            _ = self.reclaim(queue);
        }
    }
}

pub struct Pool {
    pub backend: Arc<dyn Backend>,
    stocks: [Mutex<Stock>; 3],
}

impl Pool {
    pub fn open(backend: Arc<dyn Backend>) -> Arc<Self> {
        let pool = Arc::new(Self { backend, stocks: Default::default() });
        POOLS.lock().push(pool.clone());
        pool
    }

    /// Frees the chunks, once the device is done with them.
    pub fn close(self: &Arc<Self>) {
        POOLS.lock().retain(|pool| !Arc::ptr_eq(pool, self));
        for stock in &self.stocks {
            let stock = std::mem::take(&mut *stock.lock());
            for busy in stock.busy.into_values().flatten() {
                // If the query fails, unpinning waits for the device by itself.
                _ = Waiter::PATIENT.until(true, || busy.until.is_over());
            }
        }
    }

    /// A chunk for a transfer on `queue`; `None` if it has to wait for one, or do without.
    pub fn take(self: &Arc<Self>, size: Size, need: Need, queue: RawQueue) -> Result<Option<Lease>> {
        let budget = settings::get()?.pinned_bytes;
        // Large copies leave a share for small ones.
        let (early, whole) =
            if size == Size::Large { (budget / 2, budget - budget / 16) } else { (budget / 4 * 3, budget) };
        let grant = || Grant::new(&USED_BYTES, size.bytes(), if need == Need::Early { early } else { usize::MAX });
        let Some(used) = grant().or_else(|| while_none_ends(reclaim_everywhere).and_then(|()| grant())) else {
            return Ok(None);
        };
        let lease = |chunk| Some(Lease { pool: self.clone(), size, held: Some((chunk, used)), busy: None });
        let mut stock = self.stocks[size as usize].lock();
        if stock.free.is_empty() {
            stock.reclaim(queue.0)?;
        }
        if stock.free.is_empty() && stock.busy.keys().any(|&other| other != queue.0) {
            stock.reclaim_some(2);
        }
        if let Some(chunk) = stock.free.pop() {
            return Ok(lease(chunk));
        }
        if stock.busy.get(&queue.0).is_some_and(|busy| busy.len() >= size.window()) {
            return Ok(None);
        }
        let some_are_busy = !stock.busy.is_empty();
        drop(stock);
        loop {
            if let Some(grant) = Grant::new(&PINNED_BYTES, size.bytes(), whole) {
                return match self.backend.clone().pin(size.bytes()) {
                    Ok(pinned) => Ok(lease(Chunk { pinned, _pinned: grant })),
                    // The system will pin no more, but a busy chunk will come free.
                    Err(error) if error.is_out_of_memory() && some_are_busy => Ok(None),
                    Err(error) => Err(error),
                };
            }
            if need != Need::First || while_none_ends(|| self.make_room(size)) != Some(true) {
                return Ok(None);
            }
        }
    }

    /// Unpins one unused chunk of another size or context.
    fn make_room(&self, wanted: Size) -> bool {
        reclaim_everywhere();
        let pools = POOLS.lock();
        let sizes = [Size::Large, Size::Small, Size::Tiny].into_iter();
        sizes
            .flat_map(|size| pools.iter().map(move |pool| (pool, size)))
            .filter(|&(pool, size)| !std::ptr::eq(&**pool, self) || size != wanted)
            .find_map(|(pool, size)| pool.stocks[size as usize].lock().free.pop())
            .is_some()
    }
}

/// Looks for chunks that have come free unnoticed, since their queues have had no further transfer.
fn reclaim_everywhere() {
    POOLS.lock().iter().flat_map(|pool| &pool.stocks).for_each(|stock| stock.lock().reclaim_some(16));
}

/// A chunk that one transfer holds. Dropping it returns it, busy or not.
pub struct Lease {
    pool: Arc<Pool>,
    size: Size,
    held: Option<(Chunk, Grant)>,
    busy: Option<(RawQueue, Arc<dyn Completion>)>,
}

impl Lease {
    pub fn address(&self) -> *mut u8 {
        self.held.as_ref().map_or(std::ptr::null_mut(), |(chunk, _)| chunk.pinned.address())
    }

    /// Keeps others from the chunk until that work on `queue` is done.
    pub fn busy_until(&mut self, queue: RawQueue, work: Arc<dyn Completion>) {
        self.busy = Some((queue, work));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some((chunk, used)) = self.held.take() else { return };
        let busy = self.busy.take().filter(|(_, until)| !until.known_reached());
        let mut stock = self.pool.stocks[self.size as usize].lock();
        match busy {
            Some((queue, until)) => {
                stock.busy.entry(queue.0).or_default().push_back(Busy { chunk, until, _used: used })
            }
            None => stock.free.push(chunk),
        }
    }
}
