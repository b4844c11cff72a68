//! Keeps input from exhausting a compiler, which runs inside the JVM's process.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use super::scan;
use crate::{Error, Result};

/// The largest source text or header, in bytes.
pub const TEXT_BYTES: usize = 16 << 20;
/// The deepest nesting of brackets.
pub const NESTING: usize = 256;
/// The deepest nesting of `#include`.
pub const INCLUDE_DEPTH: usize = 64;
/// The most operators in one expression. Compilers recurse on each.
pub const OPERATORS: usize = 10_000;

/// Compilers recurse over the source, far beyond the 1 MiB stack of a Java thread. Only the pages
/// that they touch take memory.
const STACK_BYTES: usize = 256 << 20;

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
    // For each open bracket, the operators that came before it in its expression.
    let mut open = Vec::new();
    let mut operators = 0;
    // Each branch of an `#if` may open the same bracket.
    let mut branches = Vec::new();
    for (start, line) in scan::lines(&scan::mask(text)) {
        match scan::directive(line) {
            Some(("if" | "ifdef" | "ifndef", _)) => branches.push(open.len()),
            Some(("else" | "elif", _)) => open.truncate(branches.last().map_or(0, |&depth| depth)),
            Some(("endif", _)) => drop(branches.pop()),
            _ => {}
        }
        for byte in line.bytes() {
            match byte {
                b'(' | b'[' | b'{' => open.push(operators + usize::from(byte != b'{')),
                b')' | b']' | b'}' => operators = open.pop().unwrap_or(0),
                b';' | b',' | b'#' => operators = open.last().map_or(0, |&before| before),
                b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'~' | b'<' | b'>' | b'=' | b'?'
                | b'.' => operators += 1,
                _ => {}
            }
            if byte == b'}' {
                operators = open.last().map_or(0, |&before| before);
            }
            if open.len() > NESTING {
                return refuse(start, format!("brackets nest deeper than the limit of {NESTING}"));
            }
            if operators > OPERATORS {
                return refuse(start, format!("an expression has over {OPERATORS} operators"));
            }
        }
    }
    Ok(())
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
