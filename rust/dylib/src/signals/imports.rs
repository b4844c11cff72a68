//! Points a loaded library's import of a function at another function.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{Elf64_Phdr, Elf64_Sym, PROT_READ, PROT_WRITE, dl_phdr_info};

use super::drivers::is_named;

// Tags of the dynamic section, from the ELF specification.
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_RELACOUNT: usize = 0x6fff_fff9;

/// `GLOB_DAT` and `JUMP_SLOT`: the relocations that fill a slot with a function's address.
const SLOT_RELOCATIONS: &[u32] = if cfg!(target_arch = "x86_64") {
    &[6, 7]
} else if cfg!(target_arch = "aarch64") {
    &[1025, 1026]
} else {
    &[]
};

/// `Elf64_Rela` on a little-endian machine.
#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

/// Makes the loaded libraries whose file names start with one of `prefixes` call `replacement`,
/// which must have the signature of `function`, in its place.
pub fn redirect(prefixes: &[&str], function: &CStr, replacement: *const ()) {
    if SLOT_RELOCATIONS.is_empty() {
        return;
    }
    let mut paths: Vec<CString> = Vec::new();
    for_each_library(&mut |path, _| {
        if is_named(path, prefixes) {
            paths.push(path.to_owned());
        }
    });
    // The list includes libraries that another thread is still relocating. Opening waits for that.
    // SAFETY: with RTLD_NOLOAD no new code runs. The reference is kept, so the library stays mapped.
    paths.retain(|path| !unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_null());
    // The walk holds the dynamic linker's lock, so copies of this code in other class loaders wait.
    for_each_library(&mut |path, library| {
        if paths.iter().any(|wanted| **wanted == *path) {
            // SAFETY: the library is fully loaded and stays so.
            unsafe { patch(library, function, replacement as usize) };
        }
    });
}

/// The segment of a loaded library that holds `address`.
#[cfg(target_arch = "x86_64")]
pub fn segment_around(address: usize) -> Option<std::ops::Range<usize>> {
    let mut found = None;
    for_each_library(&mut |_, library| {
        // SAFETY: the linker gives a library's program headers with their count.
        let headers = unsafe { slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into()) };
        for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD) {
            let start = (library.dlpi_addr + header.p_vaddr) as usize;
            let segment = start..start + header.p_memsz as usize;
            if segment.contains(&address) {
                found = Some(segment);
            }
        }
    });
    found
}

fn for_each_library(mut visit: &mut dyn FnMut(&CStr, &dl_phdr_info)) {
    unsafe extern "C" fn callback(library: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the linker passes a valid description with a name, and the pointer given below.
        unsafe {
            (*visit.cast::<&mut dyn FnMut(&CStr, &dl_phdr_info)>())(CStr::from_ptr((*library).dlpi_name), &*library)
        };
        0
    }
    // SAFETY: the closure outlives the walk.
    unsafe { libc::dl_iterate_phdr(Some(callback), (&raw mut visit).cast()) };
}

/// # Safety
/// `library` must describe a 64-bit library that is relocated and stays loaded.
unsafe fn patch(library: &dl_phdr_info, function: &CStr, replacement: usize) {
    let base = library.dlpi_addr as usize;
    // SAFETY: the linker itself read these tables, at these addresses and with these lengths.
    unsafe {
        let headers = slice::from_raw_parts(library.dlpi_phdr.cast::<Elf64_Phdr>(), library.dlpi_phnum.into());
        let segment = |kind| {
            let header = headers.iter().find(|header| header.p_type == kind)?;
            Some((base + header.p_vaddr as usize, header.p_memsz as usize))
        };
        let Some((start, bytes)) = segment(libc::PT_DYNAMIC) else { return };
        let dynamic = slice::from_raw_parts(start as *const [usize; 2], bytes / size_of::<[usize; 2]>());
        let number =
            |tag| dynamic.iter().take_while(|entry| entry[0] != 0).find(|entry| entry[0] == tag).map(|entry| entry[1]);
        // glibc makes these addresses absolute when it loads the library, and musl doesn't.
        let address = |tag| number(tag).map(|value| if value < base { base + value } else { value });
        let table = |start, bytes| match (address(start), number(bytes)) {
            (Some(start), Some(bytes)) => {
                slice::from_raw_parts(start as *const Relocation, bytes / size_of::<Relocation>())
            }
            _ => &[],
        };
        let (Some(symbols), Some(names)) = (address(DT_SYMTAB), address(DT_STRTAB)) else { return };
        // LLVM starts with some 300,000 relocations that name no symbol.
        let data = table(DT_RELA, DT_RELASZ).iter().skip(number(DT_RELACOUNT).unwrap_or(0));
        for relocation in data.chain(table(DT_JMPREL, DT_PLTRELSZ)).filter(|it| SLOT_RELOCATIONS.contains(&it.kind)) {
            let symbol = &*(symbols as *const Elf64_Sym).add(relocation.symbol as usize);
            if CStr::from_ptr((names + symbol.st_name as usize) as *const c_char) == function {
                store(base + relocation.offset, replacement, segment(libc::PT_GNU_RELRO).unwrap_or_default());
            }
        }
    }
}

/// # Safety
/// `slot` must be an import slot of a loaded library, and `sealed` that library's RELRO segment.
unsafe fn store(slot: usize, value: usize, sealed: (usize, usize)) {
    // SAFETY: the slot is an aligned word that callers read whole. Its page holds data alone, and
    // gets back the protection that the linker gave it.
    unsafe {
        let word = AtomicUsize::from_ptr(slot as *mut usize);
        let page_size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page_of = |address: usize| address - address % page_size;
        let page = page_of(slot);
        if libc::mprotect(page as *mut c_void, page_size, PROT_READ | PROT_WRITE) == 0 {
            word.store(value, Ordering::Release);
            if (page_of(sealed.0)..page_of(sealed.0 + sealed.1)).contains(&page) {
                libc::mprotect(page as *mut c_void, page_size, PROT_READ);
            }
        }
    }
}
