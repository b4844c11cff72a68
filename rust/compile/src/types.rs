//! Parameter types, by the names that compilers print.

use crate::{Param, ParamKind, Scalar};

/// The lane type and count of an OpenCL C type such as `uint` or `float4`.
pub fn opencl(name: &str) -> Option<(Scalar, u8)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let lanes = match &name[stem.len()..] {
        "" => 1,
        digits @ ("1" | "2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
        _ => return None,
    };
    let stem = stem.replace("unsigned ", "u").replace("signed ", "");
    let scalar = Scalar::NUMBERS.into_iter().find(|scalar| scalar.name() == stem)?;
    Some((scalar, lanes))
}

/// The same for CUDA C++, where `long` has the width that it has on the host.
pub fn cuda(name: &str) -> Option<(Scalar, u8)> {
    let name = name.trim_start_matches("ferrogpu_").trim_end_matches("_16a").trim_end_matches("_32a");
    match name {
        "bool" => Some((Scalar::Bool, 1)),
        "__half" => Some((Scalar::F16, 1)),
        "__half2" => Some((Scalar::F16, 2)),
        "dim3" => Some((Scalar::U32, 3)),
        // Not built in here, so these name a user's struct.
        _ if name.starts_with("half") || name.ends_with(['8', '6']) => None,
        _ if name.matches("long").count() == 2 => {
            opencl(&name.replace("long long", "long").replace("longlong", "long"))
        }
        _ if size_of::<std::ffi::c_long>() == 4 => opencl(&name.replace("long", "int")),
        _ => opencl(name),
    }
}

/// The kind and the shown name of a CUDA type that stands for something other than its bytes.
pub fn special(name: &str) -> Option<(ParamKind, String)> {
    match (name, name.strip_suffix('>').and_then(|instance| instance.split_once('<'))) {
        ("cudaTextureObject_t" | "CUtexObject", _) => Some((ParamKind::Texture, "cudaTextureObject_t".into())),
        ("cudaSurfaceObject_t" | "CUsurfObject", _) => Some((ParamKind::Texture, "cudaSurfaceObject_t".into())),
        (_, Some(("ferrogpu_image", dims))) => Some((ParamKind::Texture, format!("IMAGE{dims}D"))),
        (_, Some(("ferrogpu_output_image", dims))) => {
            Some((ParamKind::Image { dims: dims.parse().ok()?, writable: true }, format!("OUTPUT_IMAGE{dims}D")))
        }
        (_, Some(("ferrogpu_local", element))) => Some((ParamKind::Local, format!("LOCAL_PARAM({element})"))),
        _ => None,
    }
}

/// Whether a demangled type or signature has a `texture<>` or `surface<>` in it.
pub fn mentions_reference(spelled: &str) -> bool {
    let mut templates = spelled.split('<').rev().skip(1).filter_map(|before| before.rsplit([' ', '(']).next());
    templates.any(|name| matches!(name.trim_start_matches("ferrogpu_"), "texture" | "surface"))
}

/// The parameters in a demangled list such as `(float const*, int)`, without their sizes.
pub fn demangled_params(list: &str) -> Vec<Param> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from("(<[".contains(c)) - i32::from(")>]".contains(c));
        c == ',' && depth == 0
    };
    let list = list.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or_default();
    let params = list.split(is_separator).map(str::trim).filter(|name| !name.is_empty()).map(|name| {
        let (kind, type_name) = special(name).unwrap_or_else(|| (demangled_kind(name), name.into()));
        Param { name: None, type_name, size: None, kind }
    });
    params.collect()
}

fn demangled_kind(name: &str) -> ParamKind {
    if let Some(pointee) = name.strip_suffix('*') {
        let bare = pointee.trim_end_matches(" const");
        let value = cuda(bare).map(|(scalar, lanes)| ParamKind::number(scalar, lanes));
        let alignment = if bare == "void" { Some(1) } else { value.and_then(ParamKind::alignment) };
        return ParamKind::Pointer {
            element: value.and_then(ParamKind::lane),
            alignment,
            constant: pointee.ends_with(" const"),
        };
    }
    // Without typedefs, this one may be a texture object. Any other name is a struct or an enum.
    let number = cuda(name).filter(|_| name != "unsigned long long");
    number.map_or(ParamKind::Untyped, |(scalar, lanes)| ParamKind::number(scalar, lanes))
}
