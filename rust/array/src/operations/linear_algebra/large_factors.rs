//! Factors matrices one after the other, in column-major copies, with a vendor's library or else on the host.

use ferrogpu_device::libraries::{Element, Factorization, Routine, Solver};
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Step;

use super::factors::transposed;
use super::host_solver;
use super::matmul::library_element;
use super::products::diagonals;
use crate::buffer::Buffer;
use crate::{Arrays, DType, Op, Value};

impl Arrays<'_> {
    /// Those of the [`Factors`](super::factors::Factors) that the routine has. `sides` have one axis for the batch.
    pub(super) fn factor_large(&self, job: &Factorization, sides: &[Value]) -> Result<[Option<Value>; 3]> {
        let (&Factorization { routine, rows, columns, extra }, given) = (job, &sides[0]);
        let (dtype, count) = (given.dtype(), given.shape()[0]);
        let given = if routine == Routine::Eigh { self.tril(given, None)? } else { given.clone() };
        // An iteration might never end on NaN, so such a matrix goes in as zeros and comes out as NaN.
        let iterates = matches!(routine, Routine::Eigh | Routine::Svd);
        let are_finite = iterates.then(|| self.all(&self.unary(Op::IsFinite, &given)?, &[1, 2])).transpose()?;
        let if_finite = |value: Value, otherwise: f64| match &are_finite {
            Some(mask) => self.choose(&mask.repeated_along(&vec![1; value.rank() - 1]), &value, otherwise),
            None => Ok(value),
        };
        let given = if_finite(given, 0.0)?;

        let [a, b, c, values, signs] =
            self.waiter.once(|| self.blocking(|it| it.factor_copies(job, &given, sides.get(1))))?;
        let part = |buffer, [rows, columns]: [i64; 2]| transposed(&Value::of(buffer, &[count, columns, rows]));
        let (a, signs) = (part(a, [rows, columns]), Value::of(signs, &[count]));
        let [b, c] =
            [(b, [rows, extra]), (c, [extra, rows])].map(|(it, shape)| (it.length > 0).then(|| part(it, shape)));
        let factors = match routine {
            Routine::Solve => [b, Some(a.view(diagonals(&a.layout, 0))), Some(self.cast(&signs, dtype.real())?)],
            Routine::Cholesky => [Some(self.tril(&a, None)?), None, Some(self.cast(&signs, dtype.real())?)],
            Routine::Qr => [b, Some(self.triu(&a.along(1, 0, rows.min(columns).max(extra), 1), None)?), None],
            Routine::Eigh => [(extra > 0).then_some(a), Some(Value::of(values, &[count, rows])), None],
            Routine::Svd => [b, Some(Value::of(values, &[count, rows])), c],
        };
        let [first, second, third] = factors.map(|factor| factor.map(|it| if_finite(it, f64::NAN)).transpose());
        Ok([first?, second?, third?])
    }

    /// The four operands of all matrices once they are factored, and their signs as int8.
    fn factor_copies(&self, job: &Factorization, matrices: &Value, right_sides: Option<&Value>) -> Result<[Buffer; 5]> {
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
            self.allocate(dtype, count * lengths[2], false)?,
            self.allocate(dtype.real(), count * lengths[3], false)?,
        ];
        // The library waits while it holds the stream, where nothing can interrupt it. So earlier work is waited for here.
        self.stream.synchronize(self.waiter)?;
        let (start, mut signs) = (self.waiter.start(), Vec::new());
        for matrix in 0..count {
            self.waiter.check(start)?;
            let own: [_; 4] = std::array::from_fn(|at| {
                let Buffer { memory, dtype, start, .. } = operands[at].clone();
                Buffer { memory, dtype, start: start + matrix * lengths[at], length: lengths[at] }
            });
            let sign = match &solver {
                Some((solver, work)) => self.factor_in_library(&**solver, job, element, &own, work)?,
                None => self.factor_on_host(job, &own)?,
            };
            if sign == 0 && matches!(job.routine, Routine::Eigh | Routine::Svd) {
                return Err(Error::argument("the decomposition of the matrix does not converge"));
            }
            signs.push(sign as u8);
        }
        let ([a, b, c, values], stored_signs) = (operands, self.allocate(DType::I8, count, false)?);
        self.exchange(&stored_signs, 0, &mut signs, true)?;
        Ok([a, b, c, values, stored_signs])
    }

    fn factor_in_library(
        &self,
        solver: &dyn Solver,
        job: &Factorization,
        element: Element,
        operands: &[Buffer; 4],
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
