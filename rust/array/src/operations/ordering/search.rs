//! Where values go among sorted elements.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::Layout;
use crate::{Arrays, DType, Graph, Op, Value};

/// So many searches repay the few kernels that divide their table into buckets.
const MANY_SEARCHES: i64 = 1 << 22;

/// A shorter table stays in the nearest cache, where a whole search is quick.
const LONG_TABLE: i64 = 1 << 10;

/// The starts of so many buckets still fit a large GPU's cache.
const MOST_BUCKETS: i64 = 1 << 22;

impl Arrays<'_> {
    /// As `searchSorted`, for an array that the indices in `sorter` put in order.
    #[doc(alias = "searchSorted")]
    pub fn search_by_sorter(&self, array: &Value, values: &Value, sorter: &Value) -> Result<Value> {
        self.search_sorted(&self.in_order(array, sorter)?, values)
    }

    /// As `searchSortedRight`, for an array that the indices in `sorter` put in order.
    #[doc(alias = "searchSortedRight")]
    pub fn search_right_by_sorter(&self, array: &Value, values: &Value, sorter: &Value) -> Result<Value> {
        self.search_sorted_right(&self.in_order(array, sorter)?, values)
    }

    fn in_order(&self, array: &Value, sorter: &Value) -> Result<Value> {
        match (array.shape(), sorter.shape()) {
            (own, other) if own == other => self.take(array, sorter, 0),
            (own, other) => {
                Err(Error::argument(format!("a sorter of the shape {other:?} can't sort the shape {own:?}")))
            }
        }
    }
}

impl Graph<'_> {
    /// For each value, how many elements of this sorted array of one axis are less.
    pub fn search_sorted(&self, array: &Value, values: &Value) -> Result<Value> {
        self.search(array, values, false)
    }

    /// As `searchSorted`, but counts the equal elements too.
    pub fn search_sorted_right(&self, array: &Value, values: &Value) -> Result<Value> {
        self.search(array, values, true)
    }

    fn search(&self, sorted: &Value, values: &Value, after_equals: bool) -> Result<Value> {
        let dtype = match sorted.dtype().promote(values.dtype()) {
            DType::Bool => DType::U8,
            common => common.computed(),
        };
        if sorted.rank() != 1 || dtype.is_complex() {
            let (dtype, shape, other) = (sorted.dtype(), sorted.shape(), values.dtype());
            return Err(Error::argument(format!(
                "searching needs a sorted receiver of one axis and real numbers, not {other} in {dtype} {shape:?}"
            )));
        }
        if self.available(dtype) != dtype {
            return self.search(&self.double_order(sorted.into())?, &self.double_order(values.into())?, after_equals);
        }
        let table = self.row_major(self.with_type(sorted, dtype)?)?;
        let (offset, length) = (table.layout.offset, table.size());
        let among = |start: Operand, count: Operand| {
            let (table, after_equals) = (Operand::Table(table.node.clone()), Operand::integer(after_equals.into()));
            let operands = [table, start, count, values.operand(dtype), after_equals];
            self.step(Op::Search, [dtype, DType::I64], values.shape().into(), operands)
        };
        if values.size() < MANY_SEARCHES.max(length / 2) || !(LONG_TABLE..1 << 31).contains(&length) {
            return among(Operand::integer(offset), Operand::integer(length));
        }
        let [first, end] = self.bucket_ranges(&table, &self.with_type(values, dtype)?)?;
        let (start, count) = (self.binary(Op::Add, &first, offset)?, self.binary(Op::Subtract, &end, &first)?);
        self.binary(Op::Add, &first, &among(start.into_operand(), count.into_operand())?)
    }

    /// Divides the table's range into equal buckets, and gives the indices at which each value's bucket starts and ends.
    ///
    /// Rounding may move an edge, but a greater number never gets an earlier bucket. So each value's place lies in its own.
    fn bucket_ranges(&self, table: &Value, values: &Value) -> Result<[Value; 2]> {
        let (float, buckets) = (self.widest_float(), table.size().min(MOST_BUCKETS));
        let end = |at| self.cast(&self.reshaped(&table.along(0, at, 1, 1), &[])?, float);
        let (low, high) = (end(0)?, end(table.size() - 1)?);
        let scale = self.binary(Op::Divide, buckets as f64, &self.binary(Op::Subtract, &high, &low)?)?;
        let bucket_of = |numbers: &Value| {
            let inside = self.clip(&self.with_type(numbers, float)?, (&low).into(), (&high).into())?;
            let place = self.binary(Op::Multiply, &self.binary(Op::Subtract, &inside, &low)?, &scale)?;
            // A NaN goes last. So do all numbers, if the range is empty or starts at an infinity.
            self.cast(&self.choose(&self.binary(Op::Less, &place, buckets)?, &place, buckets - 1)?, DType::I32)
        };
        let numbers = self.positions(Layout::dense(&[buckets + 1]))?;
        let [start, count, after_equals] = [0, table.size(), 0].map(Operand::integer);
        let operands =
            [Operand::Table(bucket_of(table)?.node), start, count, numbers.operand(DType::I32), after_equals];
        let starts = self.step(Op::Search, [DType::I32; 2], numbers.shape().into(), operands)?;
        let bucket = bucket_of(values)?;
        let start_of = |bucket: &Value| self.cast(&self.gather(&starts, bucket)?, DType::I64);
        Ok([start_of(&bucket)?, start_of(&self.binary(Op::Add, &bucket, 1)?)?])
    }
}
