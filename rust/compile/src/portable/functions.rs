//! The functions of numbers and vectors.
//!
//! The compilers disagree on arguments of mixed types: OpenCL calls `clamp(x, 0, 1)` ambiguous, and makes `abs`
//! unsigned. So a macro sends each call to overloads of ours, which convert the arguments as C's operators would.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{Dialect, Mentions};
use crate::types;

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Any,
    /// Integers become `double`.
    Real,
    Integer,
    /// Integers, where the first argument alone gives the type.
    Shift,
}

use Domain::*;

/// Not a function of each lane. CUDA's is in vectors_cuda.h.
const NORMALIZE: &str = "normalize";

/// Names, the number of arguments, and what they may be.
const FUNCTIONS: [(&str, usize, Domain); 10] = [
    ("abs", 1, Any),
    ("min max", 2, Any),
    ("clamp", 3, Any),
    (
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs floor lgamma log \
         log10 log1p log2 nearbyint rint round rsqrt sign sin sinh sinpi sqrt tan tanh tgamma trunc",
        1,
        Real,
    ),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder step", 2, Real),
    ("fma mix smoothstep", 3, Real),
    ("clz ctz popcount", 1, Integer),
    ("mul_hi", 2, Integer),
    ("rotate", 2, Shift),
    (NORMALIZE, 1, Real),
];

const NOT_IN_CUDA: [&str; 10] =
    ["clamp", "clz", "ctz", "mix", "mul_hi", "popcount", "rotate", "sign", "smoothstep", "step"];

/// From the lowest rank to the highest.
const SCALARS: [&str; 6] = ["int", "uint", "long", "ulong", "float", "double"];
const ARGUMENTS: [&str; 3] = ["a", "b", "c"];

fn all() -> impl Iterator<Item = (&'static str, usize, Domain)> {
    FUNCTIONS.into_iter().flat_map(|(names, count, domain)| names.split(' ').map(move |name| (name, count, domain)))
}

pub fn is_macro(word: &str) -> bool {
    all().any(|function| function.0 == word)
}

pub fn needed(dialect: Dialect, mentions: &Mentions) -> String {
    // OpenCL has more vectors than the portable ones, and a swizzle makes one from another.
    let vectors = mentions.words().filter_map(|word| types::opencl(&word.rsplit('_').next()?.to_lowercase()));
    let vectors = vectors.filter(|&(lane, count)| count > 1 && lane != crate::Scalar::F16);
    let vectors: BTreeSet<_> =
        vectors.flat_map(|(lane, count)| [2, 3, 4, count].map(|count| format!("{}{count}", lane.name()))).collect();

    // All macros follow all overloads, which call the compiler's own functions.
    let (mut overloads, mut macros) = (String::new(), String::new());
    for (name, count, domain) in all().filter(|function| function.0 != NORMALIZE || !dialect.is_cuda()) {
        let arguments = ARGUMENTS[..count].join(", ");
        let has_suffix = domain == Real && !dialect.is_cuda();
        let suffixed = has_suffix && mentions.spells(&format!("{name}f"));
        // A call that no token spells can go to the compiler's own function, if it has one.
        let wanted = if dialect.is_cuda() && NOT_IN_CUDA.contains(&name) {
            mentions.may_use(name)
        } else {
            mentions.spells(name)
        };
        if wanted || suffixed {
            overloads += &match dialect {
                Dialect::Cuda { .. } => for_cuda(name, count, domain),
                Dialect::OpenCl => for_opencl(name, count, domain, &vectors),
            };
        }
        if wanted {
            // CUDA's own headers have members of these names, with other counts of arguments.
            let (given, passed) = if dialect.is_cuda() { ("...", "__VA_ARGS__") } else { (&*arguments, &*arguments) };
            let _ = writeln!(macros, "#undef {name}\n#define {name}({given}) ferrogpu_{name}({passed})");
        }
        if suffixed {
            let floats: Vec<_> = ARGUMENTS[..count].iter().map(|argument| format!("(float)({argument})")).collect();
            let _ = writeln!(macros, "#define {name}f({arguments}) ferrogpu_{name}({})", floats.join(", "));
        }
    }
    overloads + &macros
}

