//! The transforms that take lengths and a scale, with their arguments in NumPy's order.

use ferrogpu_device::{Error, Result};

use super::fft::Transform::{self, *};
use crate::layout::axes_in;
use crate::{Graph, Op, Value};

/// Which of a Fourier transform and its inverse divides by the number of points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FftNorm {
    /// The inverse does. This is the default.
    Backward,
    /// Each divides by the square root of that number.
    Ortho,
    /// The transform does.
    Forward,
}

impl FftNorm {
    /// The one that scales an inverse as this scales a transform.
    fn opposite(self) -> Self {
        match self {
            Self::Backward => Self::Forward,
            Self::Ortho => Self::Ortho,
            Self::Forward => Self::Backward,
        }
    }
}

impl Graph<'_> {
    /// The `fft` along one axis, which is first cut off or padded with zeros to `length`. A length of -1 is its own.
    #[doc(alias = "fft")]
    pub fn scaled_fft(&self, array: &Value, length: i64, axis: i32, norm: FftNorm) -> Result<Value> {
        self.fftn(array, Some(&[length]), Some(&[axis]), Some(norm))
    }

    /// The `ifft` along one axis, which is first cut off or padded with zeros to `length`.
    #[doc(alias = "ifft")]
    pub fn scaled_ifft(&self, array: &Value, length: i64, axis: i32, norm: FftNorm) -> Result<Value> {
        self.ifftn(array, Some(&[length]), Some(&[axis]), Some(norm))
    }

    /// The `rfft` along one axis, which is first cut off or padded with zeros to `length`.
    #[doc(alias = "rfft")]
    pub fn scaled_rfft(&self, array: &Value, length: i64, axis: i32, norm: FftNorm) -> Result<Value> {
        self.rfftn(array, Some(&[length]), Some(&[axis]), Some(norm))
    }

    /// The `irfft` along one axis, which gives `length` numbers.
    #[doc(alias = "irfft")]
    pub fn scaled_irfft(&self, array: &Value, length: i64, axis: i32, norm: FftNorm) -> Result<Value> {
        self.irfftn(array, Some(&[length]), Some(&[axis]), Some(norm))
    }

    /// The `fft` along several axes, each first cut off or padded with zeros to its length, unless that is -1 or there are
    /// none. Without axes it takes the last ones: as many as there are lengths, or else all.
    pub fn fftn(
        &self,
        array: &Value,
        lengths: Option<&[i64]>,
        axes: Option<&[i32]>,
        norm: Option<FftNorm>,
    ) -> Result<Value> {
        self.scaled_transform(Forward, array, lengths, axes, norm.unwrap_or(FftNorm::Backward))
    }

    /// The inverse of `fftn`.
    pub fn ifftn(
        &self,
        array: &Value,
        lengths: Option<&[i64]>,
        axes: Option<&[i32]>,
        norm: Option<FftNorm>,
    ) -> Result<Value> {
        self.scaled_transform(Inverse, array, lengths, axes, norm.unwrap_or(FftNorm::Backward))
    }

    /// The `fftn` of real numbers, of which the last of the axes keeps `n / 2 + 1`.
    pub fn rfftn(
        &self,
        array: &Value,
        lengths: Option<&[i64]>,
        axes: Option<&[i32]>,
        norm: Option<FftNorm>,
    ) -> Result<Value> {
        self.scaled_transform(Real, array, lengths, axes, norm.unwrap_or(FftNorm::Backward))
    }

    /// The inverse of `rfftn`. The lengths are the result's. Without them, the last of the axes gets `2 * (n - 1)`.
    pub fn irfftn(
        &self,
        array: &Value,
        lengths: Option<&[i64]>,
        axes: Option<&[i32]>,
        norm: Option<FftNorm>,
    ) -> Result<Value> {
        self.scaled_transform(InverseReal(0), array, lengths, axes, norm.unwrap_or(FftNorm::Backward))
    }

    /// The real spectrum of a signal with Hermitian symmetry, of which this is the first half along an axis or the last.
    /// It has `length` numbers, or else `2 * (n - 1)`.
    pub fn hfft(&self, array: &Value, length: Option<i64>, axis: Option<i32>, norm: Option<FftNorm>) -> Result<Value> {
        let norm = norm.unwrap_or(FftNorm::Backward).opposite();
        self.scaled_irfft(&self.unary(Op::Conjugate, array)?, length.unwrap_or(-1), axis.unwrap_or(-1), norm)
    }

    /// The inverse of `hfft`. The axis is first cut off or padded with zeros to `length`.
    pub fn ihfft(&self, array: &Value, length: Option<i64>, axis: Option<i32>, norm: Option<FftNorm>) -> Result<Value> {
        let norm = norm.unwrap_or(FftNorm::Backward).opposite();
        self.unary(Op::Conjugate, &self.scaled_rfft(array, length.unwrap_or(-1), axis.unwrap_or(-1), norm)?)
    }

    /// The length of an `InverseReal` is taken from `lengths`.
    fn scaled_transform(
        &self,
        mut transform: Transform,
        array: &Value,
        lengths: Option<&[i64]>,
        axes: Option<&[i32]>,
        norm: FftNorm,
    ) -> Result<Value> {
        let (lengths, axes) = (lengths.unwrap_or_default(), axes.unwrap_or_default());
        let count = if lengths.is_empty() { array.rank().max(1) } else { lengths.len() };
        let axes = if axes.is_empty() { (-(count as i32)..0).collect() } else { axes.to_vec() };
        if !lengths.is_empty() && lengths.len() != axes.len()
            || lengths.iter().any(|&length| length < 1 && length != -1)
        {
            return Err(Error::argument(format!("an FFT along the axes {axes:?} can't have the lengths {lengths:?}")));
        }
        let (mut input, mut points) = (array.clone(), 1.0);
        for (at, axis) in axes_in(&axes, array.rank())?.into_iter().enumerate() {
            let (own, given) = (array.shape()[axis], lengths.get(at).copied().filter(|&length| length > 0));
            if let (InverseReal(length), true) = (&mut transform, at + 1 == axes.len()) {
                *length = given.unwrap_or(2 * (own - 1));
                points *= *length as f64;
            } else {
                input = self.resized(&input, axis, given.unwrap_or(own))?;
                points *= input.shape()[axis] as f64;
            }
        }
        let result = self.transform(transform, &input, &axes)?;
        let divisor = match norm {
            FftNorm::Backward => return Ok(result),
            FftNorm::Ortho => f64::sqrt(points),
            FftNorm::Forward => points,
        };
        self.binary(Op::Multiply, &result, if matches!(transform, Forward | Real) { 1.0 / divisor } else { divisor })
    }
}
