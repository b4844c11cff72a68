//! Fourier transforms, of any length.

mod fft;
