//! A kernel's arguments, and which parameters each may fill.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ferrogpu_compile::{Param, ParamKind, Scalar};
use ferrogpu_device::imaging::{ImageKind, Sampler};
use smallvec::SmallVec;

use crate::{Image, Memory, Texture};

/// Each [`Scalar`] here is that of a Java type: signed, but for `char`.
#[derive(Clone)]
pub enum Argument {
    /// An integer's value, or a float's bits.
    Scalar(Scalar, i64),
    Memory(Slice),
    /// A vector or a struct: its elements' type, its size in bytes, and its contents.
    Value(Scalar, usize, Box<[u64]>),
    /// With the mipmap level.
    Image(Arc<Image>, usize),
    Texture(Arc<Texture>),
    Sampler(Box<Sampler>),
    Local(usize),
}

pub type Arguments = SmallVec<[Argument; 16]>;

#[derive(Clone)]
pub struct Slice {
    pub memory: Arc<Memory>,
    pub element: Scalar,
    pub range: Range<usize>,
}

fn java_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "boolean",
        Scalar::I8 | Scalar::U8 => "byte",
        Scalar::I16 | Scalar::F16 => "short",
        Scalar::U16 => "char",
        Scalar::I32 | Scalar::U32 => "int",
        Scalar::I64 | Scalar::U64 => "long",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F32 | Scalar::F64)
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(Scalar::F32, bits) => write!(f, "the float {:?}", f32::from_bits(bits as u32)),
            Self::Scalar(Scalar::F64, bits) => write!(f, "the double {:?}", f64::from_bits(bits as u64)),
            Self::Scalar(Scalar::Bool, value) => write!(f, "the boolean {}", value != 0),
            Self::Scalar(scalar, value) => write!(f, "the {} {value}", java_name(scalar)),
            Self::Memory(ref slice) => write!(f, "{} memory", java_name(slice.element)),
            Self::Value(scalar, bytes, _) => write!(f, "a host {}[{}]", java_name(scalar), bytes / scalar.size()),
            Self::Image(ref image, _) => write!(f, "a {} Image", image.shape.kind),
            Self::Texture(ref texture) => write!(f, "a {} Texture", texture.texels.kind),
            Self::Sampler(_) => f.write_str("a Sampler"),
            Self::Local(_) => f.write_str("LocalMemory"),
        }
    }
}

/// What to pass for `param`, in Java's words.
pub(crate) fn expectation(param: &Param) -> String {
    let size = param.size.map_or("its size".to_owned(), |size| format!("{size} bytes"));
    match param.kind {
        ParamKind::Scalar(Scalar::U16) => "a short or char".to_owned(),
        ParamKind::Scalar(Scalar::I32 | Scalar::U32) => "an int".to_owned(),
        ParamKind::Scalar(scalar) => format!("a {}", java_name(scalar)),
        ParamKind::Vector(scalar, lanes) => format!("a {}[{lanes}]", java_name(scalar)),
        ParamKind::Pointer { element: Some(Scalar::U16), .. } => "short or char memory".to_owned(),
        ParamKind::Pointer { element: Some(scalar), .. } => format!("{} memory", java_name(scalar)),
        ParamKind::Pointer { element: None, .. } => "device memory".to_owned(),
        ParamKind::Local => "LocalMemory".to_owned(),
        ParamKind::Bytes => format!("an array or ByteBuffer of {size}"),
        ParamKind::Image { writable: true, .. } => "an Image of that kind".to_owned(),
        ParamKind::Image { .. } => "an Image of that kind, or a Texture if a sampler follows".to_owned(),
        ParamKind::Sampler => "a Sampler".to_owned(),
        ParamKind::Texture if param.is_surface() => "an Image".to_owned(),
        ParamKind::Texture => "a Texture of that kind".to_owned(),
        ParamKind::Untyped => format!("a value of {size}"),
    }
}

/// Whether Java's elements of type `given` have the layout of C's `wanted`. Java has no unsigned types and no half.
#[inline]
pub(crate) fn same_layout(given: Scalar, wanted: Scalar) -> bool {
    given.size() == wanted.size() && is_float(given) == is_float(wanted)
}

/// Whether `param` is a CUDA surface object, or an OpenCL image of that kind.
pub(crate) fn takes_image(param: &Param, kind: ImageKind) -> bool {
    match param.kind {
        ParamKind::Image { dims, .. } => {
            usize::from(dims) == kind.axes() && param.type_name.contains("array") == (kind == ImageKind::Layered2D)
        }
        _ => param.is_surface(),
    }
}

/// Whether `param` is a CUDA texture object that may be of that kind.
pub(crate) fn takes_texture(param: &Param, kind: ImageKind) -> bool {
    let plain = [ImageKind::D1, ImageKind::D2, ImageKind::D3];
    let fits = |dims: u8| plain.contains(&kind) && usize::from(dims) == kind.axes();
    param.kind == ParamKind::Texture && !param.is_surface() && param.texture_dims().is_none_or(fits)
}

/// The bits and size to pass for a number, if `param` can take it without a change of value.
#[inline(always)]
pub(crate) fn scalar_for(param: &Param, given: Scalar, value: i64) -> Option<(u64, usize)> {
    let wanted = match param.kind {
        ParamKind::Scalar(wanted) => wanted,
        ParamKind::Untyped if param.size.is_none_or(|size| size == given.size()) => given,
        _ => return None,
    };
    let bits = 8 * wanted.size() as u32;
    let fits = match (given, wanted) {
        _ if same_layout(given, wanted) && (given == Scalar::Bool) == (wanted == Scalar::Bool) => true,
        (Scalar::F32, Scalar::F64) => return Some((f64::from(f32::from_bits(value as u32)).to_bits(), 8)),
        (Scalar::Bool, _) => wanted.size() == 1,
        (Scalar::F32 | Scalar::F64, _) | (_, Scalar::Bool | Scalar::F16 | Scalar::F32 | Scalar::F64) => false,
        (_, Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64) => value >= 0 && value.unbounded_shr(bits) == 0,
        _ => matches!(value >> (bits - 1), 0 | -1),
    };
    fits.then_some((value as u64, wanted.size()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes(wanted: Scalar, given: Scalar, value: i64) -> bool {
        let param =
            Param { name: None, type_name: String::new(), size: Some(wanted.size()), kind: ParamKind::Scalar(wanted) };
        scalar_for(&param, given, value).is_some()
    }

    #[test]
    fn a_number_is_taken_only_if_its_value_survives() {
        use Scalar::*;
        assert!(takes(I32, I64, i32::MIN.into()) && !takes(I32, I64, 1 << 31));
        assert!(takes(U32, I64, u32::MAX.into()) && !takes(U32, I64, -1) && takes(U32, I32, -1));
        assert!(takes(U64, I32, 7) && !takes(U64, I32, -7) && takes(I64, I32, -7));
        assert!(takes(U8, I32, 255) && !takes(I8, I32, 128));
        assert!(takes(F64, F32, 0) && !takes(F32, F64, 0) && !takes(F32, I32, 1) && !takes(I32, F32, 0));
        assert!(takes(Bool, Bool, 1) && !takes(Bool, I8, 2) && !takes(I32, Bool, 1));
        assert!(takes(F16, I16, 0x3c00) && !takes(F16, I32, 1));
    }
}
