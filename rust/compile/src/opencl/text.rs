//! Joins a source and its headers into the one text that the driver sees.
//!
//! Drivers differ in how they read folders with spaces or accents, and some cache by the main text
//! alone and so miss a changed header. One text avoids both.

use std::collections::HashSet;
use std::fmt::Write;

use ferrogpu_device::{Error, Result};

use crate::includes::Resolver;
use crate::{Language, Source, limits, scan};

const PORTABLE: &str = include_str!("portable.h");

pub struct Text<'a> {
    pub includes: Resolver<'a>,
    /// The files that are being expanded, outermost first.
    open: Vec<String>,
    /// Files with `#pragma once`, each with a guard macro of its index.
    once: Vec<String>,
    /// Guarded files that the compiler has certainly read by now.
    done: HashSet<String>,
    /// For each `#line`: the lines of `joined` up to and with it, and the file and line that follow.
    marks: Vec<(usize, String, usize)>,
    /// How much of `joined` the last mark has counted.
    counted: usize,
    pub joined: String,
}

impl<'a> Text<'a> {
    pub fn of(source: &'a Source) -> Result<Self> {
        let portable = if source.language == Language::Portable { PORTABLE } else { "" };
        let mut text = Self {
            includes: Resolver::new(source, &[]),
            open: Vec::new(),
            once: Vec::new(),
            done: HashSet::new(),
            marks: Vec::new(),
            counted: 0,
            joined: source.define_lines() + portable,
        };
        text.expand(&source.name, &source.text, true)?;
        Ok(text)
    }

    /// Appends one file. It is `certain` if no `#if` can hide it from the compiler.
    fn expand(&mut self, name: &str, text: &str, certain: bool) -> Result<()> {
        if self.open.len() > limits::INCLUDE_DEPTH {
            let limit = limits::INCLUDE_DEPTH;
            return Err(Error::argument(format!("{name}: includes nest deeper than the limit of {limit}")));
        }
        let masked = scan::mask(text);
        let guard = Guard::of(&masked);
        if guard != Guard::None && self.open.iter().any(|open| open == name) {
            return Ok(());
        }
        if guard != Guard::None && certain {
            self.done.insert(name.into());
        }
        if guard == Guard::Pragma {
            let index = self.once.iter().position(|once| once == name).unwrap_or(self.once.len());
            self.once.extend((index == self.once.len()).then(|| name.into()));
            let _ = writeln!(self.joined, "#ifndef FERROGPU_ONCE_{index}\n#define FERROGPU_ONCE_{index}");
        }
        self.open.push(name.into());
        self.mark(name, 1);

        let mut found = self.includes.scan(text).into_iter().peekable();
        let mut depth = -i32::from(guard == Guard::Macro);
        for (number, (start, line)) in scan::lines(&masked).enumerate() {
            let (mut from, end) = (start, start + line.len());
            match scan::directive(line) {
                Some(("pragma", rest)) if rest.trim() == "once" => from = end - rest.len() + "once".len(),
                directive => depth += nesting(directive),
            }
            let include = found.next_if(|include| include.span.start < end);
            match include.and_then(|include| Some((self.includes.find(&include, name)?, include.span))) {
                Some((header, span)) => {
                    // What shares the line may be the end or the start of a comment.
                    let _ = writeln!(self.joined, "{}", &text[start..span.start]);
                    if !self.done.contains(&header) {
                        self.expand(&header, &self.includes.text(&header)?, certain && depth == 0)?;
                    }
                    self.mark(name, number + 1);
                    from = span.end;
                }
                None if from > start => self.joined.push_str(&text[start..start + line.find('#').unwrap_or(0)]),
                None => {}
            }
            let _ = writeln!(self.joined, "{}", &text[from..end]);
            // A skipped branch hides the `#line` marks inside it.
            let ends_branch = matches!(scan::directive(line), Some(("else" | "elif" | "endif", _)));
            let runs_on = text[start..end].rfind("/*") > text[start..end].rfind("*/") || text[..end].ends_with('\\');
            if ends_branch && !runs_on {
                self.mark(name, number + 2);
            }
            if self.joined.len() > 2 * limits::TEXT_BYTES {
                return Err(limits::too_large(&format!("{} with its includes", self.open[0])));
            }
        }
        self.open.pop();
        // The empty line ends a line splice.
        self.joined.push_str(if guard == Guard::Pragma { "\n#endif\n" } else { "\n" });
        Ok(())
    }

    /// Makes messages give the user's own file and line.
    fn mark(&mut self, name: &str, line: usize) {
        let name = name.replace('\\', "/").replace(|c: char| c == '"' || c.is_control(), "_");
        let _ = writeln!(self.joined, "#line {line} \"{name}\"");
        let before = self.marks.last().map_or(0, |mark| mark.0);
        self.marks.push((before + self.joined[self.counted..].matches('\n').count(), name, line));
        self.counted = self.joined.len();
    }

    /// NVIDIA's compiler and Oclgrind's ignore the marks. NVIDIA's also remarks on every kernel.
    pub fn tidy_log(&self, log: &str) -> String {
        let locate = |message: &str| {
            let (number, rest) =
                ["<kernel>:", "input.cl:"].iter().find_map(|own| message.strip_prefix(own))?.split_once(':')?;
            let number: usize = number.parse().ok()?;
            let (at, name, line) = self.marks[..self.marks.partition_point(|mark| mark.0 < number)].last()?;
            Some(format!("{name}:{}:{rest}", line + (number - at - 1)))
        };
        let messages = log.lines().filter(|message| !message.contains("is a kernel, so overriding noinline"));
        let messages: Vec<_> = messages.map(|message| locate(message).unwrap_or_else(|| message.into())).collect();
        messages.join("\n").trim().into()
    }
}

/// How a preprocessor line changes the depth of conditionals.
fn nesting(directive: Option<(&str, &str)>) -> i32 {
    match directive {
        Some(("if" | "ifdef" | "ifndef", _)) => 1,
        Some(("endif", _)) => -1,
        _ => 0,
    }
}

/// What keeps a file from being read twice.
#[derive(Clone, Copy, PartialEq)]
enum Guard {
    None,
    Pragma,
    Macro,
}

impl Guard {
    fn of(masked: &str) -> Self {
        let lines: Vec<_> = masked.lines().filter(|line| !line.trim().is_empty()).map(scan::directive).collect();
        if lines.iter().flatten().any(|&(word, rest)| (word, rest.trim()) == ("pragma", "once")) {
            return Self::Pragma;
        }
        let [Some(("ifndef", tested)), Some(("define", defined)), body @ .., Some(("endif", _))] = &lines[..] else {
            return Self::None;
        };
        let mut depth = 0;
        let encloses_all = body.iter().all(|&line| {
            depth += nesting(line);
            let escapes = match line {
                Some(("else" | "elif", _)) => depth == 0,
                Some(("undef", name)) => name.trim() == tested.trim(),
                _ => false,
            };
            depth >= 0 && !escapes
        });
        if encloses_all && defined.split_whitespace().next() == Some(tested.trim()) { Self::Macro } else { Self::None }
    }
}
