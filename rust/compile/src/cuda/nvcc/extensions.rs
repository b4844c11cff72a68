//! The extensions of GCC and of Microsoft's compiler, which nvcc has and NVRTC can't be told to take.

use super::c_library;
use super::macros::Words;
use super::rewrite::{self, Tokens};
use crate::cuda::headers;
use crate::nvrtc::{Job, Nvrtc, option_name};
use crate::scan;

/// Defines the words of Microsoft's compiler, if the source has any.
pub fn add_microsofts_words(job: &mut Job, words: &Words) {
    if words.has_any(&["__declspec", "__forceinline", "__int8", "__int16", "__int32", "__int64"]) {
        headers::prepend(job, "microsoft.h", include_str!("../headers/microsoft.h").into());
    }
}

/// NVRTC passes over `push_macro` and `pop_macro`. Most guard against a macro that is not there, which needs no stack.
pub fn keep_pushed_macros(job: &mut Job, words: &Words) {
    if !words.all.contains("push_macro") {
        return;
    }
    let mut needed = Vec::new();
    rewrite::each_file(job, |tokens| {
        for at in tokens.positions(&["pragma"]) {
            let Some(&[action @ ("push_macro" | "pop_macro"), "(", "\"", "\"", ")"]) = tokens.words.get(at + 1..at + 6)
            else {
                continue;
            };
            let name = tokens.between(at + 3, at + 4);
            let text = match action {
                "push_macro" => format!("#ifdef {name}\n#error NVRTC has no push_macro to save {name} with\n#endif\n"),
                _ => format!("#undef {name}\n"),
            };
            let header = format!("ferrogpu/{action}/{name}");
            tokens.replace_all(at..at + 6, format!("include <{header}>"));
            needed.push((header, text));
        }
    });
    needed.sort();
    needed.dedup();
    job.headers.extend(needed);
}

/// Cures the errors in `log` that come from an extension, and tells whether that changed the job.
pub fn cure(job: &mut Job, nvrtc: &Nvrtc, log: &str) -> bool {
    let (mut has_changed, words) = (c_library::add_missed(job, log), Words::of(job));
    if log.contains("\"restrict\" is not allowed") {
        has_changed |= rewrite::each_file(job, drop_early_restrict);
    }
    if log.contains("dynamic initialization is not supported") || log.contains("must have a constant value") {
        has_changed |= rewrite::each_file(job, |tokens| make_constants_constexpr(tokens, &words));
    }
    if log.contains("expected an expression") {
        has_changed |= rewrite::each_file(job, |tokens| turn_statements_into_lambdas(tokens, &words));
        has_changed |= allow_designators(job, nvrtc, &words);
    }
    if log.contains("expected an identifier") {
        // NVRTC reads `"C"__global__` as a literal with a suffix.
        has_changed |= rewrite::each_file(job, |tokens| {
            let is_joined =
                |&at: &usize| tokens.word(at + 1).starts_with("__") && tokens.between(at, at + 1).is_empty();
            let joined = Vec::from_iter(tokens.positions(&["\""]).into_iter().filter(is_joined));
            joined.into_iter().for_each(|at| tokens.insert_before(at + 1, " "));
        });
    }
    if log.contains("\"typeof\"") || log.contains("\"__typeof") {
        has_changed |= headers::prepend(job, "typeof.h", include_str!("../headers/typeof.h").into());
    }
    if log.contains("device-int128") && !job.has_option(&["device-int128"]) {
        job.options.push("--device-int128".into());
        has_changed = true;
    }
    has_changed
}

/// GCC takes `__restrict__` before the `*` too. It is only a promise, so the code means the same without it.
fn drop_early_restrict(tokens: &mut Tokens) {
    for at in tokens.positions(&["__restrict__", "__restrict"]) {
        let before = tokens.words[..at].iter().rfind(|word| !matches!(**word, "const" | "volatile"));
        if !matches!(before, Some(&("*" | "&"))) {
            tokens.replace(at, "");
        }
    }
}

