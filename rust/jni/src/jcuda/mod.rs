//! What the JCuda drop-in's natives share.

pub mod callbacks;
mod pointers;

pub use pointers::{Pointer, slice};
