//! The element-wise operations that are more than a row of the table.

use ferrogpu_device::{Error, Result};

use crate::{Arrays, Context, DType, Detached, Graph, Input, Number, Op, Value};

const PART_REFUSAL: &str = "real() and imag() give new arrays, so a write would not reach the array that this came from. \
    Write that one with assign(arrays.complex(real, imaginary)), or write a copy() of this one";

impl Graph<'_> {
    /// A new array of another type. Integers wrap, and floats become integers by rounding towards zero. Complex numbers
    /// don't become real ones: take `real()`.
    pub fn astype(&self, array: &Value, dtype: DType) -> Result<Value> {
        self.cast(array, dtype)
    }

    /// The number less each element.
    pub fn reverse_minus(&self, array: &Value, left: Number) -> Result<Value> {
        self.binary(Op::Subtract, Input::Number(left), array)
    }

    /// The number divided by each element.
    pub fn reverse_div(&self, array: &Value, left: Number) -> Result<Value> {
        self.binary(Op::Divide, Input::Number(left), array)
    }

    /// 1 divided by each element, which gives floats even for integers.
    pub fn reciprocal(&self, array: &Value) -> Result<Value> {
        self.binary(Op::Divide, 1, array)
    }

    /// The remainders of the number divided by each element.
    pub fn reverse_rem(&self, array: &Value, left: Number) -> Result<Value> {
        self.binary(Op::Remainder, Input::Number(left), array)
    }

    /// The number to the power of each element.
    pub fn reverse_pow(&self, array: &Value, left: Number) -> Result<Value> {
        self.binary(Op::Power, Input::Number(left), array)
    }

    /// One choice where this is true or not zero, and the other elsewhere: arrays or numbers.
    #[doc(alias = "where")]
    pub fn where_true(&self, array: &Value, if_true: Input, if_false: Input) -> Result<Value> {
        self.choose(array, if_true, if_false)
    }

    /// The elements moved into a range, whose ends are arrays or numbers. NaN stays NaN.
    pub fn clip(&self, array: &Value, least: Input, greatest: Input) -> Result<Value> {
        self.binary(Op::Minimum, &self.binary(Op::Maximum, array, least)?, greatest)
    }

    /// Complex numbers from their parts, each an array or a number. At least one is an array.
    pub fn complex(&self, real: Input, imaginary: Input) -> Result<Value> {
        if real.value().or(imaginary.value()).is_none() {
            return Err(Error::argument("at least one operand must be an array"));
        }
        self.apply(Op::Complex, &[real, imaginary])
    }

    /// The real parts. They are no view, and so refuse writes.
    pub fn real(&self, array: &Value) -> Result<Detached> {
        Ok(Detached(self.unary(Op::Real, array)?, PART_REFUSAL))
    }

    /// The imaginary parts. They are no view, and so refuse writes.
    pub fn imag(&self, array: &Value) -> Result<Detached> {
        Ok(Detached(self.unary(Op::Imaginary, array)?, PART_REFUSAL))
    }
}

impl Arrays<'_> {
    /// A new, contiguous array with these elements.
    #[doc(alias = "copy")]
    pub fn independent_copy(&self, array: &Value) -> Result<Value> {
        self.extract(self.copy(array)?, array)
    }

    /// Computes elements that have been taken from `whole` at once if they are few, so that they don't hold on to it.
    pub(crate) fn extract(&self, elements: Value, whole: &Value) -> Result<Value> {
        if 2 * elements.size() > whole.node.length || !matches!(self.context, Context::Plain) {
            return Ok(elements);
        }
        self.computed([elements]).map(|[elements]| elements)
    }
}
