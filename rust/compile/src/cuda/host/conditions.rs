//! The rule that keeps an `#if` from taking another branch than under nvcc.
//!
//! A header that is left out, or that one of ours stands in for, leaves a gap: macros that nvcc would have had. A
//! later `#if` that tests an undefined name from such a gap is an error, unless it decides only host code.
//! So it is with a name that an option of the host's compiler may change.

use std::collections::{BTreeSet, HashSet};

use super::plan::Plan;
use super::preprocessing::Preprocessing;
use super::text::{File, Span};
use super::{Files, Place, known_headers};
use crate::cuda::headers;
use crate::cuda::nvcc::macros::Words;
use crate::cuda::nvcc::options;
use crate::nvrtc::Job;
use crate::{includes, scan};

/// Words of a condition that are not macros.
const OPERATORS: &[&str] =
    &["defined", "true", "false", "and", "or", "not", "not_eq", "xor", "bitand", "bitor", "compl"];

/// The spellings of the namespace of GCC's attributes.
const GNU: &[&str] = &["gnu", "__gnu__"];

/// Whether a source that compiles as it stands must be checked even so. That is rare.
pub fn may_be_open(job: &Job) -> bool {
    let words = Words::of(job);
    if words.tested.is_empty() {
        return false;
    }
    let mut stand_ins = headers::own_includes(job).into_iter().filter(|header| is_stand_in(job, header));
    let is_open =
        |header, name: &String| known_headers::might_define(header, name) && headers::declaring(job, name).is_none();
    words.tested.contains("__has_include")
        || (words.tested.contains("__has_cpp_attribute") && words.has_any(GNU))
        || words.tested.iter().any(|name| changing_option(job, name).is_some())
        || stand_ins.any(|header| words.tested.iter().any(|name| is_open(header, name)))
}

fn changing_option<'a>(job: &'a Job, name: &str) -> Option<&'a str> {
    options::changing(&job.options, name).filter(|_| !known_headers::is_compilers(name) && !name.starts_with("__has_"))
}

fn is_stand_in(job: &Job, header: &str) -> bool {
    known_headers::is_known(header) && headers::stands_in_for(job, header)
}

/// The directives that begin the branches of the `#if` at `start`, and last its `#endif`.
pub fn branches(file: &File, start: usize) -> Vec<usize> {
    let (mut depth, mut found) = (0, Vec::new());
    for directive in start..file.directives.len() {
        let keyword = file.keyword(directive);
        depth += i32::from(keyword.starts_with("if"));
        found.extend(
            (depth == 1 && ["if", "el", "endif"].iter().any(|it| keyword.starts_with(it))).then_some(directive),
        );
        depth -= i32::from(keyword == "endif");
        if depth == 0 {
            break;
        }
    }
    found
}

/// The names whose definitions may decide a condition.
pub fn tested<'a>(file: &'a File, directive: usize, words: &'a Words) -> BTreeSet<&'a str> {
    let (mut names, mut expanded) = (BTreeSet::new(), Vec::new());
    let mut operands = file.words(file.operands(directive)).filter(|word| *word != "(");
    if file.keyword(directive).ends_with("def") {
        names.extend(operands.by_ref().next());
    }
    while let Some(word) = operands.next() {
        match word {
            "defined" => names.extend(operands.next()),
            _ if word.starts_with("__has_") => _ = operands.find(|word| *word == ")"),
            _ => expanded.push(word),
        }
    }
    names.extend(words.expand(expanded));
    names.retain(|name| scan::is_name(name) && !OPERATORS.contains(name));
    names
}

/// An error for the first `#if` that breaks the rule.
pub fn check(job: &Job, files: &Files, preprocessing: &Preprocessing, plan: &Plan) -> Option<String> {
    let settled = options::undefined(&job.options);
    let (mut gaps, mut open, mut groups) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (step, pair) in preprocessing.path.windows(2).enumerate() {
        let (place @ (index, directive), file) = (pair[0], &files.list[pair[0].0]);
        if directive == file.directives.len() {
            continue;
        }
        let left_out = preprocessing.skipped.get(&place).map(|header| &*header.name);
        gaps.extend(left_out.or(file.included(directive).filter(|header| is_stand_in(job, header))));
        if file.keyword(directive) == "include" && file.included(directive).is_none() && left_out.is_none() {
            // The compiler reads this header by itself, so its conditions can't be checked.
            if let Some(gap) = gaps.iter().find(|gap| !known_headers::is_known(gap)) {
                return Some(error(
                    file,
                    directive,
                    &format!("this header may test a macro of {gap}, which was left out"),
                ));
            }
        }
        if !file.keyword(directive).starts_with("if") || is_include_guard(file, directive) {
            continue;
        }
        groups.push(place);
        let undefined = preprocessing.undefined.get(&step);
        let is_unknown = |name: &&str| undefined.is_some_and(|it| it.contains(*name)) && !settled.contains(name);
        // The conditions after the branch that is taken decide nothing.
        let mut evaluated = branches(file, directive).into_iter().filter(|&branch| branch < pair[1].1);
        let question = evaluated.find_map(|branch| {
            let mut names = tested(file, branch, &files.words).into_iter().filter(is_unknown);
            let why = names.find_map(|name| {
                if let Some(option) = changing_option(job, name) {
                    return Some(format!(
                        "this tests {name}, which the host compiler's option {option} might change. Settle {name} with -D or -U"
                    ));
                }
                let gap = gaps.iter().find(|gap| known_headers::might_define(gap, name))?;
                let cause = if is_stand_in(job, gap) {
                    format!("which the host's {gap} might define, but that was left out for a shorter one. Settle")
                } else {
                    format!("which {gap} might define, but that was left out. If it is a header of yours, give its folder. Otherwise settle")
                };
                Some(format!("this tests {name}, {cause} {name} with -D or -U"))
            });
            let why = why.or_else(|| asks_for_host_header(job, file, branch));
            Some((branch, why.or_else(|| asks_for_gnu_attribute(file, branch, &files.words))?))
        });
        open.extend(question.map(|(branch, why)| (place, index, branch, why)));
    }
    let deciding = if open.is_empty() { HashSet::new() } else { deciding_device_code(job, files, plan, &groups) };
    let (_, index, branch, why) = open.into_iter().find(|question| deciding.contains(&question.0))?;
    Some(error(&files.list[index], branch, &why))
}

