//! Cumulative sums and products, and differences.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::Reduction::{self, Product, Sum};
use crate::graph::{Algorithm, Outputs, Reducer};
use crate::layout::{Layout, axis_in, ceil_div, dims};
use crate::schedule::{Fusion, Launch, Scheduler, Slot, template};
use crate::{DType, Graph, Number, Op, Value};

/// Up to this size, one launch that reads columns with gaps takes less time than the several that read them well.
const SMALL_ARRAY: i64 = 1 << 18;

/// On a GPU, rows up to this length share a group.
const SHORT_ROW: i64 = 128;

/// Columns up to this length are never cut into parts.
const SHORT_COLUMN: i64 = 256;

/// The longest part of a column, so that a sum of floats doesn't grow until it loses its small elements.
const LONGEST_PART: i64 = 1 << 13;

/// Sums or multiplies its one input along an axis, and stores the results as that type.
#[derive(Hash)]
struct Cumulative {
    reduction: Reduction,
    axis: usize,
    dtype: DType,
}

/// Whether a scan's kernels sum or multiply, and in which type.
#[derive(Clone, Copy)]
struct Scan {
    reduction: Reduction,
    dtype: DType,
}

impl Graph<'_> {
    /// The running sums of all elements, along one axis.
    pub fn cumsum(&self, array: &Value) -> Result<Value> {
        self.cumsum_along(&self.flattened(array)?, 0)
    }

    /// The running sums along an axis. An element that is not negative never lowers them, and a zero never changes them.
    #[doc(alias = "cumsum")]
    pub fn cumsum_along(&self, array: &Value, axis: i32) -> Result<Value> {
        self.cumsum_from(array, axis, false)
    }

    /// The running sums along an axis, which with `includeInitial` start with an extra 0.
    #[doc(alias = "cumsum")]
    pub fn cumsum_from(&self, array: &Value, axis: i32, include_initial: bool) -> Result<Value> {
        self.cumulative(Sum, array, axis_in(axis, array.rank())?, include_initial)
    }

    /// The running products along an axis, or of all elements. With `includeInitial` they start with an extra 1.
    /// Parts of a line are multiplied separately, so one may overflow where the product from the start would not.
    pub fn cumprod(&self, array: &Value, axis: Option<i32>, include_initial: Option<bool>) -> Result<Value> {
        let (array, axis) = self.with_axis(array, axis)?;
        self.cumulative(Product, &array, axis, include_initial.unwrap_or(false))
    }

    /// Each element less the one before it, along an axis or the last. That is done `order` times, from 0 to 64, or once.
    /// For bools, it is whether they differ.
    pub fn diff(&self, array: &Value, order: Option<i32>, axis: Option<i32>) -> Result<Value> {
        let (order, axis) = (order.unwrap_or(1), axis_in(axis.unwrap_or(-1), array.rank())?);
        if !(0..=64).contains(&order) {
            return Err(Error::argument(format!(
                "the order of a difference lies between 0 and 64, and {order} doesn't"
            )));
        }
        let op = if array.dtype() == DType::Bool { Op::NotEqual } else { Op::Subtract };
        (0..order).try_fold(array.clone(), |array, _| {
            let count = (array.shape()[axis] - 1).max(0);
            self.binary(op, &array.along(axis, count.min(1), count, 1), &array.along(axis, 0, count, 1))
        })
    }

    fn cumulative(&self, reduction: Reduction, array: &Value, axis: usize, include_initial: bool) -> Result<Value> {
        let own = array.dtype();
        if own.is_complex() && reduction == Sum {
            return self.by_parts(array, |part| self.cumulative(reduction, part, axis, include_initial));
        }
        let dtype = if own.is_inexact() { own } else { own.accumulator() };
        let totals = match array.size() {
            0 => self.zeros(dtype, array.shape())?,
            _ => self.output(Cumulative { reduction, axis, dtype }, [array.clone()], dtype, array.shape())?,
        };
        if !include_initial {
            return Ok(totals);
        }
        let mut shape = dims(array.shape());
        shape[axis] = 1;
        self.concat(axis as i32, &[self.full(Number::Bool(reduction == Product), dtype, &shape)?, totals])
    }
}

impl Scan {
    /// Defines the type `T`, and what `scan.h` needs.
    fn define(self, launch: &mut Launch) -> &mut Launch {
        if self.reduction == Product {
            let reducer = Reducer { reduction: Product, value: self.dtype, companion: None, result: self.dtype };
            launch.define_operation("MULTIPLY", Op::Multiply, self.dtype).define_text("IDENTITY", reducer.identity());
        }
        launch.define_type("T", self.dtype)
    }
}

