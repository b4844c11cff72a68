//! The logic of the JCuda drop-in. Nothing here knows about JNI.
//!
//! Each `pub fn` in [`driver`] and [`runtime`] that has a CUDA name is the method of that name in `JCudaDriver` or
//! `JCuda`, and each struct in [`runtime`] is a Java class. `ferrogpu-bindgen` writes the Java, and its `jcuda` module
//! says which types may cross.

mod copies;
pub mod driver;
mod formats;
pub mod kernels;
mod outcome;
mod pointers;
pub mod runtime;

pub use copies::expect_callbacks;
pub use ferrogpu_transfer::endings::ending_context;
pub use outcome::{Failure, Outcome};
pub use pointers::{Hosts, Memory};
