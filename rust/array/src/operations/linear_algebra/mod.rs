//! Products, solvers and decompositions. The last two axes are the matrices, and any others count a batch.

mod matmul;
