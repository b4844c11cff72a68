//! The factorizations that all solvers are made of, and who does them: a kernel of ours, a vendor's library or the host.

use std::sync::Arc;

use ferrogpu_device::libraries::{Factorization, Routine};
use ferrogpu_device::{Error, Result};

use super::small_factors::SmallFactors;
use crate::check::Check;
use crate::layout::{Layout, checked_size};
use crate::{Arrays, DType, Graph, Number, Op, Value};

/// One group factors a matrix with this side in the time that a library takes for any. In a batch, many groups work at once.
pub(super) const SMALL_SIDE: i64 = 64;

/// One group would take seconds for a matrix with a longer side, and a display's driver may then end the kernel.
const LONGEST_SIDE_OF_KERNEL: i64 = 512;

/// A factorization's results, each with the axes of the batch before those below. `extra` is [`Factorization::extra`].
///
/// | routine | first | second | third |
/// | --- | --- | --- | --- |
/// | `Solve` | the solutions | the pivots | the sign of the rows' permutation, or 0 if the matrix is singular |
/// | `Cholesky` | the lower factor | | 1, or 0 if the matrix is not positive definite |
/// | `Qr` | `extra` columns of Q | R | |
/// | `Eigh` | the eigenvectors | the eigenvalues | |
/// | `Svd` | U | the singular values | V* |
pub(super) type Factors = [Value; 3];

/// The type and the shape of each of one matrix's [`Factors`].
pub(super) fn factor_types(job: &Factorization, dtype: DType) -> [(DType, Vec<i64>); 3] {
    let (&Factorization { rows, columns, extra, .. }, real) = (job, dtype.real());
    let (tall, sign, nothing) = ((dtype, vec![rows, extra]), (real, vec![]), (dtype, vec![0]));
    match job.routine {
        Routine::Solve => [tall, (dtype, vec![rows]), sign],
        Routine::Cholesky => [(dtype, vec![rows, rows]), nothing, sign],
        Routine::Qr => [tall, (dtype, vec![rows.min(columns).max(extra), columns]), nothing],
        Routine::Eigh => [tall, (real, vec![rows]), nothing],
        Routine::Svd => [tall, (real, vec![rows]), (dtype, vec![extra, rows])],
    }
}

/// The axes of the batch, and the rows and columns of each matrix.
pub(super) fn matrix_shape<'a>(name: &str, shape: &'a [i64]) -> Result<(&'a [i64], [i64; 2])> {
    let split = shape.split_last_chunk().map(|(batch, &matrix)| (batch, matrix));
    split.ok_or_else(|| Error::argument(format!("{name} needs matrices, and the shape {shape:?} has too few axes")))
}

pub(super) fn square_side(name: &str, array: &Value) -> Result<i64> {
    match matrix_shape(name, array.shape())?.1 {
        [rows, columns] if rows == columns => Ok(rows),
        _ => Err(Error::argument(format!("{name} needs square matrices, not the shape {:?}", array.shape()))),
    }
}

/// Each matrix with its rows as its columns.
pub(super) fn transposed(matrices: &Value) -> Value {
    matrices.move_axis(matrices.rank() - 1, matrices.rank() - 2)
}

impl Graph<'_> {
    /// The conjugates, without a step for real numbers.
    pub(super) fn conjugates(&self, array: &Value) -> Result<Value> {
        if array.dtype().is_complex() { self.unary(Op::Conjugate, array) } else { Ok(array.clone()) }
    }

    pub(super) fn adjoint(&self, matrices: &Value) -> Result<Value> {
        Ok(transposed(&self.conjugates(matrices)?))
    }

    /// The array in the type that its solvers compute with.
    pub(super) fn solvable(&self, array: &Value) -> Result<Value> {
        self.with_type(array, self.mean_type(array.dtype()).computed())
    }

    /// A result in row-major order, and in 16 bits if its operands had such a float.
    pub(super) fn result_for(&self, given: DType, result: Value) -> Result<Value> {
        if given.is_half() { self.cast(&result, given) } else { self.row_major(result) }
    }
}

