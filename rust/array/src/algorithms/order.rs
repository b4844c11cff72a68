//! What follows from sorting: distinct elements, searching, and quantiles.

use ferrogpu_device::{Error, Result};

use crate::graph::{Operand, Operands};
use crate::layout::axis_in;
use crate::{Array, Arrays, DType, Index, Number, Op};

impl Arrays<'_> {
    /// The distinct elements in ascending order, with one NaN at most.
    pub fn unique(&self, array: &Array) -> Result<Array> {
        let (sorted, size) = (self.sort(&self.reshape(array, &[array.size()])?, 0, false)?, array.size());
        if size < 2 {
            return Ok(sorted);
        }
        let (earlier, later) = (sorted.along(0, 0, size - 1, 1), sorted.along(0, 1, size - 1, 1));
        let is_new = self.binary(
            Op::And,
            &self.binary(Op::NotEqual, &earlier, &later)?,
            &self.binary(Op::Equal, &earlier, &earlier)?,
        )?;
        self.concat(&[sorted.along(0, 0, 1, 1), self.filter(&later, &is_new)?], 0)
    }

    /// For each value, how many of the sorted elements are less, or with `after_equals` no greater.
    pub fn search_sorted(&self, sorted: &Array, values: &Array, after_equals: bool) -> Result<Array> {
        self.check_owns(values)?;
        let dtype = match sorted.dtype().promote(values.dtype()) {
            DType::F16 => DType::F32,
            DType::Bool => DType::U8,
            common => common,
        };
        if sorted.rank() != 1 || dtype.is_complex() {
            let (dtype, shape, other) = (sorted.dtype(), sorted.shape(), values.dtype());
            return Err(Error::argument(format!(
                "searching needs real numbers on one axis, not {other} in {dtype} {shape:?}"
            )));
        }
        let table = self.row_major(self.with_type(sorted, dtype)?)?;
        let integer = |value: i64| Operand::Number(Number::Integer(value.into()), DType::I64);
        let (start, length) = (integer(table.layout.offset), integer(table.size()));
        let operands =
            [Operand::Table(table.node()), start, length, values.operand(dtype), integer(after_equals.into())];
        self.evaluate(&table)?;
        self.pending(Op::Search, [dtype, DType::I64], values.shape().into(), Operands::from_iter(operands))
    }

    /// Interpolates linearly between the sorted elements. The result's first axis goes through the `levels`.
    pub fn quantiles(&self, array: &Array, levels: &[f64], axis: i64) -> Result<Array> {
        let axis = axis_in(axis, array.rank())?;
        if let Some(level) = levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(Error::argument(format!("a quantile's level lies between 0 and 1, and {level:?} doesn't")));
        }
        let last = array.shape()[axis] - 1;
        if last < 0 {
            return Err(Error::argument(format!("the shape {:?} has no elements along axis {axis}", array.shape())));
        }
        let sorted = self.sort(&array.move_axis(axis, array.rank() - 1), -1, false)?;
        let element = |at| self.with_type(&sorted.index(&[Index::Rest, Index::At(at)])?, self.mean_type(array.dtype()));
        let quantile = |level: &f64| {
            let (below, share) = ((level * last as f64) as i64, (level * last as f64).fract());
            let (low, high, greatest) = (element(below)?, element(last.min(below + 1))?, element(last)?);
            // Starting from the nearer end keeps the result between the two.
            let (near, share) = if share < 0.5 { (&low, share) } else { (&high, share - 1.0) };
            let between = self.binary(
                Op::Add,
                near,
                &self.binary(Op::Multiply, &self.binary(Op::Subtract, &high, &low)?, share)?,
            )?;
            self.choose(&self.unary(Op::IsNan, &greatest)?, &greatest, &between)
        };
        self.stack(&levels.iter().map(quantile).collect::<Result<Vec<_>>>()?, 0)
    }
}
