//! The declarations of a source, and what becomes of each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use super::outline::{Declaration, Outline, Shape};
use super::preprocessing::{Macros, Preprocessing};
use super::text::Span;
use super::{Files, Place};
use crate::cuda::nvcc::macros::Words;

mod edits;
mod members;
mod reach;
mod stand_ins;
mod verdicts;

const DEVICE_WORDS: &[&str] = &["__global__", "__device__", "__constant__", "__shared__", "__managed__"];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Cut {
    #[default]
    None,
    /// The body of a function or class.
    Body,
    /// The variables after a class's definition.
    Variables,
    Whole,
    /// The same, where the incomplete types that stood in for its names did not compile either.
    WithoutTrace,
}

#[derive(Clone, Default)]
pub struct Verdict {
    pub cut: Cut,
    pub is_host_function: bool,
    /// For what is not plainly the host's, the error that it was cut for.
    pub error: Option<String>,
}

pub struct Plan<'a> {
    pub outlines: Vec<Outline<'a>>,
    pub verdicts: BTreeMap<Place, Verdict>,
    words: &'a Words,
    /// The declarations that have an error outside any function body.
    unreadable: BTreeSet<Place>,
    /// Whether each file closes its brackets, and is included only between declarations.
    /// Others hold fragments, and are never cut.
    stands_alone: Vec<bool>,
    included_in_namespace: Vec<bool>,
    /// Whether the source shows any sign of host code. If not, an error is just an error.
    pub has_host_code: bool,
    lacks_headers: bool,
    pub device_words: HashSet<&'a str>,
    pub kernel_words: HashSet<&'a str>,
    host_words: HashSet<&'a str>,
    template_words: HashSet<&'a str>,
    /// The words that make a variable a texture or surface reference.
    reference_words: HashSet<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(files: &'a Files, preprocessing: &Preprocessing, macros: &Macros<'a>) -> Self {
        let tokens = files.list.iter().zip(preprocessing.tokens(files));
        let outlines: Vec<_> = tokens.map(|(file, tokens)| Outline::of(file, tokens, &macros.self_contained)).collect();
        let lacks_headers = !preprocessing.skipped.is_empty();
        let mut plan = Self {
            verdicts: BTreeMap::new(),
            words: &files.words,
            unreadable: BTreeSet::new(),
            stands_alone: outlines.iter().map(|outline| outline.is_closed).collect(),
            included_in_namespace: vec![false; outlines.len()],
            outlines,
            has_host_code: lacks_headers,
            lacks_headers,
            device_words: macros.leading_to(DEVICE_WORDS),
            kernel_words: macros.leading_to(&["__global__"]),
            host_words: macros.leading_to(&["__host__"]),
            template_words: macros.leading_to(&["template"]),
            reference_words: macros.leading_to(&["texture", "surface"]),
        };
        for ((from, directive), header) in preprocessing.inclusions() {
            if directive < files.list[from].directives.len() {
                let at = files.list[from].directive_span(directive).start;
                plan.stands_alone[header] &= plan.stands_alone[from] && plan.around(from, at).is_none();
                plan.included_in_namespace[header] |= plan.included_in_namespace[from]
                    || plan.outlines[from].namespaces.iter().any(|namespace| namespace.contains(&at));
            }
        }
        plan.find_reference_types(macros);
        plan
    }

    /// Adds the typedefs and classes that lead to a reference, until there are no more.
    fn find_reference_types(&mut self, macros: &Macros<'a>) {
        loop {
            let mut names = Vec::new();
            for outline in &self.outlines {
                for declaration in &outline.declarations {
                    let mut head = outline.top_level(declaration.tokens.clone()).map(|at| outline.word(at));
                    let is_type = head.any(|word| matches!(word, "typedef" | "using"));
                    let holder = declaration.class.map(|class| &outline.declarations[class]);
                    let named = if is_type { Some(declaration) } else { holder };
                    if let Some(named) = named.filter(|_| self.is_reference(outline, declaration)) {
                        names.extend(outline.declared_names(named));
                    }
                }
            }
            let known = self.reference_words.len();
            macros.extend(&mut self.reference_words, names);
            if self.reference_words.len() == known {
                return;
            }
        }
    }

    fn is_reference(&self, outline: &Outline, declaration: &Declaration) -> bool {
        // `texture` is also a common name for a variable.
        let is_type = |at| !matches!(outline.word(at), "texture" | "surface") || outline.word(at + 1) == "<";
        let mut words = outline.top_level(declaration.tokens.clone());
        declaration.shape == Shape::Other
            && words.any(|at| self.reference_words.contains(outline.word(at)) && is_type(at))
    }

    pub fn has_device_code(&self) -> bool {
        self.outlines.iter().any(|outline| {
            has(outline, 0..outline.tokens.len(), &self.device_words)
                || outline.declarations.iter().any(|declaration| self.is_reference(outline, declaration))
        })
    }

    /// The names of the kernel templates. One that a macro declares has an empty name.
    pub fn kernel_templates(&self) -> HashSet<&'a str> {
        let mut names = HashSet::new();
        for outline in &self.outlines {
            let says = |it: &Declaration, words| has(outline, it.tokens.clone(), words);
            let templates =
                outline.declarations.iter().filter(|it| says(it, &self.kernel_words) && says(it, &self.template_words));
            names.extend(templates.map(|it| outline.template_name(it)));
        }
        names
    }

    pub fn declaration(&self, (file, index): Place) -> (&Outline<'a>, &Declaration) {
        (&self.outlines[file], &self.outlines[file].declarations[index])
    }

    /// The innermost declaration that holds a byte of a file.
    pub fn around(&self, file: usize, at: usize) -> Option<Place> {
        let outline = &self.outlines[file];
        let span = |index: usize| outline.span(outline.declarations[index].tokens.clone());
        let begun = outline.declarations.partition_point(|it| outline.tokens[it.tokens.start].start <= at);
        let mut outward = std::iter::successors(begun.checked_sub(1), |&index| outline.declarations[index].class);
        outward.find(|&index| span(index).contains(&at)).map(|index| (file, index))
    }

    /// Whether a name that is declared here may hide another of an outer scope.
    fn hides_outer_names(&self, place: Place) -> bool {
        let declaration = self.declaration(place).1;
        declaration.in_namespace || declaration.class.is_some() || self.included_in_namespace[place.0]
    }

    pub fn is_fragment(&self, file: usize) -> bool {
        !self.stands_alone[file]
    }

    /// Whether a span of a file lies within one host declaration.
    pub fn is_cut(&self, file: usize, span: &Span) -> bool {
        let outline = &self.outlines[file];
        let innermost = self.around(file, span.start).map(|place| place.1);
        std::iter::successors(innermost, |&index| outline.declarations[index].class).any(|index| {
            let is_cut =
                self.verdicts.get(&(file, index)).is_some_and(|it| !matches!(it.cut, Cut::None | Cut::Variables));
            is_cut && span.end <= outline.span(outline.declarations[index].tokens.clone()).end
        })
    }
}

fn has(outline: &Outline, range: Range<usize>, words: &HashSet<&str>) -> bool {
    outline.words(range).any(|word| words.contains(word))
}
