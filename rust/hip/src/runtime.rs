//! Finds and loads the HIP runtime.

use std::error::Error as _;
use std::ffi::{OsString, c_void};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::signals;
use libloading::Library;

/// Names a library to load in place of the system's runtime.
pub const OVERRIDE_VARIABLE: &str = "FERROGPU_HIP_RUNTIME";

const NAMES: [&str; 3] = if cfg!(windows) {
    ["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
} else {
    ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"]
};

/// `hipErrorNoDevice`.
const NO_DEVICE: i32 = 100;

pub struct Runtime {
    /// The name under which it loaded.
    pub library: OsString,
    get_device_count: unsafe extern "C" fn(*mut i32) -> i32,
    get_device_properties: unsafe extern "C" fn(*mut c_void, i32) -> i32,
    runtime_get_version: unsafe extern "C" fn(*mut i32) -> i32,
}

/// The libraries to try, in order. ROCm's installer often leaves its folder off the search path.
pub fn candidates() -> Vec<OsString> {
    let setting = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if let Some(library) = setting(OVERRIDE_VARIABLE) {
        return vec![library];
    }
    let root = setting("ROCM_PATH").map(PathBuf::from).or(cfg!(unix).then(|| "/opt/rocm".into()));
    let in_root = root.iter().flat_map(|root| NAMES.map(|name| root.join("lib").join(name).into_os_string()));
    NAMES.into_iter().map(OsString::from).chain(in_root).collect()
}

/// The process's HIP runtime, loaded on first use.
pub fn get() -> Result<&'static Runtime> {
    static LOADED: OnceLock<Result<Runtime>> = OnceLock::new();
    LOADED.get_or_init(|| signals::guard(find)).as_ref().map_err(Error::clone)
}

fn find() -> Result<Runtime> {
    let mut failures = Vec::new();
    for library in candidates() {
        match load(library) {
            Ok(runtime) => return Ok(runtime),
            Err(error) => failures.push(error.source().unwrap_or(&error).to_string()),
        }
    }
    // A runtime that is there but broken says more than one that is absent.
    let telling =
        failures.iter().find(|failure| !failure.contains("libamdhip64.so") || !failure.contains("No such file"));
    Err(Error::unavailable(match telling {
        Some(failure) => format!("the HIP runtime could not be loaded ({failure})"),
        None => "no HIP runtime (libamdhip64.so.7, .6 or .5) was found".to_owned(),
    }))
}

fn load(name: OsString) -> Result<Runtime, libloading::Error> {
    // SAFETY: the runtime's initializers have no preconditions, and these are the signatures of
    // hip_runtime_api.h. It starts threads of its own, so it is never unmapped.
    unsafe {
        let library = ManuallyDrop::new(Library::new(&name)?);
        Ok(Runtime {
            library: name,
            get_device_count: *library.get("hipGetDeviceCount")?,
            get_device_properties: *library.get("hipGetDeviceProperties")?,
            runtime_get_version: *library.get("hipRuntimeGetVersion")?,
        })
    }
}

impl Runtime {
    /// Starts the runtime as well. `hipInit` is avoided, as its code for "no device" varies.
    pub fn count(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: the pointer is to a live integer.
        match signals::guard(|| unsafe { (self.get_device_count)(&mut count) }) {
            NO_DEVICE => Ok(0),
            code => check("hipGetDeviceCount", code).map(|()| count),
        }
    }

    /// The runtime's version, as in "6.3".
    pub fn version(&self) -> Option<String> {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        let code = signals::guard(|| unsafe { (self.runtime_get_version)(&mut version) });
        (code == 0).then(|| format!("{}.{}", version / 10_000_000, version / 100_000 % 100))
    }

    /// The bytes of a device's `hipDeviceProp_t`.
    pub(crate) fn properties(&self, ordinal: i32) -> Result<Vec<u8>> {
        // The struct has 792 bytes; the rest is room for a runtime that has let it grow.
        let mut words = [0_u64; 512];
        // SAFETY: the buffer is aligned for the struct and larger than it.
        check("hipGetDeviceProperties", unsafe { (self.get_device_properties)(words.as_mut_ptr().cast(), ordinal) })?;
        Ok(words.into_iter().flat_map(u64::to_ne_bytes).collect())
    }
}

fn check(call: &'static str, code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error::driver(call, code, "a HIP error")) }
}
