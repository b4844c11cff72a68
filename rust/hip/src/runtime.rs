//! Finds and loads the HIP runtime.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::search::{self, Place};
use ferrogpu_dylib::{Function, Library, Search, Vendor, functions, signals};

/// Names a library to load in place of the system's runtime.
pub const OVERRIDE_VARIABLE: &str = "FERROGPU_HIP_RUNTIME";

const SEARCH: Search = Search {
    variable: OVERRIDE_VARIABLE,
    files: if cfg!(windows) { "amdhip64*.dll" } else { "libamdhip64.so.[567]" },
    names: if cfg!(windows) {
        &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
    } else {
        &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"]
    },
    // ROCm's installer often leaves its folder off the search path.
    places: || {
        let root = search::variable("ROCM_PATH").or(cfg!(unix).then(|| "/opt/rocm".into()));
        [Place::System].into_iter().chain(root.filter(|root| root.is_dir()).map(Place::At)).collect()
    },
};

/// `hipErrorNoDevice`.
const NO_DEVICE: i32 = 100;

pub struct Runtime {
    /// The name under which it loaded.
    pub library: PathBuf,
    table: Table,
}

functions! {
    Table in Runtime.table:

    hipGetDeviceCount(count: *mut i32);
    hipGetDeviceProperties(properties: *mut c_void, device: i32);
    hipRuntimeGetVersion(version: *mut i32);
}

impl Vendor for Runtime {
    /// `hipErrorNotSupported`.
    const MISSING: i32 = 801;

    fn failed(function: &'static Function, code: i32) -> Error {
        Error::driver(function.name, code, "a HIP error")
    }

    fn lacks(function: &'static Function) -> Error {
        Error::unavailable(format!("it is not a HIP runtime, as it has no {}", function.name))
    }
}

/// The libraries to try, in order.
pub fn candidates() -> Vec<PathBuf> {
    SEARCH.candidates().flatten().collect()
}

/// The process's HIP runtime, loaded on first use.
pub fn get() -> Result<&'static Runtime> {
    static LOADED: OnceLock<Result<Runtime>> = OnceLock::new();
    LOADED.get_or_init(find).as_ref().map_err(Error::clone)
}

fn find() -> Result<Runtime> {
    SEARCH.first(open).map_err(|tried| {
        // A runtime that is there but broken says more than one that is absent.
        let absent = |failure: &str| {
            let own_name = SEARCH.names.iter().any(|name| failure.starts_with(&format!("{name}: cannot open")));
            own_name || failure.ends_with(SEARCH.files)
        };
        Error::unavailable(match tried.iter().find(|failure| !absent(failure)) {
            Some(failure) => format!("the HIP runtime could not be loaded ({failure})"),
            None => "no HIP runtime (libamdhip64.so.7, .6 or .5) was found".to_owned(),
        })
    })
}

fn open(path: &Path) -> Result<Runtime> {
    // SAFETY: the runtime's initializers have no preconditions, and the rows are hip_runtime_api.h's signatures.
    let table = unsafe { Table::load(&Library::open(path)?) };
    match table.missing().next() {
        Some(function) => Err(Runtime::lacks(function)),
        None => Ok(Runtime { library: path.into(), table }),
    }
}

impl Runtime {
    /// Starts the runtime as well. `hipInit` is avoided, as its code for "no device" varies.
    pub fn count(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: the pointer is to a live integer.
        let status = signals::guard(|| unsafe { self.hipGetDeviceCount(&mut count) });
        if status.code() == NO_DEVICE { Ok(0) } else { status.check().map(|()| count) }
    }

    /// The runtime's version, as in "6.3".
    pub fn version(&self) -> Option<String> {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        let status = signals::guard(|| unsafe { self.hipRuntimeGetVersion(&mut version) });
        status.is_ok().then(|| format!("{}.{}", version / 10_000_000, version / 100_000 % 100))
    }

    /// The bytes of a device's `hipDeviceProp_t`.
    pub(crate) fn properties(&self, ordinal: i32) -> Result<Vec<u8>> {
        // The struct has 792 bytes; the rest is room for a runtime that has let it grow.
        let mut words = [0_u64; 512];
        // SAFETY: the buffer is aligned for the struct and larger than it.
        unsafe { self.hipGetDeviceProperties(words.as_mut_ptr().cast(), ordinal) }.check()?;
        Ok(words.into_iter().flat_map(u64::to_ne_bytes).collect())
    }
}
