//! Turns the verdicts into edits of the text.
//!
//! Every cut leaves something that device code can't use without an error. A host function keeps
//! its prototype, so overloads resolve and classes are laid out as before. A class becomes
//! incomplete. A name in a namespace or class leaves an incomplete type, so that it still hides
//! any outer name.
//!
//! In a working copy of the text, a `#line` before each declaration names it, so a diagnostic's
//! file name tells which one it is about.

use std::ops::Range;

use super::{Cut, Plan, members};
use crate::cuda::host::Place;
use crate::cuda::host::diagnostics::Diagnostic;
use crate::cuda::host::outline::{Declaration, Shape};
use crate::cuda::host::text::{Edit, Span};

impl Plan<'_> {
    /// The edits that carry out the verdicts in one file.
    pub fn edits(&self, file: usize) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (&place, verdict) in self.verdicts.range((file, 0)..(file + 1, 0)) {
            let (outline, declaration) = self.declaration(place);
            if let Some(edit) = members::stand_in(outline, declaration).filter(|_| verdict.cut == Cut::Whole) {
                edits.push(edit);
                continue;
            }
            let Range { start, end } = declaration.tokens;
            let mut cut = |range, insert: &str| edits.push(Edit::new(outline.span(range), insert));
            // These words demand a definition in the same file.
            let linkage = |head| outline.top_level(start..head).filter(|&at| is_linkage(outline.word(at), declaration));
            match (verdict.cut, declaration.shape) {
                (Cut::None, Shape::Other) => linkage(end).for_each(|at| cut(at..at + 1, "")),
                (Cut::None, _) => {}
                (Cut::Body, Shape::Function { body } | Shape::Class { body, .. }) => {
                    linkage(body).for_each(|at| cut(at..at + 1, ""));
                    cut(body..end, ";");
                }
                (Cut::Variables, Shape::Class { key, close, .. }) => {
                    linkage(key).for_each(|at| cut(at..at + 1, ""));
                    cut(close..end, "};");
                }
                (Cut::Whole, Shape::Class { .. } | Shape::Other) if !verdict.is_host_function => {
                    let names =
                        outline.introduced_names(declaration).into_iter().filter(|_| self.hides_outer_names(place));
                    cut(start..end, &names.map(|name| format!("struct {name}; ")).collect::<String>());
                }
                _ => cut(start..end, ""),
            }
        }
        edits
    }

    /// The edits that leave every function with an empty body.
    pub fn empty_bodies(&self, file: usize) -> Vec<Edit> {
        let outline = &self.outlines[file];
        let bodies = outline.declarations.iter().filter_map(|declaration| match declaration.shape {
            // Other declarations may need the value of a constant function, or a type that the body decides.
            Shape::Function { body }
                if outline.words(declaration.tokens.start..body).any(|word| matches!(word, "constexpr" | "auto")) =>
            {
                None
            }
            Shape::Function { body } if self.stands_alone[file] => Some(outline.span(body..declaration.tokens.end)),
            _ => None,
        });
        bodies.map(|span| Edit::new(span, "{}")).collect()
    }

    /// The `#line` directives of the working copy.
    pub fn labels(&self, file: usize) -> Vec<Edit> {
        let outline = &self.outlines[file];
        let label = |at: usize, index: Option<usize>| {
            let name = index.map_or("between declarations".into(), |index| format!("@{file}.{index}"));
            Edit::new(at..at, format!("\n#line 1 \"{name}\"\n"))
        };
        let declarations = outline.declarations.iter().enumerate().filter(|_| self.stands_alone[file]);
        let labels = declarations.flat_map(|(index, declaration)| {
            let Span { start, end } = outline.span(declaration.tokens.clone());
            // After an error the compiler skips to a semicolon, and would pass over the next declaration.
            let stop = if matches!(declaration.shape, Shape::Function { .. }) { ";" } else { "" };
            [label(start, Some(index)), Edit::new(end..end, stop), label(end, declaration.class)]
        });
        labels.collect()
    }

    /// The declaration that a `#line` of the working copy names, as in `@0.17`.
    pub(super) fn named(&self, name: &str) -> Option<Place> {
        let (file, rest) = name.strip_prefix('@')?.split_once('.')?;
        let index = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        let (file, index) = (file.parse::<usize>().ok()?, index.parse().ok()?);
        (index < self.outlines.get(file)?.declarations.len()).then_some((file, index))
    }

    /// An error in a template is the fault of the declaration that instantiated it.
    pub fn culprit(&self, error: &Diagnostic) -> Option<Place> {
        let chain = error.details.split_once("detected during").map_or("", |parts| parts.1);
        self.named(chain.rfind('@').map_or(&error.file, |at| &chain[at..]))
    }

    /// The edits that let a call reach a host function whose parameters have types that are absent.
    pub fn open_parameters(&self, file: usize) -> Vec<Edit> {
        let functions =
            self.unreadable.range((file, 0)..(file + 1, 0)).filter(|place| self.verdicts.contains_key(place));
        let lists = functions.filter_map(|&place| {
            let (outline, declaration) = self.declaration(place);
            let open = outline.parameters(declaration.tokens.clone())?;
            Some(Edit::new(outline.span(open..outline.partner(open) + 1), "(...)"))
        });
        lists.collect()
    }
}

fn is_linkage(word: &str, declaration: &Declaration) -> bool {
    matches!(word, "inline" | "__inline" | "__inline__" | "__forceinline__" | "constexpr")
        || (word == "static" && declaration.class.is_none())
}
