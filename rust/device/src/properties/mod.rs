//! A device's properties, as any back end reports them.

mod described;
pub mod value;

pub use described::Described;
pub use value::Value;
