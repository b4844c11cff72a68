//! OpenCL, through the system's loader.

pub mod status;
