//! What an OpenCL driver is given for a source: one text, and its headers as files.
//!
//! The headers are copies in a new folder, which each `#include` names in full. Drivers differ in
//! how they read an `-I` with spaces or accents, and some cache by the main text alone and so would
//! miss a changed header.

use std::collections::HashMap;
use std::path::{Component, Path};

use ferrogpu_device::{Error, Result};
use serde::Serialize;
use tempfile::TempDir;

use crate::includes::{Resolver, folder_of};
use crate::portable::{self, Dialect};
use crate::{Language, Source};

/// Stands for the headers' folder until there is one, so that the cache's key doesn't depend on it.
const FOLDER: &str = "ferrogpu-headers";

/// Portable source has what it needs of these without them.
const STANDARD: [&str; 7] = ["float.h", "inttypes.h", "limits.h", "math.h", "stdbool.h", "stddef.h", "stdint.h"];

#[derive(Clone, Serialize)]
pub struct Text {
    /// The portable language's words, if the source is in that.
    pub words: String,
    pub macros: String,
    /// The main text and then the headers, each with its name.
    pub files: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Whether the compiler will read no other file of the user's.
    pub complete: bool,
}

impl Text {
    pub fn of(source: &Source) -> Result<Self> {
        let mut includes = Resolver::new(source, &[]);
        let mut files = includes.gather()?;
        let is_portable = source.language == Language::Portable;
        let numbers: HashMap<_, _> = files.iter().map(|file| file.0.clone()).zip(0..).skip(1).collect();
        for (_, text) in &mut files {
            *text = includes.rewrite(text, |_, include| match numbers.get(include.name) {
                Some(number) => Some(format!("#include \"{FOLDER}/{number}.h\"")),
                None => (is_portable && STANDARD.contains(&include.name)).then(String::new),
            });
        }
        let (mut options, complete) = (source.options.clone(), includes.complete);
        let (mut words, mut macros) = (String::new(), source.define_lines());
        if is_portable {
            let texts = files.iter_mut().map(|file| &mut file.1);
            portable::Prelude { words, macros } =
                portable::lower(Dialect::OpenCl, source, texts, &mut options, complete);
        }
        // An include that a macro names is left to the driver.
        if !complete {
            let home = Some(folder_of(&source.name)).filter(|home| home.is_absolute());
            options.extend(home.iter().chain(&source.include_folders).map(|folder| include_option(folder)));
        }
        Ok(Self { words, macros, files, options, complete })
    }

    /// Writes the headers, which last as long as the result.
    pub fn stage(&self) -> Result<Staged<'_>> {
        let prelude = format!("{}\n{}", self.words, self.macros);
        let (name, text) = &self.files[0];
        let name = name.replace('\\', "/").replace(|c: char| c == '"' || c.is_control(), "_");
        let mut staged = Staged {
            source: self,
            // The empty line ends a line splice.
            text: format!("{prelude}\n#line 1 \"{name}\"\n{text}\n\n"),
            options: self.options.join(" "),
            prelude_lines: prelude.matches('\n').count() + 2,
            folder: None,
        };
        if self.files.len() > 1 {
            staged.write_headers().map_err(|error| {
                Error::state(format!("can't write the headers of {name} to the temporary folder: {error}"))
            })?;
        }
        Ok(staged)
    }
}

fn include_option(folder: &Path) -> String {
    let folder = folder.display().to_string();
    if folder.contains(' ') { format!("-I \"{folder}\"") } else { format!("-I {folder}") }
}

/// A source that a compiler can read.
pub struct Staged<'a> {
    source: &'a Text,
    pub text: String,
    pub options: String,
    prelude_lines: usize,
    /// With the path as the includes spell it.
    folder: Option<(TempDir, String)>,
}

impl Staged<'_> {
    fn write_headers(&mut self) -> std::io::Result<()> {
        let folder = tempfile::Builder::new().prefix("ferrogpu-").tempdir()?;
        let path = std::path::absolute(folder.path())?.display().to_string().replace('\\', "/");
        let place = |text: &str| text.replace(&format!("#include \"{FOLDER}/"), &format!("#include \"{path}/"));
        let by_name = folder.path().join("named");
        for (number, (name, text)) in self.source.files.iter().enumerate().skip(1) {
            std::fs::write(folder.path().join(format!("{number}.h")), place(text) + "\n\n")?;
            // A macro may name a header that the source holds in memory.
            if !self.source.complete && Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                std::fs::create_dir_all(folder_of(by_name.join(name)))?;
                std::fs::write(by_name.join(name), format!("#include \"{path}/{number}.h\"\n"))?;
            }
        }
        if by_name.exists() {
            self.options = format!("{} {}", include_option(&by_name), self.options);
        }
        self.text = place(&self.text);
        self.folder = Some((folder, path));
        Ok(())
    }

    /// The log with the user's own files and lines. NVIDIA's compiler and Oclgrind's ignore `#line`, and NVIDIA's
    /// remarks on every kernel.
    pub fn tidy_log(&self, log: &str) -> String {
        let in_main_text = |message: &str| {
            let (number, rest) =
                ["<kernel>:", "input.cl:"].iter().find_map(|own| message.strip_prefix(own))?.split_once(':')?;
            let line = number.parse::<usize>().ok()?.checked_sub(self.prelude_lines).filter(|&line| line > 0)?;
            Some(format!("{}:{line}:{rest}", self.source.files[0].0))
        };
        let messages = log.lines().filter(|message| !message.contains("is a kernel, so overriding noinline"));
        let messages: Vec<_> =
            messages.map(|message| in_main_text(message).unwrap_or_else(|| message.into())).collect();
        let log = messages.join("\n");
        let Some((_, path)) = &self.folder else { return log.trim().into() };
        let named = |piece: &str| {
            let (number, rest) = piece.strip_prefix('/')?.split_once(".h")?;
            Some(self.source.files.get(number.parse::<usize>().ok()?)?.0.clone() + rest)
        };
        let pieces = log.split(path).map(|piece| named(piece).unwrap_or_else(|| piece.into()));
        pieces.collect::<String>().trim().into()
    }
}
