//! Reads what a prebuilt CUDA image tells about itself.
//!
//! The driver takes an image without a length, and trusts the sizes inside it. So each format is
//! checked here to lie within the bytes that were given.

mod cubin;
mod fatbin;
pub(super) mod ptx;

use super::{CudaBinary, Param, ParamKind, Signature, names, types};
use crate::{Error, Result};

/// Checks PTX, a cubin or a fatbin, and lists its kernels and references.
pub fn inspect(image: &[u8]) -> Result<CudaBinary> {
    if image.starts_with(cubin::MAGIC) {
        cubin::inspect(image)
    } else if image.starts_with(fatbin::MAGIC) {
        fatbin::inspect(image)
    } else {
        ptx::inspect(image)
    }
}

fn damaged(format: &str, why: impl std::fmt::Display) -> Error {
    Error::compile(format!("the {format} is truncated or damaged: {why}"), "")
}

/// A signature from a kernel's symbol and its parameters' sizes. A C++ symbol spells the types.
fn signature(symbol: &str, mut params: Vec<Param>) -> Signature {
    let (name, full) = (names::source_name(symbol), names::full_name(symbol));
    let list = full.strip_prefix(&name).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
    let spelled: Vec<_> = list.into_iter().flat_map(|list| list.split(", ")).collect();
    // A comma inside a template or function type spoils the count, and the types stay unknown.
    if spelled.len() == params.len() {
        for (param, type_name) in params.iter_mut().zip(spelled) {
            param.kind = kind(type_name, param.size).unwrap_or(param.kind);
            param.type_name = type_name.into();
        }
    }
    Signature { name, symbol: symbol.into(), aliases: Vec::new(), params, references: Vec::new() }
}

fn kind(type_name: &str, size: Option<usize>) -> Option<ParamKind> {
    if let Some(pointee) = type_name.strip_suffix('*') {
        let element = types::cuda(pointee.trim_end_matches(" const")).map(|number| number.0);
        let constant = pointee.ends_with(" const");
        return (size == Some(8)).then_some(ParamKind::Pointer { element, constant });
    }
    // A symbol drops typedefs, so this may be a texture or surface object.
    let (scalar, lanes) = types::cuda(type_name).filter(|_| type_name != "unsigned long long")?;
    (size == Some(scalar.size() * usize::from(lanes))).then_some(ParamKind::number(scalar, lanes))
}

/// The `N` bytes at `offset`, for reading a little-endian field.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}
