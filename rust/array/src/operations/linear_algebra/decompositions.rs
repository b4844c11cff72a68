//! Matrices as products of simpler ones, and what follows from their singular values.

use ferrogpu_device::Result;
use ferrogpu_device::libraries::Routine;

use super::factors::{matrix_shape, square_side, transposed};
use crate::{Arrays, DType, Input, Op, Value};

/// The eigendecompositions of symmetric or Hermitian matrices.
pub struct Eigh {
    /// The real eigenvalues, in ascending order.
    pub eigenvalues: Value,
    /// Matrices whose columns are the orthonormal eigenvectors, in that order.
    pub eigenvectors: Value,
}

/// The factors whose matrix product `q r` is the matrix.
pub struct Qr {
    /// The factor with orthonormal columns.
    pub q: Value,
    /// The upper triangular factor.
    pub r: Value,
}

/// The singular value decompositions `u diag(s) vh`.
pub struct Svd {
    /// The left singular vectors, as columns.
    pub u: Value,
    /// The singular values, in descending order.
    pub s: Value,
    /// The conjugates of the right singular vectors, as rows.
    pub vh: Value,
}

/// The distance from 1 to the next number of a float, or of a complex number's parts.
pub(super) fn epsilon_of(dtype: DType) -> f64 {
    if dtype.real() == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

impl Arrays<'_> {
    /// The lower triangular factors `l` of positive definite matrices `l l*`, of which only the lower triangle is read. With
    /// `upper`, both are the upper one. This waits for the device, and throws if a matrix is not positive definite.
    pub fn cholesky(&self, array: &Value, upper: Option<bool>) -> Result<Value> {
        let (side, upper) = (square_side("cholesky", array)?, upper.unwrap_or(false));
        let turned = |matrices: &Value| if upper { transposed(matrices) } else { matrices.clone() };
        let [lower, _, signs] = self.factor(Routine::Cholesky, &turned(array), None, side)?;
        self.unless_defective(self.result_for(array.dtype(), turned(&lower))?, &signs, "not positive definite")
    }

    /// The eigenvalues and eigenvectors of symmetric or Hermitian matrices, of which only the lower triangle is read.
    pub fn eigh(&self, array: &Value) -> Result<Eigh> {
        let [vectors, values, _] = self.factor(Routine::Eigh, array, None, square_side("eigh", array)?)?;
        let result = |value| self.result_for(array.dtype(), value);
        Ok(Eigh { eigenvalues: result(values)?, eigenvectors: result(vectors)? })
    }

    /// The eigenvalues that `eigh` gives, without the vectors.
    pub fn eigvalsh(&self, array: &Value) -> Result<Value> {
        square_side("eigvalsh", array)?;
        let [_, values, _] = self.factor(Routine::Eigh, array, None, 0)?;
        self.result_for(array.dtype(), values)
    }

    /// The QR decompositions. `q` has no more columns than the matrix, unless it is to be `complete`, and so square.
    pub fn qr(&self, array: &Value, complete: Option<bool>) -> Result<Qr> {
        let [rows, columns] = matrix_shape("qr", array.shape())?.1;
        let [q, r, _] =
            self.factor(Routine::Qr, array, None, if complete.unwrap_or(false) { rows } else { rows.min(columns) })?;
        Ok(Qr { q: self.result_for(array.dtype(), q)?, r: self.result_for(array.dtype(), r)? })
    }

    /// The singular value decompositions. `u` and `vh` are square, unless `fullMatrices` is false. Then they have one
    /// vector for each singular value, which takes far less time and memory for a tall or a wide matrix.
    pub fn svd(&self, array: &Value, full_matrices: Option<bool>) -> Result<Svd> {
        let Svd { u, s, vh } = self.singular_vectors("svd", array, full_matrices.unwrap_or(true))?;
        let result = |value| self.result_for(array.dtype(), value);
        Ok(Svd { u: result(u)?, s: result(s)?, vh: result(vh)? })
    }

    /// The singular values, in descending order.
    pub fn svdvals(&self, array: &Value) -> Result<Value> {
        self.result_for(array.dtype(), self.singular_values("svdvals", array)?)
    }

    /// How many singular values exceed `rtol` times the largest. That is a number, or an array with one for each matrix. By
    /// default it is the longer side times the epsilon of the type that is computed in.
    pub fn matrix_rank(&self, array: &Value, rtol: Option<Input>) -> Result<Value> {
        self.sum(&self.are_significant(array, &self.singular_values("matrixRank", array)?, rtol)?, &[-1])
    }

    /// The pseudo-inverses, in which singular values count as zero if `matrixRank` leaves them out.
    pub fn pinv(&self, array: &Value, rtol: Option<Input>) -> Result<Value> {
        let [left, right] = self.pseudo_inverse_factors("pinv", array, rtol)?;
        self.result_for(array.dtype(), self.matmul(&left, &right)?)
    }

    /// Two matrices whose product is the pseudo-inverse.
    pub(super) fn pseudo_inverse_factors(&self, name: &str, array: &Value, rtol: Option<Input>) -> Result<[Value; 2]> {
        let Svd { u, s, vh } = self.singular_vectors(name, array, false)?;
        let inverses = self.choose(&self.are_significant(array, &s, rtol)?, &self.binary(Op::Divide, 1, &s)?, 0)?;
        let inverses = inverses.with_new_axis(inverses.rank() - 1);
        Ok([self.binary(Op::Multiply, &self.adjoint(&vh)?, &inverses)?, self.adjoint(&u)?])
    }

    fn are_significant(&self, array: &Value, values: &Value, rtol: Option<Input>) -> Result<Value> {
        let ((batch, [rows, columns]), last) = (matrix_shape("rtol", array.shape())?, values.rank() - 1);
        let rtol = rtol.unwrap_or((rows.max(columns) as f64 * epsilon_of(values.dtype())).into());
        let rtol = self.spread(rtol, values.dtype(), batch)?.with_new_axis(last);
        let largest = values.along(last, 0, rows.min(columns).min(1), 1);
        self.binary(Op::Greater, values, &self.binary(Op::Multiply, &largest, &rtol)?)
    }

    pub(super) fn singular_values(&self, name: &str, array: &Value) -> Result<Value> {
        let [rows, columns] = matrix_shape(name, array.shape())?.1;
        let tall = if rows < columns { transposed(array) } else { array.clone() };
        let square = if rows == columns { tall } else { self.factor(Routine::Qr, &tall, None, 0)?[1].clone() };
        self.factor(Routine::Svd, &square, None, 0).map(|[_, values, _]| values)
    }

    fn singular_vectors(&self, name: &str, array: &Value, are_full: bool) -> Result<Svd> {
        let ([rows, columns], last) = (matrix_shape(name, array.shape())?.1, array.rank() - 1);
        if rows < columns {
            let Svd { u, s, vh } = self.singular_vectors(name, &transposed(array), are_full)?;
            return Ok(Svd { u: transposed(&vh), s, vh: transposed(&u) });
        }
        if rows == columns {
            return self.factor(Routine::Svd, array, None, rows).map(|[u, s, vh]| Svd { u, s, vh });
        }
        let [q, r, _] = self.factor(Routine::Qr, array, None, if are_full { rows } else { columns })?;
        let Svd { u, s, vh } = self.singular_vectors(name, &r.along(last - 1, 0, columns, 1), false)?;
        let u = self.matmul(&q.along(last, 0, columns, 1), &u)?;
        let u = if are_full { self.concat(-1, &[u, q.along(last, columns, rows - columns, 1)])? } else { u };
        Ok(Svd { u, s, vh })
    }
}
