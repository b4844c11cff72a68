//! How a call ends.

use ferrogpu_cuda::{Driver, Status};
use ferrogpu_device::Error;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Java gets this code. The driver and runtime APIs number the errors that they share alike.
    Code(i32),
    NoDriver,
    /// The driver lacks a function.
    Missing(Status),
    /// Java throws this, whether or not exceptions are enabled.
    Exception(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        error.as_driver().map(|failure| failure.code).map_or(Self::Exception(error), Self::Code)
    }
}

/// The outcome of a call to the driver.
#[inline]
pub fn check(status: Status) -> Outcome {
    match status.code() {
        0 => Ok(()),
        _ if status.is_missing() => Err(Failure::Missing(status)),
        code => Err(Failure::Code(code)),
    }
}

/// Fails with `code` unless `condition` holds.
#[inline]
pub fn require(condition: bool, code: i32) -> Outcome {
    if condition { Ok(()) } else { Err(Failure::Code(code)) }
}

/// The driver, loaded but perhaps not initialized.
#[inline]
pub fn driver() -> Outcome<&'static Driver> {
    ferrogpu_cuda::driver().map_err(|_| Failure::NoDriver)
}
