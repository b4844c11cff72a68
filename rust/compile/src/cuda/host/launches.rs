//! Kernel launches: the instances of templates that they name, and the macros that hold them.

use std::collections::{BTreeSet, HashSet};

use ferrogpu_device::Result;

use super::diagnostics::{self, MANY_ERRORS};
use super::outline::{Outline, Shape};
use super::text::{Edit, File, Span};
use crate::nvrtc::{Job, Nvrtc};

const NOTICE: &str = "ferrogpu_kernel";

/// Makes each kernel a deprecated device function. The compiler then warns at each launch, and
/// spells out the template arguments, even in a function that has other errors.
pub fn header() -> String {
    format!(
        "#undef __global__\n#define __global__ __device__ __attribute__((deprecated(\"{NOTICE}\")))\n\
         #undef __launch_bounds__\n#define __launch_bounds__(...)\n"
    )
}

/// The edits that turn launches into plain calls.
pub fn as_calls(file: &File) -> Vec<Edit> {
    let lists = file.stretches.iter().chain(&file.directives);
    let calls = lists.flat_map(|tokens| configurations(file, tokens)).map(|span| Edit::new(span, ""));
    // The toolkit's headers may turn the warning off.
    let includes = (0..file.directives.len()).filter(|&directive| file.keyword(directive) == "include");
    let ends = includes.map(|directive| file.directive_span(directive).end);
    calls.chain(ends.map(|end| Edit::new(end..end, "\n#pragma nv_diag_warning 1215, 1444\n"))).collect()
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

/// The instances of kernel templates in a job that has `header` and `as_calls`.
pub fn instances(nvrtc: &Nvrtc, job: &Job) -> Result<BTreeSet<String>> {
    let uses = diagnostics::of(nvrtc, job, MANY_ERRORS)?;
    let uses = uses.iter().filter(|it| it.message.contains(NOTICE) || it.details.contains(NOTICE));
    Ok(uses.filter_map(|it| instance(&it.message)).collect())
}

/// Turns `function "k<T,N>(T *) [with T=float, N=8]"` into `k<float, 8>`.
fn instance(message: &str) -> Option<String> {
    let described = message.strip_prefix("function \"")?.replace("<unnamed>::", "");
    let (name, arguments) = described.split_once(" [with ")?;
    let (arguments, _) = arguments.rsplit_once("]\"")?;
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
    let tokens = file.operands(directive);
    if !file.words(tokens).any(|word| word == "__global__") {
        return Vec::new();
    }
    let outline = Outline::of(file, tokens[1..].to_vec(), &HashSet::new());
    let bodies = outline.declarations.iter().filter_map(|declaration| {
        let Shape::Function { body } = declaration.shape else { return None };
        let is_device = outline.words(declaration.tokens.start..body).any(|word| device_words.contains(word));
        let launches = !configurations(file, &outline.tokens[body..declaration.tokens.end]).is_empty();
        (launches && !is_device).then(|| Edit::new(outline.span(body..declaration.tokens.end), ";"))
    });
    bodies.collect()
}