impl Algorithm for Cumulative {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (hardware, array, sum) = (scheduler.hardware, &inputs[0], self.dtype.accumulator());
        let (scan, length) = (Scan { reduction: self.reduction, dtype: sum }, array.shape()[self.axis]);
        let (count, is_last) =
            (array.size() / length, array.shape()[self.axis + 1..].iter().all(|&length| length == 1));
        // Two columns are read faster one after the other than by items that each use a few bytes of every row.
        // Only the kernel for columns takes complex numbers.
        let are_columns = sum.is_complex()
            || !is_last && (hardware.is_cpu || length <= SHORT_ROW || array.size() > SMALL_ARRAY && count > 2);
        let order = Value::order_moving(array.rank(), self.axis, if are_columns { 0 } else { array.rank() - 1 });
        let input = array.permuted(&order);
        let fusion = scheduler.fuse(input.shape(), &[input.operand(sum)]);
        let output = scheduler.allocate(self.dtype, array.size());
        let fusion = fusion.writing(output, Layout::dense(array.shape()).permuted(&order));
        if are_columns {
            scheduler.scan_columns(fusion, scan, [count, length]);
        } else if hardware.is_cpu && (length <= 32 || count >= 64 && length <= 256) {
            scheduler.scan_lines(fusion, scan, [count, length], false);
        } else if !hardware.is_cpu && length <= SHORT_ROW {
            scheduler.scan_short_rows(fusion, scan, length);
        } else {
            scheduler.scan_tiles(fusion, scan, [count, length], None);
        }
        smallvec![output]
    }
}

