//! Stable sorting along an axis: in local memory where a line fits it, and else by radix.

use ferrogpu_device::{Error, Result};

use crate::buffer::Buffer;
use crate::dtype::Kind;
use crate::launch::{Launch, Template};
use crate::layout::{axis_in, ceil_div, power_of_two};
use crate::{Array, Arrays, DType};

macro_rules! with_keys {
    ($name:literal) => {
        &Template {
            name: $name,
            text: concat!(include_str!("../kernels/sort_keys.h"), include_str!(concat!("../kernels/", $name, ".c"))),
        }
    };
}

const DIGITS: i64 = 256;

/// Rows without gaps, from element `start` of a buffer.
struct Rows<'a> {
    input: &'a Buffer,
    start: i64,
    count: i64,
    length: i64,
    /// Whether the result is where the elements came from, and not the elements.
    positions: bool,
}

impl Rows<'_> {
    fn key(&self) -> DType {
        DType::of(Kind::Unsigned, self.input.dtype.bytes()).unwrap_or(DType::U64)
    }

    fn launch(&self, template: &'static Template, group: i64) -> Launch {
        let mut launch = Launch::new(template, group);
        launch.define_type("K", self.key()).define("POSITIONS", self.positions);
        match self.input.dtype {
            DType::F16 => launch.define("INFINITY_BITS", 0x7c00),
            DType::F32 => launch.define("INFINITY_BITS", f32::INFINITY.to_bits()),
            DType::F64 => launch.define("INFINITY_BITS", f64::INFINITY.to_bits() as i64),
            dtype => launch.define("SIGNED", dtype.kind() == Kind::Signed),
        };
        launch
    }
}

impl Arrays<'_> {
    /// The sorted elements, or with `positions` the indices that would sort them. NaNs come last.
    pub fn sort(&self, array: &Array, axis: i64, positions: bool) -> Result<Array> {
        let (dtype, axis) = (array.dtype(), axis_in(axis, array.rank())?);
        if dtype.is_complex() {
            return Err(Error::argument(format!("{dtype} has no order; sort abs() or real()")));
        }
        let (last, length) = (array.rank() - 1, array.shape()[axis]);
        let lines = array.move_axis(axis, last);
        let output = self.allocate(if positions { DType::I64 } else { dtype }, array.size())?;
        if array.size() > 0 {
            // A copy makes each bool 0 or 1.
            let (input, first) =
                self.contiguous(&if dtype == DType::Bool { self.copy(&lines)? } else { lines.clone() })?;
            let rows =
                Rows { input: &input, start: input.start + first, count: array.size() / length, length, positions };
            // A processor gains nothing from a network's independent steps, and pays for their number.
            let tile = if self.hardware().is_cpu { 128 } else { self.hardware().tile_bytes() / 8 };
            if length <= tile { self.sort_short(&rows, &output, tile) } else { self.sort_by_radix(&rows, &output) }?;
        }
        self.row_major(self.result(output, lines.shape()).move_axis(last, axis))
    }

    fn sort_short(&self, rows: &Rows, output: &Buffer, largest_tile: i64) -> Result<()> {
        let width = power_of_two(rows.length);
        let group = self.hardware().group(if width > 1024 { 1024 } else { 256 });
        let tile = width.max(1024).min(largest_tile).min(power_of_two(rows.count) * width).max(4);
        let mut launch = rows.launch(with_keys!("sort_short"), group);
        launch.define("TILE", width.max(1024).min(largest_tile));
        launch.define("FIXED_BITS", if width > 1024 && self.hardware().is_cuda { width.ilog2() } else { 0 });
        launch.integers(&[rows.count, rows.length, width.ilog2().into(), tile.ilog2().into(), rows.start]);
        launch.buffers(&[rows.input, output]).run(self, ceil_div(rows.count * width, tile))
    }

    fn sort_by_radix(&self, rows: &Rows, output: &Buffer) -> Result<()> {
        let (hardware, key) = (self.hardware(), rows.key());
        let (passes, size) = (key.bytes() as i64, rows.count * rows.length);
        // Two bits of a count are flags, and a tile's padding is counted too.
        let count = if rows.length < (1 << 30) - (1 << 16) { DType::U32 } else { DType::U64 };
        let widest = if rows.positions { key.promote(count) } else { key.promote(DType::U32) };
        let group = hardware.group(384);
        let share = if hardware.is_cuda { 80 } else { hardware.tile_bytes() / group };
        let share = share / widest.bytes() as i64;
        let tiles = ceil_div(rows.length, group * share);
        let (totals, states) = (rows.count * passes * DIGITS, (1 + rows.count * tiles) * DIGITS);
        let memory = self.allocate_zeros(count, totals + passes * states)?;

        let counters = hardware.group(256);
        let parts = ceil_div(hardware.saturation() / counters / 2, rows.count)
            .min(rows.length / (counters * hardware.least_share()));
        let part_length = ceil_div(ceil_div(rows.length, parts.max(ceil_div(rows.length, 1 << 30))), 1024) * 1024;
        let parts = ceil_div(rows.length, part_length);
        let mut launch = rows.launch(with_keys!("sort_count"), counters);
        launch.define_type("COUNT", count).define("ROUNDS", 2 * hardware.rounds());
        launch.integers(&[rows.length, parts, part_length, rows.start]).buffers(&[rows.input, &memory]);
        launch.run(self, rows.count * parts)?;

        // Passes alternate between two buffers, so that the last one writes the first of them.
        let spare = |dtype, needed: bool| self.allocate(dtype, if needed { size } else { 0 });
        let keys = [if rows.positions { spare(key, passes > 2)? } else { output.clone() }, spare(key, passes > 1)?];
        let places = [output.clone(), spare(count, rows.positions && passes > 1)?];
        for pass in 0..passes {
            let to = ((passes - 1 - pass) % 2) as usize;
            let (from, start) = if pass == 0 { (rows.input, rows.start) } else { (&keys[1 - to], 0) };
            let mut launch = rows.launch(with_keys!("sort_pass"), group);
            launch.define_type("COUNT", count).define_type("WIDEST", widest).define("SHARE", share);
            launch.define("SHARING", 2).define("LOOK_BACK", if hardware.is_cpu { 1 } else { 4 });
            launch.integers(&[rows.length, tiles, pass, start, totals + pass * states]);
            launch.buffers(&[&memory, from, &keys[to], &places[1 - to], &places[to]]).run(self, rows.count * tiles)?;
        }
        Ok(())
    }
}
