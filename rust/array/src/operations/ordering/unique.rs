//! The distinct elements of an array, and where they occur.

use ferrogpu_device::{Error, Result};

use crate::operations::indexing::{Deposit, Tally};
use crate::{Arrays, DType, Number, Op, Value};

/// From this size on, it is worth a wait to learn whether integers lie close enough together to need no sort.
const LEAST_TABULATED: i64 = 1 << 14;

/// While a table fits the device's cache, counting in it is quicker than marking its bytes.
const LONGEST_COUNTED: i64 = 1 << 20;

/// From this size on, it is worth sorting a sample first.
const LEAST_SAMPLED: i64 = 1 << 22;

/// The distance between the elements of a sample. It is a prime, since data often repeats in round periods.
const SAMPLE_STEP: i64 = 31;

/// The distinct elements, and which of them each element is.
pub struct UniqueInverse {
    /// in ascending order
    pub values: Value,
    /// for each element, its index in `values`
    pub inverse: Value,
}

/// The distinct elements, and how often each occurs.
pub struct UniqueCounts {
    /// in ascending order
    pub values: Value,
    /// an int64 for each value
    pub counts: Value,
}

/// The distinct elements, with where and how often they occur.
pub struct UniqueAll {
    /// in ascending order
    pub values: Value,
    /// for each value, the row-major position at which it first occurs
    pub indices: Value,
    /// for each element, its index in `values`
    pub inverse: Value,
    /// an int64 for each value
    pub counts: Value,
}

/// A table with an entry for each integer from an array's least to its greatest.
struct Table {
    /// Not zero for the integers that occur.
    entries: Value,
    /// The index of each element's entry.
    places: Value,
    /// The integers that occur.
    values: Value,
}

