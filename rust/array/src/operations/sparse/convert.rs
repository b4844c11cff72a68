//! Sparse matrices from other forms, and back.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};

use crate::check::Check;
use crate::layout::{Layout, checked_size};
use crate::{Arrays, DType, Graph, Number, Op, Value};

/// The most columns, and the most rows and entries together. A kernel counts them in 32 bits, with room to step past the end.
const MOST_COUNT: i64 = 2_000_000_000;

fn check_counts(rows: i64, columns: i64, entries: i64) -> Result<()> {
    if rows < 0 || !(0..=MOST_COUNT).contains(&columns) || rows.saturating_add(entries) > MOST_COUNT {
        return Err(Error::argument(format!(
            "no sparse matrix has the shape [{rows}, {columns}] and {entries} entries: its columns, and its rows and \
            entries together, are from 0 to {MOST_COUNT}"
        )));
    }
    Ok(())
}

fn check_indices(name: &str, indices: &Value, count: i64, why: &str) -> Result<()> {
    if !indices.dtype().is_integer() || indices.shape() != [count] {
        let (dtype, shape) = (indices.dtype(), indices.shape());
        return Err(Error::argument(format!("the {name} must be {count} integers, {why}, not {dtype} {shape:?}")));
    }
    Ok(())
}

fn entry_count(values: &Value) -> Result<i64> {
    match *values.shape() {
        [count] => Ok(count),
        ref shape => Err(Error::argument(format!("the values of a sparse matrix lie along one axis, not {shape:?}"))),
    }
}

impl Arrays<'_> {
    /// The matrix of these values, once its offsets and columns have been checked.
    #[doc(hidden)]
    pub fn sparse_from_rows(
        &self,
        values: &Value,
        offsets: &Value,
        columns: &Value,
        height: i64,
        width: i64,
    ) -> Result<Vec<Value>> {
        let entries = entry_count(values)?;
        check_counts(height, width, entries)?;
        check_indices("row offsets", offsets, height + 1, "one more than the rows")?;
        check_indices("column indices", columns, entries, "one for each value")?;
        // Each offset lies between the one before it and the number of entries, but the first must be 0.
        let (offsets, end) =
            (self.cast(offsets, DType::I64)?, |at: i64| self.full(Number::Integer(at.into()), DType::I64, &[1]));
        let least = self.concat(0, &[end(0)?, offsets.along(0, 0, height, 1)])?;
        let greatest = self.concat(0, &[end(0)?, end(entries)?.along(0, 0, height, 0)])?;
        let is_last = self.binary(Op::Equal, &self.positions(Layout::dense(&[height + 1]))?, height)?;
        let is_outside =
            self.binary(Op::NotEqual, &offsets, &self.clip(&offsets, (&least).into(), (&greatest).into())?)?;
        let is_short = self.binary(Op::And, &is_last, &self.binary(Op::NotEqual, &offsets, entries)?)?;
        self.refuse_any(&self.binary(Op::Or, &is_outside, &is_short)?, move |at| {
            format!("the row offsets must rise from 0 to the {entries} entries and never fall, but offset {at} doesn't fit that")
        })?;
        self.refuse_outside("column", columns, width)?;
        self.sparse(&offsets, columns, values)
    }

    /// The matrix that has these values at those places, where the values of one place are added.
    #[doc(hidden)]
    pub fn sparse_from_triplets(
        &self,
        values: &Value,
        rows: &Value,
        columns: &Value,
        height: i64,
        width: i64,
    ) -> Result<Vec<Value>> {
        let entries = entry_count(values)?;
        check_counts(height, width, entries)?;
        check_indices("row indices", rows, entries, "one for each value")?;
        check_indices("column indices", columns, entries, "one for each value")?;
        self.refuse_outside("row", rows, height)?;
        self.refuse_outside("column", columns, width)?;
        let [cells, sums] = self.sums_by_cell(rows, columns, values, width)?;
        self.sparse_from_cells(&cells, &sums, height, width)
    }

    /// The matrix of the elements that are not zero.
    #[doc(hidden)]
    pub fn sparse_from_dense(&self, dense: &Value) -> Result<Vec<Value>> {
        let &[height, width] = dense.shape() else {
            return Err(Error::argument(format!("a matrix has two axes, not the shape {:?}", dense.shape())));
        };
        check_counts(height, width, 0)?;
        let (cells, flat) = (self.flat_nonzero(dense)?, self.flattened(dense)?);
        check_counts(height, width, cells.size())?;
        self.sparse_from_cells(&cells, &self.gather_along(&flat, &cells, 0)?, height, width)
    }

    /// The row-major positions that have entries, and the sum at each.
    #[doc(hidden)]
    pub fn sparse_cells(&self, values: &Value, offsets: &Value, columns: &Value, width: i64) -> Result<Vec<Value>> {
        checked_size(&[offsets.size() - 1, width])?;
        self.sums_by_cell(&self.entry_rows(offsets, values.size())?, columns, values, width).map(Vec::from)
    }

    /// The cells are in ascending order.
    fn sums_by_cell(&self, rows: &Value, columns: &Value, values: &Value, width: i64) -> Result<[Value; 2]> {
        let (entries, row_starts) = (values.size(), self.binary(Op::Multiply, &self.cast(rows, DType::I64)?, width)?);
        let cells = self.binary(Op::Add, &row_starts, &self.cast(columns, DType::I64)?)?;
        if entries == 0 {
            return Ok([cells, values.clone()]);
        }
        if entries > MOST_COUNT / 2 {
            return Err(Error::argument(format!("at most {} entries can be added up, not {entries}", MOST_COUNT / 2)));
        }
        let order = self.argsort(&cells)?;
        let [cells, order] = self.computed([self.gather(&cells, &order)?, order])?;
        let changes =
            self.binary(Op::NotEqual, &cells.along(0, 1, entries - 1, 1), &cells.along(0, 0, entries - 1, 1))?;
        let offsets = self.flat_nonzero(&self.pad(&changes, &[1, 1], None, Some(Number::Bool(true)))?)?;
        // Each cell is a row of a matrix of ones, whose product adds in a fixed order, as a sum by key does not.
        let ones = self.sparse(&offsets, &order, &self.full(Number::Integer(1), values.dtype(), &[entries])?)?;
        let sums = self.sparse_matmul(&ones[0], &ones[1], &ones[2], &ones[3], values, entries)?;
        Ok([self.gather(&cells, &offsets.along(0, 0, sums.size(), 1))?, self.with_type(&sums, values.dtype())?])
    }

    fn refuse_outside(&self, name: &'static str, indices: &Value, count: i64) -> Result<()> {
        let is_outside = self.binary(Op::GreaterEqual, &self.cast(indices, DType::U64)?, count)?;
        self.refuse_any(&is_outside, move |at| {
            format!("the {name} index of entry {at} is out of range for {count} {name}s")
        })
    }

    /// Fails if any flag is set, with the words for the position of the last.
    fn refuse_any(&self, flags: &Value, words: impl Fn(i128) -> String + Send + Sync + 'static) -> Result<()> {
        if flags.size() == 0 {
            return Ok(());
        }
        let counted = self.positions(Layout::of([(flags.size(), 1)], 1))?;
        let explain = Arc::new(move |fault: Number| Error::argument(words(fault.integer() - 1)));
        self.verify(&Check { fault: self.max(&self.choose(flags, &counted, 0)?, &[])?, explain, indices: None })
    }
}

