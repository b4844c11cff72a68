//! Keeps the attributes that change a layout from being lost.
//!
//! GCC gives an attribute after a class's closing brace to the class. NVRTC passes over it, often without a warning. So
//! each is moved to the class's head, or where that is not possible, made an error.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::macros::Words;
use super::rewrite::{self, Tokens};
use crate::nvrtc::Job;
use crate::scan;

const ATTRIBUTES: &[&str] = &["__attribute__", "__attribute", "__align__", "__builtin_align__"];
const LAYOUTS: &[&str] = &["packed", "__packed__", "aligned", "__aligned__", "__align__", "__builtin_align__"];
/// These may stand among the attributes after a brace, and belong to the variable.
const SPACES: &[&str] = &["__device__", "__shared__", "__constant__", "__managed__"];
const SPECIFIERS: &[&str] = &["const", "volatile", "static", "extern", "typedef", "constexpr", "mutable", "inline"];
const CLASS_KEYS: &[&str] = &["struct", "class", "union", "enum"];

/// An undefined name that serves as an error's message. Unlike a check of ours, it counts only in a branch that is taken.
pub const REFUSAL: &str = "NVRTC_needs_this_attribute_straight_after_the_word_struct";

/// NVRTC's warnings that an "attribute does not apply to any entity", and of an "unknown attribute".
const MISPLACED: u32 = 1866;
const UNKNOWN: u32 = 1097;

pub fn keep_layouts(job: &mut Job, words: &Words) {
    let make_error = |warning| format!("-Xcudafe=--diag_error={warning}");
    if words.has_any(LAYOUTS) {
        let names = Names::of(words);
        rewrite::each_file(job, |tokens| {
            move_to_heads(tokens, &names);
            allow_leading_attributes(tokens, &names);
        });
        // The warning catches some that macros hide from us.
        job.options.push(make_error(MISPLACED));
    }
    let has_gnu_layout = words.has_any(&["gnu", "__gnu__"]) && words.has_any(LAYOUTS);
    if has_gnu_layout || words.has_any(&["vector_size", "__vector_size__", "no_unique_address"]) {
        job.options.push(make_error(UNKNOWN));
    }
}

pub struct Names<'a> {
    /// The words that begin an attribute, with the macros that may stand for attributes alone.
    attributes: HashSet<&'a str>,
    /// The words that ask for a layout, with the macros that may expand to one.
    layouts: HashSet<&'a str>,
    /// The macros that may start with an attribute, whatever follows it.
    openers: HashSet<&'a str>,
    /// The macros that may paste words together.
    pasting: HashSet<&'a str>,
    words: &'a Words,
}

impl<'a> Names<'a> {
    pub fn of(words: &'a Words) -> Self {
        let mut attributes = words.leading_to(ATTRIBUTES);
        // A macro may also write a whole declaration that has an attribute, and so may those that use it.
        loop {
            let has_only_attributes = |body: &Vec<String>| {
                let mut depth = 0;
                !body.is_empty()
                    && body.iter().all(|word| {
                        depth += i32::from(word == "(") - i32::from(word == ")");
                        depth > 0 || word == ")" || attributes.contains(word.as_str()) || words.may_be_blank(word)
                    })
            };
            let is_more =
                |name: &&str| !ATTRIBUTES.contains(name) && !words.definitions[*name].iter().any(has_only_attributes);
            let declarations = Vec::from_iter(attributes.iter().copied().filter(is_more));
            if declarations.is_empty() {
                let (layouts, pasting) = (words.leading_to(LAYOUTS), words.leading_to(&["#"]));
                return Self { attributes, layouts, openers: words.starting_with(ATTRIBUTES), pasting, words };
            }
            declarations.into_iter().for_each(|name| _ = attributes.remove(name));
        }
    }

    /// Whether a macro that starts with an attribute has a layout. With a name or a `;` in it too, it can't be moved.
    fn is_mixed(&self, word: &str) -> bool {
        self.openers.contains(word) && self.layouts.contains(word)
    }

    /// Whether these are a macro of the source's, with its arguments, that can't expand to a layout.
    fn is_harmless(&self, call: &[&str]) -> bool {
        self.words.definitions.contains_key(call[0])
            && !call.iter().any(|word| self.layouts.contains(word) || self.pasting.contains(word))
    }
}

