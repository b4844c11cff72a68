//! One launch of a kernel. Its recipe decides all of the kernel's text, so one that has been seen before finds its program
//! without any text being built.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::fusion::{Fusion, Instruction, Lanes, Plan, Text};
use super::{Key, Slot};
use crate::graph::{Lines, Reducer};
use crate::layout::Dims;
use crate::{DType, Hardware, Number, Op};

/// A file in `kernels`, which has one kernel.
pub(crate) struct Template {
    pub name: &'static str,
    pub text: &'static str,
}

/// The template of that name, after any headers that it needs.
macro_rules! template {
    ($name:literal $(, $header:literal)*) => {
        &$crate::schedule::Template {
            name: $name,
            text: concat!(
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/kernels/", $header)),)*
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/kernels/", $name, ".c"))
            ),
        }
    };
}
pub(crate) use template;

impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Clone, Copy, Hash)]
enum Macro {
    Integer(i64),
    Text(&'static str),
    /// Also defines the name with `_STORED`, `_READ` and `_WRITE` after it.
    Type(DType),
    /// Takes `a` and `b`.
    Operation(Op, DType),
}

/// Equal recipes must come with parameters of equal names and kinds.
#[derive(Clone, Hash)]
struct Recipe {
    template: &'static Template,
    group: i64,
    macros: Vec<(&'static str, Macro)>,
    plan: Option<Plan>,
    reducers: Vec<Reducer>,
    instructions: Vec<Instruction>,
}

/// The C type of a parameter. Kernels take memory whole and untyped, with an offset of their own where they need one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The kernel's `INDEX`.
    Index,
    Int,
    Uint,
    Long,
    Float,
    Double,
    Input,
    Output,
}

/// An argument, which may differ between two runs of a schedule.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    /// An integer, a float's bits, or the index of one of the schedule's memories.
    Bits(i64),
    /// The captured number with this index, or its imaginary part, as a value of that type takes it.
    Number { index: usize, is_imaginary: bool, dtype: DType },
    /// How many rounds a loop has.
    Rounds,
}

/// A kernel's parameter with its argument. One list of these gives both the kernel's text and its launch.
#[derive(Clone)]
pub(crate) struct Parameter {
    name: Name,
    pub kind: Kind,
    pub value: Word,
}

/// A word and up to two numbers, so that no launch has to build a string.
#[derive(Clone, Copy)]
pub(super) struct Name(pub &'static str, pub Option<u16>, pub Option<u16>);

/// What a profile says of a launch.
#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub operations: SmallVec<[&'static str; 4]>,
    pub shape: Dims,
    /// How many bytes it reads or writes of each memory, by the memory's index.
    pub bytes: SmallVec<[(usize, i64); 4]>,
}

#[derive(Clone)]
pub(crate) struct Launch {
    recipe: Recipe,
    pub groups: i64,
    pub parameters: Vec<Parameter>,
    /// How many of the first parameters `load` and `store` take.
    fused_parameters: usize,
    pub summary: Summary,
    /// Present where each team takes one of these rows whole, so that another stage may follow.
    pub(super) rows: Option<Lines>,
}

/// Launches of one grid that run as one. All but a reduction's have a single stage.
pub(crate) struct Kernel(pub SmallVec<[Box<Launch>; 1]>);

impl Name {
    pub fn numbered(word: &'static str, number: usize) -> Self {
        Self(word, Some(number as u16), None)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)?;
        self.1.map_or(Ok(()), |first| write!(f, "{first}"))?;
        self.2.map_or(Ok(()), |second| write!(f, "_{second}"))
    }
}

impl Kind {
    /// The kind that carries a real number, or one part of a complex one, for a value of `dtype`.
    pub fn carrying(dtype: DType) -> Self {
        match dtype.real() {
            DType::F16 | DType::BF16 | DType::F32 => Self::Float,
            DType::F64 => Self::Double,
            _ => Self::Long,
        }
    }

    pub fn c_type(self) -> &'static str {
        match self {
            Self::Index => "INDEX",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Input => "GLOBAL const void *",
            Self::Output => "GLOBAL void *",
        }
    }
}

