//! Repeats a paragraph of a header for each type or operation that it names with a `$`.
//!
//! OpenCL C has no templates, and NVRTC before 12.8 can't debug a function whose head comes from a macro.

use super::Dialect;
use super::types::VECTORS;

/// A variable's name and value. The first of a choice selects its axis, and the others go with it.
type Choice = Vec<(&'static str, String)>;

const INTEGERS: [&str; 4] = ["int", "uint", "long", "ulong"];
const REALS: [&str; 2] = ["float", "double"];

pub fn expand(dialect: Dialect, header: &str) -> String {
    let axes = axes(dialect);
    let mut expanded = String::new();
    for paragraph in header.split("\n\n") {
        let code = paragraph.lines().filter(|line| !line.trim_start().starts_with("//"));
        let mut copies = vec![code.flat_map(|line| [line, "\n"]).collect::<String>()];
        for axis in &axes {
            if copies[0].contains(axis[0][0].0) {
                copies = axis.iter().flat_map(|choice| copies.iter().map(|copy| fill(copy, choice))).collect();
            }
        }
        for copy in copies {
            let is_double = paragraph.contains('$') && copy.contains("double");
            expanded += &if is_double { format!("#ifdef FERROGPU_DOUBLE\n{copy}#endif\n") } else { copy };
        }
    }
    expanded
}

fn fill(text: &str, choice: &Choice) -> String {
    choice.iter().fold(text.into(), |text, (name, value)| text.replace(name, value))
}

fn choice(values: &[(&'static str, &str)]) -> Choice {
    values.iter().map(|&(name, value)| (name, value.into())).collect()
}

/// An axis may bring in the variables of a later one.
fn axes(dialect: Dialect) -> Vec<Vec<Choice>> {
    let plain = |name, values: &[&str]| values.iter().map(|value| choice(&[(name, value)])).collect();
    let atomics = |name, pairs: &[(&str, &str)]| {
        pairs.iter().map(|(opencl, cuda)| choice(&[(name, opencl), ("$IN_CUDA", &format!("atomic{cuda}"))])).collect()
    };
    let numbers = |name, types: &[&str]| types.iter().map(|type_name| number(name, type_name)).collect();
    let vectors = |name, keep: fn(&str) -> bool| {
        let kept =
            VECTORS.iter().filter(|vector| keep(vector)).map(|vector| (vector, vector.split_at(vector.len() - 1)));
        kept.map(|(vector, (lane, count))| choice(&[(name, vector), ("$LANE", lane), ("$COUNT", count)])).collect()
    };
    let folds = [("add", "a + b", "0"), ("min", "$MIN(a, b)", "$LARGEST"), ("max", "$MAX(a, b)", "$LEAST")];
    let spaces: &[_] = if dialect.is_cuda() { &[("", "1")] } else { &[("__global", "1"), ("__local", "0")] };
    vec![
        plain("$UNARY", &["+", "-", "~"]),
        plain("$BINARY", &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]),
        atomics("$BITWISE", &[("add", "Add"), ("and", "And"), ("or", "Or"), ("xor", "Xor"), ("xchg", "Exch")]),
        atomics("$EXTREME", &[("min", "Min"), ("max", "Max")]),
        folds.map(|(name, both, none)| choice(&[("$FOLD", name), ("$COMBINED", both), ("$IDENTITY", none)])).into(),
        spaces.iter().map(|(space, global)| choice(&[("$SPACE", space), ("$IS_GLOBAL", global)])).collect(),
        vectors("$THREE", |vector| vector.ends_with('3')),
        vectors("$REAL_VECTOR", |vector| !vector.contains("int")),
        vectors("$VECTOR", |_| true),
        numbers("$INTEGER", &INTEGERS),
        numbers("$REAL", &REALS),
        numbers("$NUMBER", &[&INTEGERS[..], &REALS].concat()),
    ]
}

fn number(name: &'static str, type_name: &str) -> Choice {
    let (width, bits) = if matches!(type_name, "int" | "uint" | "float") { ("32", "uint") } else { ("64", "ulong") };
    let limit = |end| format!("{}_{end}", type_name.to_uppercase());
    let (prefix, least, largest) = match type_name {
        "float" => ("f", "-FERROGPU_HUGE(FLT_MAX)".into(), "FERROGPU_HUGE(FLT_MAX)".into()),
        "double" => ("f", "-FERROGPU_HUGE(DBL_MAX)".into(), "FERROGPU_HUGE(DBL_MAX)".into()),
        "uint" | "ulong" => ("", "0".into(), limit("MAX")),
        _ => ("", limit("MIN"), limit("MAX")),
    };
    choice(&[
        (name, type_name),
        ("$WIDTH", width),
        ("$BITS", bits),
        ("$LEAST", &least),
        ("$LARGEST", &largest),
        ("$MIN", &format!("{prefix}min")),
        ("$MAX", &format!("{prefix}max")),
    ])
}
