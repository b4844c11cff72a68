//! What every layer of ferrogpu shares: errors, element types, images, and the traits that a back end implements.

pub mod backend;
pub mod capabilities;
mod error;
pub mod host_use;
pub mod imaging;
pub mod kernel;
pub mod libraries;
pub mod pinned;
pub mod properties;
pub mod runtime;
pub mod wait;

pub use error::{DriverError, Error, ErrorKind, Result, Severity};
