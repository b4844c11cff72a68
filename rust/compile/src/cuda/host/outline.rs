//! Cuts a file into its declarations, by brackets and semicolons.
//!
//! This only finds where declarations begin and end. What each one means is for the compiler to say.

use std::collections::HashSet;
use std::ops::Range;

use super::text::{File, Span, extent};
use crate::scan::is_name;

/// Positions here are indices into `Outline::tokens`.
pub struct Declaration {
    pub tokens: Range<usize>,
    pub shape: Shape,
    /// The class that it is a member of.
    pub class: Option<usize>,
    pub in_namespace: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A function's definition. The body starts at a constructor's initializers, if it has any.
    Function {
        body: usize,
    },
    /// The definition of a class, or of an enum, which has no members here. The body starts at the base classes.
    Class {
        key: usize,
        body: usize,
        close: usize,
    },
    Other,
}

pub struct Outline<'a> {
    pub file: &'a File<'a>,
    pub tokens: Vec<Span>,
    /// In the order of the text, so a class comes before its members.
    pub declarations: Vec<Declaration>,
    /// The spans of the namespaces' bodies.
    pub namespaces: Vec<Span>,
    /// Whether every opening bracket has a partner.
    pub is_closed: bool,
    /// For an opening bracket its partner, and for any other token itself.
    partners: Vec<usize>,
}

