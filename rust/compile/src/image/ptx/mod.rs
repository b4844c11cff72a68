//! The kernels and references of a PTX module.

mod outline;
mod tokens;
mod writes;

use std::collections::{HashMap, HashSet};

use ferrogpu_device::imaging::ImageKind;
use ferrogpu_device::{Error, Result};
pub use outline::{Outline, Variable};
pub use tokens::{Token, Tokens};
pub use writes::mark_written;

use crate::cuda::references::{MATCH_PREDICATE, STORAGE_SUFFIX};
use crate::{CudaBinary, Param, ParamKind, Reference, ReferenceKind, Scalar};

pub fn inspect(image: &[u8]) -> Result<CudaBinary> {
    let text = as_text(image)?;
    let outline = Outline::of(&text)?;
    let mut references: Vec<_> = outline.variables.iter().filter_map(|v| reference(&text, v)).collect();
    let reached = Uses::of(&outline, &mut references).reached(&references);
    let kernels = outline.functions.iter().filter(|function| function.is_kernel).map(|kernel| {
        let mut signature = super::signature(kernel.symbol, params(outline.tokens(&kernel.params)));
        signature.references = reached.get(kernel.symbol).cloned().unwrap_or_default();
        signature
    });
    let mut kernels: Vec<_> = kernels.collect();
    mark_written(&mut kernels, &text);
    Ok(CudaBinary { image: [text.as_bytes(), b"\0"].concat(), kernels, references, log: String::new() })
}

/// The driver refuses a byte order mark, and any byte beyond ASCII even in a comment.
fn as_text(image: &[u8]) -> Result<String> {
    let image = image.strip_prefix("\u{feff}".as_bytes()).unwrap_or(image);
    let text: String = image.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '?' }).collect();
    let text = text.trim_end_matches('\0');
    if Tokens::new(text, 0..text.len()).next().is_none_or(|first| first.text != ".version") {
        let what = if image.is_empty() { "is empty" } else { "is not PTX, a cubin or a fatbin" };
        return Err(Error::compile(format!("the module {what}. PTX starts with .version"), ""));
    }
    if text.contains('\0') {
        return Err(super::damaged("PTX", "it holds a NUL character"));
    }
    Ok(text.into())
}

fn params(tokens: Tokens) -> Vec<Param> {
    let tokens: Vec<_> = tokens.collect();
    tokens.split(|token| token.text == ",").filter(|param| !param.is_empty()).map(param).collect()
}

/// Reads `.param .u32 name` or `.param .align 8 .b8 name[24]`.
fn param(tokens: &[Token]) -> Param {
    let typed = tokens.iter().find_map(|token| {
        let (class, bits) = token.text.strip_prefix('.')?.split_at_checked(1)?;
        Some((class, bits.parse::<usize>().ok()? / 8))
    });
    let count = tokens.iter().skip_while(|token| token.text != "[").nth(1);
    let length = count.map_or(Some(1), |count| usize::try_from(count.number()?).ok());
    let mut param = Param::untyped(typed.and_then(|(_, size)| size.checked_mul(length?)));
    // Integer types stay open: a `.u64` may be a pointer, and newer compilers write floats as `.b32`.
    let float = match typed {
        Some(("f", 4)) => Some(Scalar::F32),
        Some(("f", 8)) => Some(Scalar::F64),
        _ => None,
    };
    if let Some(scalar) = float.filter(|_| count.is_none()) {
        (param.kind, param.type_name) = (ParamKind::Scalar(scalar), scalar.name().into());
    }
    param
}

fn reference(text: &str, variable: &Variable) -> Option<Reference> {
    let kind = match (variable.space, variable.type_name) {
        (".tex", _) | (_, ".texref") => ReferenceKind::Texture,
        (_, ".surfref") => ReferenceKind::Surface,
        _ => return None,
    };
    // PTX from this compiler keeps the C++ type in a comment.
    let comment = text[variable.span.end..].strip_prefix(" // ");
    let comment = comment.and_then(|rest| rest[..rest.len().min(200)].lines().next());
    let declared = comment.and_then(|type_name| crate::binary::declared_reference(variable.symbol, type_name));
    Some(declared.filter(|r| r.kind == kind).unwrap_or_else(|| Reference::new(variable.symbol, kind)))
}

/// For each symbol, the functions and variables that mention it.
#[derive(Default)]
struct Uses<'a>(HashMap<&'a str, HashSet<&'a str>>);

/// Stands for a call through a pointer, which may reach any device function.
const ANY_FUNCTION: &str = "*";

impl<'a> Uses<'a> {
    /// Also learns the references' dimensions from the instructions that sample them.
    fn of(outline: &Outline<'a>, references: &mut [Reference]) -> Self {
        let mut uses = Self::default();
        if references.is_empty() {
            return uses;
        }
        let mut geometries = HashMap::new();
        for variable in &outline.variables {
            for token in outline.tokens(&variable.initializer).filter(Token::is_name) {
                uses.add(token.text, variable.symbol);
            }
        }
        for function in &outline.functions {
            if !function.is_kernel {
                uses.add(function.symbol, ANY_FUNCTION);
            }
            let (mut geometry, mut is_lookup) = (None, false);
            for token in outline.tokens(&function.body) {
                match token.text {
                    ";" => (geometry, is_lookup) = (None, false),
                    MATCH_PREDICATE => is_lookup = true,
                    ".callprototype" | ".calltargets" => uses.add(ANY_FUNCTION, function.symbol),
                    name if token.is_operand() && !is_lookup => {
                        uses.add(name, function.symbol);
                        geometries.extend(geometry.map(|geometry| (name, geometry)));
                    }
                    other => geometry = geometry.or(dimension(other)),
                }
            }
        }
        for reference in references {
            // Surface instructions address cubemaps as layers.
            let sampled = geometries
                .get(&*reference.symbol)
                .copied()
                .filter(|&geometry| reference.kind == ReferenceKind::Texture || geometry != ImageKind::Layered2D);
            reference.dimension = reference.dimension.or(sampled);
        }
        uses
    }

    fn add(&mut self, used: &'a str, user: &'a str) {
        self.0.entry(used.trim_end_matches(STORAGE_SUFFIX)).or_default().insert(user);
    }

    /// For each symbol, the references that it reaches.
    fn reached(&self, references: &[Reference]) -> HashMap<&'a str, Vec<usize>> {
        let mut reached = HashMap::<_, Vec<_>>::new();
        for (index, reference) in references.iter().enumerate() {
            let mut queue = vec![&*reference.symbol];
            while let Some(used) = queue.pop() {
                for &user in self.0.get(used).into_iter().flatten() {
                    let list = reached.entry(user).or_default();
                    if list.last() != Some(&index) {
                        list.push(index);
                        queue.push(user);
                    }
                }
            }
        }
        reached
    }
}

fn dimension(modifier: &str) -> Option<ImageKind> {
    Some(match modifier {
        ".1d" => ImageKind::D1,
        ".2d" => ImageKind::D2,
        ".3d" => ImageKind::D3,
        ".a1d" => ImageKind::Layered1D,
        ".a2d" => ImageKind::Layered2D,
        ".cube" => ImageKind::Cubemap,
        ".acube" => ImageKind::LayeredCubemap,
        _ => return None,
    })
}
