//! Filters and resampling of signals and pictures.

mod convolve;
mod filters;
mod pad;
mod rank;
mod sample;
mod stencil;
mod windows;

pub use convolve::Extent;
pub use pad::Edge;
pub use sample::Interpolation;
