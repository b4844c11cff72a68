//! The handle table. Java holds a slot's number and generation, never an address, so a stale handle finds nothing.

use std::any::{Any, type_name};
use std::ops::Deref;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

use ferrogpu_device::{Error, Result};
use jni::sys::jlong;
use parking_lot::Mutex;

use crate::convert::{FromJava, IntoJava};
use crate::env::Env;
use crate::recent;

type Shared = Arc<dyn Any + Send + Sync>;

/// A generation in the high half, a slot in the low half. Zero is never valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub i64);

/// A resolved handle. Its object lives at least as long as this, even if the handle is closed meanwhile.
pub struct Held<T> {
    pub handle: Handle,
    pub value: Arc<T>,
}

#[derive(Default)]
struct Slot {
    generation: u32,
    value: Option<Shared>,
    /// Zero for none.
    owner: i64,
}

/// One cache line each, so that threads on different objects never share one.
#[derive(Default)]
#[repr(align(64))]
struct Cell {
    slot: Mutex<Slot>,
    /// The generation while the slot is in use, else zero. Written under the lock, and read without.
    open: AtomicU32,
    /// One bit for each place in [`recent`] that may hold the object.
    recent: [AtomicU64; recent::PLACES / 64],
}

/// Chunk `n` has `FIRST_CHUNK << n` slots. Chunks never move, so a look-up takes no table-wide lock.
const FIRST_CHUNK: u32 = 256;
static CHUNKS: [OnceLock<Box<[Cell]>>; 24] = [const { OnceLock::new() }; 24];

struct Vacancies {
    freed: Vec<u32>,
    used: u32,
}

static VACANCIES: Mutex<Vacancies> = Mutex::new(Vacancies { freed: Vec::new(), used: 0 });

/// The chunk of a slot, and its place there.
fn locate(index: u32) -> (usize, usize) {
    let chunk = (index / FIRST_CHUNK + 1).ilog2();
    (chunk as usize, (index - FIRST_CHUNK * ((1 << chunk) - 1)) as usize)
}

#[inline]
fn cell(index: u32) -> Option<&'static Cell> {
    let (chunk, at) = locate(index);
    Some(&CHUNKS.get(chunk)?.get()?[at])
}

#[cold]
fn closed<T>() -> Error {
    Error::state(format!("the {} is closed", type_name::<T>().rsplit("::").next().unwrap_or_default()))
}

impl Handle {
    /// A handle that only closing it ends.
    pub fn unowned(value: Arc<impl Any + Send + Sync>) -> Self {
        Self::insert(value, 0)
    }

    /// A handle that also ends when this one does.
    pub fn adopt(self, value: Arc<impl Any + Send + Sync>) -> Result<Self> {
        let child = Self::insert(value, self.0);
        // Checked after the insertion: an owner that closes later than this finds the child.
        if self.is_open() {
            return Ok(child);
        }
        child.close();
        Err(Error::state("the Gpu is closed"))
    }

    fn insert(value: Shared, owner: i64) -> Self {
        let index = {
            let mut vacancies = VACANCIES.lock();
            vacancies.freed.pop().unwrap_or_else(|| {
                vacancies.used += 1;
                vacancies.used - 1
            })
        };
        let (chunk, at) = locate(index);
        let cells = CHUNKS[chunk].get_or_init(|| (0..FIRST_CHUNK << chunk).map(|_| Cell::default()).collect());
        let mut slot = cells[at].slot.lock();
        *slot = Slot { generation: slot.generation + 1, value: Some(value), owner };
        cells[at].open.store(slot.generation, SeqCst);
        Self::new(index, slot.generation)
    }

    fn new(index: u32, generation: u32) -> Self {
        Self((i64::from(generation) << 32) | i64::from(index))
    }

    fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn get<T: Any + Send + Sync>(self) -> Result<Arc<T>> {
        let value = cell(self.0 as u32).and_then(|cell| {
            let slot = cell.slot.lock();
            slot.value.as_ref().filter(|_| slot.generation == self.generation()).cloned()
        });
        value.and_then(|value| value.downcast().ok()).ok_or_else(closed::<T>)
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self.generation() != 0 && cell(self.0 as u32).is_some_and(|cell| cell.open.load(SeqCst) == self.generation())
    }