fn error(file: &File, directive: usize, why: &str) -> String {
    format!("{}({}): error: {why}\n", file.name, scan::line_of(file.text, file.directive_span(directive).start))
}

/// `__has_include` denies a header of the host that nvcc may well have found.
fn asks_for_host_header(job: &Job, file: &File, directive: usize) -> Option<String> {
    let calls = file.text[file.directive_span(directive)].split("__has_include").skip(1);
    let mut names = calls.filter_map(|call| call.split(['<', '"', '>']).nth(1));
    let header = names.find(|name| known_headers::is_known(name) && job.headers.iter().all(|held| held.0 != *name))?;
    let is_installed = includes::folders_in(&job.options).iter().any(|folder| folder.join(header).is_file());
    (!is_installed).then(|| format!("this asks for {header}, which nvcc may find and NVRTC does not"))
}

/// `__has_cpp_attribute` denies each of GCC's attributes, also where a macro asks.
fn asks_for_gnu_attribute(file: &File, directive: usize, words: &Words) -> Option<String> {
    let names = words.expand(file.words(file.operands(directive)));
    (names.contains("__has_cpp_attribute") && GNU.iter().any(|it| names.contains(it))).then(|| {
        "this asks for an attribute of gnu::, which nvcc may have and NVRTC does not. Use __has_attribute".into()
    })
}

/// `#ifndef NAME` and `#define NAME` around the whole file. With a value it may be a default, unless its name says otherwise.
fn is_include_guard(file: &File, directive: usize) -> bool {
    let last = file.directives.len() - 1;
    let is_first =
        (0..directive).all(|at| file.keyword(at) == "pragma") && file.stretches[..=directive].iter().all(Vec::is_empty);
    if !is_first
        || directive == last
        || file.keyword(directive + 1) != "define"
        || branches(file, directive)[1..] != [last]
    {
        return false;
    }
    let name = file.words(file.operands(directive)).find(|word| scan::is_name(word) && *word != "defined");
    match Vec::from_iter(file.words(file.operands(directive + 1)))[..] {
        [defined] => Some(defined) == name,
        [defined, "1"] => Some(defined) == name && defined.trim_end_matches('_').ends_with("_H"),
        _ => false,
    }
}

/// Those of the `#if` groups that decide more than host code, directly or through a macro.
fn deciding_device_code(job: &Job, files: &Files, plan: &Plan, groups: &[Place]) -> HashSet<Place> {
    let instances = job.expressions.iter().flat_map(|expression| scan::tokens(expression));
    let pragmas = files.list.iter().flat_map(|file| {
        let pragmas = (0..file.directives.len()).filter(|&at| file.keyword(at) == "pragma");
        pragmas.flat_map(|at| file.words(file.operands(at)))
    });
    let mut needed = plan.needed_words(instances.chain(pragmas));
    let mut deciding = HashSet::new();
    loop {
        let known = deciding.len();
        // A group is decided by earlier ones, so in this order a chain of them takes one pass.
        for &place @ (index, start) in groups.iter().rev() {
            let file = &files.list[index];
            let inside = start..branches(file, start).pop().unwrap_or(start);
            let decides = |directive: usize| {
                let first = file.words(file.operands(directive)).next().unwrap_or_default();
                match file.keyword(directive) {
                    "define" | "undef" => needed.contains(first),
                    "include" => !file.included(directive).is_some_and(known_headers::is_known),
                    "pragma" => first == "pack",
                    _ => false,
                }
            };
            // A host function may have an `#if` of its own, and is whole only with all of its stretches.
            let code = &file.stretches[inside.start + 1..inside.end + 1];
            let is_for_host = |code: &[Span]| plan.is_for_host(index, code, &needed);
            let has_device_code = || !code.iter().all(|it| is_for_host(it)) && !is_for_host(&code.concat());
            if !deciding.contains(&place) && (inside.clone().any(decides) || has_device_code()) {
                deciding.insert(place);
                let conditions = inside.filter(|&at| ["if", "elif"].iter().any(|it| file.keyword(at).starts_with(it)));
                needed.extend(conditions.flat_map(|at| tested(file, at, &files.words)));
            }
        }
        if deciding.len() == known {
            return deciding;
        }
    }
}