impl Scheduler<'_> {
    /// How many lines an item takes.
    fn lines_of_an_item(&self) -> i64 {
        if self.hardware.is_cpu { 256 } else { 1 }
    }

    /// A launch with items for so many parts of each line.
    fn launch_for_lines(&self, fusion: Fusion, scan: Scan, [count, length]: [i64; 2], parts: i64) -> Box<Launch> {
        let (hardware, share) = (self.hardware, self.lines_of_an_item());
        let (group, rounds) = (hardware.group(64), if length <= 4 { 4 } else { 4 * fusion.rounds(hardware) });
        let grid = [ceil_div(ceil_div(count, share) * parts, group), group];
        let mut launch = Launch::fused(template!("scan_lines", "scan.h"), grid, fusion, 1, 1);
        scan.define(&mut launch).define("SHARE", share).define("ROUNDS", rounds);
        launch.index("lines", count).index("length", length);
        launch
    }

    /// Gives each line to one item, which adds its elements one after the other.
    fn scan_lines(&mut self, fusion: Fusion, scan: Scan, lines: [i64; 2], are_columns: bool) {
        let mut launch = self.launch_for_lines(fusion, scan, lines, 1);
        launch.define("COLUMNS", are_columns).define("IN_PARTS", false);
        self.launch(launch);
    }

    /// Cuts the columns into parts if they are too few to keep the device busy. That costs a second read of the input.
    fn scan_columns(&mut self, fusion: Fusion, scan: Scan, [count, length]: [i64; 2]) {
        let (hardware, items) = (self.hardware, ceil_div(count, self.lines_of_an_item()));
        let wanted = hardware.saturation() / if hardware.is_cpu { 1 } else { 8 };
        let are_enough = items > (wanted / if hardware.is_cpu { 16 } else { 8 }).max(1);
        if are_enough || length <= if count * length <= SMALL_ARRAY { LONGEST_PART } else { SHORT_COLUMN } {
            return self.scan_lines(fusion, scan, [count, length], true);
        }
        let part_length = (16 * ceil_div(length * items, 16 * wanted)).clamp(32, LONGEST_PART);
        let parts = ceil_div(length, part_length);
        // The parts' totals must be added in order. In two levels, no item has to add many.
        let run_length = parts.isqrt().max(64);
        let runs = ceil_div(parts, run_length);
        let (totals, run_totals) = (self.allocate(scan.dtype, parts * count), self.allocate(scan.dtype, runs * count));

        let in_parts = |fusion, length, part_length, totals| {
            let parts = ceil_div(length, part_length);
            let mut launch = self.launch_for_lines(fusion, scan, [count, length], parts);
            launch.define("COLUMNS", true).define("IN_PARTS", true);
            launch.index("parts", parts).index("part_length", part_length).index("run_length", run_length);
            launch.output("totals", totals).output("run_totals", run_totals);
            launch
        };
        let elements = in_parts(fusion, length, part_length, totals);
        // These find the parts' totals, sum those within each run, sum the runs' totals, and then sum the elements.
        let passes = [
            Some((elements.clone(), false, false)),
            Some((in_parts(Fusion::in_place(totals), parts, run_length, run_totals), true, false)),
            (runs > 1).then(|| (in_parts(Fusion::in_place(run_totals), runs, runs, run_totals), true, true)),
            Some((elements, true, true)),
        ];
        for (mut launch, stores, finishes) in passes.into_iter().flatten() {
            launch.int("stores", stores).int("finishes", finishes);
            self.launch(launch);
        }
    }

    fn scan_short_rows(&mut self, fusion: Fusion, scan: Scan, length: i64) {
        let (size, lanes, tile) = (fusion.size(), self.hardware.lanes(), (16 << 10) / scan.dtype.bytes() as i64);
        // A few rows are spread over several groups. Each group starts at a whole number of loads.
        let spread = ceil_div(size / length, self.hardware.compute_units.max(1) * lanes);
        let rows = (tile / (length | 1) / lanes).min(spread) * lanes;
        let grid = [ceil_div(size, rows * length), self.hardware.group(256)];
        let mut launch = Launch::fused(template!("scan_short", "scan.h"), grid, fusion, lanes, size);
        scan.define(&mut launch).define("TILE", tile);
        launch.index("size", size).int("rows", rows).int("length", length);
        launch.int("gap_rate", if length % 2 == 0 { ceil_div(1 << 20, length) } else { 0 });
        self.launch(launch);
    }

    /// Runs a scan or a filter whose groups don't wait for each other.
    fn scan_in_passes(&mut self, mut launch: Box<Launch>, total: Scan, [rows, tiles]: [i64; 2]) {
        let totals = self.allocate(total.dtype, rows * tiles);
        launch.define("IN_PASSES", true).output("totals", totals);
        if tiles > 1 {
            let mut first = launch.clone();
            first.int("finishes", false);
            self.launch(first);
            // Each tile must start from the very sum that the one before it ends with, or a sum of floats could step
            // down there. So the totals are added in order, and not as a tree.
            self.scan_lines(Fusion::in_place(totals), total, [rows, tiles], false);
        }
        launch.int("finishes", true);
        self.launch(launch);
    }

    /// Gives the kernel's own memory, whose element 1 is the number that a filter kept.
    pub(crate) fn scan_rows(&mut self, fusion: Fusion, dtype: DType, rows: [i64; 2], filtered: Option<Slot>) -> Slot {
        self.scan_tiles(fusion, Scan { reduction: Sum, dtype }, rows, filtered)
    }

    fn scan_tiles(&mut self, fusion: Fusion, scan: Scan, [rows, length]: [i64; 2], filtered: Option<Slot>) -> Slot {
        let (hardware, dtype) = (self.hardware, scan.dtype);
        let group = hardware.group(if length <= 256 { 64 } else { 256 });
        let (lanes, rounds) = (hardware.lanes().min(8), fusion.rounds(hardware));
        let largest = hardware.tile_bytes() / dtype.bytes().max(4) as i64 / group;
        // Where there are several items, the kernel's tile has a gap after each 32 elements, and a share can't span one.
        let largest = if group > 1 { largest.min(32) } else { largest };
        let share = if length <= 1024 { largest.min(if length <= 256 { 256 } else { 1024 } / group) } else { largest }
            .max(lanes);
        let tiles = ceil_div(length, share * group);
        let memory = if tiles > 1 && hardware.has_forward_progress {
            self.allocate_zeros(DType::I64, 2 + 2 * rows * tiles)
        } else {
            self.allocate(DType::I64, 2)
        };
        let (sum, total) = if filtered.is_some() { (DType::I32, DType::I64) } else { (dtype, dtype) };
        let mut launch = Launch::fused(template!("scan", "scan.h"), [rows * tiles, group], fusion, lanes, length);
        scan.define(&mut launch).define_type("SUM", sum).define_type("TOTAL", total);
        launch.define("FILTER", filtered.is_some()).define("FLOATS", sum.is_inexact());
        launch.define("SHARE", share).define("ROUNDS", rounds.min(share / lanes));
        launch.index("length", length).int("tiles_in_row", tiles).long("room", filtered.map_or(0, |slot| slot.length));
        launch.output("memory", memory).output("filtered", filtered.unwrap_or(memory));
        match hardware.has_forward_progress {
            true => self.launch(launch),
            false => self.scan_in_passes(launch, Scan { dtype: total, ..scan }, [rows, tiles]),
        }
        memory
    }
}
