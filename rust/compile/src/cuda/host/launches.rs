//! Kernel launches: the instances of templates that they name, and the macros that hold them.

use std::collections::{BTreeSet, HashSet};

use ferrogpu_device::Result;

use super::diagnostics::{self, MANY_ERRORS};
use super::outline::{Outline, Shape};
use super::text::{Edit, File, Span};
use crate::nvrtc::{Job, Nvrtc};
use crate::scan::is_name;

const NOTICE: &str = "ferrogpu_kernel";

/// Makes each kernel a device function, which a launch can call.
pub const HEADER: &str =
    "#undef __global__\n#define __global__ __device__\n#undef __launch_bounds__\n#define __launch_bounds__(...)\n";

/// The edits that turn launches into plain calls.
pub fn as_calls(file: &File) -> Vec<Edit> {
    let lists = file.stretches.iter().chain(&file.directives);
    lists.flat_map(|tokens| configurations(file, tokens)).map(|span| Edit::new(span, "")).collect()
}

/// The edits that make each instance of a kernel template an error, whose context spells out its arguments.
/// The compiler reports it even where the function that uses the instance has other errors.
pub fn failing_bodies(outline: &Outline, kernel_words: &HashSet<&str>) -> Vec<Edit> {
    let check = format!(" struct ferrogpu_local {{}}; static_assert(sizeof(ferrogpu_local) == 0, \"{NOTICE}\"); ");
    let in_bodies = |outline: &Outline| {
        let bodies = outline.declarations.iter().filter_map(|declaration| {
            let Shape::Function { body } = declaration.shape else { return None };
            let is_kernel = outline.words(declaration.tokens.start..body).any(|word| kernel_words.contains(word));
            (is_kernel && outline.word(body) == "{").then(|| outline.tokens[body].end)
        });
        Vec::from_iter(bodies.map(|at| Edit::new(at..at, &check)))
    };
    let file = outline.file;
    let macros = (0..file.directives.len()).filter(|&directive| file.keyword(directive) == "define");
    macros
        .filter_map(|it| kernels_in_macro(file, it, kernel_words))
        .flat_map(|it| in_bodies(&it))
        .chain(in_bodies(outline))
        .collect()
}

/// The edits that repeat each instance of the `templates` that is named but not called, in a declaration of its own.
///
/// Where it stands, as in `cudaLaunchKernel(fill<float>, …)` or in a `std::vector`, the compiler may pass over it.
pub fn as_addresses(outline: &Outline, templates: &HashSet<&str>) -> Vec<Edit> {
    let end = outline.tokens.len();
    let named = (0..end).filter(|&at| templates.contains(outline.word(at)) && outline.word(at + 1) == "<");
    let edits = named.filter_map(|at| {
        let after = Some(outline.after_angles(at + 1, end)).filter(|&it| !matches!(outline.word(it), "(" | "<"))?;
        let mut start = at;
        while start >= 3 && outline.words(start - 2..start).eq([":", ":"]) && is_name(outline.word(start - 3)) {
            start -= 3;
        }
        let is_last = |&at: &usize| outline.word(at) == ";" && !matches!(outline.word(at + 1), "else" | "while");
        let place = outline.tokens[outline.top_level(after..end).find(is_last)?].end;
        let (span, instance) = (outline.span(start..after), &outline.file.text[outline.span(start..after)]);
        Some(Edit::new(place..place, format!(" static void *ferrogpu_address_{} = (void *){instance};", span.start)))
    });
    edits.collect()
}

/// Each `<<<...>>>`. Old compilers allowed spaces between the angles.
fn configurations(file: &File, tokens: &[Span]) -> Vec<Span> {
    let words: Vec<_> = file.words(tokens).collect();
    let (mut found, mut open) = (Vec::new(), None);
    for (at, window) in words.windows(4).enumerate() {
        match window {
            [name, "<", "<", "<"] if *name != "operator" => open = Some(tokens[at + 1].start),
            [">", ">", ">", "("] => found.extend(open.take().map(|start| start..tokens[at + 2].end)),
            _ => {}
        }
    }
    found
}

/// The instances of kernel templates in a job that has `HEADER` and the edits above.
pub fn instances(nvrtc: &Nvrtc, job: &Job) -> Result<BTreeSet<String>> {
    let uses = diagnostics::of(nvrtc, job, MANY_ERRORS)?;
    let uses = uses.iter().filter(|it| it.message.contains(NOTICE));
    Ok(uses.filter_map(|it| instance(it.details.split_once("instantiation of \"")?.1)).collect())
}

/// The warning for an instance that can't be named outside the host's code.
pub fn warning(instance: &str, error: &str) -> String {
    let why = if instance.contains("lambda [") {
        "a lambda of host code has no name. Use a struct with a __device__ operator(), outside any function"
    } else {
        error
    };
    format!("warning: {instance} is launched, but can't be instantiated: {why}\n")
}

/// Turns `void k<T,N>(T *) [with T=float, N=8]"` into `k<float, 8>`.
fn instance(described: &str) -> Option<String> {
    let described = described.replace("<unnamed>::", "");
    let (head, arguments) = described.split_once(" [with ")?;
    let (arguments, _) = arguments.split_once("]\"")?;
    // The result may be spelled with templates too, so the name is found from the end.
    let head = head.find(")->").map_or(head, |at| &head[..=at]);
    let mut depth = 0;
    let name = head
        .rsplit(|c| {
            depth += i32::from(">)".contains(c)) - i32::from("<(".contains(c));
            c == ' ' && depth == 0
        })
        .next()?;
    let mut depth = 0;
    let values = arguments.split(|c| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == ',' && depth == 0
    });
    let values = values.map(|argument| {
        let value = argument.split_once('=').map_or(argument, |parts| parts.1);
        // A parameter pack is printed in angles of its own.
        value.strip_prefix('<').and_then(|pack| pack.strip_suffix('>')).unwrap_or(value)
    });
    let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    Some(format!("{}<{}>", name.split(['<', '(']).next()?, values.join(", ")))
}

/// Where a macro defines both a kernel and the host function that launches it, the edits that
/// leave a prototype of that function.
pub fn launchers_in_macro(file: &File, directive: usize, device_words: &HashSet<&str>) -> Vec<Edit> {
    let Some(outline) = kernels_in_macro(file, directive, &HashSet::from(["__global__"])) else { return Vec::new() };
    let bodies = outline.declarations.iter().filter_map(|declaration| {
        let Shape::Function { body } = declaration.shape else { return None };
        let is_device = outline.words(declaration.tokens.start..body).any(|word| device_words.contains(word));
        let launches = !configurations(file, &outline.tokens[body..declaration.tokens.end]).is_empty();
        (launches && !is_device).then(|| Edit::new(outline.span(body..declaration.tokens.end), ";"))
    });
    bodies.collect()
}

/// The declarations of a macro's text, if there may be a kernel among them.
fn kernels_in_macro<'a>(file: &'a File, directive: usize, kernel_words: &HashSet<&str>) -> Option<Outline<'a>> {
    let tokens = file.operands(directive);
    file.words(tokens)
        .any(|word| kernel_words.contains(word))
        .then(|| Outline::of(file, tokens[1..].to_vec(), &HashSet::new()))
}
