//! The drop-in's types, declared once each.

pub mod constants;
pub mod handles;
pub mod runtime;
pub mod runtime_constants;
pub mod structs;
