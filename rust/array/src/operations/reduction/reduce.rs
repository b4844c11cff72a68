//! Reductions along some axes.

use ferrogpu_device::{Error, Result};

use crate::graph::Reduction::{self, *};
use crate::graph::{Function, Lines, Operand, Reducer};
use crate::layout::{Axes, Dims, Layout, axes_or_all};
use crate::{DType, Graph, Number, Op, Value};

/// A line of up to so many elements is reduced by one element-wise step, which fuses like any other.
const SHORT_LINE: i64 = 8;

impl Graph<'_> {
    /// The sums: 64 bits wide for integers, and for floats compensated and the same at each run.
    pub fn sum(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Sum, array, &reduced_axes(array, axes)?, 0)
    }

    /// The products, which are 64 bits wide for integers.
    pub fn product(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Product, array, &reduced_axes(array, axes)?, 0)
    }

    /// The means. For integers they are float64, or float32 on a device without that.
    pub fn mean(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Mean, array, &reduced_axes(array, axes)?, 0)
    }

    /// The least elements, or NaN where there is one.
    pub fn min(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Min, array, &reduced_axes(array, axes)?, 0)
    }

    /// The greatest elements, or NaN where there is one.
    pub fn max(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Max, array, &reduced_axes(array, axes)?, 0)
    }

    /// Where the first least element or NaN is, counted through the axes in row-major order.
    pub fn argmin(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(ArgMin, array, &reduced_axes(array, axes)?, 0)
    }

    /// Where the first greatest element or NaN is, counted through the axes in row-major order.
    pub fn argmax(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(ArgMax, array, &reduced_axes(array, axes)?, 0)
    }

    /// Whether any element is true or not zero.
    pub fn any(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(Any, array, &reduced_axes(array, axes)?, 0)
    }

    /// Whether all elements are true or not zero.
    pub fn all(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.reduce(All, array, &reduced_axes(array, axes)?, 0)
    }

    /// How many elements are true or not zero.
    pub fn count_nonzero(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.sum(&self.with_type(array, DType::Bool)?, axes)
    }

    /// The mean squared distances from the means.
    pub fn variance(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.corrected_variance(array, 0.0, axes)
    }

    /// The variances that divide by one less than the count: NumPy's `ddof=1`.
    pub fn sample_variance(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.corrected_variance(array, 1.0, axes)
    }

    /// The square roots of the variances.
    pub fn std(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.unary(Op::Sqrt, &self.variance(array, axes)?)
    }

    /// The square roots of the `correctedVariance`.
    pub fn corrected_std(&self, array: &Value, correction: f64, axes: &[i32]) -> Result<Value> {
        self.unary(Op::Sqrt, &self.corrected_variance(array, correction, axes)?)
    }

    /// The variances that divide by the count less `correction`, which is NumPy's `ddof`.
    pub fn corrected_variance(&self, array: &Value, correction: f64, axes: &[i32]) -> Result<Value> {
        if !correction.is_finite() {
            return Err(Error::argument(format!("a variance's correction must be finite, and {correction} isn't")));
        }
        let (axes, dtype) = (reduced_axes(array, axes)?, self.mean_type(array.dtype()));
        let wide = dtype.promote(DType::F32);
        let mean = self.reduce(Mean, &self.with_type(array, wide)?, &axes, 0)?;
        let distance =
            self.binary(Op::Subtract, array, &axes.iter().fold(mean, |mean, &axis| mean.with_new_axis(axis)))?;
        let distance = if wide.is_complex() { self.unary(Op::Absolute, &distance)? } else { distance };
        let squares = self.unary(Op::Square, &distance)?;
        // A reduction divides only by whole numbers.
        let variance = if correction.fract() == 0.0 {
            self.reduce(Mean, &squares, &axes, correction as i64)?
        } else {
            let count = axes.iter().map(|&axis| array.shape()[axis]).product::<i64>() as f64;
            self.binary(Op::Divide, &self.reduce(Sum, &squares, &axes, 0)?, (count - correction).max(0.0))?
        };
        self.with_type(&variance, dtype.real())
    }

    pub(crate) fn mean_type(&self, dtype: DType) -> DType {
        if dtype.is_inexact() { dtype } else { self.widest_float() }
    }

    fn reduce(&self, reduction: Reduction, array: &Value, axes: &Axes, correction: i64) -> Result<Value> {
        let dtype = array.dtype();
        let (value, result) = match reduction {
            Sum | Mean if dtype.is_complex() => {
                return self.by_parts(array, |part| self.reduce(reduction, part, axes, correction));
            }
            Sum | Product => (dtype.accumulator(), if dtype.is_inexact() { dtype } else { dtype.accumulator() }),
            Mean => (self.mean_type(dtype).accumulator(), self.mean_type(dtype)),
            Any | All => (DType::Bool, DType::Bool),
            Min | Max | ArgMin | ArgMax => {
                array.check_ordered()?;
                (dtype.computed(), if reduction.finds_position() { DType::I64 } else { dtype })
            }
        };
        let kept: Axes = (0..array.rank()).filter(|axis| !axes.contains(axis)).collect();
        let lengths = |axes: &Axes| axes.iter().map(|&axis| array.shape()[axis]).collect::<Dims>();
        let (shape, length) = (lengths(&kept), lengths(axes).iter().product::<i64>());
        let count = shape.iter().product();
        if length == 0 && matches!(reduction, Min | Max | ArgMin | ArgMax) {
            return Err(Error::argument(format!(
                "the shape {:?} has no elements along {axes:?} to choose from",
                array.shape()
            )));
        }
        if length == 0 || count == 0 {
            let value = if reduction == Mean { f64::NAN } else { matches!(reduction, Product | All).into() };
            return self.full(Number::Float(value), result, &shape);
        }

        let companion = match reduction {
            Sum | Mean if value.is_inexact() => Some(value),
            ArgMin | ArgMax => Some(if length < i32::MAX.into() { DType::I32 } else { DType::I64 }),
            _ => None,
        };
        let reducer = Reducer { reduction, value, companion, result };
        let divisor = if reduction == Mean { length.saturating_sub(correction).max(0) } else { 1 };
        let reduced = if length <= SHORT_LINE {
            self.fold(reducer, array, [&kept, axes], divisor)?
        } else {
            let (input, are_columns) = arranged(array, [&kept, axes], reduction);
            self.reduction(reducer, &input, Lines { count, length, are_columns }, divisor, &shape)?
        };
        if reduction.finds_position() {
            reduced.node.note_indexes(length);
        }
        Ok(reduced)
    }

    /// A step with one operand for each place in a line.
    fn fold(&self, reducer: Reducer, array: &Value, [kept, along]: [&Axes; 2], divisor: i64) -> Result<Value> {
        let (first, line) = (array.layout.permuted(kept), array.layout.permuted(along));
        let place = |offset| array.view(Layout { offset, ..first.clone() }).operand(reducer.value);
        let operands = line.positions().into_iter().map(place).chain([Operand::integer(divisor)]);
        self.step(Function::Fold(reducer), [reducer.value, reducer.result], first.shape.clone(), operands)
    }
}

