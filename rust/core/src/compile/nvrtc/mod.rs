//! NVIDIA's run-time compiler: finding it, and running it.

mod discover;
mod library;

pub use discover::{OVERRIDE_VARIABLE, Search, advice, find, for_target, search};
pub use library::{COMPILATION_FAILED, Job, Nvrtc, Output};

pub(super) use discover::choose;
