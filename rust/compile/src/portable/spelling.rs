//! Gives C's integer types the same widths and signs under every compiler.
//!
//! `long` has 32 bits under NVRTC on Windows, `long long` has 128 in OpenCL C, and NVRTC's `char` is
//! unsigned on ARM. No macro reaches a literal's suffix, so the text itself is changed. Lines stay
//! where they were.

use super::{Dialect, functions};
use crate::scan;

pub fn respell(dialect: Dialect, text: &str) -> String {
    let masked = scan::mask(text);
    let (mut respelled, mut copied) = (String::with_capacity(text.len()), 0);
    let mut tokens = scan::tokens(&masked).peekable();
    let offset = |token: &str| token.as_ptr().addr() - masked.as_ptr().addr();
    let mut before = ["", ""];
    while let Some(token) = tokens.next() {
        let start = offset(token);
        // The last word of a macro's line has nothing to do with the next line.
        let on_this_line = |word: &'_ str| {
            !word.is_empty() && !masked[start.min(offset(word))..start.max(offset(word))].contains('\n')
        };
        let [earlier, previous, next] = [before[0], before[1], tokens.peek().copied().unwrap_or_default()]
            .map(|word| if matches!(token, "long" | "char") && on_this_line(word) { word } else { "" });
        let neighbours = [previous, next];
        let changed = match (token, dialect) {
            // A macro of this name would otherwise replace the kernel's. Intel's compiler crashes on brackets here.
            _ if before == ["KERNEL", "void"] && functions::is_macro(token) => {
                Some(format!("{token} FERROGPU_NOTHING"))
            }
            ("long", _) if neighbours.contains(&"double") => None,
            ("long", Dialect::OpenCl) => (previous == "long").then(|| "    ".into()),
            ("long", Dialect::Cuda { .. }) => (!neighbours.contains(&"long")).then(|| "long long".into()),
            ("long2" | "long4" | "ulong2" | "ulong4", Dialect::Cuda { .. }) => Some(token.replace("long", "longlong")),
            ("char", Dialect::Cuda { signed_char: false }) => {
                let has_sign = neighbours.iter().any(|word| word.ends_with("signed"))
                    || (earlier.ends_with("signed") && matches!(previous, "const" | "volatile"));
                (!has_sign).then(|| "signed char".into())
            }
            _ => long_literal(dialect, token),
        };
        if let Some(changed) = changed {
            respelled.extend([&text[copied..start], &changed]);
            copied = start + token.len();
        }
        before = [before[1], token];
    }
    respelled + &text[copied..]
}

/// An integer such as `1UL` or `1ll`, with the dialect's suffix for 64 bits.
fn long_literal(dialect: Dialect, token: &str) -> Option<String> {
    let digits = token.trim_end_matches(['u', 'U', 'l', 'L']);
    let (suffix, is_hex) = (&token[digits.len()..], digits.starts_with("0x") || digits.starts_with("0X"));
    let is_integer = digits.starts_with(|c: char| c.is_ascii_digit())
        && !digits.contains('.')
        && (is_hex || !digits.contains(['e', 'E']));
    (is_integer && suffix.contains(['l', 'L'])).then(|| {
        let unsigned = if suffix.contains(['u', 'U']) { "U" } else { "" };
        format!("{digits}{unsigned}{}", if dialect.is_cuda() { "LL" } else { "L" })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_is_respelled() {
        let text = "unsigned long a = 1uL; long long b = 0xEll + 1.0L; /* long */ char c = 'L'; unsigned char d;";
        assert_eq!(
            respell(Dialect::Cuda { signed_char: false }, text),
            "unsigned long long a = 1ULL; long long b = 0xELL + 1.0L; /* long */ signed char c = 'L'; unsigned char d;"
        );
        assert_eq!(
            respell(Dialect::OpenCl, text),
            "unsigned long a = 1UL; long      b = 0xEL + 1.0L; /* long */ char c = 'L'; unsigned char d;"
        );
        let apart = "#define INDEX long\nlong a;";
        assert_eq!(respell(Dialect::OpenCl, apart), apart);
    }
}
