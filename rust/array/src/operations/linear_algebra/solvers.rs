//! Linear systems, inverses, determinants and least squares.

use ferrogpu_device::libraries::Routine;
use ferrogpu_device::{Error, Result};

use super::decompositions::epsilon_of;
use super::factors::{Factors, SMALL_SIDE, matrix_shape, square_side};
use super::products::diagonals;
use crate::layout::{broadcast_shapes, ceil_div, checked_size};
use crate::{Arrays, DType, Number, Op, Value};

/// Determinants as `sign * exp(logAbsDet)`, which neither overflows nor vanishes.
pub struct Slogdet {
    /// 1 or -1, a complex number of magnitude 1, or 0 for a singular matrix.
    pub sign: Value,
    /// The natural logarithm of the magnitude, which is minus infinity for a singular matrix.
    pub log_abs_det: Value,
}

/// Matrices and their right sides, as matrices of one batch.
struct System {
    a: Value,
    b: Value,
    /// The type that NumPy gives the two together.
    given: DType,
    /// That of the solutions, in which a vector has no axis for its one column.
    shape: Vec<i64>,
}

impl System {
    fn of(name: &str, a: &Value, b: &Value) -> Result<Self> {
        let (batch, [rows, columns]) = matrix_shape(name, a.shape())?;
        let mismatch = || {
            let (a, b) = (a.shape(), b.shape());
            let advice = if b == &a[..a.len() - 1] { "; a batch of vectors needs expandDims(-1)" } else { "" };
            Error::argument(format!(
                "{name} can't pair matrices of shape {a:?} with right sides of shape {b:?}{advice}"
            ))
        };
        let sides = if b.rank() == 1 { b.with_new_axis(1) } else { b.clone() };
        let (other_batch, [height, count]) = matrix_shape(name, sides.shape()).map_err(|_| mismatch())?;
        let batch = broadcast_shapes(batch, other_batch).ok().filter(|_| height == rows).ok_or_else(mismatch)?;
        let whole = |own: &[i64]| Ok([&batch[..], own].concat()).and_then(|it| checked_size(&it).map(|_| it));
        Ok(Self {
            a: a.broadcast(&whole(&[rows, columns])?)?,
            b: sides.broadcast(&whole(&[rows, count])?)?,
            given: a.dtype().promote(b.dtype()),
            shape: whole(&[columns, count][..b.rank().min(2)])?,
        })
    }
}

