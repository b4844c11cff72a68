//! Cutting a signal into windows, and the functions that taper those.

use std::f64::consts::PI;

use ferrogpu_device::{Error, Result};

use crate::dtype::Kind;
use crate::layout::{Layout, axis_in, checked_size};
use crate::{Array, DType, Graph, Number, Op, Value};

/// The terms of a Kaiser window grow with the root of its shape parameter. Far below this, it is only one spike.
const GREATEST_BETA: f64 = 1e4;

impl Array {
    /// A view of the runs of `size` neighbours along an axis, or the last. That axis then counts the windows, which start
    /// `step` apart, or 1, and a new last axis goes through each. Windows that overlap can't be written.
    pub fn sliding_windows(&self, size: i64, step: Option<i64>, axis: Option<i32>) -> Result<Self> {
        let (axis, step) = (axis_in(axis.unwrap_or(-1), self.shape().len())?, step.unwrap_or(1));
        let (length, stride) = (self.shape()[axis], self.layout.strides[axis]);
        if !(0..=length).contains(&size) || step < 1 {
            return Err(Error::argument(format!(
                "axis {axis} of length {length} has no windows of size {size} in steps of {step}"
            )));
        }
        let starts = self.layout.along(axis, 0, (length - size) / step + 1, step.min(length));
        let windows = Layout::of(starts.axes().chain([(size, stride)]), starts.offset);
        checked_size(&windows.shape).map(|_| self.view(windows))
    }
}

impl Graph<'_> {
    /// The Hann window. It is symmetric, as for the design of filters, unless it is to be periodic, as for spectra.
    pub fn hann(&self, dtype: DType, length: i64, periodic: Option<bool>) -> Result<Value> {
        self.window(dtype, length, periodic, |x| self.cosine_polynomial(x, [0.5, 0.5, 0.0]))
    }

    /// The Hamming window, which is symmetric unless it is to be periodic.
    pub fn hamming(&self, dtype: DType, length: i64, periodic: Option<bool>) -> Result<Value> {
        self.window(dtype, length, periodic, |x| self.cosine_polynomial(x, [0.54, 0.46, 0.0]))
    }

    /// The Blackman window, which is symmetric unless it is to be periodic.
    pub fn blackman(&self, dtype: DType, length: i64, periodic: Option<bool>) -> Result<Value> {
        self.window(dtype, length, periodic, |x| self.cosine_polynomial(x, [0.34, 0.5, 0.16]))
    }

    /// The triangular window whose ends are 0, which is symmetric unless it is to be periodic.
    pub fn bartlett(&self, dtype: DType, length: i64, periodic: Option<bool>) -> Result<Value> {
        self.window(dtype, length, periodic, |x| self.binary(Op::Subtract, 1, &self.unary(Op::Absolute, x)?))
    }

    /// The Kaiser window, which is symmetric unless it is to be periodic. It narrows as `beta` grows from 0 to 10,000.
    pub fn kaiser(&self, dtype: DType, length: i64, beta: f64, periodic: Option<bool>) -> Result<Value> {
        if !(0.0..=GREATEST_BETA).contains(&beta) {
            return Err(Error::argument(format!("a Kaiser window's beta is from 0 to {GREATEST_BETA}, not {beta:?}")));
        }
        // The Bessel function I0(z) is the mean of exp(z cos t) over half a turn. So many evenly spaced angles give all
        // digits of that, and taking beta off each exponent keeps the terms from overflowing.
        let count = 12 + (5.0 * beta.sqrt()) as i64;
        let apart = PI / count as f64;
        let peak: f64 = (0..count).map(|at| (beta * (((at as f64 + 0.5) * apart).cos() - 1.0)).exp()).sum();
        self.window(dtype, length, periodic, |x| {
            let angles =
                self.linspace(x.dtype(), Number::Float(apart / 2.0), Number::Float(PI - apart / 2.0), count)?;
            let height = self.unary(Op::Sqrt, &self.binary(Op::Subtract, 1, &self.unary(Op::Square, x)?)?)?;
            let shares = self.binary(Op::Multiply, &height.with_new_axis(1), &self.unary(Op::Cos, &angles)?)?;
            let exponents = self.binary(Op::Multiply, &self.binary(Op::Subtract, &shares, 1)?, beta)?;
            self.binary(Op::Divide, &self.sum(&self.unary(Op::Exp, &exponents)?, &[1])?, peak)
        })
    }

    /// `shape` takes places from -1 at one end of the window to 1 at the other.
    fn window(
        &self,
        dtype: DType,
        length: i64,
        periodic: Option<bool>,
        shape: impl FnOnce(&Value) -> Result<Value>,
    ) -> Result<Value> {
        if dtype.kind() != Kind::Float {
            return Err(Error::argument(format!("a window has floats, not {dtype}")));
        }
        if length < 2 {
            return self.full(Number::Integer(1), dtype, &[length]);
        }
        checked_size(&[length])?;
        let span = if periodic == Some(true) { length } else { length - 1 };
        let doubled = self.binary(Op::Subtract, &self.positions(Layout::of([(length, 2)], 0))?, span)?;
        self.with_type(&shape(&self.binary(Op::Divide, &doubled, span)?)?, dtype)
    }

    /// `a + b cos(πx) + c cos²(πx)`.
    fn cosine_polynomial(&self, x: &Value, [a, b, c]: [f64; 3]) -> Result<Value> {
        let turned = self.step(Op::Turn, [x.dtype(), x.dtype().complex()], x.shape().into(), [x.operand(x.dtype())])?;
        let cosine = self.unary(Op::Real, &turned)?;
        let factor = self.binary(Op::Add, &self.binary(Op::Multiply, &cosine, c)?, b)?;
        self.binary(Op::Add, &self.binary(Op::Multiply, &factor, &cosine)?, a)
    }
}
