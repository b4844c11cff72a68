//! A vendor's libraries for matrix products, factorizations and Fourier transforms, where they are installed.

use std::sync::Arc;

use crate::Result;
use crate::backend::RawQueue;

/// With less free device memory than this, a library may fail to start or to load its kernels. It then seldom names the
/// cause: cuBLAS says that it is not initialized, and cuFFT reports an internal error.
pub const LIBRARY_HEADROOM: usize = 512 << 20;

/// Whether a library may give the status of this name for want of device memory, though the name doesn't say so. A
/// status that blames an argument, or says that something is not supported, never has that cause.
pub fn may_hide_shortage(status: &str) -> bool {
    const VAGUE: [&str; 6] = [
        "NOT_INITIALIZED",
        "INITIALIZATION_FAILED",
        "SETUP_FAILED",
        "INTERNAL_ERROR",
        "EXEC_FAILED",
        "EXECUTION_FAILED",
    ];
    VAGUE.iter().any(|words| status.contains(words))
}

/// `None` says that the library is missing, or can't do that.
pub trait MathLibraries: Send + Sync {
    fn multiplier(&self) -> Result<Option<Arc<dyn Multiplier>>>;

    fn solver(&self) -> Result<Option<Arc<dyn Solver>>>;

    /// Plans are kept, so asking again is cheap.
    fn plan_fourier(&self, fourier: &Fourier) -> Result<Option<Arc<dyn FourierPlan>>>;
}

pub trait Multiplier: Send + Sync {
    fn takes(&self, element: Element) -> bool;

    /// # Safety
    /// The queue must be live, and all three matrices must lie in memory that stays allocated until the work is done.
    unsafe fn multiply(&self, queue: RawQueue, product: &Product) -> Result<()>;
}

pub trait Solver: Send + Sync {
    /// The size of the job's work area, or `None` if the library can't do the job.
    fn work_bytes(&self, job: &Factorization, element: Element) -> Result<Option<usize>>;

    /// Factors one matrix, and waits for that. It gives 0 if the matrix is singular or not positive definite where that
    /// matters, or if an iteration doesn't converge. Otherwise it gives the sign of the rows' permutation, which is 1 if
    /// there is none.
    ///
    /// # Safety
    /// The queue must be live, and not be captured. The operands must have the job's [lengths](Factorization::lengths), and
    /// the work area its size.
    unsafe fn factor(
        &self,
        queue: RawQueue,
        job: &Factorization,
        element: Element,
        operands: [u64; 3],
        work: u64,
    ) -> Result<i8>;
}

pub trait FourierPlan: Send + Sync {
    fn work_bytes(&self) -> usize;

    /// Queues the transform, without any scaling. A complex-to-real one overwrites its input.
    ///
    /// # Safety
    /// The queue must be live. The addresses of the input, the output and the work area must have the plan's sizes, and
    /// stay allocated until the work is done.
    unsafe fn run(&self, queue: RawQueue, addresses: [u64; 3], is_inverse: bool) -> Result<()>;
}

#[derive(Debug, Clone, Copy)]
pub enum Element {
    /// Summed as floats.
    Half,
    /// A bfloat16, which is summed as floats too.
    BrainFloat,
    Float,
    Double,
    ComplexFloat,
    ComplexDouble,
}

/// `batch` products of `rows` x `depth` by `depth` x `columns` elements. The results are row-major, without gaps.
pub struct Product {
    pub element: Element,
    /// Whether floats may be rounded to 11 bits before they are multiplied.
    pub allows_tf32: bool,
    pub batch: i64,
    pub rows: i64,
    pub depth: i64,
    pub columns: i64,
    pub left: Matrix,
    pub right: Matrix,
    pub result: u64,
}

#[derive(Clone, Copy)]
pub struct Matrix {
    pub address: u64,
    /// The elements from one row to the next, or from one column to the next if `transposed`.
    pub pitch: i64,
    pub transposed: bool,
    pub batch_stride: i64,
}

/// What becomes of the operands A and B, and of the real values. The matrices are column-major, without gaps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Routine {
    /// The diagonal of A gets the pivots, and the right sides in B become the solutions.
    Solve,
    /// The lower triangle of A becomes its factor.
    Cholesky,
    /// The upper triangle of A becomes R, and B gets Q.
    Qr,
    /// The values get the ascending eigenvalues of the lower triangle of A, and A gets the eigenvectors.
    Eigh,
    /// No library is asked for this. Arrays have a kernel for small matrices, and take the SVD of others from `Eigh`.
    Svd,
}

/// The work on one matrix, which is square unless the routine is `Qr`.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Factorization {
    pub routine: Routine,
    pub rows: i64,
    pub columns: i64,
    /// How many right sides, columns of Q or vectors there are. With 0, none are computed.
    pub extra: i64,
}

impl Factorization {
    /// How many elements each of the operands has.
    pub fn lengths(&self) -> [i64; 3] {
        let (a, b) = (self.rows * self.columns, self.rows * self.extra);
        match self.routine {
            Routine::Solve | Routine::Qr => [a, b, 0],
            Routine::Cholesky => [a, 0, 0],
            Routine::Eigh | Routine::Svd => [a, 0, self.rows],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FourierKind {
    Complex,
    RealToComplex,
    ComplexToReal,
}

/// `batch` transforms, each of a row-major block without gaps.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fourier {
    pub kind: FourierKind,
    pub is_double: bool,
    /// Those of the real side, if there is one.
    pub lengths: Vec<i64>,
    pub batch: i64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_that_blames_the_call_hides_no_shortage() {
        for vague in ["CUBLAS_STATUS_NOT_INITIALIZED", "CUBLAS_STATUS_EXECUTION_FAILED", "CUFFT_INTERNAL_ERROR"] {
            assert!(may_hide_shortage(vague), "{vague}");
        }
        for plain in ["CUBLAS_STATUS_NOT_SUPPORTED", "CUBLAS_STATUS_INVALID_VALUE", "CUFFT_INVALID_SIZE"] {
            assert!(!may_hide_shortage(plain), "{plain}");
        }
    }
}