    /// Makes closing this handle empty a place in [`recent`]. Says false if it is too late for that.
    pub fn purge_on_close(self, place: usize) -> bool {
        cell(self.0 as u32).map(|cell| cell.recent[place / 64].fetch_or(1 << (place % 64), SeqCst)).is_some()
            && self.is_open()
    }

    /// Empties the places in [`recent`] that may hold the object.
    pub fn purge(self) {
        let words = cell(self.0 as u32).into_iter().flat_map(|cell| cell.recent.iter().enumerate());
        for (word, places) in words.filter(|(_, places)| places.load(SeqCst) != 0) {
            let places = places.swap(0, SeqCst);
            (0..64).filter(|bit| places >> bit & 1 == 1).for_each(|bit| recent::purge(64 * word + bit));
        }
    }

    /// Ends this handle alone. Does nothing the second time.
    pub fn close(self) {
        self.take();
    }

    /// Ends this handle, and leaves the dropping, which calls the driver, to a caller that holds no lock.
    pub fn take(self) -> Option<Shared> {
        let cell = cell(self.0 as u32)?;
        let mut slot = cell.slot.lock();
        let current = slot.generation == self.generation();
        let value = slot.value.take_if(|_| current)?;
        cell.open.store(0, SeqCst);
        drop(slot);
        self.purge();
        // A slot whose generations are used up retires, so that no handle is ever valid twice.
        if self.generation() != u32::MAX {
            VACANCIES.lock().freed.push(self.0 as u32);
        }
        Some(value)
    }

    /// The open handles that this one adopted.
    pub fn children(self) -> Vec<Self> {
        let used = VACANCIES.lock().used;
        let child = |index| {
            let slot = cell(index)?.slot.lock();
            (slot.owner == self.0 && slot.value.is_some()).then(|| Self::new(index, slot.generation))
        };
        (0..used).filter_map(child).collect()
    }
}

impl<T> Held<T> {
    /// A handle for `child` that also ends when this one does.
    pub fn adopt(&self, child: impl Any + Send + Sync) -> Result<Handle> {
        self.handle.adopt(Arc::new(child))
    }
}

impl<T> Deref for Held<T> {
    type Target = Arc<T>;
    fn deref(&self) -> &Arc<T> {
        &self.value
    }
}

impl<T: Any + Send + Sync> FromJava for Held<T> {
    type Raw = jlong;
    #[inline]
    unsafe fn from_java(_: &Env, raw: jlong) -> Result<Self> {
        Ok(Self { handle: Handle(raw), value: Handle(raw).get()? })
    }
}

impl FromJava for Handle {
    type Raw = jlong;
    unsafe fn from_java(_: &Env, raw: jlong) -> Result<Self> {
        Ok(Self(raw))
    }
}

impl IntoJava for Handle {
    type Raw = jlong;
    const IGNORED: jlong = 0;
    fn into_java(self, _: &Env) -> Result<jlong> {
        Ok(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_or_made_up_handle_finds_nothing() {
        let first = Handle::unowned(Arc::new(1_u8));
        first.close();
        let second = Handle::unowned(Arc::new(2_u8));
        first.close();
        assert_eq!(*second.get::<u8>().unwrap(), 2);
        assert!(second.get::<u16>().is_err());
        for handle in [first, Handle(0), Handle(-1), Handle(i64::MAX)] {
            assert_eq!(handle.get::<u8>().unwrap_err().to_string(), "the u8 is closed");
        }
    }

    #[test]
    fn an_owner_finds_its_children_across_chunks_and_adopts_none_once_closed() {
        let owner = Handle::unowned(Arc::new(()));
        let children: Vec<_> = (0..2000_u32).map(|n| owner.adopt(Arc::new(n)).unwrap()).collect();
        assert!((0..).zip(&children).all(|(n, child)| *child.get::<u32>().unwrap() == n));
        owner.close();
        assert!(owner.adopt(Arc::new(0)).is_err());
        assert_eq!(owner.children().len(), children.len());
    }
}
