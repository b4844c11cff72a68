//! The distinct elements of an array, and where they occur.

use ferrogpu_device::{Error, Result};

use crate::operations::indexing::{Deposit, Tally};
use crate::{Arrays, DType, Input, Number, Op, Value};

/// From this size on, it is worth some waits to find a way of sorting less.
const LARGE_ARRAY: i64 = 1 << 22;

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

impl Arrays<'_> {
    /// The distinct elements in ascending order, with one NaN at most.
    pub fn unique(&self, array: &Value) -> Result<Value> {
        let elements = self.flattened(array)?;
        if elements.size() < LARGE_ARRAY {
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
        let mut values = self.unique(array)?;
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
        let UniqueAll { values, counts, .. } = self.unique_all(array)?;
        Ok(UniqueCounts { values, counts })
    }

    /// All that `uniqueInverse` and `uniqueCounts` give, and where each value first occurs.
    pub fn unique_all(&self, array: &Value) -> Result<UniqueAll> {
        let UniqueInverse { values, inverse } = self.unique_inverse(array)?;
        if array.size() == 0 {
            let none = self.zeros(DType::I64, &[0])?;
            return Ok(UniqueAll { values, indices: none.clone(), inverse, counts: none });
        }
        let tally = Tally { dtype: DType::I64, length: values.size(), deposit: Deposit::Count, finds_greatest: false };
        let [counts, _] = self.tally(tally, [inverse.clone()])?;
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

    /// Sorts elements of one axis, and keeps each that differs from the one before.
    fn distinct(&self, elements: &Value) -> Result<Value> {
        let (dtype, size) = (elements.dtype(), elements.size());
        // A sort takes a pass for each byte of its keys, and half of an int64's are seldom needed.
        if size >= LARGE_ARRAY && matches!(dtype, DType::I64 | DType::U64) {
            let ends = self.numbers(&self.stack(0, &[self.min(elements, &[])?, self.max(elements, &[])?])?)?;
            if (ends[1].integer() - ends[0].integer()) >> 32 == 0 {
                let narrow = self.cast(&self.binary(Op::Subtract, elements, Input::Number(ends[0]))?, DType::U32)?;
                return self.binary(Op::Add, &self.cast(&self.distinct(&narrow)?, dtype)?, Input::Number(ends[0]));
            }
        }
        let sorted = self.sort(elements)?;
        if size < 2 {
            return Ok(sorted);
        }
        let (earlier, later) = (sorted.along(0, 0, size - 1, 1), sorted.along(0, 1, size - 1, 1));
        let (differs, is_number) =
            (self.binary(Op::NotEqual, &earlier, &later)?, self.binary(Op::Equal, &earlier, &earlier)?);
        let is_new = self.concat(0, &[self.ones(DType::Bool, &[1])?, self.binary(Op::And, &differs, &is_number)?])?;
        self.filter(&sorted, &is_new)
    }
}
