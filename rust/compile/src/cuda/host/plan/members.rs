//! What takes the place of a member that is left out, so that its class keeps its layout.

use std::ops::Range;

use super::Cut;
use crate::cuda::host::outline::{Declaration, Outline, Shape};
use crate::cuda::host::text::Edit;
use crate::cuda::nvcc::macros::Words;
use crate::scan::is_name;

/// These are surely classes, so a pointer to one converts to nothing that a pointer to our stand-in does not.
const HOST_CLASSES: &str = "deque fstream ifstream istream list map mutex ofstream ostream queue set string thread \
                            unordered_map unordered_set vector";

/// The edit that leaves a member with the same effect on its class, but with no type of the host in it.
pub fn stand_in(outline: &Outline, member: &Declaration) -> Option<Edit> {
    let Range { start, end } = member.tokens;
    let absent = format!("struct ferrogpu_left_out_{}", outline.tokens[start].start);
    if let Some(star) = pointer_to_host_class(outline, member) {
        return Some(Edit::new(outline.span(start..star), absent));
    }
    // A class with a constructor is not plain old data, so a derived class may put members into its padding.
    let (name, open) = constructor(outline, member).filter(|_| !is_special(outline, member))?;
    let first = outline.top_level(open + 1..outline.partner(open)).map(|at| outline.word(at));
    let default =
        if first_parameter(first).any(|word| word == "=") { format!(" = *({absent} *)1") } else { String::new() };
    let explicit = if outline.words(start..open).any(|word| word == "explicit") { "explicit " } else { "" };
    let deleted = if outline.word(end - 2) == "delete" { " = delete" } else { "" };
    Some(Edit::new(outline.span(start..end), format!("{explicit}{name}({absent} &{default}){deleted};")))
}

/// Whether this cut of a member could change the size or the offsets of its class, or how the class is passed.
pub fn affects_layout(outline: &Outline, member: &Declaration, cut: Cut, words: &Words) -> bool {
    let Range { start, end } = member.tokens;
    let says = |wanted: &[&str]| outline.top_level(start..end).any(|at| wanted.contains(&outline.word(at)));
    let is_function = match member.shape {
        Shape::Function { .. } if cut == Cut::Body => return false,
        Shape::Function { .. } => true,
        // With a name, and with no variables after it, a nested class takes no room.
        Shape::Class { key, body, close } if key + 1 < body && close + 2 == end => return false,
        Shape::Class { .. } => false,
        Shape::Other => is_prototype(outline, member),
    };
    if stand_in(outline, member).is_some() {
        return cut != Cut::Whole;
    }
    says(&["virtual"])
        || is_special(outline, member)
        || (is_function && has_macro_for_constructor(outline, member, words))
        || !(is_function || says(&["typedef", "using", "static", "friend", "template"]))
}

/// The words of the class's head, which its name is among.
fn class_words<'a>(outline: &Outline<'a>, member: &Declaration) -> Vec<&'a str> {
    let Some(Shape::Class { key, body, .. }) = member.class.map(|class| outline.declarations[class].shape) else {
        return Vec::new();
    };
    let head = outline.top_level(key + 1..body).map(|at| (outline.word(at), outline.word(at + 1)));
    head.take_while(|it| it.0 != "<").filter(|it| is_name(it.0) && it.1 != "(").map(|it| it.0).collect()
}

/// Whether a macro writes a function's name, and may write that of the class.
fn has_macro_for_constructor(outline: &Outline, member: &Declaration, words: &Words) -> bool {
    let is_macro = |&at: &usize| words.definitions.contains_key(outline.word(at));
    outline.function_name(member).filter(is_macro).is_some_and(|at| {
        let expanded = words.expand(outline.words(at..outline.partner(at + 1)));
        class_words(outline, member).iter().any(|name| expanded.contains(name))
    })
}

