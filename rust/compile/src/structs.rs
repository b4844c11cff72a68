//! Checks that a struct is laid out as the host has it, by asking the kernel's own compiler.
//!
//! The source is compiled again with one assertion for each fact, under a name that tells which it is. So the check
//! is the same on every back end, and only programs that pass records pay for it.

use std::fmt::Write;

use ferrogpu_device::{Error, ErrorKind, Result};
use heck::ToSnakeCase;

use crate::{Param, ParamKind, Source};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Also a `half`, which the host holds as its bits.
    Integer,
    Float,
    /// A struct, vector or array, whose parts are members of their own.
    Parts,
}

/// What the host has at one place of a struct.
#[derive(Debug, Clone)]
pub struct Member {
    /// Such as `.position.x` or `.weights[0]`, and empty for the whole.
    pub path: String,
    /// `None` for the whole and for a vector's lanes, where C has no `offsetof`.
    pub offset: Option<usize>,
    pub bytes: usize,
    pub content: Content,
}

/// With its number, names both an assertion's file and its type. A log shows at least one, on an error's line or the next.
const TAG: &str = "ferrogpu_struct_check_";

const PRELUDE: &str = "

#ifdef __CUDACC__
template <class T> struct ferrogpu_test {
  static __device__ char (&is(const T &))[2];
  template <class U> static __device__ char is(const U &);
};
#define FERROGPU_IS_FLOAT(m) (sizeof(ferrogpu_test<float>::is(m)) + sizeof(ferrogpu_test<double>::is(m)) > 2)
#define FERROGPU_OFFSET(T, m) __INTADDR__(&((T *)0)->m)
#else
#pragma clang diagnostic ignored \"-Weverything\"
#ifdef cl_khr_fp64
#define FERROGPU_IS_DOUBLE(m) __builtin_types_compatible_p(__typeof__(m), double)
#else
#define FERROGPU_IS_DOUBLE(m) 0
#endif
#define FERROGPU_IS_FLOAT(m) (__builtin_types_compatible_p(__typeof__(m), float) || FERROGPU_IS_DOUBLE(m))
#define FERROGPU_OFFSET(T, m) __builtin_offsetof(T, m)
#endif
";

type Spelling = fn(&str) -> String;

/// A constant expression, and what it means if that is false or doesn't compile.
struct Assertion {
    holds: String,
    otherwise: String,
}

/// What differs between `members` and the struct that `param` is or points to, if anything does. C may spell the
/// members' names as they are, or all in snake case.
pub fn difference(
    source: &Source,
    param: &Param,
    members: &[Member],
    compile: impl Fn(&Source) -> Result<()>,
) -> Result<Option<String>> {
    let spelled = param.type_name.trim();
    let name = spelled.strip_suffix('*').unwrap_or(spelled).trim();
    let name = name.trim_start_matches("const ").trim_end_matches(" const");
    match param.kind {
        ParamKind::Pointer { .. } | ParamKind::Bytes | ParamKind::Vector(..) if name != "void" => {}
        // The launch itself refuses a struct for any other kind, and checks the size where only that is known.
        _ => return Ok(None),
    }
    let first_false = |spell: Spelling| {
        let mut assertions = assertions(name, members, spell);
        let failed = first_failure(source, name, &assertions, &compile)?;
        Ok::<_, Error>(failed.map(|index| (index, assertions.swap_remove(index).otherwise)))
    };
    let (mut likely, mut other): (Spelling, Spelling) = (str::to_owned, snake_case);
    let names = members.iter().filter_map(|member| member.path.rsplit('.').next()?.split('[').next());
    let camel_case: Vec<_> = names.filter(|name| snake_case(name) != *name).collect();
    // A compile that fails isn't cached, and some drivers print about it.
    if camel_case.iter().any(|name| !source.text.contains(name)) {
        (likely, other) = (other, likely);
    }
    match first_false(likely)? {
        Some(first) if !camel_case.is_empty() => {
            Ok(first_false(other)?.map(|second| if second.0 > first.0 { second.1 } else { first.1 }))
        }
        first => Ok(first.map(|(_, problem)| problem)),
    }
}

fn snake_case(path: &str) -> String {
    let word = |part: &str| {
        let (name, subscript) = part.split_at(part.find('[').unwrap_or(part.len()));
        name.to_snake_case() + subscript
    };
    path.split('.').map(word).collect::<Vec<_>>().join(".")
}

/// In the order in which they explain a mismatch best: names, then types, offsets, and the sizes that follow from those.
fn assertions(name: &str, members: &[Member], spell: Spelling) -> Vec<Assertion> {
    let unknown = format!("the type {name} can't be named at the end of the source, so its layout can't be checked");
    let mut ranked = vec![(0, "sizeof(ferrogpu_struct)".to_owned(), unknown)];
    for Member { path, offset, bytes, content } in members {
        let path = spell(path);
        let value = format!("(*(ferrogpu_struct *)0){path}");
        let sized = format!("sizeof({value}) == {bytes}");
        ranked.push((1, format!("sizeof({value})"), format!("{name} has no member {}", path.trim_start_matches('.'))));
        let (rank, holds, what) = match (content, bytes) {
            (Content::Parts, _) => (4, sized, format!("{bytes} bytes long")),
            (Content::Integer, _) => {
                (2, format!("{sized} && !FERROGPU_IS_FLOAT({value})"), format!("an integer of {} bits", 8 * bytes))
            }
            (Content::Float, 4) => (2, format!("{sized} && FERROGPU_IS_FLOAT({value})"), "a float".to_owned()),
            (Content::Float, _) => (2, format!("{sized} && FERROGPU_IS_FLOAT({value})"), "a double".to_owned()),
        };
        ranked.push((rank, holds, format!("{name}{path} is not {what}, as it is in the record")));
        if let Some(offset) = offset {
            let holds = format!("FERROGPU_OFFSET(ferrogpu_struct, {}) == {offset}", path.trim_start_matches('.'));
            ranked.push((3, holds, format!("{name}{path} is not at byte {offset}, as it is in the record")));
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.into_iter().map(|(_, holds, otherwise)| Assertion { holds, otherwise }).collect()
}

fn first_failure(
    source: &Source,
    name: &str,
    assertions: &[Assertion],
    compile: impl Fn(&Source) -> Result<()>,
) -> Result<Option<usize>> {
    let mut probe = source.clone();
    let _ = writeln!(probe.text, "{PRELUDE}#line 1 \"{TAG}0\"\ntypedef {name} ferrogpu_struct; // {TAG}0");
    for (index, Assertion { holds, .. }) in assertions.iter().enumerate() {
        let _ = writeln!(probe.text, "#line 1 \"{TAG}{index}\"\ntypedef char {TAG}{index}[({holds}) ? 1 : -1];");
    }
    let Err(error) = compile(&probe) else { return Ok(None) };
    let ErrorKind::Compile { log, .. } = error.kind() else { return Err(error) };
    let index = |line: &str| line.split_once(TAG)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let lines: Vec<_> = log.lines().collect();
    let errors = (0..lines.len()).filter(|&at| lines[at].contains("error"));
    let failed = errors.filter_map(|at| lines[at..].iter().copied().take(2).find_map(index)).min();
    failed.filter(|&index: &usize| index < assertions.len()).map(Some).ok_or(error)
}
