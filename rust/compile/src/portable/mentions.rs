//! Which words a source uses, and which names it gives a meaning of its own.

use std::collections::HashSet;

use crate::{scan, types};

pub struct Mentions {
    used: HashSet<String>,
    declared: HashSet<String>,
    /// Whether `##`, or a header that wasn't read, can bring in words that no token spells.
    open: bool,
}

impl Mentions {
    pub fn new(complete: bool) -> Self {
        Self { used: HashSet::new(), declared: HashSet::new(), open: !complete }
    }

    /// Notes what a text of the user's says.
    pub fn read(&mut self, text: &str) {
        let masked = scan::mask(text);
        self.open |= masked.contains("##");
        let mut recent = [""; 4];
        let mut in_typedef = false;
        for token in scan::tokens(&masked) {
            if !self.used.contains(token) && token.starts_with(|c: char| c.is_ascii_alphabetic()) {
                self.used.insert(token.into());
            }
            recent.rotate_left(1);
            recent[3] = token;
            let declared = match recent {
                [.., "#", "define", name] => Some(name),
                [.., "define", _, _, "("] | [.., "KERNEL", "void", _, "("] => None,
                [.., "FUNCTION", _, name, "("] => Some(name),
                [.., result, name, "("] if result == "void" || types::opencl(result).is_some() => Some(name),
                [.., name, ";"] if in_typedef => Some(name),
                _ => None,
            };
            self.declared.extend(declared.map(String::from));
            in_typedef = token == "typedef" || (in_typedef && token != ";" && token != "{");
        }
    }

    /// Notes a word that the prelude itself uses.
    pub fn require(&mut self, word: &str) {
        self.used.insert(word.into());
        self.declared.remove(word);
    }

    /// Whether a token spells this word, and the source leaves its meaning to us.
    pub fn spells(&self, word: &str) -> bool {
        self.used.contains(word) && !self.declared.contains(word)
    }

    /// The same, or whether the preprocessor may produce it.
    pub fn may_use(&self, word: &str) -> bool {
        (self.open || self.used.contains(word)) && !self.declared.contains(word)
    }

    /// Whether the word may turn up at all, in whosever meaning.
    pub fn may_meet(&self, word: &str) -> bool {
        self.open || self.used.contains(word)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.used.iter().map(String::as_str)
    }
}
