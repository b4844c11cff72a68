//! Keeps freed device memory for a second or two, since drivers take 70 µs to allocate and free.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ferrogpu_device::runtime::{Owned, Runtime};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::janitor;
use crate::retirement::Retirement;
use crate::usage::Usage;

const GRANULE: usize = 512;
/// A spare block that outlasts two sweeps goes back to the driver.
const SWEEP: Duration = Duration::from_secs(1);
const MOST_CANDIDATES: usize = 8;

/// Every pool of this process, since one that has spare blocks may share a card with one that has run out.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub struct Pool {
    runtime: Arc<dyn Runtime>,
    retirement: Arc<Retirement>,
    stock: Mutex<Stock>,
}

/// A block keeps its usage from one owner to the next, so it can be reused while work on it is still queued.
pub struct Block {
    pub buffer: Owned,
    pub usage: Usage,
    pub bytes: usize,
}

struct Spare {
    block: Box<Block>,
    thread: usize,
    swept: bool,
}

#[derive(Default)]
struct Stock {
    /// By size, the latest first.
    spares: BTreeMap<(usize, Reverse<u64>), Spare>,
    returns: u64,
    spare_bytes: usize,
    lent_bytes: usize,
    sweeping: bool,
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark) as usize)
}

impl Pool {
    pub fn new(runtime: Arc<dyn Runtime>, retirement: Arc<Retirement>) -> Arc<Self> {
        let pool = Arc::new(Self { runtime, retirement, stock: Mutex::default() });
        let mut pools = POOLS.lock();
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&pool));
        pool
    }

    /// A block of at least `bytes`. If it must be `idle`, its first use waits for no earlier work.
    pub fn take(&self, bytes: usize, idle: bool, waiter: &Waiter) -> Result<Box<Block>> {
        let bytes = bytes.next_multiple_of(GRANULE);
        if let Some(block) = self.reuse(bytes, idle) {
            return Ok(block);
        }
        if self.spare_bytes() > self.runtime.capacity() / 4 {
            self.trim();
        }
        // No amount of trimming makes room for this.
        self.check_room(bytes, 0)?;
        let buffer = making_room(waiter, || {
            let held = {
                let stock = self.stock.lock();
                stock.lent_bytes + stock.spare_bytes
            };
            self.check_room(bytes, held)?;
            self.runtime.allocate(bytes)
        })?;
        self.stock.lock().lent_bytes += bytes;
        // SAFETY: the runtime has just made it.
        Ok(Box::new(Block { buffer: unsafe { Owned::new(&self.runtime, buffer) }, usage: Usage::default(), bytes }))
    }

    /// Drivers for CPUs promise any amount, and the kernel then kills the process that uses it.
    pub fn check_room(&self, bytes: usize, held: usize) -> Result<()> {
        let capacity = self.runtime.capacity();
        if bytes <= capacity.saturating_sub(held) {
            return Ok(());
        }
        let advice =
            format!("{bytes} more bytes don't fit the device's {capacity}; close memory that is no longer needed");
        Err(Error::out_of_memory("allocation", advice))
    }

    fn reuse(&self, bytes: usize, idle: bool) -> Option<Box<Block>> {
        let mut stock = self.stock.lock();
        let fitting = stock.spares.range((bytes, Reverse(u64::MAX))..=(bytes.saturating_add(bytes / 8), Reverse(0)));
        // A busy block from another thread would tie two unrelated streams together.
        let usable =
            |spare: &Spare| !idle && spare.thread == this_thread() || spare.block.usage.is_idle().unwrap_or(false);
        let (&key, _) = fitting.take(MOST_CANDIDATES).find(|(_, spare)| usable(spare))?;
        let block = stock.spares.remove(&key)?.block;
        stock.spare_bytes -= block.bytes;
        stock.lent_bytes += block.bytes;
        Some(block)
    }

    pub fn put(self: &Arc<Self>, block: Box<Block>) {
        let mut stock = self.stock.lock();
        stock.lent_bytes -= block.bytes;
        stock.spare_bytes += block.bytes;
        stock.returns += 1;
        let key = (block.bytes, Reverse(stock.returns));
        stock.spares.insert(key, Spare { block, thread: this_thread(), swept: false });
        if !std::mem::replace(&mut stock.sweeping, true) {
            let pool = Arc::downgrade(self);
            janitor::every(SWEEP, move || pool.upgrade().is_some_and(|pool| pool.sweep()));
        }
    }

    /// Says whether another sweep is needed.
    fn sweep(&self) -> bool {
        self.give_back(|spare| std::mem::replace(&mut spare.swept, true));
        let mut stock = self.stock.lock();
        stock.sweeping = !stock.spares.is_empty();
        stock.sweeping
    }

    /// Returns all spare blocks to the driver.
    pub fn trim(&self) {
        self.give_back(|_| true);
    }

    fn give_back(&self, mut chosen: impl FnMut(&mut Spare) -> bool) {
        let mut stock = self.stock.lock();
        let blocks: Vec<_> =
            stock.spares.extract_if(.., |_, spare| chosen(spare)).map(|(_, spare)| spare.block).collect();
        stock.spare_bytes -= blocks.iter().map(|block| block.bytes).sum::<usize>();
        drop(stock);
        if !blocks.is_empty() {
            self.retirement.retire(blocks);
        }
    }

    pub fn spare_bytes(&self) -> usize {
        self.stock.lock().spare_bytes
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim();
    }
}

/// Runs `allocate`; if memory is short, frees all that the process holds in reserve and runs it again.
pub fn making_room<T>(waiter: &Waiter, allocate: impl Fn() -> Result<T>) -> Result<T> {
    match allocate() {
        Err(error) if error.is_out_of_memory() => {}
        result => return result,
    }
    let pools: Vec<_> = POOLS.lock().iter().filter_map(Weak::upgrade).collect();
    for pool in pools {
        pool.trim();
        if !pool.retirement.collect() {
            pool.retirement.drain(&pool.retirement.lines, waiter)?;
        }
    }
    allocate()
}
