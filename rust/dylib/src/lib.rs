//! Living in one process with vendors' libraries: loading them, and keeping them from the JVM's signals and output.
//!
//! A [`Search`] finds a [`Library`], and [`functions!`] turns rows that declare its functions into methods.

mod library;
pub mod printed;
pub mod search;
pub mod signals;
mod table;

pub use library::Library;
pub use search::Search;
pub use table::{Function, Status, Vendor};
