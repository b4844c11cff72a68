//! Finds the hand-written calls, so that each signature is typed once.

use std::path::Path;

use anyhow::{Context, Result};

const FOLDER: &str = "java/jcuda/src/main/java/jcuda/driver";

/// A `static int cuName(...)` in a `*Calls.java` file.
pub struct Irregular {
    pub class: String,
    pub name: String,
    /// The comment before it, or "".
    pub javadoc: String,
    /// Each parameter's type and name.
    pub params: Vec<(String, String)>,
}

pub fn read(root: &Path) -> Result<Vec<Irregular>> {
    let mut calls = Vec::new();
    for entry in std::fs::read_dir(root.join(FOLDER))? {
        let path = entry?.path();
        let class = path.file_stem().unwrap_or_default().to_string_lossy();
        if class.ends_with("Calls") {
            calls.extend(parse(&class, &std::fs::read_to_string(&path)?).with_context(|| format!("in {class}"))?);
        }
    }
    Ok(calls)
}

/// Relies on the formatter, which starts each member on a line of its own with an indent of two.
fn parse(class: &str, source: &str) -> Result<Vec<Irregular>> {
    const START: &str = "\n  static int ";
    let starts = source.match_indices(START).map(|(at, _)| (&source[..at], &source[at + START.len()..]));
    let call = |(before, rest): (&str, &str)| {
        let (name, rest) = rest.split_once('(').context("a call has no parameter list")?;
        let (params, _) = rest.split_once(')').context("a parameter list has no end")?;
        let params = params.split(',').filter_map(|param| param.trim().rsplit_once(' '));
        let javadoc = before.rfind("/**").filter(|_| before.trim_end().ends_with("*/"));
        Ok(Irregular {
            class: class.to_owned(),
            name: name.to_owned(),
            javadoc: javadoc.map_or("", |at| &before[at..]).to_owned(),
            params: params.map(|(java, name)| (java.to_owned(), name.to_owned())).collect(),
        })
    };
    starts.filter(|(_, rest)| rest.starts_with("cu")).map(call).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_calls_with_their_comments_and_passes_over_helpers() {
        let source = "class ACalls {\n  /** Does. */\n  static int cuA(\n      int[] a, @Nullable Pointer b) {}\n\n  \
                      static int cuB() {}\n\n  static int helper() {}\n}";
        let calls = parse("ACalls", source).unwrap();
        assert_eq!(calls.len(), 2);
        assert_eq!((calls[0].name.as_str(), calls[0].javadoc.as_str()), ("cuA", "/** Does. */"));
        assert_eq!(calls[0].params[1], ("@Nullable Pointer".to_owned(), "b".to_owned()));
        assert!(calls[1].javadoc.is_empty() && calls[1].params.is_empty());
    }
}
