//! The compiler front against real compilers. None of this needs a GPU.

mod cache;
mod cuda_input;
mod cuda_signatures;
mod discovery;
mod images;
mod mutations;
mod old_kernels;
mod parsers;
mod support;
