//! Loads the CUDA driver, and gives the outcome of each call to it.

use std::error::Error as _;
use std::ffi::{OsStr, OsString};
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use libloading::Library;

use crate::functions::{Function, Table};

/// Names a library to load in place of the system's driver.
pub const OVERRIDE_VARIABLE: &str = "FERROGPU_CUDA_DRIVER";

/// `CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER`, which the CUDA 12.6 headers do not have yet.
pub const REQUIRES_NEWER_DRIVER: i32 = 36;

/// The unversioned `libcuda.so` is absent without a toolkit, and is often the toolkit's stub.
const SYSTEM_LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The process's CUDA driver, loaded on first use. It is not initialized: call `cuInit`.
#[inline]
pub fn driver() -> Result<&'static Driver> {
    static LOADED: OnceLock<std::result::Result<Driver, String>> = OnceLock::new();
    LOADED.get_or_init(|| Driver::load(&library_name())).as_ref().map_err(|reason| unavailable(reason))
}

#[cold]
fn unavailable(reason: &str) -> Error {
    Error::unavailable(reason.to_owned())
}

/// The library that [`driver`] loads.
pub fn library_name() -> OsString {
    std::env::var_os(OVERRIDE_VARIABLE).filter(|name| !name.is_empty()).unwrap_or_else(|| SYSTEM_LIBRARY.into())
}

/// Writes a version as the driver reports it (12040) the way people do (12.4).
pub fn version_text(version: i32) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

/// A loaded CUDA driver. Its methods are the rows of the `functions` module.
pub struct Driver {
    pub(crate) table: Table,
}

impl Driver {
    fn load(name: &OsStr) -> std::result::Result<Self, String> {
        // SAFETY: the driver's initializers have no preconditions.
        let library = unsafe { Library::new(name) }.map_err(|error| {
            format!(
                "the CUDA driver {} could not be loaded ({}). Install NVIDIA's driver, or set \
                 {OVERRIDE_VARIABLE} to its library",
                name.display(),
                error.source().unwrap_or(&error),
            )
        })?;
        // The driver starts threads of its own, so it can never be unmapped.
        let library = ManuallyDrop::new(library);
        // SAFETY: the library is the driver, and stays loaded.
        let table = unsafe { Table::load(&library) };
        if table.missing().any(|function| function.name == "cuInit") {
            return Err(format!("{} is not a CUDA driver: it has no cuInit", name.display()));
        }
        Ok(Self { table })
    }

    /// The newest CUDA version that the driver supports, as 1000 × major + 10 × minor.
    pub fn version(&self) -> Result<i32> {
        let mut version = 0;
        // SAFETY: the pointer is to a live integer, and the call needs no `cuInit`.
        unsafe { self.cuDriverGetVersion(&mut version) }.check()?;
        Ok(version)
    }

    /// Fails as a call would if the driver lacks the table's function `name`. Not for hot paths.
    pub fn require(&self, name: &str) -> Result<()> {
        match self.table.missing().find(|function| function.name == name) {
            Some(function) => Status::missing(function).check(),
            None => Ok(()),
        }
    }
}

/// The outcome of one driver call.
#[must_use = "the call may have failed"]
#[derive(Clone, Copy, Debug)]
pub struct Status {
    function: &'static Function,
    /// `None` if the driver lacks the function.
    returned: Option<i32>,
}

impl Status {
    #[inline]
    pub(crate) fn returned(function: &'static Function, code: i32) -> Self {
        Self { function, returned: Some(code) }
    }

    #[inline]
    pub(crate) fn missing(function: &'static Function) -> Self {
        Self { function, returned: None }
    }

    /// The `CUresult`; `CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER` if the driver lacks the function.
    #[inline]
    pub fn code(self) -> i32 {
        self.returned.unwrap_or(REQUIRES_NEWER_DRIVER)
    }

    /// Whether the call succeeded.
    #[inline]
    pub fn is_ok(self) -> bool {
        self.returned == Some(0)
    }

    /// Whether the driver lacks the function.
    #[inline]
    pub fn is_missing(self) -> bool {
        self.returned.is_none()
    }

    /// Turns a failure into an error that names the call.
    #[inline]
    pub fn check(self) -> Result<()> {
        if self.is_ok() { Ok(()) } else { Err(self.error()) }
    }

    #[cold]
    fn error(self) -> Error {
        let Function { name, since } = self.function;
        match self.returned {
            Some(code) => crate::status::error(name, code),
            None => Error::unsupported(format!(
                "{name} needs a driver for CUDA {since} or newer, and the installed one lacks \
                 it. Update NVIDIA's driver"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absent_library_is_named_with_the_override() {
        let reason = Driver::load("no-such-libcuda".as_ref()).err().unwrap();
        assert!(reason.contains("no-such-libcuda"), "{reason}");
        assert!(reason.contains(OVERRIDE_VARIABLE), "{reason}");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn another_library_is_no_driver() {
        let reason = Driver::load("libm.so.6".as_ref()).err().unwrap();
        assert!(reason.contains("not a CUDA driver"), "{reason}");
    }

    #[test]
    fn a_missing_function_names_its_version() {
        let status = Status::missing(&Function { name: "cuFuncGetParamInfo", since: "12.4" });
        assert_eq!(status.code(), 36);
        let message = status.check().unwrap_err().to_string();
        assert!(message.contains("cuFuncGetParamInfo needs a driver for CUDA 12.4"));
    }

    #[test]
    fn versions_read_as_people_write_them() {
        assert_eq!(version_text(11040), "11.4");
        assert_eq!(version_text(13000), "13.0");
    }
}
