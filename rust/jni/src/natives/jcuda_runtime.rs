//! The runtime API's state, for the calls that the drop-in marshals by hand.

use ferrogpu_device::Result;
use ferrogpu_jcuda::runtime::{self, errors};

/// Makes the runtime's context current on this thread, and returns the `cudaError`.
pub fn enter() -> Result<i32> {
    runtime::finish(runtime::enter().map(drop))
}

/// As [`enter`], for a call that needs no context.
pub fn initialize() -> Result<i32> {
    runtime::finish(runtime::initialized().map(drop))
}

pub fn record_error(code: i32) -> i32 {
    errors::record(code)
}

pub fn last_error(clear: bool) -> i32 {
    errors::last(clear)
}

pub fn explanation(code: i32) -> Option<String> {
    errors::explanation(code)
}

pub fn meaning(code: i32) -> Option<String> {
    errors::meaning(code)
}
