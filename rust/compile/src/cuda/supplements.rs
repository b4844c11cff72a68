//! What nvcc gave device code and NVRTC does not. Each part is added when an error asks for it, so
//! it can't collide with source that has its own.

use std::collections::BTreeSet;

use super::nvcc::macros::Words;
use super::nvcc::{rewrite, toolkit};
use super::{cpp_library, headers, references};
use crate::nvrtc::{Job, Nvrtc, Output};
use crate::scan;

/// One line for each function that CUDA 12 removed, or for each of its overloads.
const REMOVED: &str = include_str!("headers/removed.h");

/// The functions of `<cmath>` that take any mix of arithmetic types, by their count of arguments.
const PROMOTING: [&str; 3] = [
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log log10 log1p \
     log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
    "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    "fma",
];

/// The functions of the C library that the device has, and that `math.h` does not put in `std`.
const IN_STD_TOO: &str = "clock clock_t free labs llabs malloc memcpy memset printf";

/// Adds what cures the errors in `log`, and tells whether there was anything to add.
pub fn add(job: &mut Job, nvrtc: &Nvrtc, log: &str) -> bool {
    let before = job.headers.len() + job.options.len();
    headers::add_implied(job, log);
    if references::are_missed(log) && references::are_declared(job) {
        references::restore(job);
    }
    if quoted_after(log, "open source file ").into_iter().any(cpp_library::has_header) || log.contains("/cub/") {
        add_library(job, nvrtc);
    }
    // Where the source has an overload of a removed function, only the quoted line shows the name.
    let called = log.split('(').filter_map(|before| before.rsplit(|c| !scan::is_word(c)).next());
    let unmatched = quoted_after(log, "function ");
    for name in BTreeSet::from_iter(called.chain(quoted_after(log, "identifier ")).chain(unmatched.iter().copied())) {
        let text = removed(name).or_else(|| promoting(name).filter(|_| unmatched.contains(name)));
        text.into_iter().for_each(|text| _ = headers::prepend(job, &format!("{name}.h"), text));
    }
    for name in quoted_after(log, "namespace \"std\" has no member ") {
        if is_in_std_too(name) {
            headers::prepend(job, &format!("std_{name}.h"), format!("namespace std {{ using ::{name}; }}\n"));
        } else if let Some(header) = headers::declaring_in_std(job, name).or(cpp_library::header_of(name)) {
            add_library(job, nvrtc);
            headers::imply(job, header);
        }
    }
    if log.contains("\"register\"") {
        headers::prepend(job, "register.h", "#define register\n".into());
    }
    job.headers.len() + job.options.len() > before
}

/// Makes the headers of the C++ library available, without including any.
pub fn add_library(job: &mut Job, nvrtc: &Nvrtc) {
    for (name, text) in cpp_library::headers(job, &nvrtc.include_folders()) {
        headers::supply(job, &[name], &text);
    }
    if cpp_library::uses_thrust(job) {
        headers::supply(job, cpp_library::THRUST_NAMES, include_str!("headers/thrust.h"));
        cpp_library::THRUST_USES.iter().for_each(|header| headers::imply(job, header));
    }
    toolkit::wrap(job);
}

/// Makes the functions of several arguments promote a mix of types to double. NVRTC would take `fmax(1.5f, n)` in float
/// without an error, so these can't wait for one.
pub fn add_promotions(job: &mut Job, words: &Words) {
    let names = PROMOTING[1..].iter().flat_map(|names| names.split_whitespace());
    for name in names.filter(|name| words.all.contains(*name)) {
        let pow = match name {
            "pow" if words.has_uncalled_pow => include_str!("headers/pow_refused.h"),
            "pow" => include_str!("headers/pow.h"),
            _ => "",
        };
        let text = format!("#ifndef {name}\n{pow}{}#endif\n", promoting(name).unwrap_or_default());
        headers::prepend(job, &format!("{name}.h"), text);
    }
}

/// Gives the user's files what nvcc took from the host's compiler.
pub fn add_dialect(job: &mut Job, nvrtc: &Nvrtc) {
    if nvrtc.version().0 < 13 {
        // Without this, a struct that has no name is not a member of the union or class around it.
        job.options.push("-Xcudafe=--nonstd_anonymous_unions".into());
    }
}

/// The names in quotes that follow `words`, up to a parameter list.
pub fn quoted_after<'a>(log: &'a str, words: &str) -> BTreeSet<&'a str> {
    let rests = log.split(words).skip(1).filter_map(|rest| rest.strip_prefix('"'));
    rests.filter_map(|rest| rest.split(['"', '(']).next()).map(|name| name.trim_start_matches("std::")).collect()
}

fn removed(name: &str) -> Option<String> {
    // `__iAtomicAdd` and its kin were `atomicAdd` for one type each.
    if let Some((_, operation)) = name.strip_prefix("__").and_then(|name| name.split_once("Atomic")) {
        return name.chars().all(scan::is_word).then(|| format!("#define {name} atomic{operation}\n"));
    }
    let declares = |line: &&str| line.split('(').next().and_then(|head| head.rsplit(' ').next()) == Some(name);
    let lines: Vec<_> = REMOVED.lines().filter(|line| line.starts_with("template")).filter(declares).collect();
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

fn promoting(name: &str) -> Option<String> {
    let count = 1 + PROMOTING.iter().position(|names| names.split_whitespace().any(|known| known == name))?;
    let list = |pattern: &str| Vec::from_iter((0..count).map(|at| pattern.replace('#', &at.to_string()))).join(", ");
    let (types, checks) =
        (list("class ferrogpu_T#"), list("class = typename ferrogpu_arithmetic<ferrogpu_T#>::ferrogpu_type"));
    let (parameters, arguments) = (list("ferrogpu_T# ferrogpu_x#"), list("double(ferrogpu_x#)"));
    Some(format!(
        "{}template <{types}, {checks}>\n__device__ inline double {name}({parameters}) {{ return {name}({arguments}); }}\n\
         namespace std {{ using ::{name}; }}\n",
        include_str!("headers/arithmetic.h")
    ))
}

fn is_in_std_too(name: &str) -> bool {
    let is_single_precision = name.strip_suffix('f').is_some_and(|name| promoting(name).is_some());
    is_single_precision || IN_STD_TOO.split(' ').any(|known| known == name)
}

/// Whether the code votes without `_sync` on an architecture that has no such instruction. NVRTC
/// writes the PTX even so, and it fails only where it is assembled.
pub fn lacks_sync(output: &Output) -> bool {
    let target = output
        .ptx
        .split_once(".target sm_")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok());
    let votes = || ["vote.any", "vote.all", "vote.ballot"].iter().any(|opcode| output.ptx.contains(opcode));
    output.log.contains("'vote' without '.sync'") || (target >= Some(70) && votes())
}

/// Makes the old votes count the threads that are active, as they did.
pub fn add_sync(job: &mut Job) {
    let votes = ["__any", "__all", "__ballot"];
    let define = |name| format!("#define {name}_active(predicate) {name}_sync(__activemask(), predicate)\n");
    headers::prepend(job, "votes.h", votes.map(define).concat());
    rewrite::each_file(job, |tokens| {
        tokens.positions(&votes).into_iter().for_each(|at| tokens.replace(at, format!("{}_active", tokens.word(at))));
    });
}
