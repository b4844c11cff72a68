//! The headers that a source gets only if it mentions one of their macros.

use std::sync::LazyLock;

use super::{Dialect, Mentions, template};
use crate::scan;

/// None needs another.
const HEADERS: [&str; 6] = [
    include_str!("headers/atomics.h"),
    include_str!("headers/groups.h"),
    include_str!("headers/half.h"),
    include_str!("headers/images.h"),
    include_str!("headers/output_images.h"),
    include_str!("headers/random.h"),
];

struct Part {
    header: &'static str,
    words: Vec<&'static str>,
}

static PARTS: LazyLock<[Part; HEADERS.len()]> = LazyLock::new(|| {
    HEADERS.map(|header| {
        let defined = header.lines().filter_map(scan::directive).filter(|line| line.0 == "define");
        let words = defined.filter_map(|line| scan::tokens(line.1).next());
        Part { header, words: words.filter(|word| !word.starts_with("FERROGPU_")).collect() }
    })
});

/// The text of the parts that are needed. The vectors that they use are added to `mentions`.
pub fn needed(dialect: Dialect, mentions: &mut Mentions) -> String {
    let needed = PARTS.iter().filter(|part| part.words.iter().any(|word| mentions.may_meet(word)));
    let text: String = needed.map(|part| template::expand(dialect, part.header)).collect();
    let is_vector = |token: &&str| super::types::VECTORS.contains(&&*token.to_lowercase());
    scan::tokens(&text).filter(is_vector).for_each(|vector| mentions.require(vector));
    text
}
