//! Loads the CUDA driver, and gives the outcome of each call to it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::search::{self, Place};
use ferrogpu_dylib::{Function, Library, Search, Vendor};

use crate::functions::Table;

/// Names a library to load in place of the system's driver.
pub const OVERRIDE_VARIABLE: &str = "FERROGPU_CUDA_DRIVER";

/// `CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER`, which the CUDA 12.6 headers do not have yet.
pub const REQUIRES_NEWER_DRIVER: i32 = 36;

/// The unversioned `libcuda.so` is absent without a toolkit, and is often the toolkit's stub.
const SYSTEM_LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

const SEARCH: Search = Search {
    variable: OVERRIDE_VARIABLE,
    files: SYSTEM_LIBRARY,
    names: &[SYSTEM_LIBRARY],
    places: || vec![Place::System],
};

/// The process's CUDA driver, loaded on first use. It is not initialized: call `cuInit`.
#[inline]
pub fn driver() -> Result<&'static Driver> {
    static LOADED: OnceLock<std::result::Result<Driver, String>> = OnceLock::new();
    LOADED.get_or_init(|| Driver::find(SEARCH)).as_ref().map_err(|reason| unavailable(reason))
}

#[cold]
fn unavailable(reason: &str) -> Error {
    Error::unavailable(reason.to_owned())
}

/// The library that [`driver`] loads.
pub fn library_name() -> PathBuf {
    search::variable(OVERRIDE_VARIABLE).unwrap_or_else(|| SYSTEM_LIBRARY.into())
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
    fn find(search: Search) -> std::result::Result<Self, String> {
        search.first(Self::open).map_err(|tried| {
            format!(
                "the CUDA driver {} could not be loaded ({}). Install NVIDIA's driver, or set {OVERRIDE_VARIABLE} to \
                 its library",
                library_name().display(),
                tried.join("; ")
            )
        })
    }

    fn open(path: &Path) -> Result<Self> {
        // SAFETY: a CUDA driver's initializers have no preconditions, and the rows are its signatures.
        let table = unsafe { Table::load(&Library::open(path)?) };
        if table.missing().any(|function| function.name == "cuInit") {
            return Err(Error::unavailable("it is not a CUDA driver, as it has no cuInit"));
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
            Some(function) => Err(Self::lacks(function)),
            None => Ok(()),
        }
    }
}

/// The outcome of one driver call.
pub type Status = ferrogpu_dylib::Status<Driver>;

impl Vendor for Driver {
    const MISSING: i32 = REQUIRES_NEWER_DRIVER;

    fn failed(function: &'static Function, code: i32) -> Error {
        crate::status::error(function.name, code)
    }

    fn lacks(Function { name, since }: &'static Function) -> Error {
        Error::unsupported(format!(
            "{name} needs a driver for CUDA {since} or newer, and the installed one lacks it. Update NVIDIA's driver"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absent_library_is_named_with_the_override() {
        let reason = Driver::find(Search { variable: "UNSET", names: &["no-such-libcuda"], ..SEARCH }).err().unwrap();
        assert!(reason.contains("no-such-libcuda"), "{reason}");
        assert!(reason.contains(OVERRIDE_VARIABLE), "{reason}");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn another_library_is_no_driver() {
        let reason = Driver::find(Search { variable: "UNSET", names: &["libm.so.6"], ..SEARCH }).err().unwrap();
        assert!(reason.contains("not a CUDA driver"), "{reason}");
    }

    #[test]
    fn a_missing_function_names_its_version() {
        let status = Status::new(&Function { name: "cuFuncGetParamInfo", since: "12.4" }, None);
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
