//! Cumulative sums, and filtering, which is a cumulative sum of a mask.

use ferrogpu_device::{Error, Result};

use crate::buffer::Buffer;
use crate::fusion::Fusion;
use crate::launch::{Launch, template};
use crate::layout::{Dims, Layout, axis_in, ceil_div};
use crate::{Array, Arrays, DType, Number};

/// With so many lines, an item for each keeps a GPU busy enough.
const MANY_LINES: i64 = 2048;

impl Arrays<'_> {
    pub fn cumulative_sum(&self, array: &Array, axis: i64) -> Result<Array> {
        let (dtype, along) = (array.dtype(), axis_in(axis, array.rank())?);
        if dtype.is_complex() {
            return self.by_parts(array, |part| self.cumulative_sum(part, axis));
        }
        let sum = dtype.accumulator();
        let buffer = self.allocate(if dtype.is_inexact() { dtype } else { sum }, array.size())?;
        let result = self.result(buffer.clone(), array.shape());
        if array.size() == 0 {
            return Ok(result);
        }
        let (hardware, length) = (self.hardware(), array.shape()[along]);
        let (count, is_last) = (array.size() / length, array.shape()[along + 1..].iter().all(|&length| length == 1));
        let has_many =
            if hardware.is_cpu { count >= 64 && (!is_last || length <= 256) } else { count >= MANY_LINES && !is_last };
        let is_serial = length <= 32 || has_many;
        let are_columns = is_serial && !is_last;
        let to = if are_columns { 0 } else { array.rank() - 1 };
        let input = array.move_axis(along, to);
        let fusion =
            self.fuse(input.shape(), &[input.operand(sum)])?.writing(&buffer, result.move_axis(along, to).layout);
        if is_serial {
            let (group, share, rounds) = if hardware.is_cpu { (1, 256, 4) } else { (hardware.group(64), 1, 16) };
            let mut launch = Launch::fused(template!("scan_lines"), group, fusion, 1, 1);
            launch.define_type("T", sum).define("COLUMNS", are_columns).define("SHARE", share).define("ROUNDS", rounds);
            launch.integers(&[count, length]).run(self, ceil_div(count, group * share))?;
        } else {
            self.scan_rows(fusion, sum, [count, length], None)?;
        }
        Ok(result)
    }

    /// What `array[mask]` is in NumPy: the mask covers the leading axes, and those become one.
    pub fn filter(&self, array: &Array, mask: &Array) -> Result<Array> {
        self.check_owns(mask)?;
        if mask.dtype() != DType::Bool || !array.shape().starts_with(mask.shape()) {
            let (dtype, given, shape) = (mask.dtype(), mask.shape(), array.shape());
            return Err(Error::argument(format!("a mask of {dtype} {given:?} can't filter the shape {shape:?}")));
        }
        let (dtype, size) = (array.dtype(), array.size());
        let mut shape: Dims = [0].iter().chain(&array.shape()[mask.rank()..]).copied().collect();
        if size == 0 {
            shape[0] = self.item(&self.reduce(crate::Reduction::Sum, mask, &[])?)?.integer() as i64;
            return self.full(Number::Integer(0), dtype, &shape);
        }
        let spread =
            Layout::of(mask.layout.axes().chain(shape[1..].iter().map(|&length| (length, 0))), mask.layout.offset);
        let fusion = self.fuse(array.shape(), &[array.operand(dtype), mask.view(spread).operand(DType::Bool)])?;
        let room = self.allocate(dtype, size)?;
        let kept = self.integer_at(&self.scan_rows(fusion, dtype, [1, size], Some(&room))?, 1)?;
        shape[0] = kept / (size / mask.size());
        if kept > size / 4 || size < 1 << 16 {
            return Ok(self.result(room.shortened(kept), &shape));
        }
        // A small result shouldn't hold on to room for all.
        let exact = self.allocate(dtype, kept)?;
        self.device.stream.copy(&exact.region(0, kept)?, &room.region(0, kept)?, self.waiter)?;
        Ok(self.result(exact, &shape))
    }

    /// The row-major positions of the elements that are not zero.
    pub fn nonzero(&self, array: &Array) -> Result<Array> {
        self.filter(&self.positions(Layout::dense(array.shape()))?, &self.with_type(array, DType::Bool)?)
    }

    /// Gives the kernel's own memory, whose element 1 is the number that a filter kept.
    fn scan_rows(
        &self,
        fusion: Fusion,
        dtype: DType,
        [rows, length]: [i64; 2],
        filtered: Option<&Buffer>,
    ) -> Result<Buffer> {
        let hardware = self.hardware();
        let group = hardware.group(if length <= 256 { 64 } else { 256 });
        let (lanes, rounds) = (hardware.lanes().min(8), hardware.rounds_for(&fusion));
        let largest = hardware.tile_bytes() / dtype.bytes().max(4) as i64 / group;
        let share = if length <= 1024 { largest.min(if length <= 256 { 256 } else { 1024 } / group) } else { largest }
            .max(lanes);
        let tiles = ceil_div(length, share * group);
        let memory = if tiles > 1 {
            self.allocate_zeros(DType::I64, 2 + 2 * rows * tiles)
        } else {
            self.allocate(DType::I64, 2)
        }?;
        let (sum, total) = if filtered.is_some() { (DType::I32, DType::I64) } else { (dtype, dtype) };
        let mut launch = Launch::fused(template!("scan"), group, fusion, lanes, length);
        launch
            .define_type("T", dtype)
            .define_type("SUM", sum)
            .define_type("TOTAL", total)
            .define("FILTER", filtered.is_some());
        launch.define("SHARE", share).define("ROUNDS", rounds.min(share / lanes));
        launch.integers(&[length, tiles]).buffers(&[&memory, filtered.unwrap_or(&memory)]).run(self, rows * tiles)?;
        Ok(memory)
    }
}
