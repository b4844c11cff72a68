//! The drop-in's copies between the device and a Java array or direct buffer. Each returns the `CUresult`.

use std::ffi::c_void;

use ferrogpu_cuda::driver;
use ferrogpu_cuda::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUstream};
use ferrogpu_device::Result;
use ferrogpu_jcuda::copies::{Host, Shape};
use ferrogpu_transfer::Direction;

use crate::convert::Object;
use crate::env::Env;
use crate::host::JavaMemory;

fn direction(upload: bool) -> Direction {
    if upload { Direction::Upload } else { Direction::Download }
}

#[allow(clippy::too_many_arguments)]
pub fn flat(
    env: &Env,
    upload: bool,
    memory: Object,
    direct: bool,
    offset: usize,
    bytes: usize,
    device: i64,
    asynchronous: bool,
    stream: i64,
) -> Result<i32> {
    let stream = asynchronous.then_some(stream as CUstream);
    // SAFETY: Java has checked the range.
    unsafe {
        let host = Host { memory: &JavaMemory::new(env, memory, offset + bytes, direct)?, offset };
        ferrogpu_jcuda::copies::copy(direction(upload), host, device as u64, bytes, stream)
    }
}

#[allow(clippy::too_many_arguments)]
pub fn shaped(
    env: &Env,
    upload: bool,
    memory: Object,
    direct: bool,
    offset: usize,
    bytes: usize,
    function: i32,
    shape: i64,
    asynchronous: bool,
    stream: i64,
) -> Result<i32> {
    let (d, direction, stream) = (driver()?, direction(upload), asynchronous.then_some(stream as CUstream));
    let (flat, deep) = (shape as *mut CUDA_MEMCPY2D, shape as *mut CUDA_MEMCPY3D);
    // SAFETY: Java has checked the range, and `shape` is the struct of `function`.
    unsafe {
        let plain = |host: *mut c_void| {
            match (function, upload) {
                (2, true) => (*deep).srcHost = host,
                (2, false) => (*deep).dstHost = host,
                (_, true) => (*flat).srcHost = host,
                (_, false) => (*flat).dstHost = host,
            }
            match (function, stream) {
                (2, None) => d.cuMemcpy3D(deep),
                (2, Some(stream)) => d.cuMemcpy3DAsync(deep, stream),
                (1, _) => d.cuMemcpy2DUnaligned(flat),
                (_, None) => d.cuMemcpy2D(flat),
                (_, Some(stream)) => d.cuMemcpy2DAsync(flat, stream),
            }
        };
        let shape = if function == 2 { Shape::of_3d(deep) } else { Shape::of_2d(flat) };
        let host = Host { memory: &JavaMemory::new(env, memory, offset + bytes, direct)?, offset };
        ferrogpu_jcuda::copies::copy_shaped(direction, host, &shape, stream, &plain)
    }
}
