//! Small changes to the tokens of the user's files. They keep the lines, so messages still point at the right one.

use std::ops::Range;

use crate::cuda::headers;
use crate::cuda::host::text::{File, Span};
use crate::nvrtc::Job;

/// The tokens of one file, in all branches and macros, and the changes that have been asked for.
pub struct Tokens<'a> {
    text: &'a str,
    pub words: Vec<&'a str>,
    spans: Vec<Span>,
    /// For each token, the index of the directive that it is in.
    directives: Vec<Option<usize>>,
    partners: Vec<Option<usize>>,
    changes: Vec<(Span, String)>,
}

/// Calls `change` for each of the user's files, and tells whether it changed any.
pub fn each_file(job: &mut Job, mut change: impl FnMut(&mut Tokens)) -> bool {
    let mut has_changed = false;
    for text in own_texts_mut(job) {
        if let Some(changed) = text_with(text, &mut change) {
            (*text, has_changed) = (changed, true);
        }
    }
    has_changed
}

/// The user's headers and main text.
pub fn own_texts_mut(job: &mut Job) -> impl Iterator<Item = &mut String> {
    let own = job.headers.iter_mut().filter(|header| !headers::is_supplied(header)).map(|header| &mut header.1);
    own.chain([&mut job.text])
}

/// The text after `change`, if that asks for any.
pub fn text_with(text: &str, change: impl FnOnce(&mut Tokens)) -> Option<String> {
    let file = File::new("", text);
    let mut tokens = Tokens::of(&file);
    change(&mut tokens);
    (!tokens.changes.is_empty()).then(|| tokens.changed_text())
}

impl<'a> Tokens<'a> {
    fn of(file: &'a File) -> Self {
        let (mut spans, mut directives, mut partners) = (Vec::new(), Vec::new(), Vec::new());
        // The brackets of a directive pair up among themselves, and those of the code do across directives.
        let mut open_in_code = Vec::new();
        for (index, code) in file.stretches.iter().enumerate() {
            let directive = file.directives.get(index).map_or(&[][..], Vec::as_slice);
            for (part, owner, open) in [(&code[..], None, &mut open_in_code), (directive, Some(index), &mut Vec::new())]
            {
                for span in part {
                    let (at, word) = (spans.len(), file.word(span));
                    open.extend(matches!(word, "(" | "[" | "{").then_some(at));
                    let opener = matches!(word, ")" | "]" | "}").then(|| open.pop()).flatten();
                    spans.push(span.clone());
                    directives.push(owner);
                    partners.push(opener);
                    opener.into_iter().for_each(|opener| partners[opener] = Some(at));
                }
            }
        }
        let words = spans.iter().map(|span| file.word(span)).collect();
        Self { text: file.text, words, spans, directives, partners, changes: Vec::new() }
    }

    /// A token, or nothing for a position outside the file.
    pub fn word(&self, at: usize) -> &'a str {
        self.words.get(at).copied().unwrap_or_default()
    }

    /// The positions of the tokens that are one of `words`.
    pub fn positions(&self, words: &[&str]) -> Vec<usize> {
        (0..self.words.len()).filter(|&at| words.contains(&self.words[at])).collect()
    }

    /// The text between two tokens, such as the inside of a literal.
    pub fn between(&self, first: usize, second: usize) -> &'a str {
        &self.text[self.spans[first].end..self.spans[second].start]
    }

    /// The index of the directive that a token is in.
    pub fn directive(&self, at: usize) -> Option<usize> {
        self.directives.get(at).copied().flatten()
    }

    /// The other bracket of a pair.
    pub fn partner(&self, at: usize) -> Option<usize> {
        self.partners.get(at).copied().flatten()
    }

    /// The position after a token, or for an opening bracket after the one that closes it.
    pub fn after(&self, at: usize) -> usize {
        self.partner(at).unwrap_or(at).max(at) + 1
    }

    pub fn replace(&mut self, at: usize, text: impl Into<String>) {
        self.replace_all(at..at + 1, text);
    }

    /// Replaces tokens of one line, with all that lies between them.
    pub fn replace_all(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.changes.push((self.spans[range.start].start..self.spans[range.end - 1].end, text.into()));
    }

    pub fn insert_before(&mut self, at: usize, text: impl Into<String>) {
        let start = self.spans[at].start;
        self.changes.push((start..start, text.into()));
    }

    /// Moves tokens to before the one at `to`. Their line ends and comments stay behind.
    pub fn move_before(&mut self, range: Range<usize>, to: usize) {
        let mut moved = String::from(" ");
        for at in range.clone() {
            let gap = if at + 1 < range.end { self.between(at, at + 1) } else { " " };
            let is_literal = matches!(self.word(at), "\"" | "'") && !gap.contains('\n');
            moved.extend([&self.text[self.spans[at].clone()], if is_literal || gap.is_empty() { gap } else { " " }]);
        }
        self.insert_before(to, moved);
        range.for_each(|at| self.replace(at, ""));
    }

    fn changed_text(mut self) -> String {
        self.changes.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut changed, mut done) = (String::new(), 0);
        for (span, text) in self.changes.iter() {
            if span.start >= done {
                changed.extend([&self.text[done..span.start], text]);
                done = span.end;
            }
        }
        changed + &self.text[done..]
    }
}
