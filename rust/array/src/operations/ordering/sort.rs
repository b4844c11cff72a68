//! Stable sorting along an axis: in local memory where a line fits it, and else by radix.

use ferrogpu_device::Result;
use smallvec::smallvec;

use crate::dtype::Kind;
use crate::graph::{Algorithm, Outputs};
use crate::layout::{axis_in, ceil_div, power_of_two};
use crate::schedule::{Fusion, Launch, Scheduler, Slot, Template, template};
use crate::{DType, Graph, Number, Value};

const DIGITS: i64 = 256;

/// On a processor, one item sorts a row of up to this length. Its kernel counts up to twice as many in 16 bits.
const LONGEST_SERIAL_ROW: i64 = 1 << 14;

/// Sorts each row of its one input.
#[derive(Hash)]
struct Sort {
    /// Whether the result is where the elements came from, and not the elements.
    positions: bool,
}

/// Rows without gaps, from the start of a slot.
struct Rows {
    input: Slot,
    count: i64,
    length: i64,
    positions: bool,
}

impl Graph<'_> {
    /// Sorted along the last axis.
    pub fn sort(&self, array: &Value) -> Result<Value> {
        self.sort_along(array, -1)
    }

    /// Sorted in ascending order along an axis. -0 comes before 0, and NaN last.
    #[doc(alias = "sort")]
    pub fn sort_along(&self, array: &Value, axis: i32) -> Result<Value> {
        self.sorted(array, axis, Sort { positions: false })
    }

    /// The indices that would sort the last axis.
    pub fn argsort(&self, array: &Value) -> Result<Value> {
        self.argsort_along(array, -1)
    }

    /// The indices that would sort an axis. Equal elements keep their order.
    #[doc(alias = "argsort")]
    pub fn argsort_along(&self, array: &Value, axis: i32) -> Result<Value> {
        self.sorted(array, axis, Sort { positions: true })
    }

    fn sorted(&self, array: &Value, axis: i32, sort: Sort) -> Result<Value> {
        let (dtype, axis) = (array.dtype(), axis_in(axis, array.rank())?);
        array.check_ordered()?;
        let (last, result) = (array.rank() - 1, if sort.positions { DType::I64 } else { dtype });
        if array.size() == 0 {
            return self.full(Number::Integer(0), result, array.shape());
        }
        let rows = array.move_axis(axis, last);
        // A copy makes each bool 0 or 1.
        let input = if dtype == DType::Bool { self.copy(&rows)? } else { rows.clone() };
        let positions = sort.positions;
        let sorted = self.row_major(self.output(sort, [input], result, rows.shape())?.move_axis(last, axis))?;
        positions.then(|| sorted.node.note_indexes(array.shape()[axis]));
        Ok(sorted)
    }
}

impl Algorithm for Sort {
    fn stores_input(&self, _: usize) -> bool {
        true
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (hardware, input, length) =
            (scheduler.hardware, scheduler.contiguous(&inputs[0]), inputs[0].shape()[inputs[0].rank() - 1]);
        let rows = Rows { input, count: input.length / length, length, positions: self.positions };
        let output = scheduler.allocate(if self.positions { DType::I64 } else { input.dtype }, input.length);
        // A processor gains nothing from a network's independent steps, and pays for their number. A radix sort pays for
        // each byte of a key instead.
        let tile = if hardware.is_cpu { 16 * input.dtype.bytes() as i64 } else { hardware.tile_bytes() / 8 };
        if length <= tile {
            rows.sort_short(scheduler, output, tile)
        } else if hardware.is_cpu && length <= LONGEST_SERIAL_ROW {
            rows.sort_serially(scheduler, output)
        } else {
            rows.sort_by_radix(scheduler, output)
        }
        smallvec![output]
    }
}

impl Rows {
    fn launch(&self, template: &'static Template, grid: [i64; 2]) -> Box<Launch> {
        let mut launch = Launch::new(template, grid);
        launch.define_type("K", self.input.dtype.bits()).define("POSITIONS", self.positions);
        match self.input.dtype {
            DType::F16 => launch.define("INFINITY_BITS", 0x7c00),
            DType::BF16 => launch.define("INFINITY_BITS", 0x7f80),
            DType::F32 => launch.define("INFINITY_BITS", f32::INFINITY.to_bits()),
            DType::F64 => launch.define("INFINITY_BITS", f64::INFINITY.to_bits() as i64),
            dtype => launch.define("SIGNED", dtype.kind() == Kind::Signed),
        };
        launch
    }

    fn sort_short(&self, scheduler: &mut Scheduler, output: Slot, largest_tile: i64) {
        let (hardware, width) = (scheduler.hardware, power_of_two(self.length));
        let group = hardware.group(if width > 1024 { 1024 } else { 256 });
        let tile = width.max(1024).min(largest_tile).min(power_of_two(self.count) * width).max(4);
        let mut launch =
            self.launch(template!("sort_short", "sort_keys.h"), [ceil_div(self.count * width, tile), group]);
        launch.define("TILE", width.max(1024).min(largest_tile));
        launch.define("FIXED_BITS", if width > 1024 && hardware.is_cuda { width.ilog2() } else { 0 });
        launch
            .long("rows", self.count)
            .int("length", self.length)
            .int("width_bits", width.ilog2())
            .int("tile_bits", tile.ilog2());
        launch.long("start", self.input.start).input("input", self.input).output("output", output);
        scheduler.launch(launch);
    }