impl Arrays<'_> {
    /// The distinct elements in ascending order, with one NaN at most.
    pub fn unique(&self, array: &Value) -> Result<Value> {
        self.tabulated(array, false)?.map_or_else(|| self.unique_by_sorting(array), |table| Ok(table.values))
    }

    fn unique_by_sorting(&self, array: &Value) -> Result<Value> {
        let elements = self.flattened(array)?;
        if elements.size() < LEAST_SAMPLED {
            return self.distinct(&elements);
        }
        // Where values repeat often, a sample has most of them, and only the elements that it lacks need sorting.
        elements.will_reread();
        let sample = elements.along(0, 0, elements.size() / SAMPLE_STEP, SAMPLE_STEP);
        let known = self.distinct(&sample)?;
        if 2 * known.size() > sample.size() {
            return self.distinct(&elements);
        }
        let nearest = self.gather(&known, &self.search_sorted(&known, &elements)?)?;
        let missed = self.filter(&elements, &self.binary(Op::NotEqual, &nearest, &elements)?)?;
        if missed.size() == 0 { Ok(known) } else { self.distinct(&self.concat(0, &[known, missed])?) }
    }

    /// As `unique`, but each NaN is a value of its own. Complex numbers go by their real and then their imaginary parts.
    pub fn unique_values(&self, array: &Value) -> Result<Value> {
        Ok(self.unique_inverse(array)?.values)
    }

    /// The `uniqueValues`, and the indices that make this array of them. Those number any keys from 0 on.
    pub fn unique_inverse(&self, array: &Value) -> Result<UniqueInverse> {
        array.will_reread();
        if array.dtype().is_complex() {
            return self.unique_pairs(array);
        }
        if let Some(Table { entries, places, values }) = self.tabulated(array, false)? {
            let ranks = self.cumsum(&self.cast(&entries, DType::Bool)?)?;
            let inverse = self.binary(Op::Subtract, &self.gather(&ranks, &places)?, 1)?;
            inverse.node.note_indexes(values.size());
            return Ok(UniqueInverse { values, inverse });
        }
        let mut values = self.unique_by_sorting(array)?;
        let mut inverse = self.search_sorted(&values, array)?;
        if array.dtype().is_inexact() {
            let is_nan = self.unary(Op::IsNan, array)?;
            if let more @ 1.. = self.numbers(&self.sum(&is_nan, &[])?)?[0].integer() as i64 - 1 {
                let earlier = self.binary(Op::Subtract, &self.reshaped(&self.cumsum(&is_nan)?, array.shape())?, 1)?;
                inverse = self.binary(Op::Add, &inverse, &self.choose(&is_nan, &earlier, 0)?)?;
                values = self.concat(0, &[values, self.full(Number::Float(f64::NAN), array.dtype(), &[more])?])?;
            }
        }
        inverse.node.note_indexes(values.size());
        Ok(UniqueInverse { values, inverse })
    }

    /// The `uniqueValues`, and how often each occurs.
    pub fn unique_counts(&self, array: &Value) -> Result<UniqueCounts> {
        if let Some(Table { entries, values, .. }) = self.tabulated(array, true)? {
            return Ok(UniqueCounts { values, counts: self.filter(&entries, &self.cast(&entries, DType::Bool)?)? });
        }
        if array.dtype().is_complex() || array.size() < 2 {
            return self.unique_all(array).map(|UniqueAll { values, counts, .. }| UniqueCounts { values, counts });
        }
        let [sorted] = self.computed([self.sort(&self.flattened(array)?)?])?;
        let starts = self.flat_nonzero(&self.run_starts(&sorted, false)?)?;
        let (values, end) =
            (self.gather(&sorted, &starts)?, self.full(Number::Integer(array.size().into()), DType::I64, &[1])?);
        Ok(UniqueCounts {
            values: self.extract(values, &sorted)?,
            counts: self.diff(&self.concat(0, &[starts, end])?, None, None)?,
        })
    }

    /// All that `uniqueInverse` and `uniqueCounts` give, and where each value first occurs.
    pub fn unique_all(&self, array: &Value) -> Result<UniqueAll> {
        let UniqueInverse { values, inverse } = self.unique_inverse(array)?;
        if array.size() == 0 {
            let none = self.zeros(DType::I64, &[0])?;
            return Ok(UniqueAll { values, indices: none.clone(), inverse, counts: none });
        }
        let counts = self.count_below(values.size(), inverse.clone())?;
        let keys = self.with_type(&inverse, if values.size() >> 32 == 0 { DType::U32 } else { DType::I64 })?;
        let starts = self.binary(Op::Subtract, &self.cumsum(&counts)?, &counts)?;
        let indices = self.gather(&self.argsort(&self.flattened(&keys)?)?, &starts)?;
        Ok(UniqueAll { values, indices, inverse, counts })
    }

    /// The indices of a complex number's two parts make one key, which has the order of the pairs.
    fn unique_pairs(&self, array: &Value) -> Result<UniqueInverse> {
        let real = self.unique_inverse(&self.unary(Op::Real, array)?)?;
        let imaginary = self.unique_inverse(&self.unary(Op::Imaginary, array)?)?;
        let base = imaginary.values.size();
        if real.values.size().checked_mul(base).is_none() {
            return Err(Error::argument("the complex numbers have too many distinct parts to be numbered"));
        }
        let keys = self.binary(Op::Add, &self.binary(Op::Multiply, &real.inverse, base)?, &imaginary.inverse)?;
        let UniqueInverse { values: keys, inverse } = self.unique_inverse(&keys)?;
        let part = |values, digit| self.gather(values, &self.binary(digit, &keys, base)?);
        let (real, imaginary) = (part(&real.values, Op::FloorDivide)?, part(&imaginary.values, Op::Remainder)?);
        Ok(UniqueInverse { values: self.binary(Op::Complex, &real, &imaginary)?, inverse })
    }

    /// `None` unless the array has many integers, which lie close together. With `counts`, the entries are those.
    fn tabulated(&self, array: &Value, counts: bool) -> Result<Option<Table>> {
        if !array.dtype().is_integer() || array.size() < LEAST_TABULATED {
            return Ok(None);
        }
        array.will_reread();
        let (least, span) = self.least_and_span(array)?;
        if span >= 2 * i128::from(array.size()) {
            return Ok(None);
        }
        // A large uint64 wraps here, and wraps back below.
        let (places, length) =
            (self.binary(Op::Subtract, &self.with_type(array, DType::I64)?, least)?, span as i64 + 1);
        let (dtype, deposit, marks) = match counts || length <= LONGEST_COUNTED {
            true => (DType::I64, Deposit::Count, None),
            false => (DType::U8, Deposit::Write, Some(self.ones(DType::U8, array.shape())?)),
        };
        let tally = Tally { dtype, length, deposit, finds_greatest: false };
        let [entries, _] = self.tally(tally, [places.clone()].into_iter().chain(marks))?;
        let [entries] = self.computed([entries])?;
        let values = self.with_type(&self.binary(Op::Add, &self.flat_nonzero(&entries)?, least)?, array.dtype())?;
        Ok(Some(Table { entries, places, values }))
    }

    /// Waits for the least of some integers, as the bits of an int64, and for how much greater the greatest is.
    pub(crate) fn least_and_span(&self, integers: &Value) -> Result<(i64, i128)> {
        let ends = self.numbers(&self.stack(0, &[self.min(integers, &[])?, self.max(integers, &[])?])?)?;
        Ok((ends[0].integer() as i64, ends[1].integer() - ends[0].integer()))
    }

    /// Sorts elements of one axis, and keeps one of each value.
    fn distinct(&self, elements: &Value) -> Result<Value> {
        let sorted = self.sort(elements)?;
        if sorted.size() < 2 { Ok(sorted) } else { self.filter(&sorted, &self.run_starts(&sorted, true)?) }
    }

    /// Whether each of two or more sorted elements differs from the one before.
    fn run_starts(&self, sorted: &Value, nans_are_equal: bool) -> Result<Value> {
        let [earlier, later] = [0, 1].map(|first| sorted.along(0, first, sorted.size() - 1, 1));
        let mut differs = self.binary(Op::NotEqual, &earlier, &later)?;
        if nans_are_equal {
            differs = self.binary(Op::And, &differs, &self.binary(Op::Equal, &earlier, &earlier)?)?;
        }
        self.concat(0, &[self.ones(DType::Bool, &[1])?, differs])
    }
}
