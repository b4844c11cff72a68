//! Launching an algorithm's kernel. A [`Recipe`] decides all of a kernel's text, so one that has been seen before finds
//! its program without any text being built.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::kernel::{Language, Scalar, Source};
use ferrogpu_engine::{Argument, Arguments, Grid, Program, Slice};
use smallvec::SmallVec;

use crate::buffer::Buffer;
use crate::fusion::{Fusion, Plan, Text};
use crate::graph::launching;
use crate::{Arrays, DType, Op};

/// A program that writes numbers into its formulas would otherwise keep kernels without end.
const MOST_PROGRAMS: usize = 4096;

/// A file in `kernels`, which has one kernel.
pub(crate) struct Template {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! template {
    ($name:literal) => {
        &$crate::launch::Template { name: $name, text: include_str!(concat!("../kernels/", $name, ".c")) }
    };
}
pub(crate) use template;

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Template {}

impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Macro {
    Integer(i64),
    Text(&'static str),
    /// Also defines the name with `_STORED`, `_READ` and `_WRITE` after it.
    Type(DType),
    /// Takes `a` and `b`.
    Operation(Op, DType),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    template: &'static Template,
    group: i64,
    macros: SmallVec<[(&'static str, Macro); 10]>,
    plan: Option<Plan>,
}

pub(crate) struct Launch {
    recipe: Recipe,
    arguments: Arguments,
    /// Held until the kernel is queued, so that no write gets in before it.
    inputs: SmallVec<[Arc<Buffer>; 4]>,
}

/// Kernels take memory whole and untyped, with an offset of their own where they need one.
pub(crate) fn pointer(buffer: &Buffer) -> Argument {
    Argument::Memory(Slice { memory: buffer.memory.clone(), element: Scalar::I8, range: 0..buffer.memory.bytes() })
}

impl Launch {
    pub fn new(template: &'static Template, group: i64) -> Self {
        let recipe = Recipe { template, group, macros: SmallVec::new(), plan: None };
        Self { recipe, arguments: Arguments::new(), inputs: SmallVec::new() }
    }

    /// A kernel whose first parameters are `PARAMETERS`, and which loads `lanes` elements at a time. It takes the
    /// elements in lines of that length: a load starts a whole number of loads into a line, and ends within it.
    pub fn fused(template: &'static Template, group: i64, fusion: Fusion, lanes: i64, line: i64) -> Self {
        let mut launch = Self::new(template, group);
        launch.recipe.plan = Some(fusion.bind(lanes, line, &mut launch.arguments, &mut launch.inputs));
        launch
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

    /// Integer arguments. The engine checks that each fits its parameter.
    pub fn integers(&mut self, values: &[i64]) -> &mut Self {
        self.arguments.extend(values.iter().map(|&value| Argument::Scalar(Scalar::I64, value)));
        self
    }

    pub fn float(&mut self, value: f64, dtype: DType) -> &mut Self {
        crate::Number::Float(value).pass(dtype, &mut self.arguments);
        self
    }

    pub fn buffers(&mut self, buffers: &[&Buffer]) -> &mut Self {
        self.arguments.extend(buffers.iter().copied().map(pointer));
        self
    }

    pub fn run(&mut self, arrays: &Arrays, groups: i64) -> Result<()> {
        let group = self.recipe.group as usize;
        let grid = Grid::of(&[groups as usize * group], Some([group, 1, 1]));
        let program = self.program(arrays)?;
        launching(|| program.launch(0, grid, &self.arguments, &arrays.device.stream, arrays.waiter))?;
        self.inputs.clear();
        Ok(())
    }

    pub fn program(&self, arrays: &Arrays) -> Result<Arc<Program>> {
        let device = arrays.device;
        if let Some(program) = device.programs.lock().get(&self.recipe) {
            return Ok(program.clone());
        }
        let mut source =
            Source::new(Language::Portable, &format!("array {}", self.recipe.template.name), &self.recipe.text());
        // Fused steps must round as separate ones would, which on OpenCL the text itself asks for. There, some drivers
        // print warnings, and generated text has many harmless ones.
        source.options.push(if device.hardware.is_cuda { "--fmad=false" } else { "-w" }.into());
        let program = Arc::new(Program::compile(&device.gpu, &source, arrays.waiter)?);
        let mut programs = device.programs.lock();
        let _unloaded = (programs.len() >= MOST_PROGRAMS).then(|| std::mem::take(&mut *programs));
        programs.insert(self.recipe.clone(), program.clone());
        drop(programs);
        Ok(program)
    }
}

impl Recipe {
    fn text(&self) -> String {
        let mut text = Text::default();
        let functions = self.plan.as_ref().map(|plan| text.functions(plan)).unwrap_or_default();
        let mut macros = String::new();
        for &(name, value) in &self.macros {
            _ = match value {
                Macro::Integer(value) => writeln!(macros, "#define {name} {value}"),
                Macro::Text(value) => writeln!(macros, "#define {name} {value}"),
                Macro::Operation(op, dtype) => writeln!(macros, "#define {name}(a, b) ({})", text.operation(op, dtype)),
                Macro::Type(dtype) => writeln!(
                    macros,
                    "#define {name} {}\n#define {name}_STORED {}\n#define {name}_READ(x) ({}(x))\n#define {name}_WRITE(x) {}(x)",
                    text.name(dtype),
                    dtype.c_stored(),
                    dtype.c_read(),
                    dtype.c_write(),
                ),
            };
        }
        text.around(self.group, &[&functions, &macros, self.template.text])
    }
}
