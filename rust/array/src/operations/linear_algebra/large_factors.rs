//! Factors matrices one after the other, in column-major copies, with a vendor's library or else on the host.

use ferrogpu_device::libraries::{Element, Factorization, Routine, Solver};
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Step;

use super::factors::{Factors, transposed};
use super::host_solver;
use super::matmul::library_element;
use super::products::diagonals;
use crate::buffer::Buffer;
use crate::{Arrays, DType, Op, Value};

impl Arrays<'_> {
    /// Those of the [`Factors`] that the routine has. `sides` have one axis for the batch.
    pub(super) fn factor_large(&self, job: &Factorization, sides: &[Value]) -> Result<[Option<Value>; 3]> {
        let (&Factorization { routine, rows, columns, extra }, given) = (job, &sides[0]);
        let (dtype, count) = (given.dtype(), given.shape()[0]);
        // An iteration might never end on NaN, so such a matrix goes in as zeros and comes out as NaN.
        let iterates = routine == Routine::Eigh;
        let given = if iterates { self.tril(given, None)? } else { given.clone() };
        let are_finite = iterates.then(|| self.all(&self.unary(Op::IsFinite, &given)?, &[1, 2])).transpose()?;
        let if_finite = |value: Value, otherwise: f64| match &are_finite {
            Some(mask) => self.choose(&mask.repeated_along(&vec![1; value.rank() - 1]), &value, otherwise),
            None => Ok(value),
        };
        let given = if_finite(given, 0.0)?;

        let [a, b, values, signs] =
            self.waiter.once(|| self.blocking(|it| it.factor_copies(job, &given, sides.get(1))))?;
        let part = |buffer, [rows, columns]: [i64; 2]| transposed(&Value::of(buffer, &[count, columns, rows]));
        let (a, signs) = (part(a, [rows, columns]), Value::of(signs, &[count]));
        let b = (b.length > 0).then(|| part(b, [rows, extra]));
        let factors = match routine {
            Routine::Solve => [b, Some(a.view(diagonals(&a.layout, 0))), Some(self.cast(&signs, dtype.real())?)],
            Routine::Cholesky => [Some(self.tril(&a, None)?), None, Some(self.cast(&signs, dtype.real())?)],
            Routine::Qr => [b, Some(self.triu(&a.along(1, 0, rows.min(columns).max(extra), 1), None)?), None],
            Routine::Eigh | Routine::Svd => [(extra > 0).then_some(a), Some(Value::of(values, &[count, rows])), None],
        };
        let [first, second, third] = factors.map(|factor| factor.map(|it| if_finite(it, f64::NAN)).transpose());
        Ok([first?, second?, third?])
    }

    /// The SVD of square matrices A. The Hermitian matrix with the blocks 0, A* and A, 0 has A's singular values as its greater
    /// eigenvalues, and each has an eigenvector that is a column of V above one of U.
    ///
    /// That is faster than cuSOLVER's `gesvd`. nalgebra's own SVD can be far off: by 39% for 70 x 70 equal elements.
    pub(super) fn svd_by_eigh(&self, array: &Value, has_vectors: bool) -> Result<Factors> {
        let (last, zeros) = (array.rank() - 1, self.zeros(array.dtype(), array.shape())?);
        let (side, beside_zeros) =
            (array.shape()[last], |left: &Value| self.concat(-1, &[left.clone(), zeros.clone()]));
        let both = self.concat(-2, &[beside_zeros(&zeros)?, beside_zeros(array)?])?;
        let [vectors, values, _] = self.factor(Routine::Eigh, &both, None, if has_vectors { 2 * side } else { 0 })?;
        let values = self.binary(Op::Maximum, &values.along(last - 1, 2 * side - 1, side, -1), 0)?;
        if !has_vectors {
            return Ok([zeros.along(last, 0, 0, 1), values, zeros.along(last - 1, 0, 0, 1)]);
        }
        // The eigenvectors of values near zero mix with those of their negatives, so the halves are made orthonormal again.
        let upper_halves = vectors.along(last - 1, 0, side, 1).along(last, 2 * side - 1, side, -1);
        let [v, ..] = self.factor(Routine::Qr, &upper_halves, None, side)?;
        let v = self.row_major(v)?;
        let [u, r, _] = self.factor(Routine::Qr, &self.matmul(array, &v)?, None, side)?;
        let signs = self.unary(Op::Sign, &r.view(diagonals(&r.layout, 0)))?.with_new_axis(last - 1);
        Ok([self.binary(Op::Multiply, &u, &self.choose(&signs, &signs, 1)?)?, values, self.adjoint(&v)?])
    }

    /// The three operands of all matrices once they are factored, and their signs as int8.
    fn factor_copies(&self, job: &Factorization, matrices: &Value, right_sides: Option<&Value>) -> Result<[Buffer; 4]> {
        let (dtype, count, lengths) = (matrices.dtype(), matrices.shape()[0], job.lengths());
        let element = library_element(dtype).ok_or_else(|| Error::argument(format!("no solver takes {dtype}")))?;
        let solver = self.libraries.map(|libraries| libraries.solver()).transpose()?.flatten();
        let solver = solver.and_then(|solver| solver.work_bytes(job, element).transpose().map(|bytes| (solver, bytes)));
        let solver = match solver {
            Some((solver, bytes)) => Some((solver, self.allocate(DType::U8, bytes? as i64, false)?)),
            None => host_solver::check_size(job).map(|()| None)?,
        };
        // No other call knows these copies, so they may be overwritten.
        let copy = |side: &Value| self.buffer_of(&self.copy(&transposed(side))?);
        let operands = [
            copy(matrices)?,
            right_sides.map_or_else(|| self.allocate(dtype, count * lengths[1], false), copy)?,
            self.allocate(dtype.real(), count * lengths[2], false)?,
        ];
        // The library waits while it holds the stream, where nothing can interrupt it. So earlier work is waited for here.
        self.stream.synchronize(self.waiter)?;
        let (start, mut signs) = (self.waiter.start(), Vec::new());
        for matrix in 0..count {
            self.waiter.check(start)?;
            let own: [_; 3] = std::array::from_fn(|at| {
                let Buffer { memory, dtype, start, .. } = operands[at].clone();
                Buffer { memory, dtype, start: start + matrix * lengths[at], length: lengths[at] }
            });
            let sign = match &solver {
                Some((solver, work)) => self.factor_in_library(&**solver, job, element, &own, work)?,
                None => self.factor_on_host(job, &own)?,
            };
            if sign == 0 && job.routine == Routine::Eigh {
                return Err(Error::argument("the decomposition of the matrix does not converge"));
            }
            signs.push(sign as u8);
        }
        let ([a, b, values], stored_signs) = (operands, self.allocate(DType::I8, count, false)?);
        self.exchange(&stored_signs, 0, &mut signs, true)?;
        Ok([a, b, values, stored_signs])
    }

    fn factor_in_library(
        &self,
        solver: &dyn Solver,
        job: &Factorization,
        element: Element,
        operands: &[Buffer; 3],
        work: &Buffer,
    ) -> Result<i8> {
        let address = |buffer: &Buffer| buffer.memory.buffer().0 + buffer.bytes(0, buffer.length).start as u64;
        let (addresses, sign) = (operands.each_ref().map(address), std::cell::Cell::new(0));
        // SAFETY: the step gets a live queue, and the operands and the work area have the job's sizes.
        let call =
            |queue| unsafe { solver.factor(queue, job, element, addresses, address(work)) }.map(|it| sign.set(it));
        let used = operands.iter().chain([work]).filter(|buffer| buffer.length > 0);
        let accesses = used.map(|buffer| buffer.memory.access(buffer.all_bytes(), true));
        let step = Step::Library { name: "vendor solver", call: &call, describe: None };
        // SAFETY: the call touches only these buffers, which are declared, are of this device's Gpu, and are held here.
        unsafe { self.stream.run_steps(&[step], accesses, |_| true, self.waiter) }?;
        Ok(sign.get())
    }
}
