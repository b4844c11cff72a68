//! Writes the portable C for a plan. `kernels/common.h` says what the result offers an algorithm.

use std::fmt::Write;

use super::addresses::{declare_lanes, element, is_loaded_early, leaf_type, move_lanes, places};
use super::plan::intern;
use super::program::Computation;
use super::{Action, Instruction, Plan, Step};
use crate::dtype::Kind;
use crate::graph::{Function, Reducer, Reduction, Rule};
use crate::schedule::launch;
use crate::{DType, Formula, Hardware, Op};

const COMMON: &str = include_str!("../../kernels/common.h");
const COMPLEX: &str = include_str!("../../kernels/complex.h");
const DOUBLE_BITS: &str = include_str!("../../kernels/double_bits.h");
const FLOAT: &str = include_str!("../../kernels/float.h");
const INTEGER: &str = include_str!("../../kernels/integer.h");
const RANDOM: &str = include_str!("../../kernels/random.h");
const REDUCER: &str = include_str!("../../kernels/reducer.h");
const SEARCH: &str = include_str!("../../kernels/search.h");

/// Gathers the helpers that a kernel turns out to need. Leaving out the others keeps compilation short.
#[derive(Default)]
pub(crate) struct Text {
    is_for_cpu: bool,
    /// Each comes after those that it uses.
    helpers: Vec<String>,
    formulas: Vec<String>,
    reducers: Vec<Reducer>,
}

fn instantiate(template: &str, dtype: DType) -> String {
    let unsigned = if dtype.bytes() == 8 { "ulong" } else { "uint" };
    let text = template.replace("$READ", dtype.c_read()).replace("$T", dtype.c_type());
    text.replace("$U", unsigned).replace("$PART", dtype.real().c_type())
}

/// `value`, a C expression of type `from`, as `to`.
fn convert(value: &str, from: DType, to: DType) -> String {
    let name = to.c_type();
    match (from.is_complex(), to) {
        (true, DType::Bool) => format!("({value}).re != 0 || ({value}).im != 0"),
        (true, _) if from == to => value.into(),
        (true, _) => format!("{name}_of(({value}).re, ({value}).im)"),
        (false, DType::Bool) => format!("({value}) != 0"),
        (false, _) if to.is_half() => format!("{}({}({}({value})))", to.c_read(), to.c_write(), from.c_shorten(to)),
        (false, DType::C64 | DType::C128) => format!("{name}_of({value}, 0)"),
        // As NumPy does, a float reaches a narrow integer by way of a wide one, and so wraps.
        (false, _) if from.is_inexact() && to.is_integer() && to.bytes() < 4 => format!("({name})(int)({value})"),
        (false, _) => format!("({name})({value})"),
    }
}

/// The name of a result's field in an `Item`.
fn field(result: usize) -> String {
    ["a", "b"].get(result).map_or_else(|| format!("result{result}"), |&name| name.into())
}

impl Text {
    pub fn new(hardware: &Hardware) -> Self {
        Self { is_for_cpu: hardware.is_cpu, ..Self::default() }
    }

    fn need(&mut self, helper: &str, dtype: DType) {
        intern(&mut self.helpers, instantiate(helper, dtype));
    }