impl Graph<'_> {
    /// The transpose of the matrix of these values. Each of its rows has its columns in ascending order.
    #[doc(hidden)]
    pub fn sparse_transpose(&self, values: &Value, offsets: &Value, columns: &Value, width: i64) -> Result<Vec<Value>> {
        check_counts(width, offsets.size() - 1, values.size())?;
        let (order, rows) = (self.argsort(columns)?, self.entry_rows(offsets, values.size())?);
        let firsts = self.cast(&self.positions(Layout::dense(&[width + 1]))?, DType::I32)?;
        let offsets = self.search_sorted(&self.gather_along(columns, &order, 0)?, &firsts)?;
        self.sparse(
            &offsets,
            &self.gather(&self.cast(&rows, DType::I32)?, &order)?,
            &self.gather_along(values, &order, 0)?,
        )
    }

    /// The four arrays of a matrix.
    fn sparse(&self, offsets: &Value, columns: &Value, values: &Value) -> Result<Vec<Value>> {
        let (offsets, columns) = (self.cast(offsets, DType::I32)?, self.cast(columns, DType::I32)?);
        let splits = self.splits(&offsets, values.size())?;
        Ok(vec![self.copy(values)?, offsets, columns, splits])
    }

    /// From distinct row-major positions in ascending order.
    fn sparse_from_cells(&self, cells: &Value, values: &Value, height: i64, width: i64) -> Result<Vec<Value>> {
        let offsets = self.search_sorted(cells, &self.positions(Layout::of([(height + 1, width)], 0))?)?;
        self.sparse(&offsets, &self.binary(Op::Remainder, cells, width)?, values)
    }

    /// The row of each entry.
    fn entry_rows(&self, offsets: &Value, entries: i64) -> Result<Value> {
        let entries = self.cast(&self.positions(Layout::dense(&[entries]))?, DType::I32)?;
        self.search_sorted_right(&offsets.along(0, 1, offsets.size() - 1, 1), &entries)
    }
}
