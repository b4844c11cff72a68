//! Products, solvers and decompositions. The last two axes are the matrices, and any others count a batch.

mod contraction;
mod decompositions;
mod factors;
mod host_solver;
mod large_factors;
mod matmul;
mod norms;
mod products;
mod small_factors;
mod solvers;

pub use decompositions::{Eigh, Qr, Svd};
pub use matmul::Precision;
pub use norms::MatrixNorm;
pub use solvers::Slogdet;
