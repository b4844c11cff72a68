//! Small allocations that come one after another are cut from a larger block, so that one fill clears them all. A fill
//! costs a GPU's driver nearly as much as a launch, and so does a new allocation.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::pool::{Block, GRANULE, Pool, Reuse};

const SLAB_BYTES: usize = 1 << 20;
const LARGEST_PART: usize = SLAB_BYTES / 16;
/// A part that lives long keeps its whole slab, so slabs may take only this share of the memory that is free.
const FREE_SHARE: usize = 32;
/// How many short-lived small blocks there must have been since the pool's last sweep, before slabs are worth their memory.
const BUSY: usize = 64;

pub struct Slab {
    pool: Weak<Pool>,
    /// `None` only while it is dropped.
    block: Option<Box<Block>>,
    /// Whether other code may know the address of some part.
    pub shared: AtomicBool,
    _counted: Arc<()>,
}

#[derive(Default)]
pub struct Slabs {
    state: Mutex<State>,
    /// Each slab holds a clone.
    count: Arc<()>,
}

#[derive(Default)]
struct State {
    /// The slab that is being cut, and how much of it is gone. No part is given out twice.
    current: Option<(Arc<Slab>, usize)>,
    short_lived: usize,
    /// How many slabs may be out, once the driver has been asked.
    most_slabs: Option<usize>,
}

impl Slab {
    pub fn block(&self) -> &Block {
        self.block.as_ref().expect("the block is there until the drop")
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        if let Some((pool, block)) = self.pool.upgrade().zip(self.block.take()) {
            pool.put(block, self.shared.load(Relaxed));
        }
    }
}

impl Slabs {
    /// Notes an allocation of that size which has been closed, or is likely to be garbage soon.
    pub fn note_short_lived(&self, bytes: usize) {
        if bytes <= LARGEST_PART {
            self.state.lock().short_lived += 1;
        }
    }

    /// A slab and the offset of a part, if small memory is coming and going.
    pub fn cut(&self, pool: &Arc<Pool>, bytes: usize, waiter: &Waiter) -> Result<Option<(Arc<Slab>, usize)>> {
        if bytes > LARGEST_PART {
            return Ok(None);
        }
        let (bytes, mut state) = (bytes.next_multiple_of(GRANULE), self.state.lock());
        match &mut state.current {
            Some((slab, used)) if *used + bytes <= SLAB_BYTES => {
                return Ok(Some((slab.clone(), std::mem::replace(used, *used + bytes))));
            }
            _ => {}
        }
        let (spent, wanted, most_slabs) = (state.current.take(), state.short_lived >= BUSY, state.most_slabs);
        drop((state, spent));
        if !wanted {
            return Ok(None);
        }
        let most_slabs = most_slabs.unwrap_or_else(|| {
            let most_slabs = pool.available_bytes() / FREE_SHARE / SLAB_BYTES;
            self.state.lock().most_slabs = Some(most_slabs);
            // The next sweep forgets the answer.
            pool.keep_sweeping();
            most_slabs
        });
        if Arc::strong_count(&self.count) > most_slabs {
            return Ok(None);
        }
        let block = match pool.take(SLAB_BYTES, Reuse::Busy, waiter) {
            Err(error) if error.is_out_of_memory() => return Ok(None),
            block => Some(block?),
        };
        let slab =
            Arc::new(Slab { pool: Arc::downgrade(pool), block, shared: false.into(), _counted: self.count.clone() });
        let _other = self.state.lock().current.replace((slab.clone(), bytes));
        pool.keep_sweeping();
        Ok(Some((slab, 0)))
    }

    pub fn is_cutting(&self) -> bool {
        self.state.lock().current.is_some()
    }

    /// Lets go of the slab that is being cut, so that it goes back to the pool with its last part.
    pub fn stop(&self) {
        let _state = std::mem::take(&mut *self.state.lock());
    }
}
