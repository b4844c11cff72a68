//! Finding a kernel or reference by any of its names.

pub(crate) use ferrogpu_device::kernel::symbol::{full_name, source_name};
use ferrogpu_device::{Error, Result};

use crate::{Reference, Signature};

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
