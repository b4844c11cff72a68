//! Makes NVRTC read the characters of a file as GCC does.
//!
//! GCC reads UTF-8 and writes it to plain literals. NVRTC takes each byte for a character, and writes each character of
//! a plain literal as one byte. So accents must be escaped in a literal with a prefix, and must not be in any other.

use std::ops::Range;

use super::{Platform, rewrite};
use crate::nvrtc::Job;
use crate::scan;

pub fn normalise(job: &mut Job, platform: Platform) {
    for text in rewrite::own_texts_mut(job) {
        // Microsoft's compiler does not join such lines.
        if platform != Platform::Windows && (text.contains("\\ ") || text.contains("\\\t")) {
            *text = without_spaces_in_splices(text);
        }
        if !text.is_ascii() || text.contains("\\u") || text.contains("\\U") {
            *text = with_encoded_literals(text);
        }
    }
}

struct Literal<'a> {
    /// The encoding, such as `u8`, without the `R` of a raw string.
    prefix: &'a str,
    is_raw: bool,
    /// The bytes between the quotes.
    inside: Range<usize>,
}

fn literals(masked: &str) -> Vec<Literal<'_>> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(open) = masked[next..].find(['"', '\'']).map(|at| next + at) {
        let close = masked.len() - masked[open + 1..].trim_start_matches(' ').len();
        let word = &masked[masked[..open].trim_end_matches(scan::is_word).len()..open];
        let is_separator = masked[open..].starts_with('\'') && !word.is_empty() && !scan::is_name(word);
        next = open + 1;
        if !is_separator && masked.get(close..close + 1) == Some(&masked[open..next]) {
            let prefix = Some(word.trim_end_matches('R')).filter(|it| matches!(*it, "u8" | "u" | "U" | "L"));
            let is_raw = word.strip_suffix('R') == Some(prefix.unwrap_or_default());
            found.push(Literal { prefix: prefix.unwrap_or_default(), is_raw, inside: next..close });
            next = close + 1;
        }
    }
    found
}

/// A backslash joins two lines even where spaces follow it.
fn without_spaces_in_splices(text: &str) -> String {
    let lines = text
        .split('\n')
        .map(|line| Some(line.trim_end_matches([' ', '\t'])).filter(|it| it.ends_with('\\')).unwrap_or(line));
    Vec::from_iter(lines).join("\n")
}

fn with_encoded_literals(text: &str) -> String {
    let masked = scan::mask_joining_comments(text);
    let is_blank = |gap: &str| gap.chars().all(|c| c.is_whitespace() || c == '\\');
    let are_joined = |first: &Literal, second: &Literal| {
        let start = second.inside.start - 1 - second.prefix.len() - usize::from(second.is_raw);
        masked.get(first.inside.end + 1..start).is_some_and(is_blank)
    };
    let (mut encoded, mut done) = (String::new(), 0);
    // Strings that stand side by side become one, and the prefix of any counts for all.
    for group in literals(&masked).chunk_by(are_joined) {
        let prefix = group.iter().map(|literal| literal.prefix).find(|prefix| !prefix.is_empty());
        for literal in group {
            let inside = &text[literal.inside.clone()];
            encoded += &text[done..literal.inside.start];
            encoded += &match (prefix, literal.is_raw) {
                (None, true) => inside.into(),
                (None, false) => unescaped(inside),
                (Some(_), false) => with_accents(inside, |escape| escape),
                // A raw string has no escapes, so it is closed before each and opened again.
                (Some(prefix), true) => {
                    let tag = inside.split('(').next().unwrap_or_default();
                    with_accents(inside, |escape| format!("){tag}\" {prefix}\"{escape}\" {prefix}R\"{tag}("))
                }
            };
            done = literal.inside.end;
        }
    }
    encoded + &text[done..]
}

/// The text with what `write` makes of the escape of each character outside ASCII.
fn with_accents(text: &str, write: impl Fn(String) -> String) -> String {
    text.chars().map(|c| if c.is_ascii() { c.into() } else { write(format!("\\U{:08X}", u32::from(c))) }).collect()
}

/// The text with each character outside ASCII in place of its `\u` or `\U` escape.
fn unescaped(mut text: &str) -> String {
    let mut result = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        let length = if after.starts_with('u') { 5 } else { 9 };
        let digits = after.get(1..length).filter(|_| after.starts_with(['u', 'U']));
        let named = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        result += before;
        if let Some(named) = named.filter(|c| !c.is_ascii()) {
            result.push(named);
            text = &after[length..];
        } else {
            let escaped = usize::from(after.starts_with('\\'));
            result.extend(["\\", &after[..escaped]]);
            text = &after[escaped..];
        }
    }
    result + text
}
