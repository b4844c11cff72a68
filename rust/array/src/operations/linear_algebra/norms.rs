//! The sizes of vectors and of matrices.

use ferrogpu_device::{Error, Result};

use super::factors::matrix_shape;
use crate::layout::axes_in;
use crate::{Arrays, Graph, Op, Value};

/// A way to measure a matrix: NumPy's `ord`.
#[derive(Clone, Copy)]
pub enum MatrixNorm {
    /// The root of the sum of all squared magnitudes.
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// The greatest sum of a column's magnitudes.
    One,
    /// The least sum of a column's magnitudes.
    MinusOne,
    /// The greatest singular value.
    Two,
    /// The least singular value.
    MinusTwo,
    /// The greatest sum of a row's magnitudes.
    Infinity,
    /// The least sum of a row's magnitudes.
    MinusInfinity,
}

impl Graph<'_> {
    /// The norms along some axes, or along all. The order is 2 by default, which gives lengths. 0 counts the elements that
    /// are not zero, and the infinities give the greatest and the least magnitude.
    pub fn vector_norm(
        &self,
        array: &Value,
        axes: &[i32],
        order: Option<f64>,
        keep_dims: Option<bool>,
    ) -> Result<Value> {
        let norms = self.result_for(array.dtype(), self.norms(array, axes, order.unwrap_or(2.0))?)?;
        if !keep_dims.unwrap_or(false) {
            return Ok(norms);
        }
        let axes = axes_in(axes, array.rank())?;
        let length = |axis| if axes.is_empty() || axes.contains(&axis) { 1 } else { array.shape()[axis] };
        self.reshaped(&norms, &Vec::from_iter((0..array.rank()).map(length)))
    }

    fn norms(&self, array: &Value, axes: &[i32], order: f64) -> Result<Value> {
        let sizes = self.unary(Op::Absolute, &self.solvable(array)?)?;
        match order {
            _ if order.is_nan() => Err(Error::argument("the order of a norm can't be NaN")),
            0.0 => self.sum(&self.cast(&self.binary(Op::NotEqual, &sizes, 0)?, sizes.dtype())?, axes),
            f64::INFINITY if array.size() > 0 => self.max(&sizes, axes),
            1.0 | f64::INFINITY => self.sum(&sizes, axes),
            f64::NEG_INFINITY => self.min(&sizes, axes),
            _ => self.binary(Op::Power, &self.sum(&self.binary(Op::Power, &sizes, order)?, axes)?, 1.0 / order),
        }
    }
}

impl Arrays<'_> {
    /// The norm of each matrix, which is Frobenius's by default.
    pub fn matrix_norm(&self, array: &Value, order: Option<MatrixNorm>, keep_dims: Option<bool>) -> Result<Value> {
        matrix_shape("matrixNorm", array.shape())?;
        let (sums, values) = (|axis| self.norms(array, &[axis], 1.0), || self.singular_values("matrixNorm", array));
        let norms = match order.unwrap_or(MatrixNorm::Frobenius) {
            MatrixNorm::Frobenius => self.norms(array, &[-2, -1], 2.0),
            MatrixNorm::Nuclear => self.sum(&values()?, &[-1]),
            MatrixNorm::One => self.norms(&sums(-2)?, &[-1], f64::INFINITY),
            MatrixNorm::MinusOne => self.min(&sums(-2)?, &[-1]),
            MatrixNorm::Two => self.norms(&values()?, &[-1], f64::INFINITY),
            MatrixNorm::MinusTwo => self.min(&values()?, &[-1]),
            MatrixNorm::Infinity => self.norms(&sums(-1)?, &[-1], f64::INFINITY),
            MatrixNorm::MinusInfinity => self.min(&sums(-1)?, &[-1]),
        }?;
        self.result_for(array.dtype(), if keep_dims.unwrap_or(false) { norms.repeated_along(&[1, 1]) } else { norms })
    }
}
