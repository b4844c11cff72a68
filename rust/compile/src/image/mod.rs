//! Reads what a prebuilt CUDA image tells about itself.
//!
//! The driver takes an image without a length, and trusts the sizes inside it. So each format is
//! checked here to lie within the bytes that were given.

mod cubin;
mod fatbin;
pub(super) mod ptx;

use ferrogpu_device::{Error, Result};

use super::{CudaBinary, Param, Signature, names, types};

/// Checks PTX, a cubin or a fatbin, and lists its kernels and references.
pub fn inspect(image: &[u8]) -> Result<CudaBinary> {
    let mut binary = if image.starts_with(cubin::MAGIC) {
        cubin::inspect(image)?
    } else if image.starts_with(fatbin::MAGIC) {
        fatbin::inspect(image)?
    } else {
        return ptx::inspect(image);
    };
    // Machine code is not analysed, so it may write through any pointer.
    ptx::mark_written(&mut binary.kernels, "");
    Ok(binary)
}

fn damaged(format: &str, why: impl std::fmt::Display) -> Error {
    Error::compile(format!("the {format} is truncated or damaged: {why}"), "")
}

/// A signature from a kernel's symbol and its parameters' sizes. A C++ symbol spells the types.
fn signature(symbol: &str, params: Vec<Param>) -> Signature {
    let (name, full) = (names::source_name(symbol), names::full_name(symbol));
    let spelled = types::demangled_params(full.strip_prefix(&name).unwrap_or_default());
    let mut signature =
        Signature { name, symbol: symbol.into(), aliases: vec![], params, references: vec![], stack_bytes: 0 };
    signature.declare(&spelled);
    signature
}

/// The `N` bytes at `offset`, for reading a little-endian field.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}
