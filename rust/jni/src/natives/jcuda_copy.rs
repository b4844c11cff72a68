//! The drop-in's copies between the device and a Java array or direct buffer. Each returns the `CUresult`.

use std::ffi::c_void;

use ferrogpu_core::Result;
use ferrogpu_core::cuda::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUstream};
use ferrogpu_core::transfer::HostMemory;

use crate::convert::Object;
use crate::env::Env;
use crate::host::JavaMemory;
use crate::jcuda::code;

/// Makes `call` with a native copy of the host side.
unsafe fn staged(
    env: &Env,
    upload: bool,
    memory: Object,
    direct: bool,
    offset: usize,
    bytes: usize,
    stream: Option<CUstream>,
    call: impl Fn(*mut c_void) -> i32,
) -> Result<i32> {
    // SAFETY: Java has checked the range.
    unsafe {
        let host = JavaMemory::new(env, memory, offset + bytes, direct)?;
        if let Some(address) = host.fixed_address() {
            return Ok(call(address.add(offset).cast()));
        }
        let mut copy = vec![0u8; bytes];
        host.hold(&mut |start| start.add(offset).copy_to(copy.as_mut_ptr(), bytes))?;
        let mut result = call(copy.as_mut_ptr().cast());
        if let (0, Some(stream)) = (result, stream) {
            result = code(|d| d.cuStreamSynchronize(stream));
        }
        if !upload && result == 0 {
            host.hold(&mut |start| start.add(offset).copy_from(copy.as_ptr(), bytes))?;
        }
        Ok(result)
    }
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
    let (device, stream) = (device as u64, asynchronous.then_some(stream as CUstream));
    // SAFETY: Java has checked the range.
    unsafe {
        staged(env, upload, memory, direct, offset, bytes, stream, |host| {
            code(|d| match (upload, stream) {
                (true, None) => d.cuMemcpyHtoD(device, host, bytes),
                (false, None) => d.cuMemcpyDtoH(host, device, bytes),
                (true, Some(stream)) => d.cuMemcpyHtoDAsync(device, host, bytes, stream),
                (false, Some(stream)) => d.cuMemcpyDtoHAsync(host, device, bytes, stream),
            })
        })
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
    let stream = asynchronous.then_some(stream as CUstream);
    let (flat, deep) = (shape as *mut CUDA_MEMCPY2D, shape as *mut CUDA_MEMCPY3D);
    // SAFETY: Java has checked the range, and `shape` is the struct of `function`.
    unsafe {
        staged(env, upload, memory, direct, offset, bytes, stream, |host| {
            match (function, upload) {
                (2, true) => (*deep).srcHost = host,
                (2, false) => (*deep).dstHost = host,
                (_, true) => (*flat).srcHost = host,
                (_, false) => (*flat).dstHost = host,
            }
            code(|d| match (function, stream) {
                (2, None) => d.cuMemcpy3D(deep),
                (2, Some(stream)) => d.cuMemcpy3DAsync(deep, stream),
                (1, _) => d.cuMemcpy2DUnaligned(flat),
                (_, None) => d.cuMemcpy2D(flat),
                (_, Some(stream)) => d.cuMemcpy2DAsync(flat, stream),
            })
        })
    }
}
