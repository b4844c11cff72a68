//! Diagonals, and the products of vectors.

use ferrogpu_device::{Error, Result};

use super::factors::{matrix_shape, transposed};
use crate::layout::{Layout, axis_in};
use crate::{Array, DType, Graph, Op, Value};

/// The diagonal of each matrix that lies so far above the main one.
pub(super) fn diagonals(matrices: &Layout, offset: i64) -> Layout {
    let mut axes: Vec<_> = matrices.axes().collect();
    let [(columns, across), (rows, down)] = [(); 2].map(|()| axes.pop().unwrap_or_default());
    let (top, left) = (offset.saturating_neg().max(0), offset.max(0));
    let length = (rows - top).min(columns - left).max(0);
    axes.push((length, down + across));
    Layout::of(axes, matrices.offset + if length > 0 { top * down + left * across } else { 0 })
}

impl Array {
    /// A view of each matrix's diagonal, or of the one that lies `offset` above it.
    pub fn diagonal(&self, offset: Option<i64>) -> Result<Self> {
        matrix_shape("diagonal", self.shape())?;
        Ok(self.view(diagonals(&self.layout, offset.unwrap_or(0))))
    }
}

impl Graph<'_> {
    /// The sum of each matrix's `diagonal`, in the type that `sum` gives unless another is named.
    pub fn trace(&self, array: &Value, offset: Option<i64>, dtype: Option<DType>) -> Result<Value> {
        matrix_shape("trace", array.shape())?;
        let diagonals = array.view(diagonals(&array.layout, offset.unwrap_or(0)));
        let sums = self.sum(&self.with_type(&diagonals, dtype.unwrap_or(array.dtype()))?, &[-1])?;
        self.with_type(&sums, dtype.unwrap_or(sums.dtype()))
    }

    /// The matrix of the products of each element of this vector with each of the other.
    pub fn outer(&self, array: &Value, other: &Value) -> Result<Value> {
        if array.rank() != 1 || other.rank() != 1 {
            let (a, b) = (array.shape(), other.shape());
            return Err(Error::argument(format!("outer needs two vectors, not the shapes {a:?} and {b:?}")));
        }
        self.binary(Op::Multiply, &array.with_new_axis(1), other)
    }

    /// The dot products along an axis, the last by default, with this array conjugated. The other axes broadcast.
    pub fn vecdot(&self, array: &Value, other: &Value, axis: Option<i32>) -> Result<Value> {
        let ([a, b], _) = vectors("vecdot", [array, other], axis.unwrap_or(-1))?;
        let dtype = self.available(a.dtype().promote(b.dtype()));
        let terms = self.binary(Op::Multiply, &self.with_type(&self.conjugates(&a)?, dtype.computed())?, &b)?;
        self.with_type(&self.sum(&terms, &[-1])?, dtype)
    }

    /// The cross products of vectors of length 3 along an axis, the last by default. The other axes broadcast.
    pub fn cross(&self, array: &Value, other: &Value, axis: Option<i32>) -> Result<Value> {
        let axis = axis.unwrap_or(-1);
        let (sides, length) = vectors("cross", [array, other], axis)?;
        if length != 3 {
            return Err(Error::argument(format!("cross needs vectors of length 3, not {length}")));
        }
        let part = |side: usize, at: i64| sides[side].along(sides[side].rank() - 1, at % 3, 1, 1);
        let term = |i, j| self.binary(Op::Multiply, &part(0, i), &part(1, j));
        let parts = (0..3).map(|at| self.binary(Op::Subtract, &term(at + 1, at + 2)?, &term(at + 2, at + 1)?));
        let products = self.concat(-1, &parts.collect::<Result<Vec<_>>>()?)?;
        self.row_major(products.move_axis(products.rank() - 1, axis_in(axis, products.rank())?))
    }

    /// The covariance matrix of the rows, or of the columns if `rowsAreVariables` is false. `ddof` is taken off the number
    /// of observations that it divides by, and is 1 by default. One vector gives its variance.
    pub fn cov(&self, array: &Value, rows_are_variables: Option<bool>, ddof: Option<i64>) -> Result<Value> {
        let x = self.solvable(array)?;
        let x = match x.rank() {
            0 => return Err(Error::argument("cov needs a vector or matrices, and the array has no axes")),
            1 => x.with_new_axis(0),
            _ if rows_are_variables.unwrap_or(true) => x,
            _ => transposed(&x),
        };
        // The step follows the order of the elements in memory, and the product takes either.
        let (last, means) = (x.rank() - 1, self.mean(&x, &[-1])?.repeated_along(&[1]));
        let centred = match x.layout.strides[last].abs() > x.layout.strides[last - 1].abs() {
            true => transposed(&self.binary(Op::Subtract, &transposed(&x), &transposed(&means))?),
            false => self.binary(Op::Subtract, &x, &means)?,
        };
        let count = x.shape()[last].saturating_sub(ddof.unwrap_or(1)).max(0) as f64;
        let covariances = self.binary(Op::Divide, &self.matmul(&centred, &self.adjoint(&centred)?)?, count)?;
        self.result_for(array.dtype(), if array.rank() == 1 { self.reshaped(&covariances, &[])? } else { covariances })
    }
}

/// Both sides with that axis last, and its length, which doesn't broadcast.
fn vectors(name: &str, sides: [&Value; 2], axis: i32) -> Result<([Value; 2], i64)> {
    let [a, b] = sides.map(|side| axis_in(axis, side.rank()).map(|axis| side.move_axis(axis, side.rank() - 1)));
    let (a, b) = (a?, b?);
    let [length, other] = [&a, &b].map(|side| side.shape()[side.rank() - 1]);
    if length != other {
        let [a, b] = sides.map(Value::shape);
        return Err(Error::argument(format!(
            "{name} needs one length along axis {axis}, not the shapes {a:?} and {b:?}"
        )));
    }
    Ok(([a, b], length))
}
