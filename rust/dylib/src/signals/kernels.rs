//! Where PoCL's kernels lie in memory. A signal handler may not ask the dynamic linker, which takes a
//! lock, so the places are noted when PoCL loads and unloads each kernel's library.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::imports;

struct Slot {
    /// The handle from `dlopen`, or 0 while the slot is free.
    library: AtomicUsize,
    start: AtomicUsize,
    /// Set last and cleared first, so that a handler never sees half a range.
    length: AtomicUsize,
}

/// PoCL keeps 128 idle kernels loaded. One that finds no slot is left to PoCL's own handler.
static SLOTS: [Slot; 1024] =
    [const { Slot { library: AtomicUsize::new(0), start: AtomicUsize::new(0), length: AtomicUsize::new(0) } }; _];

pub fn track() {
    imports::redirect(&["libpocl"], c"dlsym", look_up as *const ());
    imports::redirect(&["libpocl"], c"dlclose", unload as *const ());
}

/// Async-signal-safe.
pub fn contain(address: usize) -> bool {
    SLOTS.iter().any(|slot| slot.length.load(SeqCst) > address.wrapping_sub(slot.start.load(SeqCst)))
}

/// PoCL's `dlsym`.
unsafe extern "C" fn look_up(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the arguments are PoCL's own for this function, so the name is a C string.
    let (address, name) = unsafe { (libc::dlsym(library, name), CStr::from_ptr(name)) };
    if name.to_bytes().starts_with(b"_pocl_kernel_")
        && let Some(code) = imports::segment_around(address as usize)
        && let Some(slot) =
            SLOTS.iter().find(|slot| slot.library.compare_exchange(0, library as usize, SeqCst, SeqCst).is_ok())
    {
        slot.start.store(code.start, SeqCst);
        slot.length.store(code.len(), SeqCst);
    }
    address
}

/// PoCL's `dlclose`. It looks up one kernel each time that it opens a library, so one slot goes.
unsafe extern "C" fn unload(library: *mut c_void) -> c_int {
    let ours = |slot: &&Slot| slot.library.load(SeqCst) == library as usize && slot.length.swap(0, SeqCst) != 0;
    if let Some(slot) = SLOTS.iter().find(ours) {
        slot.library.store(0, SeqCst);
    }
    // SAFETY: the handle is the one that PoCL meant for this function.
    unsafe { libc::dlclose(library) }
}
