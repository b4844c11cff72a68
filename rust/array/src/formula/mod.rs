//! A user's own C expression, as one more element-wise operation.

mod conditions;

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::graph::{Function, Operand, Operands};
use crate::layout::Dims;
use crate::{Arrays, Context, DType, Input, Number, Value};

/// Few enough that one step's arguments fit any driver's limit.
const MOST_PARAMETERS: usize = 16;
/// A program that writes numbers into its formulas would otherwise keep their types without end.
const MOST_KNOWN_TYPES: usize = 4096;

#[derive(PartialEq, Eq, Hash)]
pub struct Formula {
    pub(crate) expression: String,
    pub(crate) parameters: Vec<String>,
    /// Declarations that the expression needs.
    pub(crate) helpers: &'static str,
    /// `None` stands for the expression's own type.
    result: Option<DType>,
}

/// The type of each formula's expression, for the types of its operands.
pub(crate) type ResultTypes = Mutex<FxHashMap<(Arc<Formula>, Vec<DType>), DType>>;

impl Formula {
    pub fn new(expression: String, parameters: Vec<String>, result: Option<DType>) -> Result<Self> {
        if !(1..=MOST_PARAMETERS).contains(&parameters.len()) {
            return Err(Error::argument(format!(
                "a formula has 1 to {MOST_PARAMETERS} parameters, not {}",
                parameters.len()
            )));
        }
        let is_name = |name: &str| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        match parameters.iter().find(|name| !is_name(name)) {
            Some(name) => Err(Error::argument(format!("the parameter {name:?} is not a name in C"))),
            None => Ok(Self { expression, parameters, helpers: "", result }),
        }
    }
}

impl Arrays<'_> {
    /// Arrays keep their own types, and numbers take the common one.
    pub fn apply_formula(&self, formula: &Arc<Formula>, inputs: &[Input]) -> Result<Value> {
        if inputs.len() != formula.parameters.len() {
            let (names, given) = (formula.parameters.join(", "), inputs.len());
            return Err(Error::argument(format!("the formula takes ({names}), but was given {given} operands")));
        }
        let (shape, common) = (self.common_shape(inputs)?, self.common_type(inputs));
        if common.is_complex() || formula.result.is_some_and(DType::is_complex) {
            return Err(Error::argument("a formula can't take or give complex numbers; pass real() and imag()"));
        }
        let types: Vec<_> = inputs.iter().map(|input| input.value().map_or(common, Value::dtype)).collect();
        let operands = inputs.iter().zip(&types).map(|(input, &dtype)| input.operand(dtype, &shape));
        let operands = operands.collect::<Result<Operands>>()?;
        // A mistake in the text must show here, and not where the value is first needed. So this is always asked.
        let own = match self.waiter.once(|| self.type_of_expression(formula, types))? {
            // A float16 is computed as a float, as it is by every other step.
            DType::F32 if common.is_half() => common,
            own => own,
        };
        self.step(Function::Formula(formula.clone()), [common, formula.result.unwrap_or(own)], shape, operands)
    }

    fn type_of_expression(&self, formula: &Arc<Formula>, types: Vec<DType>) -> Result<DType> {
        let key = (formula.clone(), types);
        if let Some(&known) = self.device.formula_types.lock().get(&key) {
            return Ok(known);
        }
        let compiled = self.ask_compiler(formula, &key.1)?;
        let is_bool = |name: &str| formula.parameters.iter().zip(&key.1).any(|it| it.0 == name && *it.1 == DType::Bool);
        let dtype = if conditions::is_condition(&formula.expression, &is_bool) { DType::Bool } else { compiled };
        let mut known = self.device.formula_types.lock();
        if known.len() >= MOST_KNOWN_TYPES {
            known.clear();
        }
        known.insert(key, dtype);
        Ok(dtype)
    }

    /// Only the compiler knows what macros and functions give, so a kernel of one item reports the expression's type.
    fn ask_compiler(&self, formula: &Formula, types: &[DType]) -> Result<DType> {
        let question = Formula {
            expression: format!("sizeof(type_tag((\n#line 1 \"formula\"\n{}\n)))", formula.expression),
            parameters: formula.parameters.clone(),
            helpers: include_str!("../kernels/type_code.h"),
            result: None,
        };
        let zeros = types.iter().map(|&dtype| Operand::Number(Number::Integer(0), dtype));
        let answer = self.step(Function::Formula(question.into()), [DType::I32; 2], Dims::new(), zeros)?;
        let place = self.within(Context::Plain).numbers(&answer)?[0].integer() as usize - 1;
        DType::all().nth(place).ok_or_else(|| Error::argument("the formula's result is not a number"))
    }
}
