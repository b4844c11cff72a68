//! The parts of the host's C library that only some sources get, since they cost time or take names.

use std::collections::BTreeSet;

use super::macros::Words;
use super::{Platform, listing, options, rewrite};
use crate::cuda::headers;
use crate::cuda::supplements::quoted_after;
use crate::nvrtc::Job;
use crate::scan;

/// An undefined name that serves as an error's message.
const NEEDS_HEADER: &str = "include_assert_h_since_this_source_changes_NDEBUG";

/// The types that nvcc's own includes declare on Linux, after what they stand for.
const LINUX_TYPES: &[(&str, &str)] = &[
    ("unsigned char", "u_int8_t"),
    ("unsigned short", "u_int16_t"),
    ("unsigned int", "u_int32_t"),
    ("unsigned long", "u_int64_t"),
    ("long", "off_t"),
    ("long", "time_t"),
    ("int", "pid_t"),
    ("float", "float_t"),
    ("double", "double_t"),
    ("struct alignas(16) { long long ferrogpu_words[4]; }", "max_align_t"),
];
const WINDOWS_TYPES: &[(&str, &str)] = &[
    ("long", "off_t"),
    ("long long", "time_t"),
    ("float", "float_t"),
    ("double", "double_t"),
    ("double", "max_align_t"),
];

/// Makes `assert` follow `NDEBUG`, wherever that is defined.
pub fn add_assert(job: &mut Job, words: &Words) {
    if !words.all.contains("NDEBUG") {
        return;
    }
    headers::replace(job, "assert.h", include_str!("../headers/assert.h").into());
    headers::imply(job, "assert.h");
    // Under nvcc, `assert` then comes from some other header, and we can't tell whether before the change or after it.
    let is_included = headers::is_included(job, "assert.h") || words.has_unread_header;
    if !is_included && !words.definitions.contains_key("assert") && is_changed_in_a_file(job) {
        rewrite::each_file(job, |tokens| {
            let calls =
                Vec::from_iter(tokens.positions(&["assert"]).into_iter().filter(|at| tokens.word(at + 1) == "("));
            calls.into_iter().for_each(|at| tokens.replace(at, NEEDS_HEADER));
        });
    }
}

fn is_changed_in_a_file(job: &Job) -> bool {
    let from_defines = headers::supplied_text(job, "macros.h");
    headers::own_texts(job).filter(|text| Some(*text) != from_defines).any(|text| {
        let masked = scan::mask(text);
        let mut directives = masked.lines().filter_map(scan::directive);
        directives
            .any(|(keyword, rest)| matches!(keyword, "define" | "undef") && scan::tokens(rest).next() == Some("NDEBUG"))
    })
}

/// Defines those formats of `inttypes.h`, such as `PRIu64`, that the source names.
pub fn add_formats(job: &mut Job, platform: Platform, words: &Words) {
    let formats = BTreeSet::from_iter(words.all.iter().filter_map(|name| Some((name, format_of(name, platform)?))));
    if !formats.is_empty() && headers::own_includes(job).into_iter().any(|it| matches!(it, "inttypes.h" | "cinttypes"))
    {
        let lines = formats.into_iter().map(|(name, format)| format!("#define {name} \"{format}\"\n"));
        headers::prepend(job, "formats.h", lines.collect());
    }
}

fn format_of(name: &str, platform: Platform) -> Option<String> {
    let (conversion, width) = name.strip_prefix("PRI")?.split_at_checked(1)?;
    let length = match (width, platform) {
        ("64" | "LEAST64" | "FAST64" | "MAX" | "PTR", Platform::Windows) => "ll",
        ("64" | "LEAST64" | "FAST64" | "MAX" | "PTR", _) => "l",
        ("FAST16" | "FAST32", Platform::Linux | Platform::LinuxArm) => "l",
        ("8" | "16" | "32" | "LEAST8" | "LEAST16" | "LEAST32" | "FAST8" | "FAST16" | "FAST32", _) => "",
        _ => return None,
    };
    "diouxX".contains(conversion).then(|| format!("{length}{conversion}"))
}

/// Declares the constants, types and built-in functions that `log` misses and nvcc has, and tells whether there were any.
pub fn add_missed(job: &mut Job, log: &str) -> bool {
    let Some(platform) = Platform::of(&job.options) else { return false };
    let names = &quoted_after(log, "identifier ") | &quoted_after(log, "namespace \"std\" has no member ");
    let mut has_added = false;
    for name in names {
        let is_settled = options::undefined(&job.options).contains(&name) || options::may_remove(&job.options, name);
        if let Some(text) = declaration(name, platform).filter(|_| !is_settled) {
            has_added |= headers::prepend(job, &format!("{name}.h"), text);
        }
    }
    has_added
}

fn declaration(name: &str, platform: Platform) -> Option<String> {
    let is_windows = platform == Platform::Windows;
    let types = if is_windows { WINDOWS_TYPES } else { LINUX_TYPES };
    if let Some((meaning, _)) = types.iter().find(|it| it.1 == name) {
        return Some(format!("typedef {meaning} {name};\nnamespace std {{ using ::{name}; }}\n"));
    }
    let value = match name {
        "__builtin_popcount" if !is_windows => "__popc",
        "__builtin_popcountl" | "__builtin_popcountll" if !is_windows => "__popcll",
        "CLOCKS_PER_SEC" if is_windows => "1000L",
        "CLOCKS_PER_SEC" => "1000000L",
        // Macros in lower case, such as `linux`, depend on options.
        _ if name.starts_with(|c: char| c.is_ascii_uppercase()) => (*listing::predefined(platform).get(name)?)?,
        _ => return None,
    };
    Some(format!("#ifndef {name}\n#define {name} {value}\n#endif\n"))
}
