//! What the drop-in checks an image and a launch against.

use ferrogpu_jcuda::kernels::{self, Parameters};

use crate::convert::Value;

fn longs(sizes: Vec<usize>) -> Value {
    Value::Longs(sizes.into_iter().map(|size| size as i64).collect())
}

/// The sizes; `false` if this driver can't tell; or null after a failure that may pass.
///
/// # Safety
/// `kernel` is null, or a kernel whose module is loaded.
pub unsafe fn parameters(kernel: i64) -> Value {
    // SAFETY: the kernel is null or live.
    match unsafe { kernels::parameters(kernel as _) } {
        Parameters::Sizes(sizes) => longs(sizes),
        Parameters::Unknown => Value::Bool(false),
        Parameters::NotNow => Value::Null,
    }
}

/// Each kernel's symbol and parameter sizes.
///
/// # Safety
/// `bytes` bytes at `image` are readable during the call.
pub unsafe fn parameters_in(image: i64, bytes: usize) -> Vec<Value> {
    // SAFETY: the bytes are readable, and the slice ends with the call.
    let image = unsafe { std::slice::from_raw_parts(image as *const u8, bytes) };
    kernels::parameters_in(image).map(|(symbol, sizes)| Value::List(vec![Value::Text(symbol), longs(sizes)])).collect()
}

/// # Safety
/// [`kernels::HEADER_BYTES`] bytes at `image` are readable.
pub unsafe fn declared_bytes(image: i64) -> i64 {
    // SAFETY: the header is readable, and bytes need no alignment.
    kernels::declared_bytes(unsafe { &*(image as *const _) }).try_into().unwrap_or(i64::MAX)
}

pub fn host_can_read(address: i64, otherwise: bool) -> bool {
    kernels::host_can_read(address as u64, otherwise)
}
