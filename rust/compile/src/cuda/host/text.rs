//! One of the user's files as tokens and preprocessor directives, and edits that keep its lines.

use std::ops::Range;

use crate::scan;

pub type Span = Range<usize>;

pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    masked: String,
    /// The tokens of each directive, from its `#`.
    pub directives: Vec<Vec<Span>>,
    /// The tokens before each directive, and last those after all of them.
    pub stretches: Vec<Vec<Span>>,
}

/// Blanks `span` but for its line ends and directives, and puts `insert` at its start.
pub struct Edit {
    pub span: Span,
    pub insert: String,
}

impl Edit {
    pub fn new(span: Span, insert: impl Into<String>) -> Self {
        Self { span, insert: insert.into() }
    }
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        let masked = scan::mask_joining_comments(text);
        let (mut directives, mut stretches) = (Vec::<Vec<Span>>::new(), vec![Vec::new()]);
        let mut continued = false;
        for (start, line) in scan::lines(&masked) {
            if !continued && line.trim_start().starts_with('#') {
                directives.push(Vec::new());
                stretches.push(Vec::new());
                continued = true;
            }
            let list = if continued { directives.last_mut() } else { stretches.last_mut() };
            let spans = scan::tokens(line).filter(|token| *token != "\\").map(|token| {
                let at = scan::offset_in(&masked, token);
                at..at + token.len()
            });
            list.expect("a list was pushed above").extend(spans);
            continued &= text[start..start + line.len()].trim_end_matches([' ', '\t']).ends_with('\\');
        }
        Self { name, text, masked, directives, stretches }
    }

    pub fn word(&self, token: &Span) -> &str {
        &self.masked[token.clone()]
    }

    pub fn words<'s>(&'s self, tokens: &'s [Span]) -> impl DoubleEndedIterator<Item = &'s str> + Clone {
        tokens.iter().map(|token| self.word(token))
    }

    /// `include` for `#include`.
    pub fn keyword(&self, directive: usize) -> &str {
        self.directives[directive].get(1).map_or("", |token| self.word(token))
    }

    /// The tokens after the keyword.
    pub fn operands(&self, directive: usize) -> &[Span] {
        self.directives[directive].get(2..).unwrap_or_default()
    }

    pub fn directive_span(&self, directive: usize) -> Span {
        extent(&self.directives[directive])
    }

    /// The header that a directive includes, unless a macro names it.
    pub fn included(&self, directive: usize) -> Option<&'a str> {
        let operands = Some(self.operands(directive)).filter(|_| self.keyword(directive) == "include")?;
        self.text[extent(operands)].strip_prefix(['<', '"'])?.split(['>', '"']).next()
    }

    /// Whether a directive has effects beyond the code around it. An `#include` there is part of that code.
    pub fn outlives_its_code(&self, directive: usize) -> bool {
        match self.keyword(directive) {
            "pragma" => matches!(
                self.words(self.operands(directive)).next(),
                Some("once" | "pack" | "push_macro" | "pop_macro")
            ),
            keyword => keyword != "include",
        }
    }

    /// The text after the edits. An edit inside a blanked span is dropped.
    pub fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), std::cmp::Reverse(edit.span.end)));
        let (mut result, mut done) = (String::with_capacity(self.text.len()), 0);
        for Edit { span, insert } in edits {
            if span.start < done {
                continue;
            }
            result += &self.text[done..span.start];
            result += &insert;
            done = span.start;
            let first = self.directives.partition_point(|tokens| tokens[0].start <= span.start);
            let inside = (first..self.directives.len()).take_while(|&at| self.directives[at][0].start < span.end);
            for kept in inside.filter(|&at| self.outlives_its_code(at)).map(|at| self.directive_span(at)) {
                blank(&self.text[done..kept.start], false, &mut result);
                result += &self.text[kept.clone()];
                done = kept.end;
            }
            let in_directive = first > 0 && self.directive_span(first - 1).end > span.start;
            blank(&self.text[done..span.end.max(done)], in_directive, &mut result);
            done = done.max(span.end);
        }
        result + &self.text[done..]
    }
}

/// From the first token to the last.
pub fn extent(tokens: &[Span]) -> Span {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.start..last.end)
}

fn blank(text: &str, in_directive: bool, result: &mut String) {
    result.push(' ');
    let line_end = if in_directive { "\\\n" } else { "\n" };
    result.extend(text.matches('\n').map(|_| line_end));
}