impl<'a> Outline<'a> {
    /// `self_contained` is the macros that stand alone as a declaration.
    pub fn of(file: &'a File<'a>, tokens: Vec<Span>, self_contained: &HashSet<&str>) -> Self {
        let mut partners: Vec<_> = (0..tokens.len()).collect();
        let mut open = Vec::new();
        for (at, word) in file.words(&tokens).enumerate() {
            match word {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|opening| partners[opening] = at),
                _ => {}
            }
        }
        let mut outline = Self {
            file,
            tokens,
            declarations: Vec::new(),
            namespaces: Vec::new(),
            is_closed: open.is_empty(),
            partners,
        };
        outline.read_scope(0..outline.tokens.len(), None, false, self_contained);
        outline
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| self.file.word(token))
    }

    pub fn words(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        range.map(|at| self.word(at))
    }

    pub fn partner(&self, open: usize) -> usize {
        self.partners[open]
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        extent(&self.tokens[range])
    }

    /// The positions in `range` that are outside brackets and template parameters. An opening bracket is one.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let mut next = range.start;
        std::iter::from_fn(move || {
            let at = Some(next).filter(|at| *at < range.end)?;
            let has_parameters = self.word(at) == "template" && self.word(at + 1) == "<";
            next = if has_parameters { self.after_angles(at + 1, range.end) } else { self.partners[at] + 1 };
            Some(at)
        })
    }

    pub fn after_angles(&self, mut at: usize, end: usize) -> usize {
        let mut depth = 0;
        while at < end && self.word(at) != ";" {
            depth += i32::from(self.word(at) == "<") - i32::from(self.word(at) == ">");
            at = self.partners[at] + 1;
            if depth == 0 {
                break;
            }
        }
        at
    }

    fn read_scope(&mut self, range: Range<usize>, class: Option<usize>, in_namespace: bool, macros: &HashSet<&str>) {
        let mut start = range.start;
        while start < range.end {
            let is_label = matches!(self.word(start), "public" | "protected" | "private");
            if is_label || matches!(self.word(start), ";" | ":" | "}") {
                start += 1;
            } else if let Some(open) = self.scope_opened_at(start, range.end) {
                let (close, is_namespace) = (self.partners[open], self.word(start) != "extern");
                self.namespaces.extend(is_namespace.then(|| self.span(open..close + 1)));
                self.read_scope(open + 1..close, None, in_namespace || is_namespace, macros);
                start = close + 1;
            } else {
                let (end, shape) = self.read_declaration(start, range.end, macros);
                self.declarations.push(Declaration { tokens: start..end, shape, class, in_namespace });
                if let Shape::Class { key, body, close } = shape
                    && self.word(key) != "enum"
                {
                    let open = self.top_level(body..close).find(|&at| self.word(at) == "{").unwrap_or(close);
                    self.read_scope(open + 1..close, Some(self.declarations.len() - 1), in_namespace, macros);
                }
                start = end;
            }
        }
    }

    /// The brace of a `namespace` or an `extern "C"` block.
    fn scope_opened_at(&self, start: usize, end: usize) -> Option<usize> {
        let next = match [0, 1, 2].map(|ahead| self.word(start + ahead)) {
            ["extern", "\"", "\""] => start + 3,
            ["namespace", ..] | ["inline", "namespace", _] => {
                self.top_level(start..end).find(|&at| matches!(self.word(at), "{" | ";"))?
            }
            _ => return None,
        };
        (self.word(next) == "{").then_some(next)
    }

    /// Where the declaration ends, and its shape.
    fn read_declaration(&self, start: usize, end: usize, macros: &HashSet<&str>) -> (usize, Shape) {
        if macros.contains(self.word(start)) {
            let last = if self.word(start + 1) == "(" { self.partners[start + 1] } else { start };
            return (end.min(last + 1), Shape::Other);
        }
        let (mut shape, mut key, mut colon, mut has_parameters, mut is_value) =
            (Shape::Other, None, None, false, false);
        for at in self.top_level(start..end) {
            let before = if at > start { self.word(at - 1) } else { "" };
            let after = end.min(self.partners[at] + 1);
            match self.word(at) {
                ";" => return (after, shape),
                _ if is_value => {}
                "struct" | "class" | "union" | "enum" if !has_parameters => key = key.or(Some(at)),
                // Parentheses straight after `struct` belong to an attribute, as in `struct __align__(16) P`.
                "(" if key.is_some_and(|key| key + 2 == at || colon.is_some()) || is_attribute(before) => {}
                "(" => has_parameters = true,
                ":" if before != ":" && self.word(at + 1) != ":" => colon = colon.or(Some(at)),
                "=" => is_value = !self.is_in_operator_name(start, at),
                "{" if has_parameters => {
                    let is_initializer = colon.is_some() && (before == ">" || is_name(before));
                    if !is_initializer && self.word(after) != "catch" {
                        let body = self.top_level(start..at).find(|&at| matches!(self.word(at), "try" | "{"));
                        return (after, Shape::Function { body: body.or(colon).unwrap_or(at) });
                    }
                }
                "{" => match key {
                    Some(key) => {
                        shape = Shape::Class { key, body: colon.unwrap_or(at), close: self.partners[at] };
                        is_value = true;
                    }
                    None if matches!(self.word(after), ";" | ",") => is_value = true,
                    // A macro is the function's head.
                    None => return (after, Shape::Function { body: at }),
                },
                _ => {}
            }
        }
        (end, shape)
    }

    fn is_in_operator_name(&self, start: usize, at: usize) -> bool {
        self.words(start..at).rev().take(3).find(|word| is_name(word)) == Some("operator")
    }

    /// The parenthesis that opens a function's parameters.
    pub fn parameters(&self, range: Range<usize>) -> Option<usize> {
        let start = range.start;
        self.top_level(range).find(|&at| at > start && self.word(at) == "(" && !is_attribute(self.word(at - 1)))
    }

    /// The names that a declaration of variables or types seems to introduce.
    pub fn declared_names(&self, declaration: &Declaration) -> Vec<&'a str> {
        let (mut names, mut is_value, mut angles) = (Vec::new(), false, 0);
        let class_head = match declaration.shape {
            Shape::Class { key, body, .. } => key + 1..body,
            _ => 0..0,
        };
        for at in self.top_level(declaration.tokens.clone()) {
            let (word, next) = (self.word(at), self.word(at + 1));
            match word {
                "=" => is_value = true,
                "," if angles == 0 => is_value = false,
                "<" | ">" if !is_value => angles += if word == "<" { 1 } else { -1 },
                "struct" | "class" | "union" | "enum" => {}
                _ if is_value || angles != 0 || !is_name(word) || is_attribute(word) => {}
                _ if matches!(next, "=" | ";" | "," | "[" | "(" | "{") || at + 1 == class_head.end => names.push(word),
                _ => {}
            }
        }
        names
    }

    /// The same, with the enumerators that an enum puts into the scope around it.
    pub fn introduced_names(&self, declaration: &Declaration) -> Vec<&'a str> {
        let mut names = self.declared_names(declaration);
        if let Shape::Class { key, body, close } = declaration.shape
            && self.word(key) == "enum"
            && !matches!(self.word(key + 1), "class" | "struct")
        {
            let open = self.top_level(body..close).find(|&at| self.word(at) == "{").unwrap_or(close);
            let firsts = self.top_level(open + 1..close).filter(|&at| matches!(self.word(at - 1), "{" | ","));
            names.extend(firsts.map(|at| self.word(at)).filter(|word| is_name(word)));
        }
        names
    }

    /// The name of the template that a declaration declares or specialises. Other declarations have none.
    pub fn template_name(&self, declaration: &Declaration) -> &'a str {
        let end = match declaration.shape {
            Shape::Function { body } | Shape::Class { body, .. } => body,
            Shape::Other => declaration.tokens.end,
        };
        if self.word(declaration.tokens.start) != "template" {
            return "";
        }
        // It is the last name outside angles, before any parameters or value.
        let (mut angles, mut name) = (0, "");
        let parameters = self
            .parameters(declaration.tokens.start..end)
            .filter(|_| !matches!(declaration.shape, Shape::Class { .. }));
        for at in self.top_level(declaration.tokens.start..end) {
            match self.word(at) {
                "=" if angles == 0 => break,
                "(" if angles == 0 && Some(at) >= parameters && parameters.is_some() => break,
                "<" => angles += 1,
                ">" => angles -= 1,
                word if angles == 0 && is_name(word) && word != "final" => name = word,
                _ => {}
            }
        }
        name
    }

    pub fn is_constexpr(&self, declaration: &Declaration) -> bool {
        self.top_level(declaration.tokens.clone()).any(|at| self.word(at) == "constexpr")
    }

    /// A name for messages.
    pub fn name(&self, declaration: &Declaration) -> &'a str {
        let declared = || self.declared_names(declaration).first().copied();
        let function = self.function_name(declaration).map(|at| self.word(at));
        function.or_else(declared).unwrap_or(self.word(declaration.tokens.start))
    }

    /// The class of a function, whether it is declared inside or defined outside, and its name.
    pub fn qualified_name(&self, declaration: &Declaration) -> (&'a str, &'a str) {
        let name = self.name(declaration);
        if let Some(class) = declaration.class {
            return (self.name(&self.declarations[class]), name);
        }
        let head = declaration.tokens.start..self.function_name(declaration).unwrap_or(declaration.tokens.start);
        let mut before = self.words(head).rev().skip_while(|word| *word == "~");
        if before.next() != Some(":") {
            return ("", name);
        }
        let mut angles = 0;
        let class = before.find(|word| {
            angles += i32::from(*word == ">") - i32::from(*word == "<");
            angles == 0 && is_name(word)
        });
        (class.unwrap_or_default(), name)
    }

    /// Where a function's name is. All operators are named `operator`.
    pub fn function_name(&self, declaration: &Declaration) -> Option<usize> {
        let (start, end) = match declaration.shape {
            Shape::Function { body } => (declaration.tokens.start, body),
            Shape::Class { .. } => return None,
            Shape::Other => (declaration.tokens.start, declaration.tokens.end),
        };
        let open = self.parameters(start..end)?;
        let mut head = self.top_level(start..open);
        match head.clone().find(|&at| matches!(self.word(at), "operator" | "=" | "typedef")) {
            Some(at) => Some(at).filter(|&at| self.word(at) == "operator"),
            None if self.word(open + 1) == "*" => Some(open + 2),
            // The arguments of a specialization follow its name.
            None if self.word(open - 1) == ">" => head.by_ref().filter(|&at| self.word(at + 1) == "<").last(),
            None => Some(open - 1),
        }
    }
}

fn is_attribute(word: &str) -> bool {
    matches!(
        word,
        "__attribute__" | "__declspec" | "__align__" | "alignas" | "__launch_bounds__" | "decltype" | "_Pragma"
    )
}