impl Word {
    /// One word for a real number, and two for a complex one.
    pub(super) fn of_number(index: usize, dtype: DType) -> impl Iterator<Item = Self> {
        let parts = [false, true].into_iter().take(1 + usize::from(dtype.is_complex()));
        parts.map(move |is_imaginary| Self::Number { index, is_imaginary, dtype })
    }

    pub fn bits(self, numbers: &[Number], rounds: i64) -> i64 {
        match self {
            Self::Bits(bits) => bits,
            Self::Number { index, is_imaginary: false, dtype } => bits_of(numbers[index], dtype),
            Self::Number { index, dtype, .. } => bits_of(Number::Float(numbers[index].imaginary()), dtype),
            Self::Rounds => rounds,
        }
    }
}

fn bits_of(number: Number, dtype: DType) -> i64 {
    match Kind::carrying(dtype) {
        Kind::Float => number.float_bits(dtype).into(),
        Kind::Double => number.real().to_bits() as i64,
        _ if dtype == DType::Bool => (number.real() != 0.0).into(),
        _ => number.integer() as i64,
    }
}

impl Parameter {
    fn memory(&self) -> Option<usize> {
        if let (Kind::Input | Kind::Output, Word::Bits(memory)) = (self.kind, self.value) {
            Some(memory as usize)
        } else {
            None
        }
    }
}

impl Summary {
    pub(super) fn name(&mut self, operation: &'static str) {
        if !self.operations.contains(&operation) {
            self.operations.push(operation);
        }
    }

    pub(super) fn touch(&mut self, slot: Slot, elements: i64) {
        let bytes = elements * slot.dtype.bytes() as i64;
        match self.bytes.iter_mut().find(|known| known.0 == slot.memory) {
            Some(known) => known.1 = (known.1 + bytes).min(slot.length * slot.dtype.bytes() as i64).max(known.1),
            None => self.bytes.push((slot.memory, bytes)),
        }
    }
}

impl Launch {
    /// So many groups of so many items.
    pub fn new(template: &'static Template, [groups, group]: [i64; 2]) -> Box<Self> {
        let (macros, plan, reducers, instructions, summary) = Default::default();
        let recipe = Recipe { template, group, macros, plan, reducers, instructions };
        Box::new(Self { recipe, groups, parameters: Vec::with_capacity(24), fused_parameters: 0, summary, rows: None })
    }

    /// A kernel that has `load`, which gives `lanes` elements at a time. It takes the elements in lines of that length: a
    /// load starts a whole number of loads into a line, and ends within it.
    pub fn fused(template: &'static Template, grid: [i64; 2], fusion: Fusion, lanes: i64, line: i64) -> Box<Self> {
        Self::with_lanes(template, grid, fusion, Lanes { count: lanes, spacing: 1, line })
    }

    pub(super) fn with_lanes(template: &'static Template, grid: [i64; 2], fusion: Fusion, lanes: Lanes) -> Box<Self> {
        let mut launch = Self::new(template, grid);
        launch.recipe.plan = Some(fusion.bind(lanes, &mut launch));
        launch.fused_parameters = launch.parameters.len();
        launch
    }

    /// Makes this the interpreter for those kinds of instruction, which may write any of these memories.
    pub(super) fn interpret(&mut self, kinds: Vec<Instruction>, memories: impl Iterator<Item = usize>) {
        self.recipe.instructions = kinds;
        memories
            .enumerate()
            .for_each(|(at, memory)| _ = self.pass(Name::numbered("memory", at), Kind::Output, memory as i64));
    }

    /// Reduces the next of the fusion's results into a slot.
    pub(super) fn reduce(&mut self, reducer: Reducer, values: Slot, divisor: i64) {
        let at = self.recipe.reducers.len();
        self.recipe.reducers.push(reducer);
        self.summary.name(reducer.reduction.name());
        self.pass_slot(Name::numbered("values", at), Kind::Output, values);
        self.pass(Name::numbered("divisor", at), Kind::Long, divisor);
    }

    fn with(&mut self, name: &'static str, value: Macro) -> &mut Self {
        self.recipe.macros.push((name, value));
        self
    }

    pub fn define(&mut self, name: &'static str, value: impl Into<i64>) -> &mut Self {
        self.with(name, Macro::Integer(value.into()))
    }

