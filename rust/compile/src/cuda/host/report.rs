//! Tells the user what was left out, and which of it device code turned out to need.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use super::plan::{Cut, Plan};
use super::preprocessing::Preprocessing;
use crate::image::ptx::Tokens;
use crate::nvrtc::Output;
use crate::{names, scan};

/// The most names that are listed for one file. A header of OpenGL has thousands.
const MOST_NAMES: usize = 100;

/// Notes for the end of `log`. A declaration that the log mentions is always among them.
pub fn notes(preprocessing: &Preprocessing, plan: &Plan, log: &str) -> String {
    let mut notes = String::new();
    let headers: BTreeMap<_, _> = preprocessing.skipped.values().map(|header| (&*header.name, &header.error)).collect();
    let absent = Vec::from_iter(headers.iter().filter(|header| header.1.is_none()).map(|header| *header.0));
    if !absent.is_empty() {
        let _ = writeln!(notes, "note: left out as host headers: {}", absent.join(", "));
    }
    for (name, error) in headers.iter().filter_map(|(name, error)| Some((name, error.as_ref()?))) {
        let _ = writeln!(notes, "note: left out {name}, which needs a host compiler: {error}");
    }
    let mentioned: HashSet<_> = log.split(|c| !scan::is_word(c)).collect();
    for (index, outline) in plan.outlines.iter().enumerate() {
        let file = outline.file;
        let (mut listed, mut unlisted) = (Vec::new(), 0);
        let (mut line, mut counted) = (1, 0);
        for (&place, verdict) in plan.verdicts.range((index, 0)..(index + 1, 0)).filter(|it| it.1.cut != Cut::None) {
            let declaration = plan.declaration(place).1;
            let (class, mut name) = outline.qualified_name(declaration);
            if verdict.cut == Cut::Variables {
                name = outline.declared_names(declaration).pop().unwrap_or(name);
            }
            let (is_mentioned, start) = (mentioned.contains(name), outline.tokens[declaration.tokens.start].start);
            let name = if class.is_empty() { name.into() } else { format!("{class}::{name}") };
            line += file.text[counted..start].matches('\n').count();
            counted = start;
            match &verdict.error {
                Some(error) if is_mentioned || index == 0 => {
                    let _ = writeln!(
                        notes,
                        "{}({line}): note: left out {name}, which does not compile: {error}",
                        file.name
                    );
                }
                _ if listed.len() < MOST_NAMES || is_mentioned => listed.push(format!("{name} (line {line})")),
                _ => unlisted += 1,
            }
        }
        listed.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
        if !listed.is_empty() {
            let _ = writeln!(notes, "{}: note: left out as host code: {}", file.name, listed.join(", "));
        }
    }
    let is_about_stand_in = ["type name is not allowed", "incomplete type"].iter().any(|words| log.contains(words));
    if is_about_stand_in && notes.contains("which does not compile") {
        notes +=
            "note: the errors above see a name that was left out as an incomplete type. Device code can't use it\n";
    }
    notes
}

/// An error for each host function that the compiled code calls. Only their prototypes were kept,
/// so they show as external functions of the PTX, or in the assembler's complaint about those.
pub fn host_calls(plan: &Plan, output: &Output) -> String {
    let in_ptx = output.ptx.split(".extern .func").skip(1).filter_map(|rest| {
        let mut tokens = Tokens::new(rest, 0..rest.len());
        Some(tokens.find(|token| token.is_name() && !token.text.starts_with("func_retval"))?.text)
    });
    let in_log = output.log.split("Unresolved extern function '").skip(1).filter_map(|rest| rest.split('\'').next());
    // A prototype of the C library's may name a function that the device has too.
    let external = in_ptx.chain(in_log).filter(|symbol| !matches!(*symbol, "malloc" | "free" | "vprintf"));
    let errors = external.filter_map(|symbol| {
        let called = names::source_name(symbol);
        let (&place, verdict) = plan.verdicts.iter().rfind(|&(&place, verdict)| {
            let (outline, declaration) = plan.declaration(place);
            let has_prototype = verdict.cut == Cut::Body || (verdict.cut == Cut::Whole && declaration.class.is_some());
            (verdict.is_host_function || has_prototype) && is_named(&called, outline.name(declaration))
        })?;
        let (outline, declaration) = plan.declaration(place);
        let line = scan::line_of(outline.file.text, outline.tokens[declaration.tokens.start].start);
        let why = verdict.error.as_deref().unwrap_or("it has no __device__");
        let function = names::full_name(symbol);
        Some(format!("{}({line}): error: device code calls the host function {function}: {why}\n", outline.file.name))
    });
    errors.collect()
}

/// Whether a demangled name such as `float outer::f<int>` is that of a function declared as `name`.
fn is_named(demangled: &str, name: &str) -> bool {
    demangled.split(|c| !scan::is_word(c)).any(|word| word == name)
}
