//! OpenCL, through the system's loader.

pub mod foreign;
pub mod opencv;
pub mod platforms;
pub mod properties;
pub mod signals;
pub mod status;