    pub fn define_text(&mut self, name: &'static str, text: &'static str) -> &mut Self {
        self.with(name, Macro::Text(text))
    }

    pub fn define_type(&mut self, name: &'static str, dtype: DType) -> &mut Self {
        self.with(name, Macro::Type(dtype))
    }

    pub fn define_operation(&mut self, name: &'static str, op: Op, dtype: DType) -> &mut Self {
        self.with(name, Macro::Operation(op, dtype))
    }

    /// Defines the type `T`, `OF(x)` for a real number as that, `ADD`, `MULTIPLY` and `MULTIPLY_ADD`.
    pub fn define_sums_of_products(&mut self, dtype: DType) -> &mut Self {
        let (of, multiply_add) = match dtype {
            DType::C64 => ("cfloat_of(x, 0)", "ADD(MULTIPLY((a), (b)), (c))"),
            DType::C128 => ("cdouble_of(x, 0)", "ADD(MULTIPLY((a), (b)), (c))"),
            DType::F32 | DType::F64 => ("((T)(x))", "fma(a, b, c)"),
            _ => ("((T)(x))", "ADD(MULTIPLY((a), (b)), (c))"),
        };
        self.define_type("T", dtype).define_text("OF(x)", of).define_text("MULTIPLY_ADD(a, b, c)", multiply_add);
        self.define_operation("ADD", Op::Add, dtype).define_operation("MULTIPLY", Op::Multiply, dtype)
    }

    /// The engine checks that an integer fits its parameter.
    pub(super) fn pass(&mut self, name: Name, kind: Kind, value: i64) -> &mut Self {
        self.pass_word(name, kind, Word::Bits(value))
    }

    pub(super) fn pass_word(&mut self, name: Name, kind: Kind, value: Word) -> &mut Self {
        self.parameters.push(Parameter { name, kind, value });
        self
    }

    fn pass_slot(&mut self, name: Name, kind: Kind, slot: Slot) -> &mut Self {
        self.summary.touch(slot, slot.length);
        self.pass(name, kind, slot.memory as i64)
    }

    pub fn index(&mut self, name: &'static str, value: i64) -> &mut Self {
        self.pass(Name(name, None, None), Kind::Index, value)
    }

    pub fn int(&mut self, name: &'static str, value: impl Into<i64>) -> &mut Self {
        self.pass(Name(name, None, None), Kind::Int, value.into())
    }

    pub fn long(&mut self, name: &'static str, value: i64) -> &mut Self {
        self.pass(Name(name, None, None), Kind::Long, value)
    }

    pub fn float(&mut self, name: &'static str, value: f64, dtype: DType) -> &mut Self {
        self.pass(Name(name, None, None), Kind::carrying(dtype), bits_of(Number::Float(value), dtype))
    }

    /// Passes the slot's whole memory, to be read.
    pub fn input(&mut self, name: &'static str, slot: Slot) -> &mut Self {
        self.pass_slot(Name(name, None, None), Kind::Input, slot)
    }

    /// Passes the slot's whole memory, to be written.
    pub fn output(&mut self, name: &'static str, slot: Slot) -> &mut Self {
        self.pass_slot(Name(name, None, None), Kind::Output, slot)
    }

