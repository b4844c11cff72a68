//! Streams and events with default flags. The rest of their calls are the driver's.

use super::enter;
use super::types::{cudaEvent_t, cudaStream_t};
use crate::outcome::{Outcome, check};

/// Makes a stream that keeps order with the default stream.
pub fn cudaStreamCreate(stream: &mut cudaStream_t) -> Outcome {
    // SAFETY: writes one handle.
    check(unsafe { enter()?.cuStreamCreate(stream, 0) })
}

/// Makes an event that can be timed.
pub fn cudaEventCreate(event: &mut cudaEvent_t) -> Outcome {
    // SAFETY: writes one handle.
    check(unsafe { enter()?.cuEventCreate(event, 0) })
}
