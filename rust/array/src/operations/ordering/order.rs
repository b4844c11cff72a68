//! What follows from sorting: distinct elements, searching, and quantiles.

use ferrogpu_device::{Error, Result};

use crate::graph::Operand;
use crate::layout::axis_in;
use crate::{Arrays, DType, Graph, Op, Value};

impl Arrays<'_> {
    /// The distinct elements in ascending order, with one NaN at most.
    pub fn unique(&self, array: &Value) -> Result<Value> {
        let (sorted, size) = (self.sort(&self.reshaped(array, &[array.size()])?)?, array.size());
        if size < 2 {
            return Ok(sorted);
        }
        let [sorted] = self.computed([sorted])?;
        let (earlier, later) = (sorted.along(0, 0, size - 1, 1), sorted.along(0, 1, size - 1, 1));
        let (differs, is_number) =
            (self.binary(Op::NotEqual, &earlier, &later)?, self.binary(Op::Equal, &earlier, &earlier)?);
        self.concat(0, &[sorted.along(0, 0, 1, 1), self.filter(&later, &self.binary(Op::And, &differs, &is_number)?)?])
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

    /// The quantile of all elements at a level from 0 to 1, so that 0.5 gives the median.
    pub fn quantile(&self, array: &Value, level: f64) -> Result<Value> {
        self.reshaped(&self.quantiles(&self.reshaped(array, &[array.size()])?, 0, &[level])?, &[])
    }

    /// Quantiles along an axis, interpolated linearly, and NaN where there is one. The result's first axis goes through
    /// the levels.
    pub fn quantiles(&self, array: &Value, axis: i32, levels: &[f64]) -> Result<Value> {
        let axis = axis_in(axis, array.rank())?;
        if let Some(level) = levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(Error::argument(format!("a quantile's level lies between 0 and 1, and {level:?} doesn't")));
        }
        let (last_axis, last) = (array.rank() - 1, array.shape()[axis] - 1);
        if last < 0 {
            return Err(Error::argument(format!("the shape {:?} has no elements along axis {axis}", array.shape())));
        }
        let sorted = self.sort(&array.move_axis(axis, last_axis))?;
        let element = |at| {
            let elements = self.reshaped(&sorted.along(last_axis, at, 1, 1), &sorted.shape()[..last_axis])?;
            self.with_type(&elements, self.mean_type(array.dtype()))
        };
        let quantile = |level: &f64| {
            let (below, share) = ((level * last as f64) as i64, (level * last as f64).fract());
            let (low, high, greatest) = (element(below)?, element(last.min(below + 1))?, element(last)?);
            // Starting from the nearer end keeps the result between the two.
            let (near, share) = if share < 0.5 { (&low, share) } else { (&high, share - 1.0) };
            let step = self.binary(Op::Multiply, &self.binary(Op::Subtract, &high, &low)?, share)?;
            self.choose(&self.unary(Op::IsNan, &greatest)?, &greatest, &self.binary(Op::Add, near, &step)?)
        };
        self.stack(0, &levels.iter().map(quantile).collect::<Result<Vec<_>>>()?)
    }

    fn search(&self, sorted: &Value, values: &Value, after_equals: bool) -> Result<Value> {
        let dtype = match sorted.dtype().promote(values.dtype()) {
            DType::Bool => DType::U8,
            common => common.computed(),
        };
        if sorted.rank() != 1 || dtype.is_complex() {
            let (dtype, shape, other) = (sorted.dtype(), sorted.shape(), values.dtype());
            return Err(Error::argument(format!(
                "searching needs real numbers on one axis, not {other} in {dtype} {shape:?}"
            )));
        }
        if self.available(dtype) != dtype {
            return self.search(&self.double_order(sorted.into())?, &self.double_order(values.into())?, after_equals);
        }
        let table = self.row_major(self.with_type(sorted, dtype)?)?;
        let [start, length, after_equals] =
            [table.layout.offset, table.size(), after_equals.into()].map(Operand::integer);
        let operands = [Operand::Table(table.node), start, length, values.operand(dtype), after_equals];
        self.step(Op::Search, [dtype, DType::I64], values.shape().into(), operands)
    }
}
