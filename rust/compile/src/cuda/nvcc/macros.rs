//! Defines the macros that a source would have had from nvcc, its host compiler and the headers that nvcc includes.
//!
//! Only those that the source asks about are defined. The others would cost time, and take names that source
//! written for NVRTC may use.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Platform, listing, options};
use crate::cuda::headers;
use crate::cuda::host::Macros;
use crate::nvrtc::Job;
use crate::scan;

/// The header with the definitions that the toolkit's headers must not see. It is read again after each of those.
pub const HEADER: &str = "predefined.h";
/// The header with those that the source defines or undefines too. It is read once, so that the source has the last word.
const CHANGED_HEADER: &str = "predefined-once.h";

/// Opaque macros that sources use and don't just test.
const SPELLED_OUT: &[(&str, &str)] = &[
    ("__GNUC_PREREQ", "(major, minor) (__GNUC__ * 100 + __GNUC_MINOR__ >= (major) * 100 + (minor))"),
    ("__GLIBC_PREREQ", "(major, minor) (__GLIBC__ * 100 + __GLIBC_MINOR__ >= (major) * 100 + (minor))"),
    ("__always_inline", " __forceinline__"),
    ("__BEGIN_DECLS", " extern \"C\" {"),
    ("__END_DECLS", " }"),
];

/// What the user's files and options mention, in any branch of any `#if`.
#[derive(Default)]
pub struct Words {
    pub all: HashSet<String>,
    /// The words of conditions, and of the macros that those expand.
    pub tested: BTreeSet<String>,
    /// For each macro, the words of each of its definitions. An empty word stands for a parameter.
    pub definitions: HashMap<String, Vec<Vec<String>>>,
    /// The names that follow `#undef`.
    pub undefined: HashSet<String>,
    /// Each call that has one name as its only argument, and that name.
    lone_arguments: HashSet<(String, String)>,
    /// Whether `pow` stands anywhere but in a call or a `using`, as in a macro's argument or the name of a kernel.
    pub has_uncalled_pow: bool,
    /// Whether a macro names a header, whose text is then not among these.
    pub has_unread_header: bool,
    /// Whether a `return` stands in parentheses, where it may be a macro's argument.
    pub has_return_in_arguments: bool,
    /// Whether anything looks at the version of C++, other than to see that it is not C.
    pub reads_cpp_version: bool,
}

impl Words {
    pub fn of(job: &Job) -> Self {
        let mut words = Self::default();
        let options =
            String::from_iter(job.defines().iter().map(|it| format!("#define {}\n", it.replacen('=', " ", 1))));
        let mut expanded = Vec::new();
        for text in headers::own_texts(job).chain([&*options]) {
            let masked = scan::mask_joining_comments(text).replace("\\\n", " ");
            words.read(&masked);
            for (keyword, rest) in masked.lines().filter_map(scan::directive) {
                let operands = scan::tokens(rest).map(String::from);
                match keyword {
                    "if" | "elif" | "ifdef" | "ifndef" => expanded.extend(operands),
                    "define" => words.define(rest),
                    "undef" => words.undefined.extend(operands),
                    "include" => words.has_unread_header |= rest.starts_with(scan::is_word),
                    _ => {}
                }
            }
        }
        words.tested = words.expand(expanded.iter().map(String::as_str)).into_iter().map(String::from).collect();
        words
    }

    fn read(&mut self, masked: &str) {
        let (mut parentheses, mut previous, mut is_after_parenthesis) = (0, "", false);
        let mut tokens = scan::tokens(masked).peekable();
        while let Some(word) = tokens.next() {
            parentheses += i32::from(word == "(") - i32::from(word == ")");
            self.has_return_in_arguments |= word == "return" && parentheses > 0;
            let is_version = word == "__cplusplus" && !matches!(previous, "ifdef" | "ifndef" | "defined");
            self.reads_cpp_version |= is_version || word.starts_with("__cpp_") || word == "_MSVC_LANG";
            self.has_uncalled_pow |= word == "pow"
                && (matches!(previous, "void" | "define") || (previous != ":" && tokens.peek() != Some(&"(")));
            if tokens.peek() == Some(&")") && is_after_parenthesis && scan::is_name(word) && scan::is_name(previous) {
                self.lone_arguments.insert((previous.into(), word.into()));
            }
            is_after_parenthesis = word == "(";
            previous = if word == "(" { previous } else { word };
            if scan::is_name(word) && !self.all.contains(word) {
                self.all.insert(word.into());
            }
        }
    }

    fn define(&mut self, definition: &str) {
        let (name, rest) = definition.split_at(definition.find(|c| !scan::is_word(c)).unwrap_or(definition.len()));
        let (parameters, body) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
        let is_parameter =
            |word| word == "__VA_ARGS__" || scan::is_name(word) && scan::tokens(parameters).any(|it| it == word);
        let body = scan::tokens(body).map(|word| if is_parameter(word) { "" } else { word }.into()).collect();
        self.definitions.entry(name.into()).or_default().push(body);
    }

