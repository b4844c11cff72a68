//! All of ferrogpu's GPU logic. Nothing here knows about JNI.

pub mod backend;
pub mod compile;
pub mod cuda;
pub mod devices;
pub mod engine;
mod error;
pub mod hip;
pub mod host_use;
pub mod imaging;
pub mod opencl;
pub mod pinned;
pub mod printed;
pub mod runtime;
pub mod signals;
pub mod transfer;
pub mod wait;

pub use error::{DriverError, Error, ErrorKind, Result, Severity};
