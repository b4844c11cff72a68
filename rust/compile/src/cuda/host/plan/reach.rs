//! Which words device code may depend on. This goes by names alone, so it errs towards too many.

use std::collections::{HashMap, HashSet};

use super::{Cut, DEVICE_WORDS, Plan, Verdict};
use crate::cuda::host::outline::{Declaration, Outline, Shape};
use crate::cuda::host::text::{Span, extent};
use crate::cuda::nvcc::macros::Words;
use crate::scan;

impl<'a> Plan<'a> {
    /// The words of device code and `more`, with those of each macro, type and constant that they lead to.
    /// A template's own name counts only where something else uses it.
    pub fn needed_words(&'a self, more: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
        let (mut queue, mut waiting) = (Vec::from_iter(more), HashMap::<&str, Vec<&str>>::new());
        for (file, outline) in self.outlines.iter().enumerate() {
            let mut is_kept = vec![true; outline.tokens.len()];
            for (&place, verdict) in self.verdicts.range((file, 0)..(file + 1, 0)) {
                let declaration = self.declaration(place).1;
                if is_gone(outline, declaration, verdict) {
                    is_kept[declaration.tokens.clone()].fill(false);
                }
            }
            for declaration in outline.declarations.iter().filter(|it| it.class.is_none()) {
                let subject = outline.template_name(declaration);
                let kept = declaration.tokens.clone().filter(|&at| std::mem::take(&mut is_kept[at]));
                let kept = Vec::from_iter(kept.map(|at| outline.word(at)).filter(|word| *word != subject));
                match self.only_names(outline, declaration).filter(|_| !self.is_fragment(file)) {
                    Some(names) => names.into_iter().for_each(|name| waiting.entry(name).or_default().extend(&kept)),
                    None => queue.extend(kept),
                }
            }
            queue.extend((0..is_kept.len()).filter(|&at| is_kept[at]).map(|at| outline.word(at)));
        }
        let mut needed = HashSet::new();
        while let Some(word) = queue.pop() {
            if scan::is_name(word) && needed.insert(word) {
                queue.extend(waiting.remove(word).unwrap_or_default());
                queue.extend(self.words.definitions.get(word).into_iter().flatten().flatten().map(String::as_str));
            }
        }
        needed
    }

    /// The names of a declaration that can reach device code only through one of them.
    fn only_names(&self, outline: &Outline<'a>, declaration: &Declaration) -> Option<Vec<&'a str>> {
        let all = || outline.words(declaration.tokens.clone());
        let is_function = matches!(declaration.shape, Shape::Function { .. });
        let acts_unnamed = all().any(|word| matches!(word, "template" | "operator" | "namespace"));
        if is_function || acts_unnamed || self.is_reference(outline, declaration) || is_marked(all(), self.words) {
            return None;
        }
        let mut names = outline.introduced_names(declaration);
        // In `void (*name)(int)`, the name ends the first of two brackets.
        let opens = outline.top_level(declaration.tokens.clone()).filter(|&at| outline.word(at) == "(");
        for open in opens.filter(|&at| matches!(outline.word(outline.partner(at) + 1), "(" | "[")) {
            names.retain(|name| *name != outline.word(open.wrapping_sub(1)));
            names.extend(outline.words(open..outline.partner(open)).rfind(|word| scan::is_name(word)));
        }
        Some(names)
            .filter(|names| !names.is_empty() && names.iter().all(|name| !self.words.definitions.contains_key(*name)))
    }

    /// Whether a stretch of code, in a branch that may not be taken, holds nothing that device code could use.
    pub fn is_for_host(&self, file: usize, code: &[Span], needed: &HashSet<&str>) -> bool {
        if code.is_empty() || self.is_cut(file, &extent(code)) {
            return true;
        }
        let Span { start, end } = extent(code);
        let is_unused = |outline: &Outline<'a>, declaration: &Declaration| {
            self.only_names(outline, declaration).is_some_and(|names| names.iter().all(|it| !needed.contains(it)))
        };
        if self.is_fragment(file) {
            return false;
        }
        // A member, or a piece of a declaration, matters if the whole does.
        if let Some((outline, holder)) = self.around(file, start).map(|place| self.declaration(place)) {
            let whole = outline.span(holder.tokens.clone());
            if holder.class.is_some() || whole.start < start {
                return holder.class.is_none() && end <= whole.end && is_unused(outline, holder);
            }
        }
        let outline = Outline::of(self.outlines[file].file, code.to_vec(), &HashSet::new());
        let is_host_code = |declaration: &Declaration| {
            let is_whole = matches!(outline.word(declaration.tokens.end - 1), ";" | "}");
            let is_harmless = is_host_function(&outline, declaration, self.words)
                || is_unused(&outline, declaration)
                || outline.words(declaration.tokens.clone()).eq(["using", "namespace", "std", ";"]);
            (is_whole && is_harmless) || self.is_cut(file, &outline.span(declaration.tokens.clone()))
        };
        let mut declarations = outline.declarations.iter().filter(|it| it.class.is_none());
        let length: usize = declarations.clone().map(|it| it.tokens.len()).sum();
        outline.is_closed && length == outline.tokens.len() && declarations.all(is_host_code)
    }
}

fn is_gone(outline: &Outline, declaration: &Declaration, verdict: &Verdict) -> bool {
    match verdict.cut {
        Cut::None => verdict.is_host_function && !outline.is_constexpr(declaration),
        cut => cut != Cut::Variables,
    }
}

/// Whether these words mark device code, by a macro of any branch.
fn is_marked<'w>(some: impl Iterator<Item = &'w str>, words: &'w Words) -> bool {
    let names = words.expand(some);
    DEVICE_WORDS.iter().any(|mark| names.contains(mark))
}

/// Whether this defines a function that only the host can call. A member or a specialisation has its marks elsewhere.
fn is_host_function(outline: &Outline, declaration: &Declaration, words: &Words) -> bool {
    let Shape::Function { body } = declaration.shape else { return false };
    let head = declaration.tokens.start..body;
    outline.parameters(head.clone()).is_some_and(|open| open > head.start + 1)
        && outline.qualified_name(declaration).0.is_empty()
        && !outline.is_constexpr(declaration)
        && !outline.words(head.clone()).take(3).eq(["template", "<", ">"])
        && !is_marked(outline.words(head), words)
}
