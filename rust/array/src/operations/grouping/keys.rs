//! Reductions of the entries that share a key.

use ferrogpu_device::{Error, Result};

use crate::layout::{Dims, Layout, checked_size};
use crate::operations::indexing::{Action, Deposit, Selection};
use crate::{Arrays, DType, Graph, Number, Op, Value};

/// A table of so many elements costs no more than a launch, however few of its slots are used.
const SMALL_TABLE: i64 = 1 << 16;

/// One result for each distinct key.
pub struct Grouped {
    /// the keys in ascending order, with one NaN at most
    pub keys: Value,
    /// the results, whose first axis goes through the keys
    pub values: Value,
}

/// Each entry's slot in a table. Entries share one if their keys are equal.
struct Slots {
    of_entries: Value,
    /// How many entries each slot has.
    counts: Value,
    /// The slots that have any, unless all do.
    used: Option<Value>,
    keys: Value,
}

impl Arrays<'_> {
    /// The sum of the entries that have each key. The keys have the shape of the first axes. Floats are added as
    /// float64 in no fixed order, and integers are 64 bits wide.
    pub fn sum_by_key(&self, array: &Value, keys: &Value) -> Result<Grouped> {
        let dtype = if array.dtype().is_inexact() { array.dtype() } else { array.dtype().accumulator() };
        self.by_key(array, keys, dtype, |slots| self.sums_in_slots(array, slots, dtype.is_inexact()))
    }

    /// As `sumByKey`, for the means.
    pub fn mean_by_key(&self, array: &Value, keys: &Value) -> Result<Grouped> {
        self.by_key(array, keys, self.mean_type(array.dtype()), |slots| {
            let sums = self.sums_in_slots(array, slots, true)?;
            self.binary(Op::Divide, &sums, &slots.counts.repeated_along(&sums.shape()[1..]))
        })
    }

    /// As `sumByKey`, for the least elements, or NaN where there is one.
    pub fn min_by_key(&self, array: &Value, keys: &Value) -> Result<Grouped> {
        array.check_ordered()?;
        let reverse = if array.dtype().is_inexact() { Op::Negative } else { Op::Invert };
        let Grouped { keys, values } = self.max_by_key(&self.unary(reverse, array)?, keys)?;
        Ok(Grouped { keys, values: self.unary(reverse, &values)? })
    }

    /// As `sumByKey`, for the greatest elements, or NaN where there is one.
    pub fn max_by_key(&self, array: &Value, keys: &Value) -> Result<Grouped> {
        array.check_ordered()?;
        self.by_key(array, keys, array.dtype(), |slots| self.maxima_in_slots(array, slots))
    }

    fn by_key(
        &self,
        array: &Value,
        keys: &Value,
        dtype: DType,
        reduce: impl FnOnce(&Slots) -> Result<Value>,
    ) -> Result<Grouped> {
        let Some(entry) = array.shape().strip_prefix(keys.shape()) else {
            let (keys, own) = (keys.shape(), array.shape());
            return Err(Error::argument(format!("keys of the shape {keys:?} don't match the first axes of {own:?}")));
        };
        let slots = self.slots(keys, checked_size(entry)?)?;
        let mut values = reduce(&slots)?;
        if let Some(used) = slots.used {
            values = self.gather(&values, &self.addresses(&values, &Selection::along(0), &[used])?)?;
        }
        let [keys, values] = self.computed([slots.keys, self.cast(&values, dtype)?])?;
        Ok(Grouped { keys, values })
    }

    /// Integers that lie close together are their own slots, which saves finding the distinct ones first.
    fn slots(&self, keys: &Value, entry_size: i64) -> Result<Slots> {
        keys.will_reread();
        if !keys.dtype().is_inexact() && keys.size() > 0 {
            let (least, span) = self.least_and_span(keys)?;
            if span < (keys.size() / 2).max(SMALL_TABLE / entry_size.max(1)).into() {
                let of_entries = self.binary(Op::Subtract, &self.cast(keys, DType::I64)?, least)?;
                let counts = self.count_below(span as i64 + 1, of_entries.clone())?;
                counts.will_reread();
                let used = self.flat_nonzero(&counts)?;
                let keys = self.cast(&self.binary(Op::Add, &used, least)?, keys.dtype())?;
                // Each pass has a step of its own, since storing the slots would cost more than computing them again.
                return Ok(Slots { of_entries: self.copy(&of_entries)?, counts, used: Some(used), keys });
            }
        }
        let distinct = self.unique(keys)?;
        let of_entries = self.search_sorted(&distinct, keys)?;
        let counts = self.count_below(distinct.size(), of_entries.clone())?;
        Ok(Slots { of_entries, counts, used: None, keys: distinct })
    }
}

