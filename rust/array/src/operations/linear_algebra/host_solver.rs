//! Factors a matrix on the host with nalgebra, in float64. It does to the operands what a vendor's solver does.

use ferrogpu_device::libraries::{Factorization, Routine};
use ferrogpu_device::{Error, Result};
use nalgebra::{Complex, ComplexField, DMatrix};

use crate::buffer::Buffer;
use crate::{Arrays, Number};

/// Nothing can interrupt the work on one matrix, which takes minutes at this size.
const LONGEST_SIDE: i64 = 4096;

/// nalgebra keeps a few copies of a matrix, and the process would end if the host had no room for one.
const MOST_ELEMENTS: i64 = 1 << 26;

/// An eigenvalue usually takes two or three.
const MOST_ITERATIONS_OF_VALUE: usize = 100;

pub(super) fn check_size(job: &Factorization) -> Result<()> {
    let (Factorization { rows, columns, .. }, elements) = (*job, job.lengths().into_iter().max().unwrap_or(0));
    if elements <= MOST_ELEMENTS && elements * rows.min(columns) <= LONGEST_SIDE.pow(3) {
        return Ok(());
    }
    if job.routine == Routine::Qr && job.extra > columns {
        return Err(Error::unsupported(format!(
            "a square factor of {rows} x {rows} is too large for the host; svd(false) and qr() give the narrow one"
        )));
    }
    Err(Error::unsupported(format!(
        "a matrix of this size needs CUDA and cuSOLVER. Without them the host does the work, for up to \
         {LONGEST_SIDE} x {LONGEST_SIDE} (half that side for an SVD), or {MOST_ELEMENTS} elements of a narrower matrix or result"
    )))
}

impl Arrays<'_> {
    pub(super) fn factor_on_host(&self, job: &Factorization, operands: &[Buffer; 3]) -> Result<i8> {
        match operands[0].dtype.is_complex() {
            true => self.factor_as(job, operands, |number| Complex::new(number.real(), number.imaginary())),
            false => self.factor_as(job, operands, Number::real),
        }
    }

    fn factor_as<T: Scalar>(
        &self,
        job: &Factorization,
        operands: &[Buffer; 3],
        convert: fn(Number) -> T,
    ) -> Result<i8> {
        let read = |buffer: &Buffer, columns: i64| -> Result<_> {
            let mut bytes = vec![0; buffer.length as usize * buffer.dtype.bytes()];
            self.exchange(buffer, 0, &mut bytes, false)?;
            let elements = bytes.chunks(buffer.dtype.bytes()).map(|it| convert(Number::decode(buffer.dtype, it)));
            Ok(DMatrix::from_iterator(job.rows as usize, columns as usize, elements))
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
type Outcome<T> = Option<(i8, [Option<DMatrix<T>>; 3])>;

fn factor<T: Scalar>(job: &Factorization, mut a: DMatrix<T>, mut b: Option<DMatrix<T>>) -> Outcome<T> {
    let ((rows, columns), extra) = (a.shape(), job.extra as usize);
    let has_vectors = extra > 0;
    let column = |values: &[f64]| Some(DMatrix::from_iterator(rows, 1, values.iter().map(|&it| T::from_real(it))));
    if matches!(job.routine, Routine::Cholesky | Routine::Eigh) {
        (0..rows).for_each(|at| a[(at, at)] = T::from_real(a[(at, at)].real()));
    }
    Some(match job.routine {
        Routine::Solve => {
            let lu = a.lu();
            let is_regular = lu.is_invertible() && b.as_mut().is_none_or(|b| lu.solve_mut(b));
            (if is_regular { lu.p().determinant() } else { 0 }, [Some(lu.u()), b, None])
        }
        Routine::Cholesky => {
            // nalgebra goes on with the complex root of a negative number.
            let lower = a.cholesky()?.unpack();
            let is_definite = lower.diagonal().iter().all(|root| root.real() > root.imaginary().abs());
            (is_definite.into(), [Some(lower), None, None])
        }
        Routine::Qr => {
            // nalgebra squares the elements, which could overflow or vanish.
            let scale = a.camax().max(f64::MIN_POSITIVE);
            let qr = a.unscale(scale).qr();
            let q = has_vectors.then(|| match extra > columns {
                false => qr.q(),
                true => {
                    let mut adjoint = DMatrix::identity(rows, rows);
                    qr.q_tr_mul(&mut adjoint);
                    adjoint.adjoint()
                }
            });
            (1, [Some(qr.r().scale(scale).resize_vertically(rows, T::zero())), q, None])
        }
        Routine::Eigh => {
            let (values, vectors) = eigenpairs(a, has_vectors)?;
            (1, [vectors, None, column(&values)])
        }
        Routine::Svd => return None,
    })
}

/// The ascending eigenvalues of a matrix's lower triangle, and its eigenvectors if they are wanted.
fn eigenpairs<T: Scalar>(a: DMatrix<T>, has_vectors: bool) -> Option<(Vec<f64>, Option<DMatrix<T>>)> {
    let (most_iterations, mut order) = (MOST_ITERATIONS_OF_VALUE * a.nrows(), Vec::from_iter(0..a.nrows()));
    let eigen = a.try_symmetric_eigen(f64::EPSILON, most_iterations)?;
    order.sort_by(|&i, &j| eigen.eigenvalues[i].total_cmp(&eigen.eigenvalues[j]));
    let values = order.iter().map(|&at| eigen.eigenvalues[at]).collect();
    Some((values, has_vectors.then(|| eigen.eigenvectors.select_columns(&order))))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Matrices of low rank, with equal or graded values, and of extreme sizes.
    fn hard_matrices(side: usize) -> impl Iterator<Item = DMatrix<f64>> {
        let elements: [fn(f64, f64) -> f64; 9] = [
            |_, _| 0.0,
            |_, _| 1e-200,
            |i, j| (i + 1.0) * (j + 2.0) * 1e200,
            |i, j| i + 2.0 * j,
            |i, j| 1.0 / (i + j + 1.0),
            |i, j| f64::from(i == j + 1.0),
            |i, j| f64::from(i == j) + 1e-9 * (i * j).sin(),
            |i, j| (i * j + i).sin() * 0.1_f64.powf(i + j),
            |i, j| f64::from((i + j) % 3.0 == 0.0),
        ];
        elements.into_iter().map(move |element| DMatrix::from_fn(side, side, |i, j| element(i as f64, j as f64)))
    }

    #[test]
    fn hard_matrices_have_accurate_eigenvectors() {
        for (at, a) in [2, 3, 5, 13, 34].into_iter().flat_map(hard_matrices).enumerate() {
            let side = a.nrows();
            let mut for_svd = DMatrix::zeros(2 * side, 2 * side);
            for_svd.view_mut((side, 0), (side, side)).copy_from(&a);
            for symmetric in [a, for_svd].map(|half| &half + half.transpose()) {
                let (values, vectors) = eigenpairs(symmetric.clone(), true).unwrap();
                let vectors = vectors.unwrap();
                let error =
                    (&vectors * DMatrix::from_diagonal(&values.into()) * vectors.transpose() - &symmetric).amax();
                assert!(error <= 1e-14 * side as f64 * symmetric.amax() && vectors.is_orthogonal(1e-13), "{at}");
            }
        }
    }
}
