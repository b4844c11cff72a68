//! Makes NVRTC read a source as nvcc and its host compiler do.
//!
//! Most differences show as errors, which `supplements` and `host` cure. Those here would not show:
//! the source would compile into another kernel. So they are removed before the first run.

pub mod attributes;
pub mod c_library;
mod characters;
pub mod extensions;
pub mod listing;
pub mod macros;
pub mod options;
pub mod rewrite;
pub mod stdint;
pub mod toolkit;

use super::supplements;
use crate::nvrtc::Job;

/// The system whose nvcc is imitated. NVRTC lays out types as the system that it runs on does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Linux,
    LinuxArm,
    Windows,
}

impl Platform {
    pub const HOST: Self = match (cfg!(windows), cfg!(target_arch = "aarch64")) {
        (true, _) => Self::Windows,
        (false, true) => Self::LinuxArm,
        (false, false) => Self::Linux,
    };

    /// The platform of a CUDA source. `-U__NVCC__` asks for none, which leaves NVRTC's own macros and integer types.
    pub fn of(options: &[String]) -> Option<Self> {
        (!options::undefined(options).contains(&"__NVCC__")).then_some(Self::HOST)
    }
}

/// Prepares a job that has the standard headers. This reads every token, so it comes after the look in the cache.
pub fn prepare(job: &mut Job) {
    if let Some(platform) = Platform::of(&job.options) {
        imitate(job, platform);
    }
    toolkit::wrap(job);
}

fn imitate(job: &mut Job, platform: Platform) {
    characters::normalise(job, platform);
    let words = macros::Words::of(job);
    macros::predefine(job, platform, &words);
    c_library::add_assert(job, &words);
    c_library::add_formats(job, platform, &words);
    supplements::add_promotions(job, &words);
    attributes::keep_layouts(job, &words);
    if platform == Platform::Windows {
        extensions::add_microsofts_words(job, &words);
    }
    extensions::keep_pushed_macros(job, &words);
}
