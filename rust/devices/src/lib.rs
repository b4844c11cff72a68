//! Which devices there are, what they are like, and which one a program gets.

mod choice;
pub mod diagnosis;
mod list;
pub mod selector;
mod subject;
mod summary;
pub mod wording;

pub use choice::select;
pub use ferrogpu_device::properties::{Described, Value};
pub use ferrogpu_properties::Row;
pub use list::{find, list, open};
pub use subject::subject;
pub use summary::{Api, DeviceKind, Summary};