/// The name of a constructor, and the parenthesis that opens its parameters.
fn constructor<'a>(outline: &Outline<'a>, member: &Declaration) -> Option<(&'a str, usize)> {
    let names = class_words(outline, member);
    let is_other = |word| matches!(word, "<" | "~" | "=" | ":" | "{" | "operator" | "typedef" | "static" | "friend");
    let mut head = outline.top_level(member.tokens.clone()).take_while(|&at| !is_other(outline.word(at)));
    let name = head.find(|&at| names.contains(&outline.word(at)))?;
    let open = after_arguments(outline, name, member);
    (outline.word(open) == "(" && !matches!(outline.word(open + 1), "*" | "&")).then_some((outline.word(name), open))
}

/// The position after a name, with its template arguments if it has any.
fn after_arguments(outline: &Outline, name: usize, member: &Declaration) -> usize {
    if outline.word(name + 1) == "<" { outline.after_angles(name + 1, member.tokens.end) } else { name + 1 }
}

fn first_parameter<'a>(words: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut angles = 0;
    words.take_while(move |word| {
        angles += i32::from(*word == "<") - i32::from(*word == ">");
        *word != "," || angles > 0
    })
}

/// Whether this may be a destructor, or may copy or move its class. The compiler would write another in its place.
fn is_special(outline: &Outline, member: &Declaration) -> bool {
    let names = class_words(outline, member);
    let find = |first, is_second: &dyn Fn(&str) -> bool| {
        outline
            .top_level(member.tokens.clone())
            .find(|&at| outline.word(at) == first && is_second(outline.word(at + 1)))
    };
    let assignment = find("operator", &|word| word == "=").map(|at| at + 2).filter(|&at| outline.word(at) == "(");
    let copies = |open: usize| {
        let parameters = Vec::from_iter(outline.top_level(open + 1..outline.partner(open)).map(|at| outline.word(at)));
        let first = Vec::from_iter(first_parameter(parameters.iter().copied()));
        let is_own_class = first.iter().take_while(|word| **word != "<").any(|word| names.contains(word));
        let mut second = first_parameter(parameters.iter().copied().skip(first.len() + 1));
        is_own_class && !first.contains(&"*") && (first.len() == parameters.len() || second.any(|word| word == "="))
    };
    let is_template = outline.word(member.tokens.start) == "template";
    find("~", &|word| names.contains(&word)).is_some()
        || (!is_template && assignment.or(constructor(outline, member).map(|it| it.1)).is_some_and(copies))
}

/// The `*` of a data member such as `std::vector<int> *values;`.
fn pointer_to_host_class(outline: &Outline, member: &Declaration) -> Option<usize> {
    let start = member.tokens.start + usize::from(outline.word(member.tokens.start) == "const");
    let is_known = HOST_CLASSES.split_whitespace().any(|name| name == outline.word(start + 3));
    if member.class.is_none() || !is_known || !outline.words(start..start + 3).eq(["std", ":", ":"]) {
        return None;
    }
    let star = after_arguments(outline, start + 3, member);
    let is_pointer = outline.word(star) == "*" && is_name(outline.word(star + 1));
    (is_pointer && matches!(outline.word(star + 2), ";" | "=")).then_some(star)
}

/// Tells `T f(A a) const;` from `T (*f)(A a);`, from `T x = f(a);` and from a macro.
fn is_prototype(outline: &Outline, member: &Declaration) -> bool {
    let Range { start, end } = member.tokens;
    let Some(open) = outline.parameters(start..end) else { return false };
    let class_name = member.class.map(|class| outline.name(&outline.declarations[class]));
    let last = outline.words(start..end - 1).rfind(|word| !matches!(*word, "const" | "noexcept" | "override"));
    let is_operator = outline.words(start..open).any(|word| word == "operator");
    last == Some(")")
        && outline.word(open + 1) != "*"
        && (is_operator || outline.words(start..open).all(|word| word != "="))
        && (open > start + 1 || Some(outline.word(start)) == class_name)
}
