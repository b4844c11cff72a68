//! Which frequency lies where in a spectrum.

use ferrogpu_device::{Error, Result};

use crate::layout::{Layout, axes_or_all, checked_size};
use crate::{DType, Graph, Op, Value};

impl Graph<'_> {
    /// The frequency of each element of an `fft` of so many samples, which lie `spacing` apart or else 1.
    pub fn fft_freq(&self, dtype: DType, length: i64, spacing: Option<f64>) -> Result<Value> {
        let cycles = self.cycles(dtype, length)?;
        let negative = self.binary(Op::Subtract, &cycles, length)?;
        let cycles = self.choose(&self.binary(Op::Less, &cycles, (length + 1) / 2)?, &cycles, &negative)?;
        self.frequencies(&cycles, dtype, length as f64 * spacing.unwrap_or(1.0))
    }

    /// As `fftFreq`, for an `rfft`.
    pub fn rfft_freq(&self, dtype: DType, length: i64, spacing: Option<f64>) -> Result<Value> {
        self.frequencies(
            &self.cycles(dtype, length)?.along(0, 0, length / 2 + 1, 1),
            dtype,
            length as f64 * spacing.unwrap_or(1.0),
        )
    }

    /// A spectrum rolled so that the frequency 0 lies in the middle of the axes, or of all.
    pub fn fft_shift(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.rolled_halfway(array, axes, 1)
    }

    /// The inverse of `fftShift`.
    pub fn ifft_shift(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.rolled_halfway(array, axes, -1)
    }

    fn rolled_halfway(&self, array: &Value, axes: &[i32], direction: i64) -> Result<Value> {
        let half = |axis: usize| (direction * (array.shape()[axis] / 2), axis as i32);
        let (shifts, axes): (Vec<_>, Vec<_>) = axes_or_all(axes, array.rank())?.into_iter().map(half).unzip();
        self.roll_axes(array, &shifts, &axes)
    }

    /// The numbers of cycles from 0 to below the number of samples.
    fn cycles(&self, dtype: DType, length: i64) -> Result<Value> {
        if length < 1 || dtype.is_complex() || !dtype.is_inexact() {
            return Err(Error::argument(format!("frequencies are floats for some samples, not {dtype} for {length}")));
        }
        self.positions(Layout::dense(&[checked_size(&[length])?]))
    }

    fn frequencies(&self, cycles: &Value, dtype: DType, duration: f64) -> Result<Value> {
        self.with_type(&self.binary(Op::Multiply, cycles, 1.0 / duration)?, dtype)
    }
}
