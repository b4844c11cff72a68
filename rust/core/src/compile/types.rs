//! The built-in number types, by the names that compilers print.

use super::Scalar;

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
    let name = name.trim_end_matches("_16a").trim_end_matches("_32a");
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
