//! C++ symbols as people write them.

use cpp_demangle::{DemangleOptions, Symbol};

/// Substitutions let a short symbol stand for an enormous name.
const LONGEST_NAME: usize = 16 << 10;

/// The name without parameters, such as `image::blur<float>`.
pub fn source_name(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_params().no_return_type())
}

/// The name with its parameters, which tells overloads apart: `blur(float*, int)`.
pub fn full_name(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_return_type())
}

fn demangle(symbol: &str, options: DemangleOptions) -> String {
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > LONGEST_NAME { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let mut name = Bounded(String::new());
    // A plain name such as `f` would parse as a mangled type.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    if parsed.is_none_or(|parsed| parsed.structured_demangle(&mut name, &options).is_err()) {
        return symbol.into();
    }
    // These scopes are the compiler's own, and differ from one compilation to the next.
    let name = name.0.replace("(anonymous namespace)::", "");
    match name.split_once("::") {
        Some((scope, rest)) if scope.starts_with("_INTERNAL_") => rest.into(),
        _ => name,
    }
}
