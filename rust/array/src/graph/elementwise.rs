//! Element-wise steps: promotion of types and broadcasting of shapes. Nothing is computed here.

use ferrogpu_device::{Error, Result};

use super::{Expression, Graph, Operand, Operands, Rule, Value, Work};
use crate::dtype::Kind;
use crate::layout::{Dims, Layout, broadcast_shapes, dims};
use crate::{DType, Number, Op};

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Value(&'a Value),
    Number(Number),
}

impl<'a> From<&'a Value> for Input<'a> {
    fn from(value: &'a Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Input<'_> {
    fn from(value: i64) -> Self {
        Self::Number(Number::Integer(value.into()))
    }
}

impl From<f64> for Input<'_> {
    fn from(value: f64) -> Self {
        Self::Number(Number::Float(value))
    }
}

impl<'a> Input<'a> {
    pub(crate) fn value(self) -> Option<&'a Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub(crate) fn number(self) -> Option<Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// The type that NumPy gives these together, whatever the device has.
    pub(super) fn promoted(inputs: &[Input]) -> DType {
        let strong =
            inputs.iter().filter_map(|input| input.value()).map(Value::dtype).fold(DType::Bool, DType::promote);
        inputs.iter().filter_map(|input| input.number()).fold(strong, |dtype, number| number.beside(dtype))
    }

    /// This as an operand of a step of that shape, converted to `dtype`.
    pub(crate) fn operand(self, dtype: DType, shape: &[i64]) -> Result<Operand> {
        match self {
            Self::Value(value) => Ok(Operand::Elements(value.node.clone(), value.layout.broadcast(shape)?, dtype)),
            Self::Number(number) => number.check_fits(dtype).map(|()| Operand::Number(number, dtype)),
        }
    }
}