/// The array with its lines as rows, or as columns if this says true. The axis whose elements lie closest together must be
/// the one that neighbouring items walk along.
fn arranged(array: &Value, [kept, along]: [&Axes; 2], reduction: Reduction) -> (Value, bool) {
    let spacing = |&axis: &usize| {
        Some(array.layout.strides[axis].abs()).filter(|&it| it > 0 && array.shape()[axis] > 1).unwrap_or(i64::MAX)
    };
    let mut along = along.clone();
    if !reduction.finds_position() {
        along.sort_by_key(|axis| std::cmp::Reverse(spacing(axis)));
    }
    let last_kept = kept.iter().rfind(|&&axis| array.shape()[axis] > 1);
    let are_columns = last_kept.is_some_and(|kept| along.iter().all(|axis| spacing(kept) < spacing(axis)));
    let order: Axes = if are_columns { along.iter().chain(kept) } else { kept.iter().chain(&along) }.copied().collect();
    (array.view(array.layout.permuted(&order).squeezed()), are_columns)
}

/// Those that are named in ascending order, or all if none are.
pub(crate) fn reduced_axes(array: &Value, axes: &[i32]) -> Result<Axes> {
    let mut axes = axes_or_all(axes, array.rank())?;
    axes.sort_unstable();
    Ok(axes)
}