    /// The C type of values, which is then declared.
    pub fn name(&mut self, dtype: DType) -> &'static str {
        if dtype.is_complex() {
            self.need(COMPLEX, dtype);
        }
        dtype.c_type()
    }

    /// An expression in `a`, `b` and so on.
    pub fn operation(&mut self, op: Op, domain: DType) -> String {
        let template = op.template(domain).unwrap_or_default();
        self.name(domain);
        match op {
            Op::Search => self.need(SEARCH, domain),
            Op::RandomBelow | Op::Uniform | Op::Normal => self.need(RANDOM, DType::U64),
            Op::DoubleBits | Op::DoubleOrder => self.need(DOUBLE_BITS, DType::U64),
            _ if template.starts_with("$T_") && domain.kind() == Kind::Float => self.need(FLOAT, domain),
            _ if template.starts_with("$T_") && domain.is_integer() => self.need(INTEGER, domain),
            _ => {}
        }
        if !op.is_bulky() {
            return instantiate(template, domain);
        }
        let (name, operands) = (op.name(), &["a", "b"][..op.arity()]);
        let parameters: Vec<_> = operands.iter().map(|operand| format!("$T {operand}")).collect();
        self.need(
            &format!("OUTLINE $T outlined_{name}_$T({}) {{ return {template}; }}\n", parameters.join(", ")),
            domain,
        );
        instantiate(&format!("outlined_{name}_$T({})", operands.join(", ")), domain)
    }

    /// The name of a reducer's state, which is then declared with its functions.
    fn reducer(&mut self, reducer: Reducer) -> String {
        let (number, is_new) = intern(&mut self.reducers, reducer);
        let (name, Reducer { reduction, value, companion, result }) = (format!("Reducer{number}"), reducer);
        if is_new {
            let flag = |holds: bool| if holds { "1" } else { "0" };
            let text = REDUCER
                .replace("$COMBINED", &self.operation(reduction.operation(), value))
                .replace("$IDENTITY", reducer.identity())
                .replace("$IS_COMPENSATED", flag(companion.is_some_and(DType::is_inexact)))
                .replace("$FINDS_POSITION", flag(reduction.finds_position()))
                .replace("$DIVIDES", flag(reduction == Reduction::Mean))
                .replace("$RESULT", result.c_type())
                .replace("$STORED", result.c_stored())
                .replace("$WRITE", result.c_write())
                .replace("$R", &name);
            let (value, companion) = (value.c_type(), companion.unwrap_or(DType::I32).c_type());
            self.helpers.push(format!("#define A {value}\n#define B {companion}\n{text}#undef A\n#undef B\n"));
        }
        name
    }

    /// The macro that lists the reducers of a stage, each with its field of an `Item`.
    pub fn reducers(&mut self, reducers: &[Reducer]) -> String {
        let entry = |(at, &reducer)| format!(" F({at}, {}, {})", self.reducer(reducer), field(at));
        format!("#define EACH_REDUCER(F){}\n", reducers.iter().enumerate().map(entry).collect::<String>())
    }

    /// The whole source. Formulas come before all of our macros, so that their parameters can have any names.
    pub fn around(self, group: i64, body: &str) -> String {
        let exact = "#ifdef FERROGPU_OPENCL\n#pragma OPENCL FP_CONTRACT OFF\n#endif\n";
        let named =
            self.formulas.iter().enumerate().map(|(at, text)| text.replacen("$NAME", &format!("formula{at}"), 1));
        format!("{exact}{}#define GROUP {group}\n{COMMON}{}{body}", named.collect::<String>(), self.helpers.concat())
    }

    /// `Item`, `load`, and `store` if there are targets.
    pub fn functions(&mut self, plan: &Plan) -> String {
        let (lanes, spacing, index) = (plan.lanes, plan.spacing, if plan.is_wide { "long" } else { "int" });
        let mut text =
            format!("#define LANES {lanes}\n#define SPACING {spacing}\n#define INDEX {index}\n{}", places(plan));
        let results = || plan.results.iter().enumerate().map(|(at, &step)| (field(at), usize::from(step)));
        let fields: String =
            results().map(|(field, step)| format!("{} {field}; ", self.name(plan.steps[step].dtype))).collect();
        _ = writeln!(text, "typedef struct {{ {fields}}} Item;");

        let place = if plan.outer_axes.is_some() { "INDEX row, INDEX i" } else { "INDEX i" };
        let is_early = |leaf: &usize| plan.leaves[*leaf].result.is_none() && is_loaded_early(plan, *leaf);
        let inputs: Vec<_> = (0..plan.leaves.len()).filter(is_early).collect();
        text += &head_of_load(plan, place, &inputs);
        let lines: Vec<_> = (0..plan.steps.len()).map(|at| self.plan_line(plan, at)).collect();
        text.extend(plan.carried.as_ref().map(|_| "  OVER_LOADS for (long left = loop_rounds; left > 0; left--) {\n"));
        if plan.scopes.is_empty() && plan.steps.iter().any(|step| vector_function(plan, step).is_some()) {
            text += &step_by_step(plan, &lines);
        } else {
            text += &format!(
                "  EACH_LANE {{\n{}{}",
                if plan.scopes.is_empty() { "" } else { "    PLACE\n" },
                lines.concat()
            );
        }
        text.extend(results().map(|(field, step)| format!("    items[lane].{field} = v{step};\n")));
        for &[leaf, result] in plan.carried.iter().flatten() {
            let step = usize::from(plan.results[usize::from(result)]);
            _ = writeln!(text, "    x{leaf}.lane[lane] = {}(v{step});", plan.steps[step].dtype.c_write());
        }
        text += if plan.carried.is_some() { "  }\n  }\n}\n" } else { "  }\n}\n" };

        let targets: Vec<_> = (0..plan.leaves.len()).filter(|&leaf| plan.leaves[leaf].result.is_some()).collect();
        if !targets.is_empty() {
            _ = writeln!(text, "INLINE void store(FUSED_PARAMETERS, {place}, int count, const Item *items) {{");
            text += &declare_lanes(plan, &targets);
            for (leaf, access) in targets.iter().map(|&leaf| (leaf, plan.leaves[leaf])) {
                let (write, field) = (leaf_type(plan, leaf).c_write(), field(access.result.unwrap_or(0).into()));
                _ = writeln!(text, "  EACH_LANE x{leaf}.lane[lane] = {write}(items[lane].{field});");
            }
            text += &(move_lanes(plan, &targets) + "}\n");
        }
        text
    }

    /// The line that declares a step's value in one lane.
    fn plan_line(&mut self, plan: &Plan, at: usize) -> String {
        let (step, name) = (&plan.steps[at], self.name(plan.steps[at].dtype));
        let value = match step.action {
            Action::Table(table) => format!("({})table{table} + start{table}", declaration(step)),
            Action::Leaf(leaf) if is_loaded_early(plan, leaf.into()) => {
                format!("{}(x{leaf}.lane[lane])", step.dtype.c_read())
            }
            Action::Leaf(leaf) => format!("{}({})", step.dtype.c_read(), element(plan, leaf.into())),
            Action::Number => number(step.dtype, &format!("number{at}"), &format!("imaginary{at}")),
            Action::Choice => return format!("    {name} v{at} = {{0}};\n"),
            Action::Enter(scope) => return format!("    if (inside{scope}) {{\n"),
            Action::Leave { choice, value } => return format!("    v{choice} = v{value}; }}\n"),
            Action::Convert(_) | Action::Call { .. } => return self.line(&plan.steps, at),
        };
        format!("    {} v{at} = {value};\n", declaration(step))
    }

    /// The same for a step that takes only other steps.
    fn line(&mut self, steps: &[Step], at: usize) -> String {
        let (Step { action, dtype }, operands) = (&steps[at], steps[at].operands());
        let (name, step_of) = (self.name(*dtype), |operand: &u16| &steps[usize::from(*operand)]);
        let (mut setup, mut gives) = (String::new(), *dtype);
        let value = match action {
            Action::Call { function: Function::Formula(formula), .. } => {
                let number = self.formula(formula, operands.iter().map(|it| step_of(it).dtype), *dtype);
                format!(
                    "formula{number}({})",
                    operands.iter().map(|it| format!("v{it}")).collect::<Vec<_>>().join(", ")
                )
            }
            &Action::Call { function: Function::Fold(reducer), .. } => {
                let (state, divisor) = (self.reducer(reducer), operands[operands.len() - 1]);
                _ = write!(setup, "{state} s = {state}_identity(); ");
                for (place, operand) in operands[..operands.len() - 1].iter().enumerate() {
                    _ = write!(setup, "s = {state}_merge(s, {state}_of(v{operand}, {place})); ");
                }
                format!("{state}_result(s, v{divisor})")
            }
            &Action::Call { function: Function::Builtin(op), domain, .. } => {
                for (operand, letter) in operands.iter().zip('a'..) {
                    _ = write!(setup, "{} {letter} = v{operand}; ", declaration(step_of(operand)));
                }
                gives = if op == Op::Ramp { domain } else { gives };
                match math_function(&steps[at]).filter(|_| self.is_for_cpu) {
                    // The scalar function rounds otherwise, and a step must give the same bits in every kernel.
                    Some((name, _)) => format!("{name}(({}16)(a)).s0", domain.c_type()),
                    None => self.operation(op, domain),
                }
            }
            _ => {
                gives = step_of(&operands[0]).dtype;
                format!("v{}", operands[0])
            }
        };
        format!("    {name} v{at}; {{ {setup}v{at} = {}; }}\n", convert(&value, gives, *dtype))
    }

    /// The number of the function that computes a formula.
    fn formula(&mut self, formula: &Formula, types: impl Iterator<Item = DType>, result: DType) -> u16 {
        let parameters: Vec<_> =
            types.zip(&formula.parameters).map(|(dtype, name)| format!("{} {name}", dtype.c_type())).collect();
        let (result, expression) = (if result == DType::Bool { "bool" } else { result.c_type() }, &formula.expression);
        let head = format!("{}FUNCTION {result} $NAME({})", formula.helpers, parameters.join(", "));
        intern(&mut self.formulas, format!("{head} {{ return (\n#line 1 \"formula\"\n{expression}\n); }}\n")).0
    }

    /// The interpreter's `Cell`, and its case for each kind of instruction.
    pub fn interpreter(&mut self, kinds: &[Instruction]) -> String {
        let (mut text, mut members, mut cases) = (String::new(), String::new(), String::new());
        for (number, kind) in kinds.iter().enumerate() {
            let memory = |dtype: DType| format!("((GLOBAL {} *)memory)[at]", dtype.c_stored());
            let own = |dtype: DType| format!("CELL(1).of_{dtype}.lane[lane]");
            let case = match kind {
                Instruction::Positions => format!("EACH_POSITION({} = at)", own(DType::I64)),
                &Instruction::Load(dtype) => {
                    _ = writeln!(text, "typedef struct {{ {} lane[LANES]; }} Cell_{dtype};", self.name(dtype));
                    _ = write!(members, "Cell_{dtype} of_{dtype}; ");
                    format!("EACH_POSITION({} = {}({}))", own(dtype), dtype.c_read(), memory(dtype))
                }
                &Instruction::Store(dtype) => {
                    format!("EACH_POSITION({} = {}({}))", memory(dtype), dtype.c_write(), own(dtype))
                }
                Instruction::Step(Computation(steps)) => self.instruction(steps),
            };
            _ = write!(cases, " case {number}: {{ {case} break; }}");
        }
        format!(
            "{text}typedef union ALIGNED(16) {{ {members}}} Cell;\n#define INSTRUCTIONS{}\n",
            cases.replace('\n', " ")
        )
    }

    /// Computes the last step from the others.
    fn instruction(&mut self, steps: &[Step]) -> String {
        let (last, mut operands, mut lanes) = (steps.len() - 1, String::new(), String::new());
        for (at, &Step { dtype, .. }) in steps[..last].iter().enumerate() {
            let part =
                |word: usize| format!("*(GLOBAL const {} *)(next + {word})", launch::Kind::carrying(dtype).c_type());
            let (name, words, number) =
                (dtype.c_type(), 1 + usize::from(dtype.is_complex()), number(dtype, &part(0), &part(1)));
            _ = write!(operands, "OPERAND(operand{at}, {dtype}, {}, {words}, {number}) ", at + 2);
            _ = write!(lanes, "{name} v{at} = operand{at}.lane[lane]; ");
        }
        let (dtype, line) = (steps[last].dtype, self.line(steps, last));
        format!(
            "{operands}Cell_{dtype} result; EACH_LANE {{ {lanes}{line} result.lane[lane] = v{last}; }} CELL(1).of_{dtype} = result;"
        )
    }
}

