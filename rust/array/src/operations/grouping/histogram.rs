//! Counting.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use crate::check::Check;
use crate::layout::checked_size;
use crate::operations::indexing::{Deposit, Tally, local_bins};
use crate::{Arrays, DType, Number, Op, Value};

/// How many elements lie in each bin.
pub struct Histogram {
    /// an int64 for each bin, or the sum of its weights
    pub counts: Value,
    /// one more than the bins. A bin has its lower edge, and the last also its upper
    pub edges: Value,
}

impl Arrays<'_> {
    /// How often each integer from 0 to the greatest element occurs, with at least so many counts.
    pub fn bincount(&self, array: &Value, least_length: Option<i32>) -> Result<Value> {
        self.count(array, None, least_length.unwrap_or(0).into())
    }

    /// For each integer, the sum of the weights where it occurs: a float64, or a float32 on a device without that.
    #[doc(alias = "bincount")]
    pub fn weighted_bincount(&self, array: &Value, weights: &Value, least_length: Option<i32>) -> Result<Value> {
        self.count(array, self.weights_for(array, Some(weights))?, least_length.unwrap_or(0).into())
    }

    /// Counts all elements in equal bins from the least to the greatest, which must be finite. With weights,
    /// which broadcast to the elements, it adds those up as `bincount` does.
    pub fn histogram(&self, array: &Value, bins: i32, weights: Option<&Value>) -> Result<Histogram> {
        self.check_converts(array.into(), DType::F32)?;
        if array.size() == 0 {
            return self.histogram_within(array, bins, Number::Float(0.0), Number::Float(1.0), weights);
        }
        let wide = self.with_type(array, array.dtype().computed())?;
        array.will_reread();
        let [least, greatest] = self.computed([self.min(&wide, &[])?, self.max(&wide, &[])?])?;
        self.histogram_within(array, bins, self.numbers(&least)?[0], self.numbers(&greatest)?[0], weights)
    }

    fn count(&self, keys: &Value, weights: Option<Value>, least: i64) -> Result<Value> {
        if keys.dtype().is_inexact() {
            return Err(Error::argument(format!("bincount takes integers, not {}", keys.dtype())));
        }
        checked_size(&[least])?;
        let dtype = if weights.is_some() { self.widest_float() } else { DType::I64 };
        if keys.size() == 0 {
            return Ok(Value::of(self.allocate(dtype, least, true)?, &[least]));
        }
        // The device compares the keys as unsigned, so that a negative one is the greatest.
        let as_key =
            |bits: i128| if keys.dtype() == DType::U64 { i128::from(bits as u64) } else { (bits as i64).into() };
        let length_for = |greatest: &Value| match as_key(self.numbers(greatest)?[0].integer()) {
            key @ ..0 => Err(Error::argument(format!("bincount takes no negative numbers, and found {key}"))),
            key if key >= (self.hardware.memory_bytes / 8).into() => Err(Error::argument(format!(
                "bincount gives a count for each integer up to the greatest, and those up to {key} would not fit {}. \
                 Use uniqueCounts or sumByKey for such keys",
                self.hardware.name
            ))),
            key => Ok(least.max(key as i64 + 1)),
        };
        if !self.hardware.has_64_bit_atomics || weights.is_some() && !self.hardware.has_double {
            keys.will_reread();
            let length = length_for(&self.max(&self.cast(keys, DType::U64)?, &[])?)?;
            return self.weigh_below(length, keys.clone(), weights);
        }
        let deposit = if weights.is_some() { Deposit::Add } else { Deposit::Count };
        // Finding the greatest key first would take a pass of its own. So this guesses, and counts again if it was wrong.
        let mut room = if least > 0 { least } else { local_bins(if weights.is_some() { dtype } else { DType::U32 }) };
        loop {
            let tally = Tally { dtype, length: room, deposit, finds_greatest: true };
            let [counts, greatest] = self.computed(self.tally(tally, [keys].into_iter().chain(&weights).cloned())?)?;
            let length = length_for(&greatest)?;
            if length <= room {
                return Ok(counts.along(0, 0, length, 1));
            }
            room = length;
        }
    }

    /// How often each key from 0 to below `length` occurs. Others are ignored.
    pub(crate) fn count_below(&self, length: i64, keys: Value) -> Result<Value> {
        let tally = Tally { dtype: DType::I64, length, deposit: Deposit::Count, finds_greatest: false };
        self.tally(tally, [keys]).map(|[counts, _]| counts)
    }

    /// The same, or with weights the sums of those, in the widest float.
    fn weigh_below(&self, length: i64, keys: Value, weights: Option<Value>) -> Result<Value> {
        let Some(weights) = weights else { return self.count_below(length, keys) };
        let (keys, sums, deposit) = self.long_sums(keys, weights, self.widest_float())?;
        let tally = Tally { dtype: self.widest_float(), length, deposit, finds_greatest: false };
        self.tally(tally, [keys, sums]).map(|[sums, _]| sums)
    }

    /// Counts the elements from `low` to `high` in equal bins, and ignores the rest. The last bin has both of its edges.
    #[doc(alias = "histogram")]
    pub fn histogram_within(
        &self,
        array: &Value,
        bins: i32,
        low: Number,
        high: Number,
        weights: Option<&Value>,
    ) -> Result<Histogram> {
        let weights = self.weights_for(array, weights)?;
        let (dtype, bins, low, high) =
            (self.mean_type(array.dtype()).promote(DType::F32), i64::from(bins), low.real(), high.real());
        self.check_converts(array.into(), dtype.real())?;
        if bins < 1 || !(low <= high && (high - low).is_finite()) {
            return Err(Error::argument(format!("no histogram has {bins} bins from {low:?} to {high:?}")));
        }
        let [low, high] = if low == high { [low - 0.5, high + 0.5] } else { [low, high] };
        let edges = self.linspace(dtype, Number::Float(low), Number::Float(high), bins + 1)?;
        let float32_rounds = low.abs().max(high.abs()) >= f64::from(1u32 << f32::MANTISSA_DIGITS);
        if !self.hardware.has_double && array.dtype().is_integer() && float32_rounds {
            return Ok(Histogram {
                counts: self.weigh_below(bins, self.bin_of_integers(array, bins, low, high)?, weights)?,
                edges,
            });
        }
        let x = self.with_type(array, dtype)?;
        let inside =
            self.binary(Op::And, &self.binary(Op::GreaterEqual, &x, low)?, &self.binary(Op::LessEqual, &x, high)?)?;
        let bin = if can_scale(low, high, bins, dtype) {
            self.bin_by_scaling(&self.choose(&inside, &x, low)?, &edges, low, high)?
        } else {
            // The range's ends may have been rounded to infinities, which still lie outside it.
            let bin = self.binary(Op::Subtract, &self.search_sorted_right(&edges, &x)?, 1)?;
            self.choose(&self.unary(Op::IsFinite, &x)?, &bin, -1)?
        };
        let bin = self.choose(&inside, &self.binary(Op::Minimum, &bin, bins - 1)?, -1)?;
        Ok(Histogram { counts: self.weigh_below(bins, bin, weights)?, edges })
    }

    /// Counts the elements between these ascending edges, and ignores the rest. The last bin has both of its edges.
    #[doc(alias = "histogram")]
    pub fn histogram_between(&self, array: &Value, edges: &Value, weights: Option<&Value>) -> Result<Histogram> {
        let (bins, weights) = (edges.size() - 1, self.weights_for(array, weights)?);
        if edges.rank() != 1 || bins < 1 {
            return Err(Error::argument(format!("edges are two or more on one axis, not {:?}", edges.shape())));
        }
        let rising = self.binary(Op::LessEqual, &edges.along(0, 0, bins, 1), &edges.along(0, 1, bins, 1))?;
        let explain = Arc::new(|_| Error::argument("a histogram's edges must be in ascending order"));
        self.verify(&Check {
            fault: self.unary(Op::LogicalNot, &self.all(&rising, &[])?).and_then(|it| self.cast(&it, DType::I32))?,
            explain,
            indices: None,
        })?;
        let bin = self.binary(Op::Subtract, &self.search_sorted_right(edges, array)?, 1)?;
        let is_last = self.binary(Op::Equal, array, &self.reshaped(&edges.along(0, bins, 1, 1), &[])?)?;
        Ok(Histogram {
            counts: self.weigh_below(bins, self.choose(&is_last, bins - 1, &bin)?, weights)?,
            edges: edges.clone(),
        })
    }

    fn weights_for(&self, array: &Value, weights: Option<&Value>) -> Result<Option<Value>> {
        let Some(weights) = weights else { return Ok(None) };
        self.check_converts(weights.into(), self.widest_float())?;
        weights.broadcast(array.shape()).map(Some)
    }

    /// Each integer's bin, as a device with float64 finds it. The host works out at which integer each bin starts.
    fn bin_of_integers(&self, array: &Value, bins: i64, low: f64, high: f64) -> Result<Value> {
        let dtype = if array.dtype() == DType::U64 { DType::U64 } else { DType::I64 };
        let ((least, greatest), width) = (dtype.range(), (high - low) / bins as f64);
        let starts = self.waiter.once(|| {
            let edges = (0..bins).map(|bin| bin as f64 * width + low).chain([high.next_up()]);
            let starts =
                edges.map(|edge| least_integer_reaching(edge).max(least)).take_while(|&start| start <= greatest);
            let mut bytes = Vec::from_iter(starts.flat_map(|start| (start as i64).to_le_bytes()));
            let count = (bytes.len() / dtype.bytes()) as i64;
            let buffer = self.allocate(dtype, count, false)?;
            self.blocking(|arrays| arrays.exchange(&buffer, 0, &mut bytes, true))?;
            Ok(Value::of(buffer, &[count]))
        })?;
        self.binary(Op::Subtract, &self.search_sorted_right(&starts, array)?, 1)
    }

    /// The last edge that each element of the range has reached.
    fn bin_by_scaling(&self, x: &Value, edges: &Value, low: f64, high: f64) -> Result<Value> {
        let bins = edges.size() - 1;
        let scaled = self.binary(Op::Multiply, &self.binary(Op::Subtract, x, low)?, bins as f64 / (high - low))?;
        let bin = self.binary(Op::Minimum, &self.cast(&scaled, DType::I64)?, bins - 1)?;
        // Rounding may have put an element that is close to an edge on its wrong side.
        let is_below = self.binary(Op::Less, x, &self.gather(edges, &bin)?)?;
        let is_above = self.binary(Op::GreaterEqual, x, &self.gather(edges, &self.binary(Op::Add, &bin, 1)?)?)?;
        self.binary(Op::Add, &self.binary(Op::Subtract, &bin, &is_below)?, &is_above)
    }
}

/// The least integer that is at least `edge` once it has been rounded to float64. Any edge beyond 64 bits gives one beyond them.
fn least_integer_reaching(edge: f64) -> i128 {
    let edge = edge.clamp(-1e20, 1e20);
    let halfway = (edge.next_down().floor() as i128).midpoint(edge.ceil() as i128);
    halfway + i128::from((halfway as f64) < edge)
}

/// Whether scaling in `dtype` finds each element's bin to within one. It doesn't where the scale or the range overflows,
/// or where a bin is only a few roundings wide. A search among the edges is always right, but slower.
fn can_scale(low: f64, high: f64, bins: i64, dtype: DType) -> bool {
    let (epsilon, least, greatest) = match dtype {
        DType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE, f64::MAX),
    };
    let (width, size) = ((high - low) / bins as f64, low.abs().max(high.abs()));
    size <= greatest / 16.0 && width >= least && width >= 16.0 * epsilon * size
}
