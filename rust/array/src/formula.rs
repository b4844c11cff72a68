//! A user's own C expression, as one more element-wise operation.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use crate::graph::{Function, Operands};
use crate::layout::Dims;
use crate::{Array, Arrays, DType, Input, Number};

/// Few enough that one step's arguments fit any driver's limit.
const MOST_PARAMETERS: usize = 16;

#[derive(PartialEq, Eq, Hash)]
pub struct Formula {
    pub(crate) expression: String,
    pub(crate) parameters: Vec<String>,
    /// `None` stands for the operands' common type.
    result: Option<DType>,
}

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
            None => Ok(Self { expression, parameters, result }),
        }
    }
}

impl Arrays<'_> {
    /// Arrays keep their own types, and numbers take the common one.
    pub fn apply_formula(&self, formula: &Arc<Formula>, inputs: &[Input]) -> Result<Array> {
        if inputs.len() != formula.parameters.len() {
            let (names, given) = (formula.parameters.join(", "), inputs.len());
            return Err(Error::argument(format!("the formula takes ({names}), but was given {given} operands")));
        }
        let (shape, common) = (self.common_shape(inputs)?, self.common_type(inputs));
        let types = [common, formula.result.unwrap_or(common)];
        if types.iter().any(|dtype| dtype.is_complex()) {
            return Err(Error::argument("a formula can't take or give complex numbers; pass real() and imag()"));
        }
        let type_of = |input: &Input| input.array().map_or(common, Array::dtype);
        let function = Function::Formula(formula.clone());

        // A mistake in the text must show here, and not where the value is first needed.
        let zeros = inputs.iter().map(|input| Input::Number(Number::Integer(0)).operand(type_of(input), &[]));
        let trial = self.step(function.clone(), types, Dims::new(), zeros.collect::<Result<_>>()?)?;
        self.check_compiles(&Array::of(trial, &[]))?;

        let operands: Result<Operands> = inputs.iter().map(|input| input.operand(type_of(input), &shape)).collect();
        Ok(Array::of(self.step(function, types, shape.clone(), operands?)?, &shape))
    }
}
