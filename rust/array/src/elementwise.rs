//! Element-wise steps: promotion of types and broadcasting of shapes. Nothing is computed here.

use ferrogpu_device::{Error, Result};

use crate::dtype::Kind;
use crate::graph::{Function, Operand, Operands};
use crate::layout::{Dims, broadcast_shapes};
use crate::operation::Rule;
use crate::{Array, Arrays, DType, Number, Op};

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Array(&'a Array),
    Number(Number),
}

impl<'a> From<&'a Array> for Input<'a> {
    fn from(array: &'a Array) -> Self {
        Self::Array(array)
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
    pub(crate) fn array(self) -> Option<&'a Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    pub(crate) fn number(self) -> Option<Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// This as an operand of a step of that shape, converted to `dtype`.
    pub(crate) fn operand(self, dtype: DType, shape: &[i64]) -> Result<Operand> {
        match self {
            Self::Array(array) => Ok(Operand::Elements(array.node(), array.layout.broadcast(shape)?, dtype)),
            Self::Number(number) => number.check_fits(dtype).map(|()| Operand::Number(number, dtype)),
        }
    }
}

impl Arrays<'_> {
    pub(crate) fn unary(&self, op: Op, a: &Array) -> Result<Array> {
        self.apply(op, &[a.into()])
    }

    pub(crate) fn binary<'i>(&self, op: Op, a: impl Into<Input<'i>>, b: impl Into<Input<'i>>) -> Result<Array> {
        self.apply(op, &[a.into(), b.into()])
    }

    pub(crate) fn choose<'i>(
        &self,
        mask: &'i Array,
        a: impl Into<Input<'i>>,
        b: impl Into<Input<'i>>,
    ) -> Result<Array> {
        self.apply(Op::Where, &[mask.into(), a.into(), b.into()])
    }

    pub fn apply(&self, op: Op, inputs: &[Input]) -> Result<Array> {
        if inputs.len() != op.arity() {
            return Err(Error::argument(format!("{} takes {} operands, not {}", op.name(), op.arity(), inputs.len())));
        }
        let shape = self.common_shape(inputs)?;
        let conditions = usize::from(op == Op::Where);
        let common = self.common_type(&inputs[conditions..]);
        if let Some(special) = self.special_case(op, inputs, common)? {
            return Ok(special);
        }
        let [domain, result] = self.types(op, inputs, common);
        if op.template(domain).is_none() {
            let name = |input: &Input| input.array().map_or("a number".into(), |array| array.dtype().to_string());
            let given = inputs.iter().map(name).collect::<Vec<_>>().join(" and ");
            return Err(Error::argument(format!("{} is not defined for {given}", op.name())));
        }
        let mut operands = Operands::new();
        for (at, input) in inputs.iter().enumerate() {
            operands.push(input.operand(if at < conditions { DType::Bool } else { domain }, &shape)?);
        }
        self.pending(op, [domain, result], shape, operands)
    }

    /// An array for one step, whose operands have been converted and broadcast.
    pub(crate) fn pending(&self, op: Op, types: [DType; 2], shape: Dims, operands: Operands) -> Result<Array> {
        Ok(Array::of(self.step(Function::Builtin(op), types, shape.clone(), operands)?, &shape))
    }

    /// A new array of `dtype`, even if that is the array's own type.
    pub fn cast(&self, array: &Array, dtype: DType) -> Result<Array> {
        self.check_converts(array, dtype)?;
        self.pending(Op::Copy, [dtype; 2], array.shape().into(), Operands::from_iter([array.operand(dtype)]))
    }

    pub(crate) fn check_converts(&self, array: &Array, dtype: DType) -> Result<()> {
        let from = array.dtype();
        if from.is_complex() && !dtype.is_complex() && dtype != DType::Bool {
            return Err(Error::argument(format!(
                "{from} as {dtype} would lose its imaginary part; take real() or abs()"
            )));
        }
        self.check_owns(array)
    }

    pub fn copy(&self, array: &Array) -> Result<Array> {
        self.cast(array, array.dtype())
    }

    /// The array itself if it has that type, and else a cast.
    pub(crate) fn with_type(&self, array: &Array, dtype: DType) -> Result<Array> {
        if array.dtype() == dtype { Ok(array.clone()) } else { self.cast(array, dtype) }
    }

    /// Applies a linear operation on reals to each part of a complex array.
    pub(crate) fn by_parts(&self, array: &Array, linear: impl Fn(&Array) -> Result<Array>) -> Result<Array> {
        self.will_reread(array);
        let (real, imaginary) = (self.unary(Op::Real, array)?, self.unary(Op::Imaginary, array)?);
        self.binary(Op::Complex, &linear(&real)?, &linear(&imaginary)?)
    }

    pub(crate) fn common_shape(&self, inputs: &[Input]) -> Result<Dims> {
        inputs.iter().filter_map(|input| input.array()).try_fold(Dims::new(), |shape, array| {
            self.check_owns(array)?;
            if shape.is_empty() { Ok(Dims::from_slice(array.shape())) } else { broadcast_shapes(&shape, array.shape()) }
        })
    }

    pub(crate) fn common_type(&self, inputs: &[Input]) -> DType {
        let strong =
            inputs.iter().filter_map(|input| input.array()).map(Array::dtype).fold(DType::Bool, DType::promote);
        let numbers = inputs.iter().filter_map(|input| input.number());
        numbers.fold(strong, |dtype, number| number.beside(dtype, self.widest_float()))
    }

    /// The type that an operation works in, and that of its result.
    fn types(&self, op: Op, inputs: &[Input], common: DType) -> [DType; 2] {
        // Each array becomes a float by itself: int8 beside uint8 is float16, though their common type is int16.
        let float = || match common.is_inexact() || inputs.iter().any(|input| input.number().is_some()) {
            true => common.inexact(),
            false => inputs
                .iter()
                .filter_map(|input| input.array())
                .fold(DType::F16, |so_far, array| so_far.promote(array.dtype())),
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
    fn special_case(&self, op: Op, inputs: &[Input], common: DType) -> Result<Option<Array>> {
        match (op, inputs) {
            (Op::Power, &[Input::Array(base), Input::Number(exponent)]) => match exponent {
                Number::Integer(..0) if common.is_integer() => {
                    Err(Error::argument(format!("{common} can't be raised to the negative power {exponent}")))
                }
                Number::Integer(2) | Number::Float(2.0) => {
                    self.unary(Op::Square, &self.with_type(base, common)?).map(Some)
                }
                Number::Float(0.5) => self.unary(Op::Sqrt, &self.with_type(base, common)?).map(Some),
                _ => Ok(None),
            },
            (_, &[a, b]) if op.rule() == Rule::Test => self.compare_integers(op, [a, b], common),
            _ => Ok(None),
        }
    }

    /// Integers compare by their values, even where no integer type holds both sides.
    fn compare_integers(&self, op: Op, sides: [Input; 2], common: DType) -> Result<Option<Array>> {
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
                (Input::Number(number @ Number::Integer(value)), Input::Array(array)) if !number.fits(common) => {
                    let answer = answer(if value < 0 { at } else { other });
                    return self.choose(array, answer, answer).map(Some);
                }
                (Input::Array(signed), Input::Array(unsigned))
                    if signed.dtype().kind() == Kind::Signed && unsigned.dtype() == DType::U64 =>
                {
                    let (converted, mut sides) = (self.cast(signed, DType::U64)?, sides);
                    sides[at] = Input::Array(&converted);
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
