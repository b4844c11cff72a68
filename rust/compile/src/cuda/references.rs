//! Turns the stand-in variables of `headers/references.h` into real `.texref` and `.surfref`.
//!
//! Nearly always the compiler loads a variable by name, and that load becomes a move of the
//! reference's handle. Where it takes the variable's address instead (`-G`, `c ? a : b`, a
//! parameter by reference), the address is that of a second variable which holds an id, and the
//! place of use looks the handle up by id. So the result is right whatever the optimiser did.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use ferrogpu_device::imaging::ImageKind;
use ferrogpu_device::{Error, Result};

use super::headers;
use crate::image::ptx::{Outline, Token, Variable};
use crate::nvrtc::Job;
use crate::{Reference, ReferenceKind, names, scan};

/// The value of a stand-in, which no finished module may still hold.
pub const UNRESOLVED: u64 = 0x7e57_ab1e_7e57_ab1e;
/// Ids lie far above any handle.
const FIRST_ID: u64 = 0x7e57_1d00_0000_0000;
/// Ends the name of the variable that holds a reference's id.
pub const STORAGE_SUFFIX: &str = "ferrogpu_id";
/// Guards the look-ups, which mention references that a kernel may never use.
pub const MATCH_PREDICATE: &str = "%ferrogpu_match";

/// The made-up instruction that turns a stand-in's value into a handle.
pub(super) const PLACEHOLDER: &str = "ferrogpu_handle";

const HEADER: &str = "references.h";

/// Gives a job the templates `texture` and `surface`.
pub(super) fn restore(job: &mut Job) {
    headers::prepend(job, HEADER, headers::references());
}

pub(super) fn are_restored(job: &Job) -> bool {
    headers::is_prepended(job, HEADER)
}

/// Whether a log says that one of the templates is missing.
pub(super) fn are_missed(log: &str) -> bool {
    let patterns = ["_ is not a template", "identifier \"_\" is undefined", "global scope has no \"_\""];
    patterns.iter().any(|pattern| ["texture", "surface"].iter().any(|word| log.contains(&pattern.replace('_', word))))
}

/// Whether the user's text has `texture<` or `surface<`, or a macro for one of the words, and no such class of its own.
pub(super) fn are_declared(job: &Job) -> bool {
    let (mut is_used, mut is_own) = (false, false);
    for masked in headers::own_texts(job).map(scan::mask) {
        let words: Vec<_> = ["", ""].into_iter().chain(scan::tokens(&masked)).chain([""]).collect();
        for window in words.windows(4).filter(|window| matches!(window[2], "texture" | "surface")) {
            is_used |= window[3] == "<" || window[0] == "define";
            is_own |= matches!(window[..2], [">", "struct" | "class"]);
        }
    }
    is_used && !is_own
}

struct StandIn<'a> {
    variable: &'a Variable<'a>,
    type_name: &'a str,
    reference: Reference,
    id: u64,
    address_taken: bool,
}

type Edits = Vec<(Range<usize>, String)>;

/// Rewrites `ptx`. `types` is `Declarations::variables`.
pub fn rewrite(ptx: &str, types: &HashMap<String, String>) -> Result<String> {
    let outline = Outline::of(ptx)?;
    let mut stand_ins = Vec::new();
    for (id, variable) in (FIRST_ID..).zip(&outline.variables) {
        let name = names::source_name(variable.symbol);
        let type_name = types.get(&name).map_or("", String::as_str);
        if let Some(reference) = crate::binary::declared_reference(variable.symbol, type_name) {
            stand_ins.push(StandIn { variable, type_name, reference, id, address_taken: false });
        } else if !type_name.is_empty() || holds_stand_in(outline.tokens(&variable.initializer)) {
            return Err(misplaced(&format!("{name} holds a texture or surface in an array or struct")));
        }
    }

    let index: HashMap<_, _> = stand_ins.iter().enumerate().map(|(at, s)| (s.variable.symbol, at)).collect();
    let code = outline.functions.iter().map(|function| (function.symbol, &function.body));
    let others = outline.variables.iter().filter(|variable| !index.contains_key(variable.symbol));
    let data = others.map(|variable| (variable.symbol, &variable.initializer));
    let debug = outline.sections.iter().map(|(name, body)| (*name, body));

    let (mut edits, mut placeholders) = (Edits::new(), Vec::new());
    for (owner, range) in code.chain(data).chain(debug) {
        let tokens: Vec<_> = outline.tokens(range).collect();
        if tokens.iter().any(|token| token.number() == Some(UNRESOLVED)) {
            let name = names::source_name(owner);
            return Err(misplaced(&format!("{name} declares a texture or surface of its own")));
        }
        for statement in tokens.split_inclusive(|token| token.text == ";") {
            if let Some((span, target, symbol)) = direct_load(statement).filter(|load| index.contains_key(load.2)) {
                edits.push((span, format!("mov.u64 {target}, {symbol};")));
            } else if let Some(start) = statement.iter().position(|token| token.text == PLACEHOLDER) {
                placeholders.push(statement[start..].to_vec());
            } else {
                for token in statement.iter().filter(|token| token.is_operand()) {
                    if let Some(&found) = index.get(token.text) {
                        stand_ins[found].address_taken = true;
                        edits.push((token.end()..token.end(), STORAGE_SUFFIX.into()));
                    }
                }
            }
        }
    }
    edits.extend(stand_ins.iter().map(|stand_in| (stand_in.variable.span.clone(), stand_in.declaration())));
    stand_ins.retain(|stand_in| stand_in.address_taken);
    for placeholder in placeholders {
        edits.extend(look_up(&placeholder, &stand_ins));
    }
    Ok(apply(ptx, edits))
}