impl Graph<'_> {
    fn sums_in_slots(&self, array: &Value, slots: &Slots, as_floats: bool) -> Result<Value> {
        if array.dtype().is_complex() {
            return self.by_parts(array, |part| self.sums_in_slots(part, slots, true));
        }
        let dtype = if as_floats { self.widest_float() } else { array.dtype().accumulator() };
        let (table, positions) = self.table(array, slots, Number::Integer(0), dtype, 1)?;
        let (positions, values, deposit) = self.long_sums(positions, self.with_type(array, dtype)?, dtype)?;
        self.deposited(&table, positions, values, deposit)
    }

    fn maxima_in_slots(&self, array: &Value, slots: &Slots) -> Result<Value> {
        let (own, length) = (array.dtype(), slots.counts.size());
        let dtype = if own.bytes() >= 4 || own.is_inexact() { own.computed() } else { DType::I32 };
        let least =
            if dtype.is_inexact() { Number::Float(f64::NEG_INFINITY) } else { Number::Integer(dtype.range().0) };
        let mut values = self.with_type(array, dtype)?;
        let (table, mut positions) = self.table(array, slots, least, dtype, 1 + i64::from(dtype.is_inexact()))?;
        // An atomic maximum ignores NaN. So a NaN leaves a 0 in a second half of the table.
        if dtype.is_inexact() {
            let is_nan = self.unary(Op::IsNan, &values)?;
            positions = self.choose(&is_nan, &self.binary(Op::Add, &positions, table.size() / 2)?, &positions)?;
            values = self.choose(&is_nan, 0, &values)?;
        }
        let maxima = if dtype.bytes() == 8 && !self.hardware.has_64_bit_atomics {
            let (positions, values, _) = self.combined_in_pairs(Op::Maximum, positions, values, dtype)?;
            self.deposited(&table, positions, values, Deposit::Write)?
        } else {
            self.deposited(&table, positions, values, Deposit::Maximum)?
        };
        if !dtype.is_inexact() {
            return Ok(maxima);
        }
        let has_nan = self.binary(Op::Equal, &maxima.along(0, length, length, 1), 0)?;
        self.choose(&has_nan, f64::NAN, &maxima.along(0, 0, length, 1))
    }

    /// A table with so many entries for each slot, and where each of the array's elements goes in its first part.
    fn table(&self, array: &Value, slots: &Slots, start: Number, dtype: DType, parts: i64) -> Result<(Value, Value)> {
        let entry = &array.shape()[slots.of_entries.rank()..];
        let shape: Dims = [parts * slots.counts.size()].iter().chain(entry).copied().collect();
        let firsts = self.binary(Op::Multiply, &slots.of_entries, checked_size(entry)?)?.repeated_along(entry);
        Ok((self.full(start, dtype, &shape)?, self.binary(Op::Add, &firsts, &self.positions(Layout::dense(entry))?)?))
    }

    fn deposited(&self, table: &Value, positions: Value, values: Value, deposit: Deposit) -> Result<Value> {
        if positions.size() == 0 {
            return Ok(table.clone());
        }
        let whole = self.overwritten(table, &Action::Scatter { positions, values, deposit }, false)?;
        Ok(whole.view(table.layout.clone()))
    }
}
