//! The portable types beyond C's own: integers of fixed width, vectors, and the casts between them.

use std::fmt::Write;

use super::{Dialect, Mentions, template};

pub const VECTORS: [&str; 10] =
    ["float2", "float3", "float4", "double2", "int2", "int3", "int4", "uint2", "uint3", "uint4"];

const SCALARS: [&str; 6] = ["int", "uint", "long", "ulong", "float", "double"];

/// Both compilers have these, but lay them out differently.
const UNEVEN: [&str; 7] = ["char3", "uchar3", "short3", "ushort3", "long3", "ulong3", "double3"];

pub fn needed(dialect: Dialect, mentions: &Mentions) -> String {
    let mut text = String::new();
    let makes_vectors = VECTORS.iter().any(|vector| {
        ["", "as_", "convert_", "make_"].iter().any(|prefix| mentions.may_meet(&format!("{prefix}{vector}")))
            || mentions.may_meet(&vector.to_uppercase())
    });
    if dialect.is_cuda() && makes_vectors {
        text += &template::expand(dialect, include_str!("headers/vectors_cuda.h"));
    }
    for (word, line) in integers(dialect).into_iter().chain(vectors_and_casts(dialect)) {
        if mentions.may_use(&word) {
            let _ = writeln!(text, "{line}");
        }
    }
    for word in ["double", "double2", "as_double"].iter().filter(|word| !dialect.is_cuda() && mentions.spells(word)) {
        let lacks = "FERROGPU_LACKS(\"this device has no double\")";
        let instead = word.replace("double", "float");
        let _ = writeln!(text, "#ifndef FERROGPU_DOUBLE\n#undef {word}\n#define {word} {lacks} {instead}\n#endif");
    }
    for vector in UNEVEN.iter().filter(|vector| mentions.spells(vector)) {
        let _ = writeln!(text, "#define {vector} {vector}_has_another_size_on_CUDA_than_on_OpenCL_so_use_four_lanes");
    }
    text
}

fn define(word: String, rest: &str) -> (String, String) {
    let line = format!("#define {word}{rest}");
    (word, line)
}

/// Each word of `stdint.h`, with its line. A macro that the source gets from that header too must be spelled alike.
fn integers(dialect: Dialect) -> Vec<(String, String)> {
    let long = if dialect.is_cuda() { "LL" } else { "L" };
    let mut lines = Vec::new();
    for (bits, name, suffix) in [(8, "char", ""), (16, "short", ""), (32, "int", ""), (64, "long", long)] {
        let unsigned = if bits < 32 { String::new() } else { format!("U{suffix}") };
        let paste = |suffix: &str| format!("(value) value{}{suffix}", if suffix.is_empty() { "" } else { "##" });
        let largest = u64::MAX >> (64 - bits);
        lines.extend([
            (format!("int{bits}_t"), format!("typedef signed {name} int{bits}_t;")),
            (format!("uint{bits}_t"), format!("typedef unsigned {name} uint{bits}_t;")),
            define(format!("INT{bits}_MAX"), &format!(" {}{suffix}", largest / 2)),
            define(format!("INT{bits}_MIN"), &format!(" (-{}{suffix} - 1)", largest / 2)),
            define(format!("UINT{bits}_MAX"), &format!(" {largest}{unsigned}")),
            define(format!("INT{bits}_C"), &paste(suffix)),
            define(format!("UINT{bits}_C"), &paste(&unsigned)),
        ]);
    }
    lines
}

fn vectors_and_casts(dialect: Dialect) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for vector in VECTORS {
        let (lane, count) = vector.split_at(vector.len() - 1);
        let names = &["x", "y", "z", "w"][..count.parse().unwrap_or(0)];
        let lanes: Vec<_> = names.iter().map(|name| format!("({lane})({name})")).collect();
        let maker = if dialect.is_cuda() { format!("make_{vector}") } else { format!("({vector})") };
        lines.push(define(vector.to_uppercase(), &format!("({}) ({maker}({}))", names.join(", "), lanes.join(", "))));
        if dialect.is_cuda() {
            lines.push(define(format!("convert_{vector}"), &format!("(value) ferrogpu_convert<{vector}>(value)")));
        }
    }
    if dialect.is_cuda() {
        let cast = |name| define(format!("as_{name}"), &format!("(value) ferrogpu_as<{name}>(value)"));
        lines.extend(SCALARS.iter().chain(&VECTORS).map(cast));
    }
    lines
}