pub fn move_to_heads(tokens: &mut Tokens, names: &Names) {
    let classes = tokens.positions(CLASS_KEYS).into_iter().filter_map(|key| Some((body_end(tokens, key, names)?, key)));
    let keys: HashMap<_, _> = classes.collect();
    for close in tokens.positions(&["}"]) {
        let key = keys.get(&close).copied();
        let (attributes, next) = attributes_after(tokens, close, key.is_some(), names);
        let is_adjacent = |it: &Range<usize>| (close..it.end).all(|at| tokens.directive(at) == tokens.directive(close));
        let head = key.filter(|&key| attributes.last().is_some_and(is_adjacent) && has_one_head(tokens, key..close));
        let layout = attributes.iter().cloned().flatten().any(|at| names.layouts.contains(tokens.word(at)));
        // After a function, an attribute begins the next declaration, and a type and a name follow it.
        let first = (next..).find(|&at| !SPECIFIERS.contains(&tokens.word(at))).unwrap_or(next);
        let declarator = first + usize::from(scan::is_name(tokens.word(first)));
        let is_declarator = matches!(tokens.word(first), "*" | "&" | "(")
            || matches!(tokens.word(declarator), ";" | "," | "[" | "=" | "{" | "__attribute__");
        let ends_type = key.is_some() || is_declarator && !CLASS_KEYS.contains(&tokens.word(first));
        let ends_macro = tokens.directive(close).is_some() && tokens.directive(next) != tokens.directive(close);
        // The class is the argument of a macro, as in `PACK(struct S {…})`.
        let caller =
            tokens.partner(close + 1).filter(|&open| open < close).map(|open| tokens.word(open.wrapping_sub(1)));
        let is_argument = key.is_some() && caller.is_some_and(|it| names.layouts.contains(it));

        if key.is_some() && names.is_mixed(tokens.word(next)) {
            refuse(tokens, next);
        } else if let Some(key) = head {
            attributes.into_iter().for_each(|attribute| tokens.move_before(attribute, key + 1));
        } else if layout && (ends_type || ends_macro) {
            attributes.into_iter().for_each(|attribute| refuse(tokens, attribute.start));
        } else if is_argument {
            refuse(tokens, close + 1);
        }
    }
}

/// NVRTC warns of the attribute in `__align__(16) struct S {…};` too, but treats it as nvcc does.
fn allow_leading_attributes(tokens: &mut Tokens, names: &Names) {
    for key in tokens.positions(CLASS_KEYS) {
        let start = tokens.partner(key.wrapping_sub(1)).unwrap_or(key).wrapping_sub(1);
        if names.attributes.contains(tokens.word(start))
            && tokens.directive(start) == tokens.directive(key)
            && tokens.word(body_end(tokens, key, names).unwrap_or(key + 1) + 1) == ";"
        {
            tokens.insert_before(start, format!(" _Pragma(\"nv_diag_suppress {MISPLACED}\") "));
            // Within one macro, the second pragma would undo the first.
            if tokens.directive(key).is_none() {
                tokens.insert_before(key, format!(" _Pragma(\"nv_diag_error {MISPLACED}\") "));
            }
        }
    }
}

fn refuse(tokens: &mut Tokens, at: usize) {
    tokens.insert_before(at, format!(" __attribute__((aligned({REFUSAL}))) "));
}

/// The closing brace of the class that the word at `key` defines, if it defines one.
fn body_end(tokens: &Tokens, key: usize, names: &Names) -> Option<usize> {
    let (mut at, mut angles) = (key + 1, 0);
    loop {
        match tokens.word(at) {
            "<" if scan::is_name(tokens.word(at - 1)) => angles += 1,
            ">" if angles > 0 => angles -= 1,
            "{" if angles == 0 => return tokens.partner(at),
            ";" | "" | ")" | "}" | ">" => return None,
            "(" if names.attributes.contains(tokens.word(at - 1)) => {}
            "(" if matches!(tokens.word(at - 1), "alignas" | "decltype" | "__declspec") => {}
            word if angles == 0 && (matches!(word, "(" | "=") || CLASS_KEYS.contains(&word)) => return None,
            _ => {}
        }
        at = tokens.after(at);
    }
}

/// The attributes that follow a brace, also behind directives, and the position after them.
///
/// A word between a class and the name that it declares is a macro or a macro's parameter. Unless that is known to be
/// harmless, it counts as an attribute: if it is none, moving it gives an error.
fn attributes_after(tokens: &Tokens, close: usize, is_class: bool, names: &Names) -> (Vec<Range<usize>>, usize) {
    let (mut attributes, mut at) = (Vec::new(), close + 1);
    let is_alongside = |at| tokens.directive(at) == tokens.directive(close);
    loop {
        let (word, end) = (tokens.word(at), if tokens.word(at + 1) == "(" { tokens.after(at + 1) } else { at + 1 });
        let is_before_name = is_class
            && is_alongside(end)
            && [word, tokens.word(end)].into_iter().all(scan::is_name)
            && !SPECIFIERS.contains(&word)
            && word != "alignas"
            && !names.is_mixed(word)
            && !names.openers.contains(tokens.word(end));
        if !is_alongside(at) {
            if tokens.directive(close).is_some() {
                return (attributes, at);
            }
            at += 1;
        } else if SPACES.contains(&word) {
            at += 1;
        } else if names.attributes.contains(word) || is_before_name && !names.is_harmless(&tokens.words[at..end]) {
            attributes.push(at..end);
            at = end;
        } else if is_before_name || names.words.may_be_blank(word) {
            at = end;
        } else {
            return (attributes, at);
        }
    }
}

/// Where an `#if` chooses between two heads of a class, a moved attribute would reach only one.
fn has_one_head(tokens: &Tokens, class: Range<usize>) -> bool {
    let mut depth = 0;
    tokens.words[class].windows(2).filter(|pair| pair[0] == "#").all(|pair| {
        depth += i32::from(pair[1].starts_with("if")) - i32::from(pair[1] == "endif");
        depth >= 0
    })
}
