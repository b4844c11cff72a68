//! AMD's HIP runtime, as far as describing its devices goes.

mod properties;
pub mod runtime;

pub use properties::{OnCuda, Properties};
