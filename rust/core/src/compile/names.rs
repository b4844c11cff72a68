//! C++ symbols as people write them, and finding a kernel or reference by any of its names.

use cpp_demangle::{DemangleOptions, Symbol};

use super::{Reference, Signature};
use crate::{Error, Result};

/// Substitutions let a short symbol stand for an enormous name.
const LONGEST_NAME: usize = 16 << 10;

/// The name without parameters, such as `image::blur<float>`.
pub(super) fn source_name(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_params().no_return_type())
}

/// The name with its parameters, which tells overloads apart: `blur(float*, int)`.
pub(super) fn full_name(symbol: &str) -> String {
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

/// The index of the kernel that `wanted` names.
pub fn find_kernel(kernels: &[Signature], wanted: &str) -> Result<usize> {
    let named: Vec<_> = kernels.iter().map(|k| (&*k.symbol, &*k.name, &*k.aliases)).collect();
    find("kernel", &named, wanted)
}

/// The index of the texture or surface reference that `wanted` names.
pub fn find_reference(references: &[Reference], wanted: &str) -> Result<usize> {
    let named: Vec<_> = references.iter().map(|r| (&*r.symbol, &*r.name, &[][..])).collect();
    find("texture or surface reference", &named, wanted)
}

/// A symbol, a source name and aliases.
type Named<'a> = (&'a str, &'a str, &'a [String]);

fn find(what: &str, all: &[Named], wanted: &str) -> Result<usize> {
    if let Some(index) = all.iter().position(|named| named.0 == wanted) {
        return Ok(index);
    }
    let squeeze = |name: &str| name.replace(' ', "");
    let bare = squeeze(wanted);
    let exact = |&(symbol, name, aliases): &Named| {
        squeeze(name) == bare
            || aliases.iter().any(|alias| squeeze(alias) == bare)
            || (bare.ends_with(')') && squeeze(&full_name(symbol)) == bare)
    };
    let short = |&(_, name, _): &Named| {
        let name = squeeze(name);
        let template = name.split('<').next().unwrap_or_default();
        [&*name, template].iter().any(|name| *name == bare || name.ends_with(&format!("::{bare}")))
    };
    for rule in [&exact as &dyn Fn(&Named) -> bool, &short] {
        match *(0..all.len()).filter(|&index| rule(&all[index])).collect::<Vec<_>>() {
            [] => {}
            [index] => return Ok(index),
            ref several => {
                let names = list(several.iter().map(|&index| full_name(all[index].0)));
                return Err(Error::argument(format!("{wanted:?} fits several; pick one of {names}")));
            }
        }
    }
    let known = if all.is_empty() {
        "the program has none".into()
    } else {
        format!("the program has {}", list(all.iter().map(|named| named.1.into())))
    };
    let hint = if wanted.contains('<') { ". A template needs Source.instantiate" } else { "" };
    Err(Error::argument(format!("no {what} is named {wanted:?}; {known}{hint}")))
}

fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 30;
    let more = if names.len() > SHOWN { ", ..." } else { "" };
    names.take(SHOWN).collect::<Vec<_>>().join(", ") + more
}
