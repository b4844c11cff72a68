//! Has the compiler prove that no kernel writes through a pointer to `const`.
//!
//! C loses a `const` by a conversion or a cast between pointers, by a detour through an integer, by a union, or in
//! assembly. Pragmas make the first an error. For the second, `&*` goes before what is cast to a writable pointer, which
//! changes no pointer and is an error for an integer. Text that can hide such a cast, or has the others, proves nothing.

use super::text::Text;
use crate::scan;

const PRAGMAS: &str = r#"
#if !defined(__clang__)
#error only Clang knows these pragmas
#endif
#pragma clang diagnostic error "-Wcast-qual"
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic error "-Wpointer-type-mismatch"
#pragma clang diagnostic error "-Wint-conversion"
"#;

/// Words that get round the pragmas, or can name a pointer's type without a `*`.
const OPAQUE: [&str; 12] = [
    "asm",
    "__asm",
    "__asm__",
    "typeof",
    "__typeof",
    "__typeof__",
    "__auto_type",
    "__builtin_astype",
    "__builtin_memcpy",
    "_Pragma",
    "diagnostic",
    "system_header",
];

/// A text that means the same, and compiles only if every `const` holds. `None` if there is no such text, or no
/// `const`.
pub fn strict(text: &Text) -> Option<Text> {
    let mut options = text.options.iter().flat_map(|option| option.split(' '));
    // A macro in an option is unread text too, unless it is a plain word or number.
    if !text.complete || options.any(|option| option == "-w" || option.contains('*') || option.contains("CLC++")) {
        return None;
    }
    if !text.files.iter().map(|file| &file.1).chain([&text.macros]).any(|text| text.contains("const")) {
        return None;
    }
    let mut found = Found::default();
    let mut strict = text.clone();
    for text in strict.files.iter_mut().map(|file| &mut file.1).chain([&mut strict.macros]) {
        *text = found.guard_casts(text)?;
    }
    strict.words += PRAGMAS;
    (!(found.union && found.pointer_member)).then_some(strict)
}

#[derive(Default)]
struct Found {
    union: bool,
    pointer_member: bool,
}

impl Found {
    fn guard_casts(&mut self, text: &str) -> Option<String> {
        let masked = scan::mask(text).replace("\\\n", "  ");
        let tokens: Vec<_> = scan::tokens(&masked).collect();
        let end_of = |token: &str| token.as_ptr().addr() + token.len() - masked.as_ptr().addr();
        let at = |index: usize| tokens.get(index).copied().unwrap_or_default();
        let (mut guarded, mut copied) = (String::new(), 0);
        // For each open brace, whether it is a struct's or a union's.
        let mut braces = Vec::new();
        let (mut typedef_depth, mut directive_end) = (None, 0);
        // Where the declaration or list item began, and whether it is still a pointer to const.
        let (mut start, mut is_const) = (0, false);
        for (index, &token) in tokens.iter().enumerate() {
            match token {
                _ if OPAQUE.contains(&token) => return None,
                "#" => {
                    directive_end = directive_end
                        .max(masked[end_of(token)..].find('\n').map_or(masked.len(), |n| n + end_of(token)))
                }
                "union" => self.union = true,
                "typedef" => typedef_depth = Some(braces.len()),
                "const" | "constant" | "__constant" | "CONSTANT" => is_const = true,
                "{" => {
                    braces.push([1, 2].iter().any(|&back| matches!(at(index.wrapping_sub(back)), "struct" | "union")))
                }
                "}" => _ = braces.pop(),
                ";" if typedef_depth == Some(braces.len()) => typedef_depth = None,
                "*" if !std::mem::take(&mut is_const) => {
                    self.pointer_member |= braces.contains(&true);
                    let is_qualifier = |&next: &usize| at(next).contains("restrict") || at(next) == "volatile";
                    let next = (index + 1..).find(|next| !is_qualifier(next))?;
                    let ends_macro = end_of(token) <= directive_end
                        && tokens.get(next).is_none_or(|next| end_of(next) > directive_end);
                    // Old compilers report a constant pointer as a pointer to const.
                    if ends_macro || typedef_depth == Some(braces.len()) || matches!(at(next), "," | "const") {
                        return None;
                    }
                    let before = at(usize::wrapping_sub(start, 1));
                    if at(next) == ")" && before != "sizeof" && at(next + 1) != "0" {
                        // After a name, this may be a macro's argument, and alone it points to an array.
                        if at(start) != "("
                            || start + 1 == index
                            || (before.starts_with(scan::is_word) && before != "return")
                        {
                            return None;
                        }
                        guarded.extend([&text[copied..end_of(tokens[next])], "&*"]);
                        copied = end_of(tokens[next]);
                    }
                }
                _ => {}
            }
            if matches!(token, "(" | ")" | "," | ";" | "{" | "}" | "#" | "=") {
                (start, is_const) = (index, false);
            }
        }
        Some(guarded + &text[copied..])
    }
}