/// GCC computes with `const double step = 0.5` at compile time, as it does with an integer. This takes the constants
/// of namespaces that are made of literals and of earlier such constants, for which `constexpr` means the same.
fn make_constants_constexpr(tokens: &mut Tokens, words: &Words) {
    let mut constants = vec!["int", "float", "double"];
    let mut at = 0;
    while at < tokens.words.len() {
        let before = |distance| tokens.word(at.wrapping_sub(distance));
        if tokens.word(at) == "const" && before(1) != "*" {
            let names = tokens.words[at..].iter().take_while(|word| scan::is_name(word)).count();
            let value = tokens.words[at + names..].iter().copied().take_while(|word| *word != ";");
            let is_number = |name: &str| ["M_", "FLT_", "DBL_", "CUDART_"].iter().any(|start| name.starts_with(start));
            let is_known =
                |name: &&str| constants.contains(name) || words.definitions.contains_key(*name) || is_number(name);
            let is_marked = [1, 2].map(before).iter().any(|word| *word == "extern" || word.starts_with("__"));
            if tokens.word(at + names) == "=" && !is_marked && words.expand(value).iter().all(is_known) {
                constants.push(tokens.word(at + names - 1));
                tokens.replace(at, "constexpr");
            }
        } else if tokens.word(at) == "("
            || (tokens.word(at) == "{" && before(1) != "\"" && ![1, 2].map(before).contains(&"namespace"))
        {
            at = tokens.partner(at).unwrap_or(at);
        }
        at += 1;
    }
}

/// `({ a; b; })` becomes `([&] { a; return b; }())`. A `return` or `__func__` in it would then mean the lambda's own, so
/// where there might be one it stays an error. The compiler itself refuses a jump out of a lambda.
fn turn_statements_into_lambdas(tokens: &mut Tokens, words: &Words) {
    let bound_to_function = words.leading_to(&["return", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"]);
    for open in tokens.positions(&["{"]) {
        let is_expression = |&close: &usize| tokens.word(open.wrapping_sub(1)) == "(" && tokens.word(close - 1) == ";";
        let Some(close) = tokens.partner(open).filter(is_expression) else { continue };
        let (mut last, mut at) = (open + 1, open + 1);
        while at < close - 1 {
            let is_block = tokens.word(at) == "{" && matches!(tokens.word(at - 1), ")" | ";" | "{" | "else" | "do");
            at = tokens.after(at);
            if at < close && (tokens.word(at - 1) == ";" || is_block) {
                last = at;
            }
        }
        if !tokens.words[open..close].iter().any(|it| bound_to_function.contains(it)) && !words.has_return_in_arguments
        {
            tokens.insert_before(open, "[&] ");
            if !matches!(tokens.word(last), "if" | "else" | "for" | "while" | ";") {
                tokens.insert_before(last, "return ");
            }
            tokens.replace(close, "}()");
        }
    }
}

/// GCC takes `{.x = 1}` in any version of C++, and NVRTC in C++20. A source that asks for the version would notice.
fn allow_designators(job: &mut Job, nvrtc: &Nvrtc, words: &Words) -> bool {
    const NEWER: &str = "--std=c++20";
    let has_designator = |text| {
        let masked = scan::mask(text);
        Vec::from_iter(scan::tokens(&masked)).windows(4).any(|it| matches!(it, ["{", ".", _, "=" | "{"]))
    };
    let is_allowed = nvrtc.version().0 >= 12 && !words.reads_cpp_version && !job.options.iter().any(|it| it == NEWER);
    // In C++20, a `u8` literal has another type.
    if !is_allowed
        || headers::own_texts(job).any(|text| text.contains("u8\""))
        || !headers::own_texts(job).any(has_designator)
    {
        return false;
    }
    job.options.retain(|option| option_name(option) != "std" && !option.starts_with("c++"));
    job.options.push(NEWER.into());
    true
}
