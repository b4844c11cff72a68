//! Keeps input from exhausting a compiler, which runs inside the JVM's process.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use ferrogpu_device::{Error, Result};

use crate::{Source, scan};

/// The largest source text or header, in bytes.
pub const TEXT_BYTES: usize = 16 << 20;
/// The deepest nesting of brackets.
pub const NESTING: usize = 256;
/// The most operators in one expression, or branches in one `else if` chain. Compilers recurse on each.
pub const OPERATORS: usize = 20_000;

/// Compilers recurse over the source, far beyond the 1 MiB stack of a Java thread. Only the pages
/// that they touch take memory.
const STACK_BYTES: usize = 512 << 20;

/// Refuses a source that no compiler should be given.
pub fn check_source(source: &Source) -> Result<()> {
    check(&source.name, &source.text)?;
    check("the macros", &source.define_lines())?;
    source.headers.iter().try_for_each(|(name, text)| check(name, text))
}

/// Refuses text that is past a limit, or that a compiler would read only in part.
pub fn check(name: &str, text: &str) -> Result<()> {
    if text.len() > TEXT_BYTES {
        return Err(too_large(name));
    }
    let refuse = |offset: usize, what: String| {
        Err(Error::argument(format!("{name}, line {}: {what}", scan::line_of(text, offset))))
    };
    if let Some(offset) = text.find('\0') {
        return refuse(offset, "a NUL character; if the file is UTF-16, save it as UTF-8".into());
    }
    let mut depth = Depth::default();
    for (start, line) in scan::lines(&scan::mask(text)) {
        if let Err(what) = depth.read(line) {
            return refuse(start, what);
        }
    }
    Ok(())
}

/// Estimates how deeply a compiler recurses at each point of a text.
#[derive(Default)]
struct Depth<'a> {
    inner: Level,
    outer: Vec<Level>,
    /// The brackets that were open at each `#if`, since all of its branches may open the same one.
    conditionals: Vec<usize>,
    previous: &'a str,
}

/// The inside of one pair of brackets.
#[derive(Default, Clone, Copy)]
struct Level {
    /// The depth at the opening bracket.
    base: usize,
    operators: usize,
    else_ifs: usize,
    /// These nest in an expression but not in a table, which only the end of the list tells apart.
    commas: usize,
}

impl<'a> Depth<'a> {
    fn read(&mut self, line: &'a str) -> Result<(), String> {
        match scan::directive(line) {
            Some(("if" | "ifdef" | "ifndef", _)) => self.conditionals.push(self.outer.len()),
            Some(("else" | "elif", _)) => self.close_to(self.conditionals.last().map_or(0, |&open| open)),
            Some(("endif", _)) => drop(self.conditionals.pop()),
            Some(_) => self.inner.operators = 0,
            None => {}
        }
        scan::tokens(line).try_for_each(|token| self.step(token))
    }

    fn step(&mut self, token: &'a str) -> Result<(), String> {
        let level = &mut self.inner;
        let commas = if matches!(token, ";" | ")" | "]") { std::mem::take(&mut level.commas) } else { 0 };
        let total = level.base + level.else_ifs + level.operators + commas;
        match token {
            "(" | "[" | "{" => {
                level.operators = if token == "{" { 0 } else { level.operators + 1 };
                self.outer.push(std::mem::replace(level, Level { base: total, ..Level::default() }));
            }
            ")" | "]" | "}" => self.close_to(self.outer.len().saturating_sub(1)),
            ";" => level.operators = 0,
            "," => (level.operators, level.commas) = (0, level.commas + 1),
            "if" => level.else_ifs = if self.previous == "else" { level.else_ifs + 1 } else { 0 },
            "do" | "sizeof" => level.operators += 1,
            _ => level.operators += usize::from(!token.starts_with(|c| scan::is_word(c) || "\"'\\".contains(c))),
        }
        self.previous = token;
        if self.outer.len() > NESTING {
            return Err(format!("brackets nest deeper than the limit of {NESTING}"));
        }
        if total > OPERATORS {
            return Err(format!("an expression or an else-if chain is past the limit of {OPERATORS} operators"));
        }
        Ok(())
    }

    fn close_to(&mut self, open: usize) {
        self.inner = self.outer.get(open).copied().unwrap_or(self.inner);
        self.outer.truncate(open);
    }
}

pub fn too_large(name: &str) -> Error {
    Error::argument(format!("{name} is larger than the limit of {} MiB", TEXT_BYTES >> 20))
}

/// A compiler at work on a thread with a deep stack.
pub struct Running<'scope, T>(std::io::Result<ScopedJoinHandle<'scope, Result<T>>>);

pub fn start<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> Result<T> + Send + 'scope,
) -> Running<'scope, T> {
    let builder = Builder::new().name("ferrogpu-compile".into()).stack_size(STACK_BYTES);
    Running(builder.spawn_scoped(scope, work))
}

impl<T> Running<'_, T> {
    pub fn finish(self) -> Result<T> {
        let thread = self.0.map_err(|e| Error::state(format!("no thread for the compiler: {e}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| start(scope, work).finish())
}