impl Graph<'_> {
    pub(crate) fn unary(&self, op: Op, a: &Value) -> Result<Value> {
        self.apply(op, &[a.into()])
    }

    pub(crate) fn binary<'i>(&self, op: Op, a: impl Into<Input<'i>>, b: impl Into<Input<'i>>) -> Result<Value> {
        self.apply(op, &[a.into(), b.into()])
    }

    pub(crate) fn choose<'i>(
        &self,
        mask: &'i Value,
        a: impl Into<Input<'i>>,
        b: impl Into<Input<'i>>,
    ) -> Result<Value> {
        self.apply(Op::Where, &[mask.into(), a.into(), b.into()])
    }

    pub fn apply(&self, op: Op, inputs: &[Input]) -> Result<Value> {
        if inputs.len() != op.arity() {
            return Err(Error::argument(format!("{} takes {} operands, not {}", op.name(), op.arity(), inputs.len())));
        }
        let shape = self.common_shape(inputs)?;
        let conditions = usize::from(op == Op::Where);
        let common = self.common_type(&inputs[conditions..]);
        if let Some(special) = self.special_case(op, inputs, common)? {
            return Ok(special);
        }
        let [domain, result] = self.types(op, inputs, common).map(|dtype| self.available(dtype));
        if op.template(domain).is_none() {
            let name = |input: &Input| input.value().map_or("a number".into(), |value| value.dtype().to_string());
            let given = inputs.iter().map(name).collect::<Vec<_>>().join(" and ");
            let advice = if op == Op::Invert { "; the inverse of a matrix is inverse()" } else { "" };
            return Err(Error::argument(format!("{} is not defined for {given}{advice}", op.name())));
        }
        let mut operands = Operands::new();
        for (at, input) in inputs.iter().enumerate() {
            operands.push(input.operand(if at < conditions { DType::Bool } else { domain }, &shape)?);
        }
        let layout = Layout::dense(&shape);
        self.pending(Expression::new(Work::Map(op.into(), domain), shape, operands), result, layout)
    }

    /// A new value of `dtype`, even if that is the value's own type.
    pub(crate) fn cast(&self, value: &Value, dtype: DType) -> Result<Value> {
        self.check_converts(value.into(), dtype)?;
        self.step(Op::Copy, [dtype; 2], value.shape().into(), [value.operand(dtype)])
    }

    pub(crate) fn check_converts(&self, input: Input, dtype: DType) -> Result<()> {
        match input.value().map(Value::dtype) {
            Some(from) if from.is_complex() && !dtype.is_complex() && dtype != DType::Bool => {
                Err(Error::argument(format!("{from} as {dtype} would lose its imaginary part; take real() or abs()")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn copy(&self, value: &Value) -> Result<Value> {
        self.cast(value, value.dtype())
    }

    /// A value or a number as a value of that type and shape.
    pub(crate) fn spread(&self, input: Input, dtype: DType, shape: &[i64]) -> Result<Value> {
        match input {
            Input::Value(value) => self.with_type(value, dtype)?.broadcast(shape),
            Input::Number(number) => self.full(number, dtype, shape),
        }
    }

    /// The value itself if it has that type, and else a cast.
    pub(crate) fn with_type(&self, value: &Value, dtype: DType) -> Result<Value> {
        if value.dtype() == dtype { Ok(value.clone()) } else { self.cast(value, dtype) }
    }

    /// The real and the imaginary part of each element, along a new last axis.
    pub(crate) fn parts(&self, value: &Value) -> Result<Value> {
        let [real, imaginary] = [Op::Real, Op::Imaginary].map(|op| self.unary(op, &value.repeated_along(&[1])));
        self.choose(&self.positions(Layout::dense(&[2]))?, &imaginary?, &real?)
    }

    /// Applies a linear operation on reals to each part of a complex value.
    pub(crate) fn by_parts(&self, value: &Value, linear: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
        let (real, imaginary) = (self.unary(Op::Real, value)?, self.unary(Op::Imaginary, value)?);
        self.binary(Op::Complex, &linear(&real)?, &linear(&imaginary)?)
    }

    pub(crate) fn common_shape(&self, inputs: &[Input]) -> Result<Dims> {
        inputs.iter().filter_map(|input| input.value()).try_fold(Dims::new(), |shape, value| {
            if shape.is_empty() || shape[..] == *value.shape() {
                Ok(dims(value.shape()))
            } else {
                broadcast_shapes(&shape, value.shape())
            }
        })
    }

    pub(crate) fn common_type(&self, inputs: &[Input]) -> DType {
        self.available(Input::promoted(inputs))
    }

    /// The type that an operation works in, and that of its result.
    fn types(&self, op: Op, inputs: &[Input], common: DType) -> [DType; 2] {
        // Each array becomes a float by itself: int8 beside uint8 is float16, though their common type is int16.
        let float = || match common.is_inexact() || inputs.iter().any(|input| input.number().is_some()) {
            true => common.inexact(),
            false => inputs
                .iter()
                .filter_map(|input| input.value())
                .fold(DType::F16, |so_far, value| so_far.promote(value.dtype())),
        };
        match op.rule() {
            Rule::Numeric if common == DType::Bool => [DType::I8; 2],
            Rule::Quotient if !common.is_inexact() => [self.widest_float(); 2],
            Rule::Same | Rule::Numeric | Rule::Quotient | Rule::Internal => [common; 2],
            Rule::Float => [float(); 2],
            Rule::Test => [common, DType::Bool],
            Rule::Logic => [DType::Bool; 2],
            Rule::Real => [common, common.real()],
            Rule::FloatReal => [float(), float().real()],
            Rule::Complex => [common.promote(DType::F32), common.complex()],
        }
    }

    /// Where NumPy doesn't simply convert both sides to their common type.
    fn special_case(&self, op: Op, inputs: &[Input], common: DType) -> Result<Option<Value>> {
        match (op, inputs) {
            (Op::Power, &[Input::Value(base), Input::Number(exponent)]) => match exponent {
                Number::Integer(..0) if common.is_integer() => {
                    Err(Error::argument(format!("{common} can't be raised to the negative power {exponent}")))
                }
                Number::Integer(2) | Number::Float(2.0) => {
                    self.unary(Op::Square, &self.with_type(base, common)?).map(Some)
                }
                Number::Float(0.5) => self.unary(Op::Sqrt, &self.with_type(base, common)?).map(Some),
                _ => Ok(None),
            },
            (_, &[a, b]) if op.rule() == Rule::Test => match self.compare_integers(op, [a, b], common)? {
                None if !self.hardware.has_double => self.compare_as_doubles(op, [a, b]),
                compared => Ok(compared),
            },
            _ => Ok(None),
        }
    }

    /// Integers compare by their values, even where no integer type holds both sides.
    fn compare_integers(&self, op: Op, sides: [Input; 2], common: DType) -> Result<Option<Value>> {
        // The answer if the side at `low` is known to be the lesser.
        let answer = |low: usize| {
            Input::Number(Number::Bool(match op {
                Op::Less | Op::LessEqual => low == 0,
                Op::Greater | Op::GreaterEqual => low == 1,
                _ => op == Op::NotEqual,
            }))
        };
        for (at, other) in [(0, 1), (1, 0)] {
            match (sides[at], sides[other]) {
                (Input::Number(number @ Number::Integer(integer)), Input::Value(value)) if !number.fits(common) => {
                    let answer = answer(if integer < 0 { at } else { other });
                    return self.choose(value, answer, answer).map(Some);
                }
                (Input::Value(signed), Input::Value(unsigned))
                    if signed.dtype().kind() == Kind::Signed && unsigned.dtype() == DType::U64 =>
                {
                    let (converted, mut sides) = (self.cast(signed, DType::U64)?, sides);
                    sides[at] = Input::Value(&converted);
                    return self
                        .choose(&self.binary(Op::Less, signed, 0)?, answer(at), &self.apply(op, &sides)?)
                        .map(Some);
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