fn misplaced(what: &str) -> Error {
    let log = format!("error: {what}. Each must be a variable of its own at namespace scope");
    Error::compile("a texture or surface reference can't be resolved", log)
}

pub(super) fn holds_stand_in<'a>(initializer: impl Iterator<Item = Token<'a>>) -> bool {
    let numbers: Vec<_> = initializer.filter_map(|token| token.number()).collect();
    let bytes = UNRESOLVED.to_le_bytes().map(u64::from);
    numbers.contains(&UNRESOLVED) || numbers.windows(bytes.len()).any(|window| window == bytes)
}

/// Matches a statement that ends in `ld.global.u64 target, [symbol];`, and gives that part's span.
fn direct_load<'a>(statement: &[Token<'a>]) -> Option<(Range<usize>, &'a str, &'a str)> {
    let [head @ .., width, target, _, open, symbol, close, end] = statement else { return None };
    let opcode = head.iter().rfind(|token| !token.text.starts_with('.'))?;
    let fits = [opcode.text, open.text, close.text] == ["ld", "[", "]"] && matches!(width.text, ".u64" | ".b64");
    fits.then(|| (opcode.start..end.end(), target.text, symbol.text))
}

/// Expands `ferrogpu_handle target, value, is_surface, dimension;`.
fn look_up(placeholder: &[Token], stand_ins: &[StandIn]) -> Option<(Range<usize>, String)> {
    let [first, target, _, value, _, is_surface, _, dimension, end] = placeholder else { return None };
    let (target, value) = (target.text, value.text);
    let kind = if is_surface.text == "0" { ReferenceKind::Texture } else { ReferenceKind::Surface };
    let dimension = dimension.text.parse().ok().and_then(ImageKind::of_constant);
    let mut code = format!("mov.u64 {target}, {value};");
    for StandIn { reference, id, .. } in stand_ins {
        if (reference.kind, reference.dimension) == (kind, dimension) {
            let (guard, symbol) = (MATCH_PREDICATE, &reference.symbol);
            let _ = write!(
                code,
                "\n\t{{ .reg .pred {guard}; setp.eq.u64 {guard}, {target}, {id}; @{guard} mov.u64 {target}, {symbol}; }}"
            );
        }
    }
    Some((first.start..end.end(), code))
}

impl StandIn<'_> {
    /// The comment lets `inspect` recover the type from the finished PTX.
    fn declaration(&self) -> String {
        let Variable { symbol, space, .. } = self.variable;
        let opaque = if self.reference.kind == ReferenceKind::Texture { ".texref" } else { ".surfref" };
        let mut text = format!(".global {opaque} {symbol}; // {}\n", self.type_name.trim_start_matches("ferrogpu_"));
        if self.address_taken {
            let _ = write!(text, "{space} .align 8 .u64 {symbol}{STORAGE_SUFFIX} = {};", self.id);
        }
        text
    }
}

fn apply(text: &str, mut edits: Edits) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        // Spans overlap only where one statement declares several variables, which NVRTC never writes.
        edited.push_str(text.get(done..span.start).unwrap_or_default());
        edited.push_str(&replacement);
        done = done.max(span.end);
    }
    edited + &text[done..]
}
