//! The top level of a PTX module: its functions, variables and debug sections.

use std::ops::Range;

use ferrogpu_device::Result;

use super::tokens::{Token, Tokens};
use crate::image::damaged;
use crate::scan;

#[derive(Default)]
pub struct Outline<'a> {
    pub text: &'a str,
    /// The number after `.version`.
    pub version: Range<usize>,
    pub functions: Vec<Function<'a>>,
    pub variables: Vec<Variable<'a>>,
    pub sections: Vec<(&'a str, Range<usize>)>,
}

pub struct Function<'a> {
    pub symbol: &'a str,
    pub is_kernel: bool,
    pub params: Range<usize>,
    pub body: Range<usize>,
}

pub struct Variable<'a> {
    pub symbol: &'a str,
    /// `.global`, `.const` and so on.
    pub space: &'a str,
    /// The last directive before the name, such as `.b8` or `.texref`.
    pub type_name: &'a str,
    /// From the space to the semicolon.
    pub span: Range<usize>,
    pub initializer: Range<usize>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let mut outline = Self { text, ..Self::default() };
        let mut tokens = Tokens::new(text, 0..text.len());
        while let Some(token) = tokens.next() {
            let read = match token.text {
                ".version" => outline.read_version(&mut tokens),
                ".entry" | ".func" => outline.read_function(token, &mut tokens),
                ".global" | ".const" | ".shared" | ".tex" => outline.read_variables(token, &mut tokens),
                ".section" => outline.read_section(&mut tokens),
                _ => Some(()),
            };
            read.ok_or_else(|| {
                let line = scan::line_of(text, token.start);
                damaged("PTX", format!("the {} at line {line} does not end", token.text))
            })?;
        }
        Ok(outline)
    }

    pub fn tokens(&self, range: &Range<usize>) -> Tokens<'a> {
        Tokens::new(self.text, range.clone())
    }

    fn read_version(&mut self, tokens: &mut Tokens<'a>) -> Option<()> {
        self.version = tokens.next()?.start..tokens.next()?.end();
        Some(())
    }

    fn read_function(&mut self, keyword: Token, tokens: &mut Tokens<'a>) -> Option<()> {
        let (mut symbol, mut params) = (None, 0..0);
        loop {
            let token = tokens.next()?;
            match token.text {
                // Before the name, these hold the result or attributes.
                "(" if symbol.is_none() => _ = enclosed(token, ")", tokens)?,
                "(" => params = enclosed(token, ")", tokens)?,
                ".pragma" => _ = tokens.find(|token| token.text == ";")?,
                ";" => return Some(()),
                "{" => {
                    let (is_kernel, body) = (keyword.text == ".entry", enclosed(token, "}", tokens)?);
                    self.functions.push(Function { symbol: symbol?, is_kernel, params, body });
                    return Some(());
                }
                name if token.is_name() => symbol = symbol.or(Some(name)),
                _ => {}
            }
        }
    }

    fn read_variables(&mut self, space: Token<'a>, tokens: &mut Tokens<'a>) -> Option<()> {
        let (mut symbols, mut type_name, mut equals) = (Vec::new(), "", None);
        let end = loop {
            let token = tokens.next()?;
            match token.text {
                ";" => break token.end(),
                _ if equals.is_some() => {}
                "=" => equals = Some(token.end()),
                name if token.is_name() => symbols.push(name),
                directive if directive.starts_with('.') => type_name = directive,
                _ => {}
            }
        };
        // Only the last name has the initializer.
        for symbol in symbols.into_iter().rev() {
            let (span, initializer) = (space.start..end, equals.take().unwrap_or(end)..end);
            self.variables.push(Variable { symbol, space: space.text, type_name, span, initializer });
        }
        Some(())
    }

    fn read_section(&mut self, tokens: &mut Tokens<'a>) -> Option<()> {
        let name = tokens.next()?.text;
        let open = tokens.find(|token| token.text == "{")?;
        self.sections.push((name, enclosed(open, "}", tokens)?));
        Some(())
    }
}

/// What lies between `open` and its partner.
fn enclosed(open: Token, close: &str, tokens: &mut Tokens) -> Option<Range<usize>> {
    let mut depth = 1usize;
    let end = tokens.find(|token| {
        depth = depth + usize::from(token.text == open.text) - usize::from(token.text == close);
        depth == 0
    })?;
    Some(open.end()..end.start)
}
