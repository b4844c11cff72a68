//! Which devices there are, what they are like, and which one a program gets.

mod choice;
mod described;
pub mod diagnosis;
mod list;
pub mod selector;
mod subject;
mod summary;
mod value;
pub mod wording;

pub use choice::select;
pub use described::Described;
pub use ferrogpu_properties::Row;
pub use list::{Location, find, list, locate};
pub use subject::subject;
pub use summary::{Api, DeviceKind, Summary};
pub use value::Value;