    /// The launch's macros and functions, and its template.
    fn text(&self, text: &mut Text) -> String {
        let Recipe { template, macros, plan, reducers, instructions, .. } = &self.recipe;
        let fused = &self.parameters[..self.fused_parameters];
        let mut own = format!(
            "#define PARAMETERS {}\n#define FUSED_PARAMETERS {}\n#define ARGUMENTS {}\n#define ALL_ARGUMENTS {}\n",
            list(self.parameters.iter().map(|it| format!("{} {}", it.kind.c_type(), it.name))),
            list(fused.iter().map(|it| format!("{} {}", it.kind.c_type(), it.name))),
            list(fused.iter().map(|it| it.name.to_string())),
            list(self.parameters.iter().map(|it| it.name.to_string())),
        );
        own.extend(plan.as_ref().map(|plan| text.functions(plan)));
        for &(name, value) in macros {
            _ = match value {
                Macro::Integer(value) => writeln!(own, "#define {name} {value}"),
                Macro::Text(value) => writeln!(own, "#define {name} {value}"),
                Macro::Operation(op, dtype) => writeln!(own, "#define {name}(a, b) ({})", text.operation(op, dtype)),
                Macro::Type(dtype) => writeln!(
                    own,
                    "#define {name} {}\n#define {name}_STORED {}\n#define {name}_READ(x) ({}(x))\n#define {name}_WRITE(x) {}(x)",
                    text.name(dtype),
                    dtype.c_stored(),
                    dtype.c_read(),
                    dtype.c_write(),
                ),
            };
        }
        own.extend((!reducers.is_empty()).then(|| text.reducers(reducers)));
        own.extend((!instructions.is_empty()).then(|| text.interpreter(instructions)));
        own + template.text
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Kernel {
    /// That of its template.
    pub fn name(&self) -> &'static str {
        self.0[0].recipe.template.name
    }

    /// So many groups of so many items.
    pub fn grid(&self) -> [i64; 2] {
        [self.0[0].groups, self.0[0].recipe.group]
    }

    /// Kernels with equal keys have equal texts.
    pub fn key(&self) -> Key {
        Key::of(self.0.iter().map(|stage| &stage.recipe).collect::<SmallVec<[_; 4]>>())
    }

    /// That of all stages together.
    pub fn summary(&self) -> Summary {
        let mut all = Summary::default();
        for Summary { operations, bytes, .. } in self.0.iter().map(|stage| &stage.summary) {
            operations.iter().for_each(|&name| all.name(name));
            bytes
                .iter()
                .for_each(|own| all.bytes.extend((!all.bytes.iter().any(|known| known.0 == own.0)).then_some(*own)));
        }
        all
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.0.iter().flat_map(|stage| &stage.parameters)
    }

    pub fn parameter_count(&self) -> usize {
        self.0.iter().map(|stage| stage.parameters.len()).sum()
    }

    pub(super) fn memories(&self) -> impl Iterator<Item = usize> {
        self.parameters().filter_map(Parameter::memory)
    }

    pub(super) fn writes(&self, memory: usize) -> bool {
        self.parameters().any(|it| it.kind == Kind::Output && it.memory() == Some(memory))
    }

    /// The kernel's portable C.
    pub fn text(&self, hardware: &Hardware) -> String {
        let mut text = Text::new(hardware);
        let body = if self.name() == "reduce" { self.in_stages(&mut text) } else { self.0[0].text(&mut text) };
        text.around(self.grid()[1], &body)
    }

    /// Each stage is a function that has its own names and macros, and the kernel calls them in turn.
    fn in_stages(&self, text: &mut Text) -> String {
        const OWN_NAMES: [&str; 12] = [
            "Item",
            "Inputs",
            "fetch",
            "load",
            "store",
            "State",
            "Scratch",
            "Words",
            "merged",
            "merge_team",
            "merge_parts",
            "stage",
        ];
        let (mut body, mut parameters, mut scratch, mut calls) = (String::new(), Vec::new(), String::new(), Vec::new());
        for (at, stage) in self.0.iter().enumerate() {
            let own = OWN_NAMES.map(|name| format!("#define {name} {name}_{at}\n")).concat() + &stage.text(text);
            let macros = own.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
            body +=
                &macros.fold(format!("{own}typedef INDEX Index_{at};\n"), |own, name| own + "#undef " + name + "\n");
            let c_type = |kind: Kind| if kind == Kind::Index { format!("Index_{at}") } else { kind.c_type().into() };
            parameters.extend(stage.parameters.iter().map(|it| format!("{} s{at}_{}", c_type(it.kind), it.name)));
            _ = write!(scratch, "Scratch_{at} s{at}; ");
            let arguments = list(stage.parameters.iter().map(|it| format!("s{at}_{}", it.name)));
            calls.push(format!("  stage_{at}({arguments}, &scratch.s{at});\n"));
        }
        let sharing = if self.grid()[1] > 256 { 1 } else { 4 };
        format!(
            "{body}typedef union {{ {scratch}}} Scratch;\nKERNEL void RESIDENT({sharing}) array_reduce({}) {{\n  LOCAL Scratch scratch;\n{}}}\n",
            parameters.join(", "),
            calls.join("  SYNC_TEAM(1 << s0_team_bits);\n"),
        )
    }
}
