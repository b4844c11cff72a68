//! Kernel signatures for the drop-in, on drivers that can't tell them.

use ferrogpu_compile::{Signature, inspect};

use crate::convert::Value;

/// Each kernel's symbol and parameter sizes. An image that can't be read has none, since the driver has accepted it.
pub fn parameter_sizes(address: i64, bytes: usize) -> Vec<Value> {
    // SAFETY: a frame holds the image for the length of the call.
    let image = unsafe { std::slice::from_raw_parts(address as *const u8, bytes) };
    let describe = |kernel: Signature| {
        let sizes = kernel.params.iter().map(|param| param.size.map(|size| size as i64)).collect::<Option<_>>()?;
        Some(Value::List(vec![Value::Text(kernel.symbol), Value::Longs(sizes)]))
    };
    inspect(image).into_iter().flat_map(|binary| binary.kernels).filter_map(describe).collect()
}
