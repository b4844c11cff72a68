//! CUDA's driver API.

pub mod attributes;
mod driver;
mod functions;
pub mod status;

use std::sync::OnceLock;

pub use cudarc::driver::sys;
pub use driver::{Driver, OVERRIDE_VARIABLE, REQUIRES_NEWER_DRIVER, Status, driver, library_name, version_text};

use crate::Result;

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
