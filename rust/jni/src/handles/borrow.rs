//! Borrows objects from the table for the length of one launch, at no cost for each.
//!
//! Locking a slot and counting a reference take four atomic operations, which for 16 arguments is a tenth of the
//! driver's time. So a launch takes one of a few *readers* in their place. Each slot notes the readers that have ever
//! looked at it, and whoever closes it hands the object to those that are in use, which drop it when they are done.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};

use crossbeam_utils::CachePadded;
use ferrogpu_device::Result;
use parking_lot::Mutex;

use super::{Handle, Shared, closed, slot};

const READER_COUNT: usize = u64::BITS as usize;
const FREE: u8 = 0;
const IN_USE: u8 = 1;
/// In use, and `kept` has objects.
const KEEPING: u8 = 2;

struct Reader {
    state: AtomicU8,
    kept: Mutex<Vec<Shared>>,
}

static READERS: [CachePadded<Reader>; READER_COUNT] =
    [const { CachePadded::new(Reader { state: AtomicU8::new(FREE), kept: Mutex::new(Vec::new()) }) }; READER_COUNT];

/// A slot's object as readers see it.
#[derive(Default)]
pub(super) struct Lent {
    address: AtomicPtr<()>,
    kind: AtomicPtr<TypeId>,
    /// One bit for each reader that has looked at the object.
    readers: AtomicU64,
}

impl Lent {
    /// Comes before the slot is opened.
    pub fn set<T: Any>(&self, value: &Arc<T>) {
        // A reader that sees either of these also sees that the slot's last object has been closed.
        self.address.store(Arc::as_ptr(value).cast_mut().cast(), Release);
        self.kind.store(std::ptr::from_ref(const { &TypeId::of::<T>() }).cast_mut(), Release);
    }

    /// Comes after the slot is closed.
    pub fn withdraw(&self, value: &Shared) {
        let mut readers = if self.readers.load(SeqCst) == 0 { 0 } else { self.readers.swap(0, SeqCst) };
        while readers != 0 {
            let reader = &READERS[readers.trailing_zeros() as usize];
            readers &= readers - 1;
            if reader.state.load(SeqCst) != FREE {
                let mut kept = reader.kept.lock();
                if reader.state.fetch_update(SeqCst, SeqCst, |state| (state != FREE).then_some(KEEPING)).is_ok() {
                    kept.push(value.clone());
                }
            }
        }
    }
}

/// What it lends lives as long as it does.
pub struct Borrower {
    /// `None` if all readers were in use. References are then counted after all.
    reader: Option<usize>,
    counted: RefCell<Vec<Shared>>,
}

impl Borrower {
    #[inline]
    pub fn new() -> Self {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static OWN: Cell<usize> = const { Cell::new(usize::MAX) });
        if OWN.get() == usize::MAX {
            OWN.set(THREADS.fetch_add(1, Relaxed) % READER_COUNT);
        }
        let reader =
            Some(OWN.get()).filter(|&own| READERS[own].state.compare_exchange(FREE, IN_USE, SeqCst, Relaxed).is_ok());
        Self { reader, counted: RefCell::default() }
    }

    #[inline]
    pub fn get<T: Any + Send + Sync>(&self, handle: Handle) -> Result<&T> {
        // SAFETY: the object lives as long as this borrower.
        self.address(handle).map(|address| unsafe { &*address })
    }

    /// An `Arc` that isn't counted.
    ///
    /// # Safety
    /// It must be forgotten, not dropped, and that before this borrower is. Its clones are ordinary ones.
    #[inline]
    pub unsafe fn uncounted<T: Any + Send + Sync>(&self, handle: Handle) -> Result<Arc<T>> {
        // SAFETY: the address is that of an `Arc<T>`, whose count the table or this borrower keeps above zero.
        self.address(handle).map(|address| unsafe { Arc::from_raw(address) })
    }

    #[inline]
    fn address<T: Any + Send + Sync>(&self, handle: Handle) -> Result<*const T> {
        let (Some(reader), Some(slot)) = (self.reader, slot(handle.index())) else { return self.count(handle) };
        let is_open = || handle.generation() != 0 && slot.open.load(SeqCst) == handle.generation();
        if !is_open() {
            return Err(closed::<T>());
        }
        if slot.lent.readers.load(SeqCst) >> reader & 1 == 0 {
            slot.lent.readers.fetch_or(1 << reader, SeqCst);
        }
        let (address, kind) = (slot.lent.address.load(SeqCst), slot.lent.kind.load(SeqCst));
        // If the slot is still open now, whoever closes it will see this reader's bit, and that it is in use.
        // SAFETY: a slot that has been open points to a static type id.
        if is_open() && unsafe { *kind } == TypeId::of::<T>() { Ok(address.cast()) } else { Err(closed::<T>()) }
    }

    #[cold]
    fn count<T: Any + Send + Sync>(&self, handle: Handle) -> Result<*const T> {
        let value = handle.get::<T>()?;
        self.counted.borrow_mut().push(value.clone());
        Ok(Arc::as_ptr(&value))
    }
}

impl Drop for Borrower {
    #[inline]
    fn drop(&mut self) {
        let Some(reader) = self.reader.map(|reader| &READERS[reader]) else { return };
        if reader.state.compare_exchange(IN_USE, FREE, SeqCst, Relaxed).is_err() {
            let mut kept = reader.kept.lock();
            let _closed = std::mem::take(&mut *kept);
            reader.state.store(FREE, SeqCst);
            drop(kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_borrowed_object_outlives_its_handle_and_no_longer_than_the_borrower() {
        let value = Arc::new(7_u64);
        let (handle, outer) = (Handle::unowned(value.clone()), Borrower::new());
        // The second borrower finds this thread's reader in use.
        let inner = Borrower::new();
        let borrowed = [outer.get::<u64>(handle).unwrap(), inner.get::<u64>(handle).unwrap()];
        assert!(outer.get::<u32>(handle).is_err());
        handle.close();
        assert_eq!((borrowed, Arc::strong_count(&value)), ([&7, &7], 3));
        assert!(outer.get::<u64>(handle).is_err() && inner.get::<u64>(handle).is_err());
        drop((outer, inner));
        assert_eq!(Arc::strong_count(&value), 1);
    }
}
