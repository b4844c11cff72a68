//! The driver API's calls that are more than a row of the function table.
//!
//! # Safety
//! Each `unsafe fn` here has the contract of the CUDA function of its name: its handles are live, and native memory
//! that the driver doesn't know is as large as the call says. Java memory is checked.

// The functions keep CUDA's names and argument lists, and share the contract above.
#![allow(non_snake_case, clippy::missing_safety_doc)]

pub mod copies;
pub mod memory;

use ferrogpu_cuda::{Driver, REQUIRES_NEWER_DRIVER, Status};
use ferrogpu_device::Result;

use crate::{Failure, Outcome};

/// The result of one of the driver's functions. With no driver, every function is missing; Java then asks why.
#[inline(always)]
pub fn call(function: impl FnOnce(&Driver) -> Status) -> i32 {
    ferrogpu_cuda::driver().map_or(REQUIRES_NEWER_DRIVER, |driver| function(driver).code())
}

/// The `CUresult` that Java gets.
#[inline]
pub fn finish(outcome: Outcome) -> Result<i32> {
    match outcome {
        Ok(()) => Ok(0),
        Err(Failure::Code(code)) => Ok(code),
        Err(Failure::NoDriver | Failure::Missing(_)) => Ok(REQUIRES_NEWER_DRIVER),
        Err(Failure::Exception(error)) => Err(error),
    }
}