impl Arrays<'_> {
    /// Only `Solve` has `right_sides`, with the batch of the matrices and the type that they are computed in.
    pub(super) fn factor(
        &self,
        routine: Routine,
        array: &Value,
        right_sides: Option<&Value>,
        extra: i64,
    ) -> Result<Factors> {
        let (array, (batch, [rows, columns])) = (self.solvable(array)?, matrix_shape("a solver", array.shape())?);
        let (job, count) = (Factorization { routine, rows, columns, extra }, batch.iter().product::<i64>());
        let types = factor_types(&job, array.dtype()).map(|(dtype, own)| (dtype, [batch, &own].concat()));
        types.iter().try_for_each(|(_, shape)| checked_size(shape).map(drop))?;
        if array.size() == 0 {
            let q = self.eye(types[0].0, rows, Some(extra), None)?.broadcast(&types[0].1)?;
            let [second, third] = [1, 2].map(|at| self.full(Number::Integer(1), types[at].0, &types[at].1));
            return Ok([q, second?, third?]);
        }
        let sides = [&array].into_iter().chain(right_sides.filter(|_| extra > 0));
        let sides = sides.map(|side| self.reshaped(side, &[count, rows, side.shape()[side.rank() - 1]]));
        let sides = sides.collect::<Result<Vec<_>>>()?;

        let (steps, longest) = (rows.min(columns) as f64, rows.max(columns).max(extra) as f64);
        // An item may walk down a whole column in each step, however narrow the matrix is.
        let width = columns.max(extra).max(LONGEST_SIDE_OF_KERNEL) as f64;
        let fits_kernel = rows as f64 * width * steps <= LONGEST_SIDE_OF_KERNEL.pow(3) as f64;
        let is_small = longest * longest * steps <= count as f64 * SMALL_SIDE.pow(3) as f64;
        if fits_kernel && (is_small || self.loop_id() != 0) {
            return self.outputs(SmallFactors(job), sides, types.each_ref().map(|(dtype, shape)| (*dtype, &shape[..])));
        }
        if self.loop_id() != 0 {
            return Err(Error::state(format!(
                "the step of repeat can solve or decompose matrices of up to about {LONGEST_SIDE_OF_KERNEL} x \
                 {LONGEST_SIDE_OF_KERNEL}, not {rows} x {columns}. Do that before repeat, or use a Java loop"
            )));
        }
        if routine == Routine::Svd {
            return self.svd_by_eigh(&array, extra > 0);
        }
        let factors = self.factor_large(&job, &sides)?;
        let [first, second, third] = [0, 1, 2].map(|at| match &factors[at] {
            Some(factor) => self.reshaped(factor, &types[at].1),
            None => self.zeros(types[at].0, &types[at].1),
        });
        Ok([first?, second?, third?])
    }

    /// The result, once it is known that no matrix has the sign 0. The error says that one has that `defect`.
    pub(super) fn unless_defective(&self, result: Value, signs: &Value, defect: &'static str) -> Result<Value> {
        if signs.size() == 0 {
            return Ok(result);
        }
        // The first matrix has the greatest number, and the last has 1.
        let (batch, count) = (Layout::dense(signs.shape()), signs.size());
        let numbers = self.binary(Op::Subtract, count, &self.positions(batch.clone())?)?;
        let faults = self.choose(signs, 0, &numbers)?;
        let fault = if signs.rank() == 0 { faults } else { self.max(&faults, &[])? };
        let explain = Arc::new(move |number: Number| {
            let at = count - number.integer() as i64;
            let place: Vec<_> = batch.axes().map(|(length, stride)| at / stride.max(1) % length).collect();
            let place = if place.is_empty() { String::new() } else { format!(" at {place:?} of the batch") };
            Error::argument(format!("the matrix{place} is {defect}"))
        });
        // Both come from one factorization, which would run again for a result that had stayed pending.
        let [result, fault] = if self.loop_id() == 0 { self.computed([result, fault])? } else { [result, fault] };
        self.verify(&Check { fault, explain, indices: None }).map(|()| result)
    }
}
