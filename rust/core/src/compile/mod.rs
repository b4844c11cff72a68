//! From source text, or a prebuilt image, to a loadable binary whose kernels have signatures.

mod binary;
pub mod cache;
pub mod cuda;
mod image;
mod includes;
mod limits;
mod names;
pub mod nvrtc;
pub mod opencl;
mod scan;
mod signature;
mod source;
mod types;

pub use binary::{CudaBinary, ReadMode, Reference, ReferenceKind};
pub use image::inspect;
pub use names::{find_kernel, find_reference};
pub use signature::{Param, ParamKind, Scalar, Signature};
pub use source::{Language, Source};