/// The start of `load`, up to where the lanes of these leaves have their elements.
fn head_of_load(plan: &Plan, place: &str, leaves: &[usize]) -> String {
    let (parameters, lanes) = (format!("FUSED_PARAMETERS, {place}, int count"), declare_lanes(plan, leaves));
    let reads = move_lanes(plan, leaves);
    if plan.outer_axes.is_none() {
        return format!("INLINE void load({parameters}, Item *items) {{\n{lanes}{reads}");
    }
    // A compiler moves no read above a step that branches, as a division does. So a reduction fetches several loads first.
    let each = |line: &dyn Fn(usize) -> String| leaves.iter().map(|&leaf| line(leaf)).collect::<String>();
    let fields = each(&|leaf| format!("{} x{leaf}[LANES]; ", leaf_type(plan, leaf).c_stored()));
    let keep = each(&|leaf| format!("  EACH_LANE inputs->x{leaf}[lane] = x{leaf}.lane[lane];\n"));
    let take = each(&|leaf| format!("  EACH_LANE x{leaf}.lane[lane] = inputs->x{leaf}[lane];\n"));
    format!(
        "typedef struct {{ {fields}char unused; }} Inputs;\n\
         INLINE void fetch({parameters}, Inputs *inputs) {{\n{lanes}{reads}{keep}}}\n\
         INLINE void load({parameters}, const Inputs *inputs, Item *items) {{\n{lanes}{take}"
    )
}

