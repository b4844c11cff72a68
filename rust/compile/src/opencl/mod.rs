//! The text that an OpenCL driver is given for OpenCL C or portable source.

pub mod constness;
pub mod text;
