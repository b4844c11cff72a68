//! Finds the user's headers that a source may include, so that the cache notices when one changes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Source, limits, scan, source};
use crate::{Error, Result};

/// An `#include` whose file is written out.
pub struct Include<'a> {
    pub name: &'a str,
    /// The bytes from the `#` to the closing quote.
    pub span: Range<usize>,
}

/// The includes of `text`, whatever `#if` they stand in, and whether those are all: a macro or
/// `__has_include` can name files that only the compiler knows.
pub fn scan(text: &str) -> (Vec<Include<'_>>, bool) {
    let masked = scan::mask(text);
    let mut complete = !masked.contains("__has_include");
    let mut includes = Vec::new();
    for (start, line) in scan::lines(&masked) {
        let Some((word, rest)) = scan::directive(line) else { continue };
        if !word.starts_with("include") {
            continue;
        }
        let (open, end) = (start + line.len() - rest.len(), start + line.len());
        let close = match (word, rest.chars().next()) {
            ("include", Some('"')) => '"',
            ("include", Some('<')) => '>',
            _ => '\n',
        };
        match text.get(open + 1..end).and_then(|tail| tail.split_once(close)) {
            Some((name, _)) => {
                let hash = start + line.find('#').unwrap_or(0);
                includes.push(Include { name, span: hash..open + name.len() + 2 });
            }
            None => complete = false,
        }
    }
    (includes, complete)
}

/// The values of an option that is written `-Ivalue`, `-I value` or `--long=value`.
pub fn option_values<'a>(options: &'a [String], spellings: &[&str]) -> Vec<&'a str> {
    let mut values = Vec::new();
    let mut options = options.iter();
    while let Some(option) = options.next() {
        let rest = spellings.iter().find_map(|spelling| option.trim().strip_prefix(spelling));
        match rest.map(|rest| rest.trim_start_matches([' ', '=']).trim_matches('"')) {
            Some("") => values.extend(options.next().map(String::as_str)),
            value => values.extend(value),
        }
    }
    values
}

/// The folders to search after the including file's own.
pub fn folders(source: &Source) -> Vec<PathBuf> {
    let options = option_values(&source.options, &["-I", "--include-path"]);
    source.include_folders.iter().cloned().chain(options.into_iter().map(Into::into)).collect()
}

/// The folder of a file. For a bare name that is the working directory.
pub fn folder_of(file: impl AsRef<Path>) -> PathBuf {
    file.as_ref().parent().map(Into::into).unwrap_or_default()
}

/// The files that `name` may mean, best first.
pub fn candidates<'a>(name: &'a str, beside: &'a Path, folders: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + 'a {
    let folders = std::iter::once(beside).chain(folders.iter().map(PathBuf::as_path));
    folders.map(move |folder| folder.join(name)).filter(|path| path.is_file())
}

/// A header's text, within the same limits as a source's.
pub fn read(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    if path.metadata().is_ok_and(|file| file.len() > limits::TEXT_BYTES as u64) {
        return Err(limits::too_large(&name));
    }
    let bytes = std::fs::read(path).map_err(|e| Error::argument(format!("can't read {name}: {e}")))?;
    let text = source::clean(&String::from_utf8_lossy(&bytes));
    limits::check(&name, &text)?;
    Ok(text)
}

/// Every file that a compilation may read from the user's folders.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    pub files: BTreeMap<PathBuf, String>,
    /// The include names that a file in the user's include folders answers.
    pub names: BTreeSet<String>,
    /// Whether `files` is known to hold them all.
    pub complete: bool,
}

impl Dependencies {
    pub fn of(source: &Source) -> Result<Self> {
        let folders = folders(source);
        let forced = option_values(&source.options, &["-include", "--pre-include"]);
        let forced: String = forced.iter().map(|name| format!("#include \"{name}\"\n")).collect();
        let home = folder_of(&source.name);
        let mut queue = VecDeque::from([(home.clone(), forced), (home, source.text.clone())]);
        queue.extend(source.headers.iter().map(|(name, text)| (folder_of(name), text.clone())));

        let mut found = Self { complete: true, ..Self::default() };
        while let Some((beside, text)) = queue.pop_front() {
            let (includes, complete) = scan(&text);
            found.complete &= complete;
            for include in includes {
                for path in candidates(include.name, &beside, &folders) {
                    let quoted = text[..include.span.end].ends_with('"');
                    if quoted || path != beside.join(include.name) {
                        found.names.insert(include.name.into());
                    }
                    // Links and `..` would otherwise give one file endless names.
                    let file = path.canonicalize().unwrap_or_else(|_| path.clone());
                    if let std::collections::btree_map::Entry::Vacant(slot) = found.files.entry(file) {
                        queue.push_back((folder_of(&path), slot.insert(read(&path)?).clone()));
                    }
                }
            }
        }
        Ok(found)
    }
}
