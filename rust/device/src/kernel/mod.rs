//! Kernels as compilers, back ends and the engine all see them: their source, signatures and references.

mod reference;
mod signature;
mod source;
pub mod symbol;

pub use reference::{ReadMode, Reference, ReferenceKind};
pub use signature::{Param, ParamKind, Scalar, Signature};
pub use source::{Language, Source, clean};
