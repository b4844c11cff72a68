//! Decides what becomes of each declaration, from what the compiler says about it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::members::affects_layout;
use super::{Cut, Plan, Verdict, has};
use crate::cuda::host::Place;
use crate::cuda::host::diagnostics::Diagnostic;
use crate::cuda::host::outline::Shape;
use crate::cuda::nvcc::attributes::REFUSAL;

/// Errors that mean a conflict or a failed check, and not that something of the host's is absent.
const REAL_ERRORS: &[&str] = &["static assertion failed", "referenced but not defined"];
const CONFLICTS: &[&str] = &["invalid redeclaration", "has already been", "is incompatible with"];

/// What a `__host__ __device__` function could use under nvcc, as long as only the host called it.
const HOST_NAMES: &str = "abort calloc cerr cout endl exit fflush fprintf puts rand realloc runtime_error snprintf sprintf \
                          srand stderr stdout strcmp strcpy strlen";

impl Plan<'_> {
    /// Takes in the errors of a compilation that allowed no host code and had empty function bodies.
    pub fn classify(&mut self, errors: &[Diagnostic]) {
        let mut unreadable = BTreeMap::new();
        let mut flagged = Vec::new();
        for error in errors {
            match self.named(&error.file) {
                Some(place) if error.is_host_function() || error.is_host_variable() => flagged.push((place, error)),
                Some(place) => _ = unreadable.entry(place).or_insert(&error.message),
                None => {}
            }
        }
        for (place, error) in flagged {
            let is_mistake = unreadable.get(&place).is_some_and(|message| self.is_mistake(message));
            if let Some(cut) = self.cut_for_host(place, error, unreadable.contains_key(&place)).filter(|_| !is_mistake)
            {
                self.verdicts.insert(place, Verdict { cut, is_host_function: error.is_host_function(), error: None });
                self.has_host_code = true;
            }
        }
        self.unreadable = unreadable.keys().copied().collect();
        self.classify_definitions();
        // The compiler can't classify a function whose head names a type that is absent.
        for (&place, message) in &unreadable {
            let is_function = matches!(self.declaration(place).1.shape, Shape::Function { .. });
            if is_function && self.has_host_code && !self.is_mistake(message) && !self.is_device(place, true) {
                self.verdicts.entry(place).or_insert(Verdict { cut: Cut::Body, is_host_function: true, error: None });
            }
        }
    }

    /// The compiler speaks of a member function only where its class declares it.
    fn classify_definitions(&mut self) {
        let places = self
            .outlines
            .iter()
            .enumerate()
            .flat_map(|(file, it)| (0..it.declarations.len()).map(move |at| (file, at)));
        let (mut is_host, mut definitions) = (HashMap::new(), Vec::new());
        for place in places {
            let (outline, declaration) = self.declaration(place);
            let (name, is_device) = (outline.qualified_name(declaration), self.is_device(place, false));
            match (declaration.shape, self.verdicts.get(&place)) {
                (Shape::Function { .. }, None) if !is_device && !self.is_fragment(place.0) => {
                    definitions.push((place, name))
                }
                // An overload for the device leaves the question open, and so the definition stays.
                (Shape::Other, verdict) => *is_host.entry(name).or_insert(true) &= verdict.is_some() && !is_device,
                _ => {}
            }
        }
        for (place, _) in definitions.into_iter().filter(|(_, name)| is_host.get(name) == Some(&true)) {
            self.verdicts
                .insert(place, Verdict { cut: self.cut_for_function(place), is_host_function: true, error: None });
        }
    }

    /// With every header in place, a syntax error is the user's own.
    fn is_mistake(&self, message: &str) -> bool {
        !self.lacks_headers && (message.starts_with("expected ") || message.contains("has no storage class or type"))
    }

    fn cut_for_host(&self, place: Place, error: &Diagnostic, is_unreadable: bool) -> Option<Cut> {
        let (outline, declaration) = self.declaration(place);
        if self.is_device(place, is_unreadable) || (error.is_host_variable() && self.is_reference(outline, declaration))
        {
            return None;
        }
        Some(match declaration.shape {
            Shape::Function { .. } if error.is_host_variable() => Cut::Whole,
            Shape::Function { .. } => self.cut_for_function(place),
            // An attribute that was refused would go with the variables, and leave a class with another layout.
            Shape::Class { close, .. } if outline.words(close..declaration.tokens.end).any(|it| it == REFUSAL) => {
                return None;
            }
            Shape::Class { .. } if error.is_host_variable() => Cut::Variables,
            Shape::Class { .. } => return None,
            Shape::Other if outline.words(declaration.tokens.clone()).any(|it| it == REFUSAL) => return None,
            Shape::Other if error.is_host_variable() => Cut::Whole,
            Shape::Other => Cut::None,
        })
    }

    /// Constant expressions may call a `constexpr` function, and a device variable may have an empty constructor.
    fn cut_for_function(&self, place: Place) -> Cut {
        let (outline, declaration) = self.declaration(place);
        let end = declaration.tokens.end;
        let is_empty_member = declaration.class.is_some() && declaration.shape == Shape::Function { body: end - 2 };
        if outline.is_constexpr(declaration) || is_empty_member { Cut::None } else { Cut::Body }
    }

    /// Whether a declaration is marked for the device, or looks like a kernel whose mark is misspelled.
    fn is_device(&self, place: Place, is_unreadable: bool) -> bool {
        let (outline, declaration) = self.declaration(place);
        let Range { start, end } = declaration.tokens;
        let own = match declaration.shape {
            // A host function may hold a device lambda.
            Shape::Function { body } => has(outline, start..body, &self.device_words),
            Shape::Class { body, close, .. } => {
                has(outline, start..body, &self.device_words) || has(outline, close..end, &self.device_words)
            }
            Shape::Other => has(outline, start..end, &self.device_words),
        };
        own || has(outline, start..end, &self.kernel_words)
            || (is_unreadable && outline.words(start..end).any(|word| word == "threadIdx"))
    }

    /// Cuts more of the declarations that these errors are about, and tells whether any could be cut.
    pub fn give_way(&mut self, errors: &[Diagnostic]) -> bool {
        let mut cuts = BTreeMap::new();
        for error in errors.iter().filter(|_| self.has_host_code) {
            if let Some((place, cut)) = self.culprit(error).and_then(|place| self.cut_for_error(place, &error.message))
            {
                cuts.entry(place).or_insert((cut, &error.message));
            }
        }
        for (&place, &(cut, message)) in &cuts {
            let verdict = self.verdicts.entry(place).or_default();
            if verdict.cut == Cut::None && !verdict.is_host_function {
                verdict.error = Some(message.clone());
            }
            verdict.cut = cut;
        }
        !cuts.is_empty()
    }

    fn cut_for_error(&self, place: Place, message: &str) -> Option<(Place, Cut)> {
        let (outline, declaration) = self.declaration(place);
        let Verdict { cut, is_host_function, .. } = self.verdicts.get(&place).cloned().unwrap_or_default();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        let is_mistake = cut == Cut::None && self.is_mistake(message);
        let is_type_or_constant = declaration.shape != Shape::Other
            || outline
                .words(declaration.tokens.clone())
                .any(|word| matches!(word, "typedef" | "using" | "const" | "constexpr"));
        let is_conflict = cut == Cut::None && !is_host_function && is_type_or_constant && says(CONFLICTS);
        if cut == Cut::None && self.serves_the_host(place, message) {
            return Some((place, Cut::Body));
        }
        if says(REAL_ERRORS) || is_mistake || is_conflict || self.is_device(place, cut == Cut::None) {
            return None;
        }
        let next = match (declaration.shape, cut) {
            (_, Cut::WithoutTrace) => return None,
            (_, Cut::Whole) => Cut::WithoutTrace,
            (Shape::Function { .. }, Cut::None) if is_host_function => Cut::Body,
            // The compiler took it for a device function, as it does when only the prototype is marked.
            (Shape::Function { .. }, Cut::None) => return None,
            (Shape::Class { .. }, _) if has(outline, declaration.tokens.clone(), &self.device_words) => return None,
            // An enum without its body would be a complete type, perhaps of another size.
            (Shape::Class { key, .. }, Cut::None | Cut::Variables)
                if outline.word(declaration.tokens.start) != "typedef" && outline.word(key) != "enum" =>
            {
                Cut::Body
            }
            _ => Cut::Whole,
        };
        match declaration.class {
            Some(class) if affects_layout(outline, declaration, next, self.words) => {
                self.cut_for_error((place.0, class), message)
            }
            _ => Some((place, next)),
        }
    }

    /// Whether this is a function for both sides, and the error is about something that only the host has.
    fn serves_the_host(&self, place: Place, message: &str) -> bool {
        let (outline, declaration) = self.declaration(place);
        let Shape::Function { body } = declaration.shape else { return false };
        let missing =
            message.rsplit('"').nth(1).filter(|_| message.contains("is undefined") || message.contains("no member"));
        has(outline, declaration.tokens.start..body, &self.host_words)
            && HOST_NAMES.split_whitespace().any(|name| missing == Some(name))
    }
}
