//! The portable language: C that means the same to NVRTC and to OpenCL's compilers.
//!
//! A prelude defines its words. It holds only those that a source mentions, so that a word costs no
//! compile time, and takes no name, until it is used.

mod functions;
mod mentions;
mod parts;
mod spelling;
mod template;
mod types;

use mentions::Mentions;

use crate::Source;

/// The language that a portable source is turned into.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dialect {
    /// NVRTC's `char` is the host's, which is unsigned on ARM.
    Cuda {
        signed_char: bool,
    },
    OpenCl,
}

impl Dialect {
    pub const NVRTC: Self = Self::Cuda { signed_char: std::ffi::c_char::MIN != 0 };

    fn is_cuda(self) -> bool {
        self != Self::OpenCl
    }
}

/// What the compiler must read before a portable source, in this order.
pub struct Prelude {
    pub words: String,
    /// The user's macros. They come second, so that a `T` or an `N` can't change the words.
    pub macros: String,
}

/// Respells a source's `texts`, which are its main text and its headers, and moves the `-D` options
/// among its macros. `complete` tells that the compiler will read no other text.
pub fn lower<'a>(
    dialect: Dialect,
    source: &Source,
    texts: impl IntoIterator<Item = &'a mut String>,
    options: &mut Vec<String>,
    complete: bool,
) -> Prelude {
    let mut macros = take_macros(options) + &source.define_lines();
    let mut mentions = Mentions::new(complete);
    for text in texts {
        mentions.read(text);
        *text = spelling::respell(dialect, text);
    }
    mentions.read(&macros);
    macros = spelling::respell(dialect, &macros);

    let base = if dialect.is_cuda() { include_str!("headers/cuda.h") } else { include_str!("headers/opencl.h") };
    let parts = parts::needed(dialect, &mut mentions);
    // The functions come last, since their macros would replace the compiler's own in the parts.
    let words = [base, &types::needed(dialect, &mentions), &parts, &functions::needed(dialect, &mentions)].concat();
    Prelude { words: spelling::respell(dialect, &words), macros }
}

/// Removes `-Dname=value`, `-Uname` and their other spellings, and gives them as directives.
fn take_macros(options: &mut Vec<String>) -> String {
    let mut lines = String::new();
    let mut given = std::mem::take(options).into_iter();
    while let Some(option) = given.next() {
        let after = |spellings: [&str; 2]| spellings.iter().find_map(|spelling| option.trim().strip_prefix(spelling));
        let (defined, undefined) = (after(["-D", "--define-macro"]), after(["-U", "--undefine-macro"]));
        // A string that holds several options is left to the compiler.
        let Some(rest) = defined.or(undefined).filter(|rest| !rest.contains(" -")) else {
            options.push(option);
            continue;
        };
        let rest = match rest.trim_start_matches([' ', '=']) {
            "" => given.next().unwrap_or_default(),
            rest => rest.into(),
        };
        let (name, value) = rest.split_once('=').unwrap_or((&rest, "1"));
        lines += &if defined.is_some() { format!("#define {name} {value}\n") } else { format!("#undef {name}\n") };
    }
    lines
}
