//! Living in one process with vendors' libraries: loading them, and keeping them from the JVM's signals and output.

pub mod printed;
pub mod signals;