/// One template, whose body computes a lane of type `L`.
fn for_cuda(name: &str, count: usize, domain: Domain) -> String {
    let arguments = &ARGUMENTS[..count];
    let lane = match name {
        "abs" => "a > 0 ? a : 0 - a".into(),
        "clamp" => "min(max(a, b), c)".into(),
        "sign" => "a > 0 ? 1 : a < 0 ? -1 : a == a ? a : 0".into(),
        "step" => "b < a ? 0 : 1".into(),
        "mix" => "a + (b - a) * c".into(),
        "smoothstep" => "(c = min(max((c - a) / (b - a), (L)0), (L)1), c * c * (3 - 2 * c))".into(),
        "clz" => "sizeof a == 8 ? __clzll(a) : __clz(a)".into(),
        "ctz" => "sizeof a == 8 ? __clzll(__brevll(a)) : __clz(__brev(a))".into(),
        "popcount" => "sizeof a == 8 ? __popcll(a) : __popc(a)".into(),
        "mul_hi" => "(L)-1 > (L)0 ? (sizeof a == 8 ? __umul64hi(a, b) : __umulhi(a, b)) \
                     : (ulong)(sizeof a == 8 ? __mul64hi(a, b) : __mulhi(a, b))"
            .into(),
        "rotate" => "sizeof a == 8 ? (ulong)a << (b & 63) | (ulong)a >> (0 - b & 63) : __funnelshift_l(a, a, b)".into(),
        _ => format!("{name}({})", arguments.join(", ")),
    };
    let each = |pattern: &str, between| {
        arguments
            .iter()
            .map(|name| pattern.replace('@', name).replace('$', &name.to_uppercase()))
            .collect::<Vec<_>>()
            .join(between)
    };
    let sum = format!("decltype(+{})", if domain == Shift { "A()".into() } else { each("$()", " + ") });
    let result = match domain {
        Any => sum,
        Real => format!("typename ferrogpu_real<{sum}>::type"),
        Integer | Shift => format!("typename ferrogpu_integer<{sum}>::type"),
    };
    format!(
        "template <{}, class R = {result}> FUNCTION R ferrogpu_{name}({}) {{\n  \
           typedef typename ferrogpu_lanes<R>::type L;\n  R result;\n  \
           FERROGPU_EACH_LANE(R) {{ L {}; ferrogpu_lane(result, i) = {lane}; }}\n  return result;\n}}\n",
        each("class $", ", "),
        each("$ all_@", ", "),
        each("@ = ferrogpu_lane(all_@, i)", ", "),
    )
}

/// An overload for each mix of scalars, and one for each vector, to which the compiler widens scalars.
fn for_opencl(name: &str, count: usize, domain: Domain, vectors: &BTreeSet<String>) -> String {
    let is_real = |type_name: &str| type_name.starts_with("float") || type_name.starts_with("double");
    let scalars = if matches!(domain, Integer | Shift) { &SCALARS[..4] } else { &SCALARS[..] };
    let mut mixes = vec![Vec::new()];
    for _ in 0..count {
        mixes =
            mixes.iter().flat_map(|mix| scalars.iter().map(move |&scalar| [&mix[..], &[scalar]].concat())).collect();
    }
    let rank = |scalar: &&str| SCALARS.iter().position(|known| known == scalar);
    let of_scalars = mixes.into_iter().map(|mix| {
        let common = if domain == Shift { mix[0] } else { mix.iter().copied().max_by_key(rank).unwrap_or(mix[0]) };
        (if domain == Real && !is_real(common) { "ferrogpu_widest" } else { common }, mix)
    });
    let fitting = vectors.iter().filter(|vector| domain == Any || (domain == Real) == is_real(vector));
    let of_vectors = fitting.map(|vector| (vector.as_str(), vec![vector.as_str(); count]));

    let (mut plain, mut doubles) = (String::new(), String::new());
    for (result, given) in of_scalars.chain(of_vectors) {
        let [a, b, c] = ARGUMENTS.map(|argument| format!("({result})({argument})"));
        let (f, unsigned) = (if is_real(result) { "f" } else { "" }, format!("u{}", result.trim_start_matches('u')));
        let value = match name {
            "abs" if is_real(result) => "fabs(a)".into(),
            "abs" => format!("as_{result}(abs(a))"),
            // OpenCL's own leave NaN undefined.
            "min" | "max" => format!("{f}{name}({a}, {b})"),
            "clamp" => format!("{f}min({f}max({a}, {b}), {c})"),
            _ if name == NORMALIZE && result.ends_with(['8', '6']) => continue,
            // Intel's own gives NaN for a vector of zeros.
            NORMALIZE => format!("length({a}) == 0 ? {a} : normalize({a})"),
            // NVIDIA's own computes doubles as floats.
            "smoothstep" => format!(
                "({{ {result} t = clamp(({c} - {a}) / ({b} - {a}), ({result})0, ({result})1); t * t * (3 - 2 * t); }})"
            ),
            "nearbyint" => format!("rint({a})"),
            // That needs OpenCL C 2.0.
            "ctz" => format!("as_{result}(popcount(~as_{unsigned}(a) & (as_{unsigned}(a) - ({unsigned})1)))"),
            _ => format!("{name}({})", [a, b, c][..count].join(", ")),
        };
        let params: Vec<_> =
            given.iter().zip(ARGUMENTS).map(|(type_name, name)| format!("{type_name} {name}")).collect();
        let text = if result.starts_with("double") { &mut doubles } else { &mut plain };
        let _ =
            writeln!(text, "FERROGPU_OVERLOAD {result} ferrogpu_{name}({}) {{ return {value}; }}", params.join(", "));
    }
    format!("{plain}#ifdef FERROGPU_DOUBLE\n{doubles}#endif\n")
}
