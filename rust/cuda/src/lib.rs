//! CUDA's driver API.

mod arrays;
pub mod attributes;
mod backend;
mod borrowing;
mod buffers;
mod context;
mod driver;
mod fills;
mod functions;
mod graphs;
mod kernels;
pub mod libraries;
mod math;
mod modules;
pub mod pools;
mod runtime;
mod solver;
pub mod status;
mod texture_refs;
mod textures;

use std::sync::OnceLock;

pub use context::{CudaBackend, knows};
pub use cudarc::driver::sys;
pub use driver::{Driver, OVERRIDE_VARIABLE, REQUIRES_NEWER_DRIVER, Status, driver, library_name, version_text};
use ferrogpu_device::Result;
pub use graphs::note_other_code;
pub use modules::parameter_sizes;

/// The driver, loaded and initialised.
pub fn init() -> Result<&'static Driver> {
    static READY: OnceLock<&'static Driver> = OnceLock::new();
    if let Some(driver) = READY.get() {
        return Ok(driver);
    }
    let driver = driver()?;
    // SAFETY: takes no pointer, and may be called more than once.
    unsafe { driver.cuInit(0) }.check()?;
    Ok(READY.get_or_init(|| driver))
}
