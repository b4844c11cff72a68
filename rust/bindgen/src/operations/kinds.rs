//! The types of an operation's parameters.

/// How a parameter crosses from Java to Rust.
#[derive(Clone)]
pub struct Kind {
    pub java: String,
    /// The Java expression that is passed on, in which `$` is the parameter.
    pub pass: &'static str,
    /// The Rust that reads one from `arguments`.
    pub read: String,
    /// Kotlin's type, and the expression that gives Java's from it.
    pub kotlin: [String; 2],
}

const LIST: &str = "Words.list($)";

/// For each type of Rust, the fields of its [`Kind`].
const KINDS: &[[&str; 4]] = &[
    ["&Value", "GpuArray", "$", "arguments.value()?"],
    ["Input", "Object", "$", "arguments.input()?"],
    ["Number", "Number", "$", "arguments.number()?"],
    ["DType", "DType", "$.code()", "arguments.dtype()?"],
    ["bool", "boolean", "$", "arguments.number()?.integer() != 0"],
    ["i32", "int", "$", "arguments.number()?.integer() as i32"],
    ["i64", "long", "$", "arguments.number()?.integer() as i64"],
    ["f64", "double", "$", "arguments.number()?.real()"],
    ["&str", "String", LIST, "&arguments.text()?"],
    ["&[i32]", "int[]", LIST, "&arguments.list(|it| Ok(it.number()?.integer() as i32))?"],
    ["&[i64]", "long[]", LIST, "&arguments.list(|it| Ok(it.number()?.integer() as i64))?"],
    ["&[f64]", "double[]", LIST, "&arguments.list(|it| Ok(it.number()?.real()))?"],
    ["&[Value]", "GpuArray[]", LIST, "&arguments.list(|it| it.value().cloned())?"],
];

/// For each type of Java that Kotlin spells or takes otherwise, the fields of [`Kind::kotlin`]. Kotlin converts no number
/// by itself, so these take any that fits.
const IN_KOTLIN: &[[&str; 3]] = &[
    ["Object", "Any", "$"],
    ["boolean", "Boolean", "$"],
    ["int", "Int", "$"],
    ["long", "Long", "$"],
    ["double", "Number", "$.toDouble()"],
    ["int[]", "List<Int>", "$.toIntArray()"],
    ["long[]", "List<Number>", "$.wholeNumbers()"],
    ["double[]", "List<Number>", "$.map(Number::toDouble).toDoubleArray()"],
    ["GpuArray[]", "List<GpuArray>", "$.toTypedArray()"],
];

impl Kind {
    fn new(java: &str, pass: &'static str, read: String) -> Self {
        let kotlin = IN_KOTLIN.iter().find(|row| row[0] == java).map_or([java, "$"], |row| [row[1], row[2]]);
        Self { java: java.into(), pass, read, kotlin: kotlin.map(String::from) }
    }

    pub fn of(rust: &str) -> Option<Self> {
        let [_, java, pass, read] = *KINDS.iter().find(|kind| kind[0] == rust)?;
        Some(Self::new(java, pass, read.into()))
    }

    /// That of an enum, whose variants have these paths.
    pub fn of_enum(name: &str, variants: &str) -> Self {
        Self::new(name, "$.ordinal()", format!("arguments.choice([{variants}])?"))
    }

    pub fn is_list(&self) -> bool {
        self.pass == LIST
    }
}
