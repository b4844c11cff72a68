//! NVIDIA's run-time compiler: finding it, and running it.

mod discover;
mod job;
mod library;

pub(super) use discover::installed;
pub use discover::{OVERRIDE_VARIABLE, Search, advice, at, find, for_target, search};
pub use job::{COMPILATION_FAILED, INVALID_OPTION, Job, Output};
pub(super) use job::{is_architecture, option_name};
pub use library::Nvrtc;
