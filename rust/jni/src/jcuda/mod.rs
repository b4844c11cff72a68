//! What the JCuda drop-in's natives share.

pub mod callbacks;

use ferrogpu_cuda::{Driver, REQUIRES_NEWER_DRIVER, Status, driver};

/// The result of a call. With no driver, every function is missing; Java then asks why.
#[inline(always)]
pub fn code(call: impl FnOnce(&Driver) -> Status) -> i32 {
    driver().map_or(REQUIRES_NEWER_DRIVER, |driver| call(driver).code())
}
