//! The rule that keeps another declaration from taking the place of one that was left out.
//!
//! Most cuts leave a trace that device code can't use. A specialisation can leave none, since its arguments are what
//! failed, and the primary template would serve in its place. So it is an error if device code may use its name.
//! A template can also ask whether a member exists, and would get another answer. That is an error too.

use std::collections::HashSet;

use super::{Cut, Plan};
use crate::cuda::host::Place;
use crate::cuda::host::outline::{Declaration, Outline, Shape};
use crate::scan;

struct AbsentMember<'a> {
    /// The declaration that was cut, which is the member or its class.
    cut: Place,
    class: &'a str,
    name: &'a str,
}

impl Plan<'_> {
    /// An error for the first declaration that was left out while device code uses something else of its name.
    pub fn replaced(&self, instances: &[String]) -> Option<String> {
        let names =
            self.verdicts.keys().flat_map(|&place| self.unguarded(place).into_iter().map(move |it| (place, it)));
        let names: Vec<_> = names.collect();
        let members = self.absent_members();
        if names.is_empty() && members.is_empty() {
            return None;
        }
        let used = self.needed_words(instances.iter().flat_map(|it| scan::tokens(it)));
        let replaced = names.into_iter().find(|(_, name)| used.contains(name));
        let (place, name, reason) =
            replaced.map(|(place, name)| (place, name, "another would take its place")).or_else(|| {
                let asked = self.asked_for(&used);
                let member = members.into_iter().find(|it| used.contains(it.class) && asked.contains(it.name))?;
                Some((member.cut, member.name, "a template of device code asks whether it exists"))
            })?;
        let (outline, declaration) = self.declaration(place);
        let line = scan::line_of(outline.file.text, outline.tokens[declaration.tokens.start].start);
        let why = self.verdicts[&place].error.as_deref().unwrap_or("it needs the host");
        Some(format!(
            "{}({line}): error: this declaration of {name} can't be left out, since {reason}: {why}\n",
            outline.file.name
        ))
    }

    /// The members that are gone from a class which can still be named. A type that is cut alone leaves a stand-in.
    fn absent_members(&self) -> Vec<AbsentMember<'_>> {
        let cut = |place| self.verdicts.get(&place).map_or(Cut::None, |verdict| verdict.cut);
        let mut members = Vec::new();
        for (file, outline) in self.outlines.iter().enumerate() {
            for (index, member) in outline.declarations.iter().enumerate() {
                let Some(class) = member.class else { continue };
                let is_type = matches!(outline.word(member.tokens.start), "typedef" | "using" | "struct" | "class");
                let cut = match (cut((file, class)), cut((file, index))) {
                    (Cut::Body, _) => (file, class),
                    (_, Cut::Whole) if !is_type => (file, index),
                    (_, Cut::WithoutTrace) => (file, index),
                    _ => continue,
                };
                let (class, name) = outline.qualified_name(member);
                members.extend((name != class && name != "operator").then_some(AbsentMember { cut, class, name }));
            }
        }
        members
    }

    /// The members that the templates among `used` name outside their functions' bodies. Only there is an absent one no error.
    fn asked_for(&self, used: &HashSet<&str>) -> HashSet<&str> {
        let mut asked = HashSet::new();
        for outline in &self.outlines {
            let mut is_head = vec![false; outline.tokens.len()];
            for declaration in &outline.declarations {
                let (range, first) = (declaration.tokens.clone(), outline.word(declaration.tokens.start));
                let is_wanted =
                    declaration.class.is_none_or(|class| used.contains(outline.name(&outline.declarations[class])));
                if first == "template" && is_wanted && used.contains(outline.template_name(declaration)) {
                    is_head[range.clone()].fill(true);
                } else if first != "template" && self.template_words.contains(first) {
                    // A macro writes the template, and may be given the member's name.
                    let after_call = outline.top_level(range.clone()).skip(1).find(|&at| outline.word(at) != "(");
                    asked.extend(self.words.expand(outline.words(range.start..after_call.unwrap_or(range.end))));
                    is_head[range.clone()].fill(true);
                }
                if let Shape::Function { body } = declaration.shape {
                    let has_requires = outline.words(body..range.end).any(|word| word == "requires");
                    is_head[body..range.end].iter_mut().for_each(|it| *it &= has_requires);
                    // A member that is defined outside its class names itself.
                    outline.function_name(declaration).into_iter().for_each(|at| is_head[at] = false);
                }
            }
            let is_member = |at: usize| {
                let start = at - usize::from(outline.word(at - 1) == "template");
                match [6, 5, 4, 3, 2, 1].map(|distance| outline.word(start.wrapping_sub(distance))) {
                    // These are never members of the source's own classes.
                    [.., "std", ":", ":"] | ["numeric_limits", "<", _, ">", ":", ":"] => false,
                    before => matches!(before, [.., ":", ":"] | [.., "-", ">"] | [.., "."]),
                }
            };
            asked.extend((1..is_head.len()).filter(|&at| is_head[at] && is_member(at)).map(|at| outline.word(at)));
        }
        asked
    }

    /// The names for which the cut of a declaration leaves no trace, though others may have the same name.
    fn unguarded(&self, place: Place) -> Vec<&str> {
        let (outline, declaration) = self.declaration(place);
        let (cut, start) = (self.verdicts[&place].cut, declaration.tokens.start);
        let first = outline.word(start);
        if !matches!(cut, Cut::Whole | Cut::WithoutTrace) {
            Vec::new()
        } else if first != "template" && self.template_words.contains(first) {
            // A macro writes the declaration, so any template that it names may be the one.
            let bodies =
                self.words.expand([first]).into_iter().filter_map(|name| self.words.definitions.get(name)).flatten();
            let templates = bodies.flat_map(|body| body.windows(2)).filter(|it| it[1] == "<" && it[0] != "template");
            templates.map(|pair| &*pair[0]).collect()
        } else if first == "template" && (outline.word(start + 2) == ">" || is_partial(outline, declaration)) {
            vec![outline.template_name(declaration)]
        } else if matches!(declaration.shape, Shape::Function { .. }) {
            // Only a constant expression could call a function of the host's.
            Vec::from_iter(outline.is_constexpr(declaration).then(|| outline.name(declaration)))
        } else if cut == Cut::WithoutTrace && self.hides_outer_names(place) {
            outline.introduced_names(declaration)
        } else {
            Vec::new()
        }
    }
}

/// Whether a template's head has arguments after its name. A function's may too, and is then a specialisation as well.
fn is_partial(outline: &Outline, declaration: &Declaration) -> bool {
    let name = outline.template_name(declaration);
    let head =
        outline.top_level(declaration.tokens.clone()).take_while(|&at| !matches!(outline.word(at), "=" | "{" | "("));
    head.filter(|&at| outline.word(at) == name).last().is_some_and(|at| outline.word(at + 1) == "<")
}