    /// The names among `words`, and all that they may expand to.
    pub fn expand<'a>(&'a self, words: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let (mut names, mut queue) = (BTreeSet::new(), Vec::from_iter(words));
        while let Some(word) = queue.pop() {
            if scan::is_name(word) && names.insert(word) {
                queue.extend(self.definitions.get(word).into_iter().flatten().flatten().map(String::as_str));
            }
        }
        names
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.all.contains(*name))
    }

    /// `targets`, and the macros that may expand to one of them.
    pub fn leading_to<'a>(&'a self, targets: &[&'a str]) -> HashSet<&'a str> {
        self.macros(Vec::as_slice).leading_to(targets)
    }

    /// `targets`, and the macros whose expansion may start with one of them.
    pub fn starting_with<'a>(&'a self, targets: &[&'a str]) -> HashSet<&'a str> {
        let first_solid = |body: &Vec<String>| body.iter().position(|word| !self.may_be_blank(word));
        self.macros(|body| first_solid(body).map_or(body, |at| &body[..=at])).leading_to(targets)
    }

    /// The macros, with a part of each definition.
    fn macros<'a>(&'a self, part: impl Fn(&'a Vec<String>) -> &'a [String]) -> Macros<'a> {
        let mut macros = Macros::default();
        for (name, bodies) in &self.definitions {
            bodies.iter().for_each(|body| macros.add([name].into_iter().chain(part(body)).map(String::as_str)));
        }
        macros
    }

    /// Whether a word is a macro that may expand to nothing.
    pub fn may_be_blank(&self, word: &str) -> bool {
        self.definitions.get(word).is_some_and(|bodies| bodies.iter().any(Vec::is_empty))
    }

    /// Whether the source defines or undefines a macro.
    fn changes(&self, name: &str) -> bool {
        self.definitions.contains_key(name) || self.undefined.contains(name)
    }

    /// The names that a macro may turn into a string or paste, as in `TEXT_OF(linux)`. No error would show that one is undefined.
    fn quoted(&self) -> BTreeSet<&str> {
        let quoting = self.leading_to(&["#"]);
        self.expand(self.lone_arguments.iter().filter(|call| quoting.contains(&*call.0)).map(|call| &*call.1))
    }

    /// Whether a condition may test a name that `##` puts together.
    fn pastes_in_condition(&self) -> bool {
        let bodies = self.tested.iter().filter_map(|name| self.definitions.get(name)).flatten();
        bodies.flatten().any(|word| word == "#")
    }
}

pub fn predefine(job: &mut Job, platform: Platform, words: &Words) {
    read_headers_before_changes(job, platform, words);
    // A name of the compiler's may stand in code too, as `__SIZE_TYPE__` does.
    let reserved = words.all.iter().filter(|word| word.starts_with('_') && !words.definitions.contains_key(*word));
    let mut wanted = BTreeSet::from_iter(words.tested.iter().chain(reserved).map(String::as_str));
    wanted.extend(words.quoted());
    if wanted.is_empty() && !words.has_unread_header {
        return;
    }
    let listed = listing::predefined(platform);
    let plain = listed.iter().filter(|(_, value)| value.is_some()).map(|(name, _)| *name);
    if words.has_unread_header {
        wanted.extend(plain);
    } else if words.pastes_in_condition() {
        wanted.extend(plain.filter(|name| name.starts_with('_')));
    }
    for (_, text) in SPELLED_OUT.iter().filter(|(name, _)| words.all.contains(*name)) {
        wanted.extend(scan::tokens(text));
    }
    let settled = options::undefined(&job.options)
        .into_iter()
        .chain(job.defines().into_iter().flat_map(|it| scan::tokens(it).next()));
    settled.for_each(|name| _ = wanted.remove(name));
    wanted.retain(|name| !options::may_remove(&job.options, name));

    let given = job.options.clone();
    let by_options = options::macros(&given, platform);
    let mut lines = BTreeMap::new();
    for name in wanted {
        // With `_USE_MATH_DEFINES`, Windows has these constants too. Our math.h knows that.
        let is_listed = listed.contains_key(name) || (platform == Platform::Windows && name.starts_with("M_"));
        if let Some(value) = by_options.get(name) {
            lines.extend(value.map(|value| (name, format!(" {value}"))));
        } else if let Some(header) = is_listed.then(|| headers::declaring(job, name)).flatten() {
            headers::imply(job, headers::public_name(header));
        } else if let Some(value) = listed.get(name) {
            let spelled = SPELLED_OUT.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
            // An opaque macro is defined, but any use of it is an error, in a condition too.
            let opaque = || words.tested.contains(name).then(|| format!(" ferrogpu_lacks_the_text_of_{name}()"));
            lines.extend(spelled.or(value.map(|value| format!(" {value}"))).or_else(opaque).map(|text| (name, text)));
        }
    }
    let (changed, unchanged): (Vec<_>, Vec<_>) = lines.into_iter().partition(|(name, _)| words.changes(name));
    for (header, lines) in [(HEADER, unchanged), (CHANGED_HEADER, changed)].into_iter().filter(|it| !it.1.is_empty()) {
        let define =
            |(name, text)| format!("#ifndef {name}\n#define {name}{text}\n#define FERROGPU_HAS_{name}\n#endif\n");
        headers::prepend(job, header, lines.into_iter().map(define).collect());
    }
}

/// nvcc has read `math.h` and its kin before the source begins, so including one again does not undo the source's own
/// `#define M_PI`. Ours are read first too where that can matter.
fn read_headers_before_changes(job: &mut Job, platform: Platform, words: &Words) {
    let changed = words.definitions.keys().chain(&words.undefined);
    let listed = changed.filter(|name| listing::predefined(platform).contains_key(name.as_str()));
    let declaring =
        BTreeSet::from_iter(listed.filter_map(|name| headers::declaring(job, name)).map(headers::public_name));
    for header in declaring {
        if headers::is_included(job, header) {
            headers::imply(job, header);
        }
    }
}

/// Directives that undo the header, for the macros that it defined and NVRTC did not.
pub fn undefine(job: &Job) -> Option<String> {
    let names = headers::supplied_text(job, HEADER)?.lines().filter_map(|line| line.strip_prefix("#ifndef "));
    Some(names.map(|name| format!("#ifdef FERROGPU_HAS_{name}\n#undef {name}\n#endif\n")).collect())
}
