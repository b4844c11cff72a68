//! Fourier transforms, of any length.

mod fft;
mod frequencies;
mod scaled;

pub use scaled::FftNorm;
