//! Native memory and callbacks for the JCuda drop-in. Its Java side checks each address and length that comes here.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::CStr;

use ferrogpu_core::cuda::driver;
use ferrogpu_core::transfer::HostMemory;
use ferrogpu_core::{Error, Result};

use crate::convert::Object;
use crate::env::{Env, jni};
use crate::host::JavaMemory;
use crate::jcuda::callbacks;

pub fn driver_problem() -> Option<String> {
    driver().err().map(|error| error.to_string())
}

pub fn why_missing(function: String) -> Option<String> {
    driver().and_then(|driver| driver.require(&function)).err().map(|error| error.to_string())
}

fn layout(bytes: usize) -> Result<Layout> {
    Layout::from_size_align(bytes.max(1), 16).map_err(|_| Error::argument(format!("{bytes} bytes are too many")))
}

pub fn allocate(bytes: usize) -> Result<i64> {
    // SAFETY: the layout is not empty.
    match unsafe { alloc_zeroed(layout(bytes)?) } as i64 {
        0 => Err(Error::unavailable(format!("the host has no {bytes} bytes left for a call's arguments"))),
        address => Ok(address),
    }
}

pub fn free(address: i64, bytes: usize) -> Result<()> {
    // SAFETY: a frame frees each of its allocations once, with its size.
    unsafe { dealloc(address as *mut u8, layout(bytes)?) };
    Ok(())
}

pub fn view(env: &Env, address: i64, bytes: i32) -> Result<Object> {
    // SAFETY: making the buffer touches no memory.
    env.made(unsafe { jni!(env, NewDirectByteBuffer, address as *mut _, bytes.into()) }).map(Object)
}

pub fn address_of(env: &Env, buffer: Object) -> i64 {
    // SAFETY: the reference is live.
    unsafe { jni!(env, GetDirectBufferAddress, buffer.0) as i64 }
}

pub fn text(address: i64) -> Option<String> {
    // SAFETY: it is null, or a C string that the driver wrote.
    (address != 0).then(|| unsafe { CStr::from_ptr(address as *const _) }.to_string_lossy().into_owned())
}

pub fn read_memory(env: &Env, memory: Object, direct: bool, offset: usize, address: i64, bytes: usize) -> Result<()> {
    // SAFETY: the range lies within the array or buffer, and the frame has as much room at `address`.
    unsafe { with_bytes(env, memory, direct, offset, bytes, |java| java.copy_to(address as *mut u8, bytes)) }
}

pub fn write_memory(env: &Env, memory: Object, direct: bool, offset: usize, address: i64, bytes: usize) -> Result<()> {
    // SAFETY: as in `read_memory`.
    unsafe { with_bytes(env, memory, direct, offset, bytes, |java| java.copy_from(address as *const u8, bytes)) }
}

unsafe fn with_bytes(
    env: &Env,
    memory: Object,
    direct: bool,
    offset: usize,
    bytes: usize,
    copy: impl Fn(*mut u8),
) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe { JavaMemory::new(env, memory, offset + bytes, direct)?.hold(&mut |start| copy(start.add(offset))) }
}

pub fn add_dispatcher(env: &Env, operator: Object) -> Result<i64> {
    callbacks::add_dispatcher(env, operator)
}

pub fn callback_functions() -> Vec<i64> {
    use callbacks::{host_function, occupancy, release, stream_callback};
    [host_function as *const (), stream_callback as _, release as _, occupancy as _]
        .map(|function| function as i64)
        .into()
}

pub fn select_occupancy_callback(id: i64) {
    callbacks::select_occupancy(id);
}
