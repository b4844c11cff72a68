//! Matrix products.

use std::sync::Arc;

use ferrogpu_device::libraries::{Element, Matrix, Product};
use ferrogpu_device::{Error, Result};

use crate::buffer::Buffer;
use crate::dtype::Kind;
use crate::launch::{Launch, template};
use crate::layout::{Dims, Layout, broadcast_shapes, ceil_div, checked_size};
use crate::{Array, Arrays, DType, Index, Op, Reduction};

/// One side of a product in memory, with the axes batch, row and column.
struct Side {
    buffer: Arc<Buffer>,
    layout: Layout,
}

impl Side {
    fn start(&self) -> i64 {
        self.buffer.start + self.layout.offset
    }

    /// As a vendor's library takes it, which needs one of the two axes to have no gaps.
    fn matrix(&self) -> Option<Matrix> {
        let (&[_, rows, columns], &[batch, row, column]) = (&self.layout.shape[..], &self.layout.strides[..]) else {
            return None;
        };
        let (transposed, pitch) = match (row, column) {
            (_, 1) if row >= columns => (false, row),
            (1, _) if column >= rows => (true, column),
            _ => return None,
        };
        let address = self.buffer.address(self.layout.offset);
        (batch >= 0).then_some(Matrix { address, pitch, transposed, batch_stride: batch })
    }
}

impl Arrays<'_> {
    /// NumPy's `matmul`: the last two axes are matrices, the others broadcast, and one axis alone is a vector.
    pub fn matmul(&self, a: &Array, b: &Array) -> Result<Array> {
        self.check_owns(b)?;
        if a.rank().min(b.rank()) == 0 {
            return Err(Error::argument(
                "a matrix product needs axes on both sides; multiply by a number with times()",
            ));
        }
        let mismatch =
            || Error::argument(format!("the shapes {:?} and {:?} have no matrix product", a.shape(), b.shape()));
        let left = if a.rank() == 1 { a.with_new_axis(0) } else { a.clone() };
        let right = if b.rank() == 1 { b.with_new_axis(1) } else { b.clone() };
        let dtype = a.dtype().promote(b.dtype());
        let ([batch_a @ .., rows, depth], [batch_b @ .., other_depth, columns]) = (left.shape(), right.shape()) else {
            return Err(mismatch());
        };
        let batch = broadcast_shapes(batch_a, batch_b).ok().filter(|_| depth == other_depth).ok_or_else(mismatch)?;
        let own_axes = [(a.rank() > 1).then_some(*rows), (b.rank() > 1).then_some(*columns)];
        let shape: Dims = batch.iter().copied().chain(own_axes.into_iter().flatten()).collect();
        let size = checked_size(&shape)?;

        // Tiles would be mostly empty, or too few to fill the device.
        if *rows.min(columns) == 1 || rows * columns <= 64 || *depth == 0 || size == 0 || dtype == DType::Bool {
            let wide = if dtype == DType::F16 { DType::F32 } else { dtype };
            let left = self.with_type(&left, wide)?.index(&[Index::Rest, Index::NewAxis])?;
            let terms = self.binary(Op::Multiply, &left, &right.with_new_axis(right.rank() - 2))?;
            let sums =
                self.reduce(if dtype == DType::Bool { Reduction::Any } else { Reduction::Sum }, &terms, &[-2])?;
            return self.reshape(&self.with_type(&sums, dtype)?, &shape);
        }
        let sides = [self.side(&left, dtype, &batch)?, self.side(&right, dtype, &batch)?];
        let output = self.allocate(dtype, size)?;
        if !self.multiply_by_vendor(&sides, &output)? {
            self.multiply_tiles(&sides, &output)?;
        }
        Ok(self.result(output, &shape))
    }

    fn side(&self, array: &Array, dtype: DType, batch: &[i64]) -> Result<Side> {
        let (array, matrix) = (self.with_type(array, dtype)?, &array.shape()[array.rank() - 2..]);
        let flat = self
            .reshape(&array.broadcast(&[batch, matrix].concat())?, &[batch.iter().product(), matrix[0], matrix[1]])?;
        Ok(Side { buffer: self.store(&flat.node())?, layout: flat.layout })
    }

    /// Says false if there is no library for this.
    fn multiply_by_vendor(&self, [a, b]: &[Side; 2], output: &Buffer) -> Result<bool> {
        let element = match output.dtype {
            DType::F16 => Element::Half,
            DType::F32 => Element::Float,
            DType::F64 => Element::Double,
            DType::C64 => Element::ComplexFloat,
            DType::C128 => Element::ComplexDouble,
            _ => return Ok(false),
        };
        let (Some(library), Some(left), Some(right)) = (self.vendor(), a.matrix(), b.matrix()) else {
            return Ok(false);
        };
        let Some(library) = library.multiplier()? else { return Ok(false) };
        let [batch, rows, depth] = [0, 1, 2].map(|axis| a.layout.shape[axis]);
        let product =
            Product { element, batch, rows, depth, columns: b.layout.shape[2], left, right, result: output.address(0) };
        let accesses = [a.buffer.access(false), b.buffer.access(false), output.access(true)];
        // SAFETY: each layout lies within its buffer, the output has room for all products, and all three are declared.
        self.call_vendor("vendor matmul", &accesses, |queue| unsafe { library.multiply(queue, &product) })
            .map(|()| true)
    }

    fn multiply_tiles(&self, [a, b]: &[Side; 2], output: &Buffer) -> Result<()> {
        let (hardware, dtype) = (self.hardware(), output.dtype);
        let sum = if dtype == DType::F16 { DType::F32 } else { dtype };
        let ([batch, rows, depth], columns) = ([0, 1, 2].map(|axis| a.layout.shape[axis]), b.layout.shape[2]);
        let side = 1 << (hardware.group(256).ilog2() / 2);
        let tiles = |share: i64| batch * ceil_div(rows, side * share) * ceil_div(columns, side * share);
        let is_large = hardware.is_cpu || rows.min(columns) > 64 && tiles(8) >= hardware.compute_units;
        let share = if is_large && sum.bytes() <= 4 { 8 } else { 4 };
        let is_wide = [a, b].iter().any(|side| side.layout.end() > 1 << 30) || rows.max(columns).max(depth) > 1 << 30;

        let mut launch = Launch::new(template!("matmul"), side * side);
        launch.define_type("T", sum).define_type("S", dtype).define_text("INDEX", if is_wide { "long" } else { "int" });
        launch.define_text(
            "ZERO",
            ["(T)0", "cfloat_of(0, 0)", "cdouble_of(0, 0)"][if sum.is_complex() { sum.bytes() / 8 } else { 0 }],
        );
        launch.define("FLOATS", sum.kind() == Kind::Float).define_operation("ADD", Op::Add, sum).define_operation(
            "MULTIPLY",
            Op::Multiply,
            sum,
        );
        launch
            .define("SIDE", side)
            .define("SHARE", share)
            .define("DEPTH", if hardware.is_cpu { 32 } else { 8 })
            .define("SHARING", 2);
        launch.define("A_IS_DEEP", a.layout.strides[2].abs() == 1).define("B_IS_DEEP", b.layout.strides[1].abs() == 1);
        launch
            .integers(&[rows, columns, depth, a.start()])
            .integers(&a.layout.strides)
            .integers(&[b.start()])
            .integers(&b.layout.strides);
        launch.buffers(&[&a.buffer, &b.buffer, output]).run(self, tiles(share))
    }
}
