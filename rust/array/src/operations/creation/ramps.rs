//! Constant and evenly spaced elements.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::{Layout, checked_size};
use crate::{DType, Graph, Input, Number, Op, Value};

impl Graph<'_> {
    /// An array of zeros.
    pub fn zeros(&self, dtype: DType, shape: &[i64]) -> Result<Value> {
        self.full(Number::Integer(0), dtype, shape)
    }

    /// An array of ones.
    pub fn ones(&self, dtype: DType, shape: &[i64]) -> Result<Value> {
        self.full(Number::Integer(1), dtype, shape)
    }

    /// An array that is to be written. It has zeros, which cost nothing if a write covers them all.
    pub fn empty(&self, dtype: DType, shape: &[i64]) -> Result<Value> {
        self.zeros(dtype, shape)
    }

    /// Zeros in this shape, of this type or another.
    pub fn zeros_like(&self, array: &Value, dtype: Option<DType>) -> Result<Value> {
        self.full_like(array, Number::Integer(0), dtype)
    }

    /// Ones in this shape, of this type or another.
    pub fn ones_like(&self, array: &Value, dtype: Option<DType>) -> Result<Value> {
        self.full_like(array, Number::Integer(1), dtype)
    }

    /// One value throughout this shape, of this type or another.
    pub fn full_like(&self, array: &Value, value: Number, dtype: Option<DType>) -> Result<Value> {
        self.full(value, dtype.unwrap_or(array.dtype()), array.shape())
    }

    /// An array with one value throughout, which must fit the type.
    #[doc(alias = "full")]
    pub fn filled(&self, dtype: DType, value: Number, shape: &[i64]) -> Result<Value> {
        self.full(value, dtype, shape)
    }

    pub(crate) fn full(&self, value: Number, dtype: DType, shape: &[i64]) -> Result<Value> {
        checked_size(shape)?;
        let operand = Input::Number(value).operand(dtype, shape)?;
        self.step(Op::Copy, [dtype; 2], shape.into(), [operand])
    }

    /// The numbers from 0 up to `stop`, without it.
    #[doc(alias = "arange")]
    pub fn arange_until(&self, dtype: DType, stop: Number) -> Result<Value> {
        self.arange(dtype, Number::Integer(0), stop, Number::Integer(1))
    }

    /// The numbers from `start` up to `stop`, without it, in steps that may be negative.
    pub fn arange(&self, dtype: DType, start: Number, stop: Number, step: Number) -> Result<Value> {
        if step.real() == 0.0 || [start, stop, step].iter().any(|number| !number.real().is_finite()) {
            return Err(Error::argument(format!("no range goes from {start} to {stop} in steps of {step}")));
        }
        let (count, domain, last) = match (start, stop, step) {
            (Number::Integer(start), Number::Integer(stop), Number::Integer(step)) => {
                let count = (stop - start + step - step.signum()) / step;
                (count, DType::I64, Number::Integer(start + (count - 1).max(0) * step))
            }
            _ => {
                let count = ((stop.real() - start.real()) / step.real()).ceil();
                let last = Number::Float((count - 1.0).max(0.0) * step.real() + start.real());
                // Float32 would round whole numbers from 2^24 on, as in a range of integers up to 1e9.
                let is_whole = |number: &Number| number.real().fract() == 0.0 && number.fits(DType::I64);
                let as_integers = !self.hardware.has_double && [start, step, last].iter().all(is_whole);
                if !as_integers && !self.hardware.has_double && dtype.is_integer() && count > 0.0 {
                    let range = format!("{dtype} from {start} in steps of {step}");
                    return Err(Error::unsupported(format!("{range} needs float64, which this device lacks")));
                }
                (count as i128, if as_integers { DType::I64 } else { self.widest_float() }, last)
            }
        };
        start.check_fits(dtype)?;
        last.check_fits(dtype)?;
        self.ramp([start, step, last], count.clamp(0, i64::MAX.into()) as i64, [domain, dtype])
    }

    /// So many evenly spaced floats, of which the first is `start` and the last `stop`.
    pub fn linspace(&self, dtype: DType, start: Number, stop: Number, count: i64) -> Result<Value> {
        self.linspace_until(dtype, start, stop, count, true)
    }

    /// So many evenly spaced floats from `start` on. Without `endpoint`, they end one step before `stop`.
    #[doc(alias = "linspace")]
    pub fn linspace_until(
        &self,
        dtype: DType,
        start: Number,
        stop: Number,
        count: i64,
        endpoint: bool,
    ) -> Result<Value> {
        let (start, stop) = (start.real(), stop.real());
        if !dtype.is_inexact() {
            return Err(Error::argument(format!("linspace gives floats, not {dtype}")));
        }
        let step = if count > 1 { (stop - start) / (count - i64::from(endpoint)) as f64 } else { 0.0 };
        let last = if endpoint && count > 1 { stop } else { (count as f64 - 1.0) * step + start };
        self.ramp([start, step, last].map(Number::Float), count, [self.widest_float(), dtype])
    }

    fn ramp(&self, [start, step, last]: [Number; 3], count: i64, types: [DType; 2]) -> Result<Value> {
        checked_size(&[count])?;
        // Both ends may fit float32 though the distance between them doesn't.
        let distance = (last.real() - start.real()).abs() / f64::from(f32::MAX);
        if types[0] == DType::F32 && (1.0..=2.0).contains(&distance) {
            let quarters = [start, step, last].map(|number| Number::Float(number.real() / 4.0));
            let quarters = self.ramp(quarters, count, [DType::F32; 2])?;
            return self.with_type(&self.binary(Op::Multiply, &quarters, 4)?, types[1]);
        }
        let number = |value| Operand::Number(value, types[0]);
        let end = Operand::integer(count - 1);
        let operands = [Operand::Positions(Layout::dense(&[count])), number(start), number(step), end, number(last)];
        self.step(Op::Ramp, types, [count][..].into(), operands)
    }

    /// The positions that a layout names, as int64.
    pub(crate) fn positions(&self, layout: Layout) -> Result<Value> {
        self.step(Op::Copy, [DType::I64; 2], layout.shape.clone(), [Operand::Positions(layout)])
    }
}
