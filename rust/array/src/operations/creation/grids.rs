//! Arrays that follow from each element's coordinates.

use ferrogpu_device::{Error, Result};

use crate::layout::{Dims, Layout, checked_size};
use crate::{DType, Graph, Op, Value};

impl Graph<'_> {
    /// A matrix of zeros with ones along a diagonal. It is square unless `columns` is given. The main diagonal is 0, and
    /// those above it are positive.
    pub fn eye(&self, dtype: DType, rows: i64, columns: Option<i64>, diagonal: Option<i64>) -> Result<Value> {
        let shape = [rows, columns.unwrap_or(rows)];
        checked_size(&shape)?;
        self.cast(&self.beside_diagonal(Op::Equal, &shape, diagonal.unwrap_or(0))?, dtype)
    }

    /// The matrices in the last two axes, with zeros above a diagonal. The main one is 0, and those above it are positive.
    pub fn tril(&self, array: &Value, diagonal: Option<i64>) -> Result<Value> {
        let kept = self.beside_diagonal(Op::LessEqual, array.shape(), diagonal.unwrap_or(0))?;
        self.choose(&kept, array, &self.zeros(array.dtype(), &[])?)
    }

    /// As `tril`, with zeros below the diagonal.
    pub fn triu(&self, array: &Value, diagonal: Option<i64>) -> Result<Value> {
        let kept = self.beside_diagonal(Op::GreaterEqual, array.shape(), diagonal.unwrap_or(0))?;
        self.choose(&kept, array, &self.zeros(array.dtype(), &[])?)
    }

    /// Each vector repeated over the grid that they span. The first runs along the columns and the second down the rows,
    /// as x and y do in a picture.
    pub fn meshgrid(&self, vectors: &[Value]) -> Result<Vec<Value>> {
        let mut grids = self.meshgrid_ij(vectors)?;
        if grids.len() > 1 {
            grids.iter_mut().for_each(|grid| *grid = grid.move_axis(0, 1));
        }
        Ok(grids)
    }

    /// As `meshgrid`, but each vector runs along the axis of its own number: NumPy's `indexing="ij"`.
    pub fn meshgrid_ij(&self, vectors: &[Value]) -> Result<Vec<Value>> {
        let shape: Dims = vectors.iter().map(Value::size).collect();
        checked_size(&shape)?;
        let grid = |(axis, vector): (usize, &Value)| match vector.shape() {
            [_] => vector.repeated_along(&shape[axis + 1..]).broadcast(&shape),
            other => Err(Error::argument(format!("a grid is made of vectors, not of the shape {other:?}"))),
        };
        vectors.iter().enumerate().map(grid).collect()
    }

    /// Compares the diagonal of each element in a shape's last two axes with the given one.
    fn beside_diagonal(&self, comparison: Op, shape: &[i64], diagonal: i64) -> Result<Value> {
        let &[.., rows, columns] = shape else {
            return Err(Error::argument(format!("a matrix has two axes, and the shape {shape:?} hasn't")));
        };
        // The offset keeps the positions from being negative.
        let diagonals = self.positions(Layout::of([(rows, -1), (columns, 1)], rows))?;
        self.binary(comparison, &diagonals, diagonal.saturating_add(rows))
    }
}
