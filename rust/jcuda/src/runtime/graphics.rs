//! The old way to map an OpenGL buffer, which gives no size. The rest of the graphics calls are the driver's.

use super::enter;
use super::types::{Pointer, cudaStream_t};
use crate::outcome::{Outcome, check};

/// Maps a buffer that `cudaGLRegisterBufferObject` registered.
///
/// # Deprecated
/// Use `cudaGraphicsMapResources`.
pub fn cudaGLMapBufferObject(devPtr: &mut Pointer, bufObj: u32) -> Outcome {
    // SAFETY: writes two integers.
    check(unsafe { enter()?.cuGLMapBufferObject(devPtr, &mut 0, bufObj) })
}

/// As `cudaGLMapBufferObject`, in a stream's order.
///
/// # Deprecated
/// Use `cudaGraphicsMapResources`.
pub unsafe fn cudaGLMapBufferObjectAsync(devPtr: &mut Pointer, bufObj: u32, stream: cudaStream_t) -> Outcome {
    // SAFETY: the stream is live, and the call writes two integers.
    check(unsafe { enter()?.cuGLMapBufferObjectAsync(devPtr, &mut 0, bufObj, stream) })
}