impl Arrays<'_> {
    /// The solutions `x` of `this.matmul(x) = other`, for square matrices. `other` is one vector, or matrices whose batch
    /// broadcasts. This waits for the device, and throws if a matrix is singular.
    pub fn solve(&self, array: &Value, other: &Value) -> Result<Value> {
        square_side("solve", array)?;
        let System { a, b, given, shape } = System::of("solve", array, other)?;
        let dtype = self.mean_type(self.available(given)).computed();
        let [x, _, signs] = self.eliminate(&self.with_type(&a, dtype)?, &self.with_type(&b, dtype)?)?;
        self.unless_defective(self.result_for(given, self.reshaped(&x, &shape)?)?, &signs, SINGULAR)
    }

    /// As `solve`, for lower triangular matrices, or for `upper` ones, without factoring them. The other triangle is not read.
    pub fn solve_triangular(&self, array: &Value, other: &Value, upper: Option<bool>) -> Result<Value> {
        let (side, upper) = (square_side("solveTriangular", array)?, upper.unwrap_or(false));
        let System { a, b, given, shape } = System::of("solveTriangular", array, other)?;
        let (dtype, at) = (self.mean_type(self.available(given)).computed(), a.rank() - 2);
        let (a, b) = (self.with_type(&a, dtype)?, self.with_type(&b, dtype)?);
        let x = self.substitute(&a, &b, upper)?;
        let signs = if side == 0 {
            self.zeros(dtype, &[0])?
        } else {
            self.all(&a.view(diagonals(&a.layout, 0)), &[at as i32])?
        };
        self.unless_defective(self.result_for(given, self.reshaped(&x, &shape)?)?, &signs, SINGULAR)
    }

    /// Solves for the half of the unknowns that doesn't depend on the other, and then for that.
    fn substitute(&self, a: &Value, b: &Value, upper: bool) -> Result<Value> {
        let (at, side) = (a.rank() - 2, a.shape()[a.rank() - 1]);
        if side <= SMALL_SIDE {
            // Elimination finds nothing to do in an upper triangle, which a lower one becomes with both axes reversed.
            let turned =
                |x: &Value, axis| if upper || side == 0 { x.clone() } else { x.along(axis, side - 1, side, -1) };
            let [x, ..] = self.eliminate(&self.triu(&turned(&turned(a, at), at + 1), None)?, &turned(b, at))?;
            return Ok(turned(&x, at));
        }
        let half = ceil_div(side, 2 * SMALL_SIDE) * SMALL_SIDE;
        let [first, second] = if upper { [(half, side - half), (0, half)] } else { [(0, half), (half, side - half)] };
        let part = |x: &Value, axis, (start, count)| x.along(axis, start, count, 1);
        let block = |rows, columns| part(&part(a, at, rows), at + 1, columns);
        let known = self.substitute(&block(first, first), &part(b, at, first), upper)?;
        let rest = self.binary(Op::Subtract, &part(b, at, second), &self.matmul(&block(second, first), &known)?)?;
        let rest = self.substitute(&block(second, second), &rest, upper)?;
        self.concat(-2, &if upper { [rest, known] } else { [known, rest] })
    }

    /// The inverses of square matrices: NumPy's `linalg.inv`. This waits for the device, and throws if a matrix is singular.
    pub fn inverse(&self, array: &Value) -> Result<Value> {
        let [inverse, _, signs] = self.invert(array)?;
        self.unless_defective(self.result_for(array.dtype(), inverse)?, &signs, SINGULAR)
    }

    /// The determinants of square matrices.
    pub fn det(&self, array: &Value) -> Result<Value> {
        let [pivots, signs] = self.pivots("det", array)?;
        // The product of some of the pivots may be out of range though that of all isn't.
        let Slogdet { sign, log_abs_det } = self.signed_logarithm(&pivots, &signs)?;
        let rough = self.binary(Op::Multiply, &sign, &self.unary(Op::Exp, &log_abs_det)?)?;
        let product = self.binary(Op::Multiply, &self.product(&pivots, &[-1])?, &signs)?;
        let extent =
            self.sum(&self.unary(Op::Absolute, &self.unary(Op::Log, &self.unary(Op::Absolute, &pivots)?)?)?, &[-1])?;
        let least = if signs.dtype() == DType::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
        self.result_for(array.dtype(), self.choose(&self.binary(Op::Less, &extent, -least.ln())?, &product, &rough)?)
    }

    /// The signs of the determinants, and the logarithms of their magnitudes.
    pub fn slogdet(&self, array: &Value) -> Result<Slogdet> {
        let [pivots, signs] = self.pivots("slogdet", array)?;
        let Slogdet { sign, log_abs_det } = self.signed_logarithm(&pivots, &signs)?;
        let result = |value| self.result_for(array.dtype(), value);
        Ok(Slogdet { sign: result(sign)?, log_abs_det: result(log_abs_det)? })
    }

    /// Square matrices multiplied by themselves so many times. A negative power is that of the inverse.
    pub fn matrix_power(&self, array: &Value, exponent: i64) -> Result<Value> {
        let side = square_side("matrixPower", array)?;
        let (mut square, mut result) = (if exponent < 0 { self.inverse(array)? } else { array.clone() }, None);
        let bits = exponent.unsigned_abs();
        for bit in (0..64).take_while(|bit| bits >> bit > 0) {
            square = if bit > 0 { self.matmul(&square, &square)? } else { square };
            if bits >> bit & 1 == 1 {
                result = Some(result.map_or_else(|| Ok(square.clone()), |result| self.matmul(&result, &square))?);
            }
        }
        let unit = || self.eye(array.dtype(), side, None, None)?.broadcast(array.shape());
        self.row_major(result.map_or_else(unit, Ok)?)
    }

    /// The `x` that brings `this.matmul(x)` nearest to `other`, and the shortest if there are several. The shapes are as for
    /// `solve`, but the matrices may be tall or wide. As in NumPy, it is computed in float64, and singular values count as
    /// zero up to `rcond` times the largest. By default that is the longer side times the epsilon of float64. A
    /// device without float64 computes in float32, and takes the shorter side times the epsilon of that.
    pub fn lstsq(&self, array: &Value, other: &Value, rcond: Option<f64>) -> Result<Value> {
        let System { a, b, given, shape } = System::of("lstsq", array, other)?;
        let (dtype, [rows, columns]) = (self.mean_type(self.available(given)), matrix_shape("lstsq", a.shape())?.1);
        let wide = dtype.promote(self.widest_float());
        // Without float64, a share that grew with the rows would drop most singular values of a long fit.
        let least = rows.min(columns) as f64 * epsilon_of(wide);
        let rcond = rcond.unwrap_or(least.max(rows.max(columns) as f64 * f64::EPSILON));
        if rcond.is_nan() || rcond < 0.0 {
            return Err(Error::argument(format!("rcond must be 0 or more, not {rcond}")));
        }
        let (a, b) = (self.with_type(&a, wide)?, self.with_type(&b, wide)?);
        let finished = |x: Value| self.row_major(self.with_type(&self.reshaped(&x, &shape)?, dtype)?);
        if rows >= columns && a.size() > 0 && self.loop_id() == 0 {
            let [x, is_accurate] = self.solve_normal_equations(&a, &b, rcond, dtype == wide)?;
            let [x, is_accurate] = self.computed([finished(x)?, is_accurate])?;
            if matches!(self.numbers(&is_accurate)?[0], Number::Bool(true)) {
                return Ok(x);
            }
        }
        let [left, right] = self.pseudo_inverse_factors("lstsq", &a, Some(rcond.into()))?;
        finished(self.matmul(&left, &self.matmul(&right, &b)?)?)
    }

    /// The least squares by `a* a x = a* b`, which takes a fraction of an SVD's time, but squares the condition number. The
    /// second result says whether that has cost at most half of the digits, and no singular value is as small as `rcond`. A
    /// result that `needs_all_digits` gets the other half by solving again for its residual.
    fn solve_normal_equations(&self, a: &Value, b: &Value, rcond: f64, needs_all_digits: bool) -> Result<[Value; 2]> {
        let (adjoint, last) = (self.adjoint(a)?, a.rank() - 1);
        let gram = self.matmul(&adjoint, a)?;
        let diagonal = |matrices: &Value| self.unary(Op::Absolute, &matrices.view(diagonals(&matrices.layout, 0)));
        // Columns of very different lengths do no harm once all are scaled to 1.
        let squares = diagonal(&gram)?;
        let lengths = self.unary(Op::Sqrt, &squares)?;
        let scales = self.binary(Op::Multiply, &lengths.with_new_axis(last), &lengths.with_new_axis(last - 1))?;
        let [scaled_inverse, _, signs] = self.invert(&self.binary(Op::Divide, &gram, &scales)?)?;
        let inverse = self.binary(Op::Divide, &scaled_inverse, &scales)?;
        let fit = |b: &Value| self.matmul(&inverse, &self.matmul(&adjoint, b)?);
        let mut x = fit(b)?;
        for _ in 0..if needs_all_digits { 2 } else { 0 } {
            x = self.binary(Op::Add, &x, &fit(&self.binary(Op::Subtract, b, &self.matmul(a, &x)?)?)?)?;
        }

        // The trace of a positive definite matrix bounds its largest eigenvalue. NaN fails both tests.
        let trace = |matrices: &Value| self.sum(&diagonal(matrices)?, &[-1]);
        let keeps_digits = self.binary(Op::Less, &trace(&scaled_inverse)?, epsilon_of(a.dtype()).powf(-0.5))?;
        let condition = self.binary(Op::Multiply, &trace(&gram)?, &trace(&inverse)?)?;
        let keeps_rank = self.binary(Op::Less, &condition, rcond.powi(-2))?;
        let are_accurate = self.choose(&signs, &self.binary(Op::And, &keeps_digits, &keeps_rank)?, &signs)?;
        Ok([x, self.all(&are_accurate, &[])?])
    }

    fn eliminate(&self, a: &Value, b: &Value) -> Result<Factors> {
        let ((batch, [rows, count]), at) = (matrix_shape("solve", b.shape())?, b.rank() - 2);
        if rows > SMALL_SIDE || count <= SMALL_SIDE {
            return self.factor(Routine::Solve, a, Some(b), count);
        }
        // Blocks of a small matrix's many right sides become a batch, so that many teams share them.
        let (blocks, shape) = (ceil_div(count, SMALL_SIDE), |own: &[i64]| [batch, own].concat());
        let padding = self.zeros(b.dtype(), &shape(&[rows, blocks * SMALL_SIDE - count]))?;
        let b = self.reshaped(&self.concat(-1, &[b.clone(), padding])?, &shape(&[rows, blocks, SMALL_SIDE]))?;
        let a = a.with_new_axis(at).broadcast(&shape(&[blocks, rows, rows]))?;
        let [x, pivots, signs] = self.factor(Routine::Solve, &a, Some(&b.move_axis(at + 1, at)), SMALL_SIDE)?;
        let x = self.reshaped(&x.move_axis(at, at + 1), &shape(&[rows, blocks * SMALL_SIDE]))?;
        let first = |all: Value, own| self.reshaped(&all.along(at, 0, 1, 1), &shape(own));
        Ok([x.along(at + 1, 0, count, 1), first(pivots, &[rows])?, first(signs, &[])?])
    }

    fn invert(&self, array: &Value) -> Result<Factors> {
        let (side, array) = (square_side("inverse", array)?, self.solvable(array)?);
        self.eliminate(&array, &self.eye(array.dtype(), side, None, None)?.broadcast(array.shape())?)
    }

    /// The determinant is the product of the pivots and the sign.
    fn pivots(&self, name: &str, array: &Value) -> Result<[Value; 2]> {
        square_side(name, array)?;
        self.factor(Routine::Solve, array, None, 0).map(|[_, pivots, signs]| [pivots, signs])
    }

    fn signed_logarithm(&self, pivots: &Value, signs: &Value) -> Result<Slogdet> {
        let sign = self.binary(Op::Multiply, &self.product(&self.unary(Op::Sign, pivots)?, &[-1])?, signs)?;
        let log_abs_det = self.sum(&self.unary(Op::Log, &self.unary(Op::Absolute, pivots)?)?, &[-1])?;
        Ok(Slogdet {
            sign: self.choose(signs, &sign, 0)?,
            log_abs_det: self.choose(signs, &log_abs_det, f64::NEG_INFINITY)?,
        })
    }
}

const SINGULAR: &str = "singular; lstsq and pinv take such matrices";