/// A value of `dtype`, from the arguments that carry it.
fn number(dtype: DType, real: &str, imaginary: &str) -> String {
    if dtype.is_complex() {
        format!("{}_of({real}, {imaginary})", dtype.c_type())
    } else {
        convert(real, if dtype.is_half() { DType::F32 } else { DType::I64 }, dtype)
    }
}

/// A processor's math functions are several times as fast on OpenCL's vectors. Only a processor has 16 lanes.
fn vector_function(plan: &Plan, step: &Step) -> Option<(&'static str, u16)> {
    math_function(step).filter(|_| plan.lanes == 16)
}

/// The name and the operand, if the step calls a function of the math library on one float.
fn math_function(step: &Step) -> Option<(&'static str, u16)> {
    let Action::Call { function: Function::Builtin(op), domain: domain @ (DType::F32 | DType::F64), operands } =
        &step.action
    else {
        return None;
    };
    let name = op.template(*domain)?.strip_suffix("(a)")?;
    (op.rule() == Rule::Float).then(|| (name, operands[0]))
}

/// Runs each step for all lanes before the next, so that some can take whole vectors. Ends as one loop over all steps
/// would: within it, with the results declared.
fn step_by_step(plan: &Plan, lines: &[String]) -> String {
    let open_loop = |needed: &[u16]| {
        let (mut text, mut needed) = (String::from("  EACH_LANE {\n"), needed.to_vec());
        needed.sort_unstable();
        needed.dedup();
        for step in needed {
            _ = writeln!(text, "    {} v{step} = all{step}[lane];", declaration(&plan.steps[step as usize]));
        }
        text
    };
    let mut text = String::new();
    for (at, (step, line)) in plan.steps.iter().zip(lines).enumerate() {
        _ = writeln!(text, "  {} all{at}[LANES];", declaration(step));
        _ = match vector_function(plan, step) {
            Some((name, operand)) => {
                let vector = format!("{}16 vector = vload16(0, all{operand})", step.dtype.c_type());
                writeln!(text, "  {{ {vector}; vstore16({name}(vector), 0, all{at}); }}")
            }
            None => writeln!(text, "{}{line}    all{at}[lane] = v{at};\n  }}", open_loop(step.operands())),
        };
    }
    text + &open_loop(&plan.results)
}

fn declaration(step: &Step) -> String {
    match step.action {
        Action::Table(_) => format!("GLOBAL const {} *", step.dtype.c_stored()),
        _ => step.dtype.c_type().into(),
    }
}