    fn sort_serially(&self, scheduler: &mut Scheduler, output: Slot) {
        let share = ceil_div(self.count, scheduler.hardware.saturation());
        let items = ceil_div(self.count, share);
        let keys = scheduler.allocate(self.input.dtype.bits(), 2 * items * self.length);
        let places = if self.positions { scheduler.allocate(DType::U16, keys.length) } else { keys };
        let mut launch = self.launch(template!("sort_serial", "sort_keys.h"), [items, 1]);
        launch.long("rows", self.count).int("length", self.length).long("share", share);
        launch.output("spare_keys", keys).output("spare_places", places);
        launch.long("start", self.input.start).input("input", self.input).output("output", output);
        scheduler.launch(launch);
    }

    fn sort_by_radix(&self, scheduler: &mut Scheduler, output: Slot) {
        let (hardware, key) = (scheduler.hardware, self.input.dtype.bits());
        let (passes, size) = (key.bytes() as i64, self.count * self.length);
        // Two bits of a count are flags, and a tile's padding is counted too.
        let count = if self.length < (1 << 30) - (1 << 16) { DType::U32 } else { DType::U64 };
        let widest = if self.positions { key.promote(count) } else { key.promote(DType::U32) };
        let group = hardware.group(384);
        let share = if hardware.is_cuda { 80 } else { hardware.tile_bytes() / group };
        let share = share / widest.bytes() as i64;
        let tiles = ceil_div(self.length, group * share);
        let (totals, states) = (self.count * passes * DIGITS, (1 + self.count * tiles) * DIGITS);
        // Looking back takes states for every digit of every pass, which for many short rows would dwarf the keys.
        let looks_back = hardware.has_forward_progress
            && (count == DType::U32 || hardware.has_64_bit_atomics)
            && (self.length >= 4 * DIGITS || self.count <= DIGITS);
        let memory = match looks_back {
            true => scheduler.allocate_zeros(count, totals + passes * states),
            false => scheduler.allocate(count, self.count * tiles * DIGITS),
        };
        if looks_back {
            self.count_rows(scheduler, memory);
        }

        // Passes alternate between two buffers, so that the last one writes the first of them.
        let mut spare = |dtype, needed: bool| scheduler.allocate(dtype, if needed { size } else { 0 });
        let keys = [if self.positions { spare(key, passes > 2) } else { output }, spare(key, passes > 1)];
        let places = [output, spare(count, self.positions && passes > 1)];
        for pass in 0..passes {
            let to = ((passes - 1 - pass) % 2) as usize;
            let from = if pass == 0 { self.input } else { keys[1 - to] };
            let mut launch = self.launch(template!("sort_pass", "sort_keys.h"), [self.count * tiles, group]);
            launch.define_type("COUNT", count).define_type("WIDEST", widest).define("SHARE", share);
            if !looks_back {
                self.count_tiles(scheduler, from, pass, group * share, memory);
                launch.define("IN_PASSES", true);
            }
            launch.define("SHARING", 2).define("LOOK_BACK", if hardware.is_cpu { 1 } else { 4 });
            launch.long("length", self.length).int("tiles_in_row", tiles).int("pass", pass).long("start", from.start);
            launch.long("states_at", totals + pass * states).output("memory", memory);
            launch.input("keys_in", from).output("keys_out", keys[to]);
            launch.input("places_in", places[1 - to]).output("places_out", places[to]);
            scheduler.launch(launch);
        }
    }

    /// Adds each row's count of each digit of each pass to `totals`.
    fn count_rows(&self, scheduler: &mut Scheduler, totals: Slot) {
        let hardware = scheduler.hardware;
        let counters = hardware.group(256);
        let parts = ceil_div(hardware.saturation() / counters / 2, self.count)
            .min(self.length / (counters * hardware.least_share()));
        let part_length = ceil_div(ceil_div(self.length, parts.max(ceil_div(self.length, 1 << 30))), 1024) * 1024;
        let parts = ceil_div(self.length, part_length);
        let mut launch = self.launch(template!("sort_count", "sort_keys.h"), [self.count * parts, counters]);
        launch.define_type("COUNT", totals.dtype).define("ROUNDS", 2 * hardware.rounds());
        launch.long("length", self.length).int("parts", parts).long("part_length", part_length);
        launch.long("start", self.input.start).input("input", self.input).output("totals", totals);
        scheduler.launch(launch);
    }

    /// Fills `ends` with the place in its row at which a pass ends the keys of each digit and tile.
    fn count_tiles(&self, scheduler: &mut Scheduler, keys: Slot, pass: i64, tile: i64, ends: Slot) {
        let tiles = ceil_div(self.length, tile);
        let grid = [self.count * tiles, scheduler.hardware.group(256)];
        let mut launch = self.launch(template!("sort_count_tiles", "sort_keys.h"), grid);
        launch.define_type("COUNT", ends.dtype).define("TILE", tile);
        launch.long("length", self.length).int("tiles_in_row", tiles).int("pass", pass).long("start", keys.start);
        launch.input("keys_in", keys).output("memory", ends);
        scheduler.launch(launch);
        scheduler.scan_rows(Fusion::in_place(ends), ends.dtype, [self.count, tiles * DIGITS], None);
    }
}
