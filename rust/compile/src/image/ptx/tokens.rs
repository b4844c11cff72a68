//! Splits PTX into words, directives and punctuation, without its comments.

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    has_modifier: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether this could name a function or variable.
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$' | '%'))
    }

    /// The same inside code, where an instruction may share its name with a variable, as `tex` often does.
    pub fn is_operand(&self) -> bool {
        self.is_name() && !self.has_modifier && !matches!(self.text, "ret" | "bra" | "call" | "exit" | "trap")
    }

    pub fn number(&self) -> Option<u64> {
        let text = self.text.trim_end_matches('U');
        match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => text.parse().ok(),
        }
    }
}

/// The tokens from an offset on. `ld.global.u64` is three of them.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, range: std::ops::Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let through =
                |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
            let (length, skip) = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (through("\n", 2), true),
                [b'/', b'*', ..] => (through("*/", 2), true),
                [b'"', ..] => (through("\"", 1), false),
                [first, tail @ ..] if in_word(first) || matches!(first, b'.' | b'%') => {
                    (1 + tail.iter().take_while(|byte| in_word(byte)).count(), false)
                }
                [first, ..] => (rest.ceil_char_boundary(1), first.is_ascii_whitespace()),
            };
            self.at += length;
            if !skip {
                return Some(Token { text: &rest[..length], start, has_modifier: rest[length..].starts_with('.') });
            }
        }
    }
}
