//! Named ranges for NVIDIA's Nsight tools.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

use ferrogpu_dylib::{Library, Search, functions, search};

/// Nsight names its end of NVTX here. Without that, the library's functions do nothing.
const LISTENER_VARIABLE: &str = "NVTX_INJECTION64_PATH";

/// CUDA 12.9 replaced `nvToolsExt` with `nvtx3interop`, which has the same functions.
const SEARCH: Search = Search {
    variable: "FERROGPU_NVTX",
    files: if cfg!(windows) { "nv[tT][xo][3o]*.dll" } else { "libnv[tT][xo][3o]*.so.1" },
    names: if cfg!(windows) {
        &["nvtx3interop.dll", "nvToolsExt64_1.dll"]
    } else {
        &["libnvtx3interop.so.1", "libnvToolsExt.so.1"]
    },
    places: search::cuda_installations,
};

pub struct Nvtx {
    table: Table,
}

functions! {
    Table in Nvtx.table:

    nvtxRangePushA(message: *const c_char) -> i32;
    nvtxRangePop() -> i32;
    nvtxRangeStartA(message: *const c_char) -> u64;
    nvtxRangeEnd(id: u64) -> ();
}

/// The library, if a tool is listening.
pub fn library() -> Option<&'static Nvtx> {
    static LOADED: LazyLock<Option<Nvtx>> = LazyLock::new(|| {
        search::variable(LISTENER_VARIABLE)?;
        // SAFETY: the library's initializers have no preconditions, and the rows are nvToolsExt.h's signatures.
        SEARCH.first(|path| Ok(Nvtx { table: unsafe { Table::load(&Library::open(path)?) } })).ok()
    });
    LOADED.as_ref()
}

fn message(name: &str) -> CString {
    CString::new(name.replace('\0', " ")).unwrap_or_default()
}

/// A range that ends on its own thread. Nsight attributes the launches within it to it.
pub struct Nested(&'static Nvtx);

impl Nested {
    pub fn open(name: &str) -> Option<Self> {
        let nvtx = library()?;
        // SAFETY: the message is a C string, which is read during the call only.
        unsafe { nvtx.nvtxRangePushA(message(name).as_ptr()) }.map(|_| Self(nvtx))
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        // SAFETY: this thread has pushed a range.
        unsafe { self.0.nvtxRangePop() };
    }
}

/// A range that may end on any thread, as that of a virtual thread does.
pub struct Free(&'static Nvtx, u64);

impl Free {
    pub fn open(name: &str) -> Option<Self> {
        let nvtx = library()?;
        // SAFETY: the message is a C string, which is read during the call only.
        unsafe { nvtx.nvtxRangeStartA(message(name).as_ptr()) }.map(|id| Self(nvtx, id))
    }
}

impl Drop for Free {
    fn drop(&mut self) {
        // SAFETY: the id is that of a range that is still open.
        unsafe { self.0.nvtxRangeEnd(self.1) };
    }
}
