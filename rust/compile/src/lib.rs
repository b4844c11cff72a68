//! From source text, or a prebuilt image, to a loadable binary whose kernels have signatures.

mod binary;
pub mod cache;
pub mod calls;
pub mod cuda;
mod image;
pub mod includes;
pub mod limits;
mod names;
pub mod nvrtc;
pub mod opencl;
mod portable;
pub mod scan;
pub mod structs;
pub mod types;
mod variables;

pub use binary::CudaBinary;
pub use ferrogpu_device::kernel::{
    Language, Param, ParamKind, ReadMode, Reference, ReferenceKind, Scalar, Signature, Source,
};
pub use image::inspect;
pub use image::ptx::mark_written;
pub use names::{find_kernel, find_reference};
pub use variables::may_have_variables;
