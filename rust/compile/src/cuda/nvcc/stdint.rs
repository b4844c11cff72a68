//! Writes `stdint.h`, whose types differ between platforms.

use std::fmt::Write;

use super::Platform;

/// The header for a platform. With none, the 64-bit types are `long long`, as in NVRTC's libraries.
pub fn header(platform: Option<Platform>) -> String {
    text(platform, is_linux(platform))
}

/// The same widths, but with `long long` for 64 bits, if the platform has `long` there.
pub fn header_with_long_long(platform: Option<Platform>) -> Option<String> {
    is_linux(platform).then(|| text(platform, false))
}

fn is_linux(platform: Option<Platform>) -> bool {
    platform.is_some_and(|platform| platform != Platform::Windows)
}

fn text(platform: Option<Platform>, uses_long: bool) -> String {
    let fast = |bits| match platform {
        Some(Platform::Windows) if bits == 16 => 32,
        _ if is_linux(platform) && bits > 8 => 64,
        _ => bits,
    };
    let widths = [8, 16, 32, 64].into_iter().flat_map(|bits| {
        [(format!("{bits}"), bits), (format!("_least{bits}"), bits), (format!("_fast{bits}"), fast(bits))]
    });
    let mut text = String::from("#pragma once\n");
    for (stem, bits) in widths.chain([("ptr".into(), 64), ("max".into(), 64)]) {
        let (name, suffix) = match bits {
            8 => ("char", ""),
            16 => ("short", ""),
            32 => ("int", ""),
            _ if uses_long => ("long", "L"),
            _ => ("long long", "LL"),
        };
        let (upper, largest) = (stem.to_uppercase(), u64::MAX >> (64 - bits));
        let unsigned = if bits < 32 { String::new() } else { format!("U{suffix}") };
        // The portable language has some of these macros too, and spells them alike.
        let _ = write!(
            text,
            "typedef signed {name} int{stem}_t;\ntypedef unsigned {name} uint{stem}_t;\n\
             namespace std {{ using ::int{stem}_t; using ::uint{stem}_t; }}\n\
             #define INT{upper}_MAX {half}{suffix}\n#define INT{upper}_MIN (-{half}{suffix} - 1)\n\
             #define UINT{upper}_MAX {largest}{unsigned}\n",
            half = largest / 2
        );
        if stem == "max" || stem == bits.to_string() {
            for (sign, suffix) in [("", suffix), ("U", &unsigned)] {
                let paste = if suffix.is_empty() { "" } else { "##" };
                let _ = writeln!(text, "#define {sign}INT{upper}_C(value) value{paste}{suffix}");
            }
        }
    }
    text + "#define PTRDIFF_MAX INT64_MAX\n#define PTRDIFF_MIN INT64_MIN\n#define SIZE_MAX UINT64_MAX\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_microsofts_types() {
        let text = header(Some(Platform::Windows));
        for line in ["signed long long int64_t;", "signed int int_fast16_t;", "unsigned int uint_fast32_t;", "##ULL"] {
            assert!(text.contains(line), "{line} in {text}");
        }
    }
}
