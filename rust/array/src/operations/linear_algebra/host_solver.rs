//! Factors a matrix on the host with nalgebra, in float64. It does to the operands what a vendor's solver does.

use ferrogpu_device::libraries::{Factorization, Routine};
use ferrogpu_device::{Error, Result};
use nalgebra::{Complex, ComplexField, DMatrix};

use crate::buffer::Buffer;
use crate::{Arrays, Number, Value};

/// Nothing can interrupt the work on one matrix, which takes minutes at this size.
const LONGEST_SIDE: i64 = 4096;

/// nalgebra keeps a few copies of a matrix, and the process would end if the host had no room for one.
const MOST_ELEMENTS: i64 = 1 << 26;

/// An eigenvalue or a singular value usually takes two or three.
const MOST_ITERATIONS_OF_VALUE: usize = 100;

pub(super) fn check_size(job: &Factorization) -> Result<()> {
    let (Factorization { rows, columns, .. }, elements) = (*job, job.lengths().into_iter().max().unwrap_or(0));
    if elements <= MOST_ELEMENTS && elements * rows.min(columns) <= LONGEST_SIDE.pow(3) {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "a matrix of {rows} x {columns} needs CUDA and cuSOLVER. Without them the host does the work, for up to \
         {LONGEST_SIDE} x {LONGEST_SIDE}, and for up to {MOST_ELEMENTS} elements in a narrower matrix or result"
    )))
}

impl Arrays<'_> {
    pub(super) fn factor_on_host(&self, job: &Factorization, operands: &[Buffer; 4]) -> Result<i8> {
        match operands[0].dtype.is_complex() {
            true => self.factor_as(job, operands, |number| Complex::new(number.real(), number.imaginary())),
            false => self.factor_as(job, operands, Number::real),
        }
    }

    fn factor_as<T: Scalar>(
        &self,
        job: &Factorization,
        operands: &[Buffer; 4],
        convert: fn(Number) -> T,
    ) -> Result<i8> {
        let read = |buffer: &Buffer, columns: i64| -> Result<_> {
            let numbers = self.numbers(&Value::of(buffer.clone(), &[buffer.length]))?;
            Ok(DMatrix::from_iterator(job.rows as usize, columns as usize, numbers.into_iter().map(convert)))
        };
        let has_right_sides = job.routine == Routine::Solve && job.extra > 0;
        let right_sides = has_right_sides.then(|| read(&operands[1], job.extra)).transpose()?;
        let (sign, results) = factor(job, read(&operands[0], job.columns)?, right_sides).unwrap_or_default();
        for (buffer, result) in operands.iter().zip(results).filter_map(|(buffer, it)| Some((buffer, it?))) {
            let (count, mut bytes) = (1 + usize::from(buffer.dtype.is_complex()), Vec::new());
            for part in result.iter().flat_map(|it| [it.real(), it.imaginary()].into_iter().take(count)) {
                match buffer.dtype.real().bytes() {
                    4 => bytes.extend((part as f32).to_le_bytes()),
                    _ => bytes.extend(part.to_le_bytes()),
                }
            }
            self.exchange(buffer, 0, &mut bytes, true)?;
        }
        Ok(sign)
    }
}

trait Scalar: ComplexField<RealField = f64> + Copy {}

impl<T: ComplexField<RealField = f64> + Copy> Scalar for T {}

/// The sign, and the new elements of the operands that have any. `None` if the matrix has no such factors.
type Outcome<T> = Option<(i8, [Option<DMatrix<T>>; 4])>;

fn factor<T: Scalar>(job: &Factorization, mut a: DMatrix<T>, mut b: Option<DMatrix<T>>) -> Outcome<T> {
    let ((rows, columns), extra) = (a.shape(), job.extra as usize);
    let (has_vectors, most_iterations) = (extra > 0, MOST_ITERATIONS_OF_VALUE * rows);
    let column = |values: &[f64]| Some(DMatrix::from_iterator(rows, 1, values.iter().map(|&it| T::from_real(it))));
    if matches!(job.routine, Routine::Cholesky | Routine::Eigh) {
        (0..rows).for_each(|at| a[(at, at)] = T::from_real(a[(at, at)].real()));
    }
    Some(match job.routine {
        Routine::Solve => {
            let lu = a.lu();
            let is_regular = lu.is_invertible() && b.as_mut().is_none_or(|b| lu.solve_mut(b));
            (if is_regular { lu.p().determinant() } else { 0 }, [Some(lu.u()), b, None, None])
        }
        Routine::Cholesky => {
            // nalgebra goes on with the complex root of a negative number.
            let lower = a.cholesky()?.unpack();
            let is_definite = lower.diagonal().iter().all(|root| root.real() > root.imaginary().abs());
            (is_definite.into(), [Some(lower), None, None, None])
        }
        Routine::Qr => {
            let qr = a.qr();
            let q = has_vectors.then(|| match extra > columns {
                false => qr.q(),
                true => {
                    let mut adjoint = DMatrix::identity(rows, rows);
                    qr.q_tr_mul(&mut adjoint);
                    adjoint.adjoint()
                }
            });
            (1, [Some(qr.r().resize_vertically(rows, T::zero())), q, None, None])
        }
        Routine::Eigh => {
            let (eigen, mut order) = (a.try_symmetric_eigen(f64::EPSILON, most_iterations)?, Vec::from_iter(0..rows));
            order.sort_by(|&i, &j| eigen.eigenvalues[i].total_cmp(&eigen.eigenvalues[j]));
            let values = column(eigen.eigenvalues.select_rows(&order).as_slice());
            (1, [has_vectors.then(|| eigen.eigenvectors.select_columns(&order)), None, None, values])
        }
        Routine::Svd => {
            let svd = a.try_svd(has_vectors, has_vectors, 5.0 * f64::EPSILON, most_iterations)?;
            (1, [None, svd.u, svd.v_t, column(svd.singular_values.as_slice())])
        }
    })
}
