//! Matrix products.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ferrogpu_device::libraries::{Element, Matrix, Multiplier, Product};
use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout, broadcast_shapes, ceil_div, checked_size, power_of_two};
use crate::schedule::{Launch, Scheduler, Slot, template};
use crate::{DType, Graph, Hardware, Op, Value};

/// The least depth that is worth a team of its own, on a GPU and on a processor.
const LEAST_PART_DEPTH: [i64; 2] = [128, 2048];

/// Fewer parts than this gain less than it costs to add them up.
const FEWEST_PARTS: i64 = 4;
/// A tile adds its terms in turn, so its rounding error grows with their number.
const ACCURATE_DEPTH: i64 = 4096;
/// The parts of more results would take a large share of the memory that the product's sides take.
const MOST_CUT_RESULTS: i64 = 1 << 20;

/// A GPU adds up so many products one by one in about the time of a launch.
const FEW_TERMS: i64 = 1 << 18;

/// A sum of so few terms is an element-wise step. With as few rows or columns, that reads each factor only a few times.
const SHORT_SUM: i64 = 8;

/// How exactly a matrix product of float32 or complex64 multiplies.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Precision {
    /// With all bits of the factors.
    Exact,
    /// With only 11 bits of each factor, where cuBLAS has tensor cores for that. They are several times as fast.
    Tf32,
}

/// Multiplies its two inputs, which have one type and the axes batch, row and column.
struct Multiply {
    library: Option<(Arc<dyn Multiplier>, Element)>,
    precision: Precision,
    /// If the depth is cut into parts, the depth of each. The output then has a first axis for them, and the type of a sum.
    part_depth: Option<i64>,
}

impl Hash for Multiply {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.library.is_some(), self.precision, self.part_depth).hash(state);
    }
}

/// How the portable kernel covers a batch of products with square tiles.
struct Tiling {
    /// A team has this many items each way, and an item `share` sums each way.
    side: i64,
    share: i64,
    tiles: i64,
    /// How much of the depth passes through local memory at a time.
    slice: i64,
}

impl Tiling {
    fn of(hardware: &Hardware, [a, b]: [&Layout; 2], dtype: DType) -> Self {
        let (batch, rows, depth, columns) = (a.shape[0], a.shape[1], a.shape[2], b.shape[2]);
        // A narrow product takes smaller tiles, which would otherwise be mostly empty.
        let narrowest = rows.min(columns);
        let side = power_of_two(ceil_div(narrowest, 4)).max(4).min(1 << (hardware.group(256).ilog2() / 2));
        let tiles = |share: i64| batch * ceil_div(rows, side * share) * ceil_div(columns, side * share);
        let is_large =
            if hardware.is_cpu { narrowest > 4 } else { narrowest > 64 && tiles(8) >= hardware.compute_units };
        let share = if is_large && dtype.computed().bytes() <= 4 { 8 } else { 4 };
        let slice = if hardware.is_cpu { power_of_two(depth).clamp(4, 32) } else { 8 };
        Self { side, share, tiles: tiles(share), slice }
    }

    /// The depth of each part, if the tiles alone are too few to keep the device busy, or their sums too long to be accurate.
    fn part_depth(&self, hardware: &Hardware, depth: i64) -> Option<i64> {
        let items = hardware.saturation() / if hardware.is_cpu { 2 } else { 2 * self.share };
        let wanted = items / (self.side * self.side * self.tiles);
        let parts = wanted.min(depth / LEAST_PART_DEPTH[usize::from(hardware.is_cpu)]);
        let has_room = self.tiles * (self.side * self.share).pow(2) <= MOST_CUT_RESULTS;
        let parts = if has_room { parts.max(depth / ACCURATE_DEPTH) } else { parts };
        (parts >= FEWEST_PARTS).then(|| ceil_div(depth, parts * self.slice) * self.slice)
    }
}

pub(super) fn library_element(dtype: DType) -> Option<Element> {
    Some(match dtype {
        DType::F16 => Element::Half,
        DType::BF16 => Element::BrainFloat,
        DType::F32 => Element::Float,
        DType::F64 => Element::Double,
        DType::C64 => Element::ComplexFloat,
        DType::C128 => Element::ComplexDouble,
        _ => return None,
    })
}

/// A side of a product as a vendor's library takes it, which needs one of the two axes to have no gaps. It lacks its
/// address.
fn matrix(layout: &Layout) -> Option<Matrix> {
    let (&[_, rows, columns], &[batch, row, column]) = (&layout.shape[..], &layout.strides[..]) else { return None };
    let (transposed, pitch) = match (row, column) {
        (_, 1) if row >= columns => (false, row),
        (1, _) if column >= rows => (true, column),
        _ => return None,
    };
    (batch >= 0).then_some(Matrix { address: 0, pitch, transposed, batch_stride: batch })
}

impl Graph<'_> {
    /// The matrix product. Axes before the last two broadcast, and one axis alone is a vector.
    pub fn matmul(&self, array: &Value, other: &Value) -> Result<Value> {
        self.matmul_with(array, other, Precision::Exact)
    }

    /// The matrix product, which may trade accuracy for speed.
    #[doc(alias = "matmul")]
    pub fn matmul_with(&self, array: &Value, other: &Value, precision: Precision) -> Result<Value> {
        let (a, b) = (array, other);
        if a.rank().min(b.rank()) == 0 {
            return Err(Error::argument(
                "a matrix product needs axes on both sides; multiply by a number with times()",
            ));
        }
        let mismatch =
            || Error::argument(format!("the shapes {:?} and {:?} have no matrix product", a.shape(), b.shape()));
        let left = if a.rank() == 1 { a.with_new_axis(0) } else { a.clone() };
        let right = if b.rank() == 1 { b.with_new_axis(1) } else { b.clone() };
        let dtype = self.available(a.dtype().promote(b.dtype()));
        let ([batch_a @ .., rows, depth], [batch_b @ .., other_depth, columns]) = (left.shape(), right.shape()) else {
            return Err(mismatch());
        };
        let batch = broadcast_shapes(batch_a, batch_b).ok().filter(|_| depth == other_depth).ok_or_else(mismatch)?;
        let own_axes = [(a.rank() > 1).then_some(*rows), (b.rank() > 1).then_some(*columns)];
        let shape: Dims = batch.iter().copied().chain(own_axes.into_iter().flatten()).collect();
        let size = checked_size(&shape)?;

        // Where all of a batch meets one matrix, its rows make one product, with larger tiles. That is not worth a copy
        // of rows that are unevenly spaced, which for sliding windows would be far larger than the array.
        if batch.iter().product::<i64>() > 1
            && *columns > 1
            && batch_b.iter().all(|&length| length == 1)
            && let Some(layout) = left.layout.reshaped(&[batch.iter().product::<i64>() * rows, *depth])
        {
            let all_rows = left.view(layout);
            let product = self.matmul_with(&all_rows, &self.reshaped(&right, &[*depth, *columns])?, precision)?;
            return self.reshaped(&product, &shape);
        }

        // Even the smallest tiles would be mostly empty, or a library's call would take longer than the work.
        let is_thin =
            *rows.min(columns) == 1 || rows * columns <= 64 || *depth <= SHORT_SUM && *rows.min(columns) <= SHORT_SUM;
        if is_thin
            || size.saturating_mul(*depth) <= if self.hardware.is_cpu { 0 } else { FEW_TERMS }
            || dtype == DType::Bool
        {
            return self.reshaped(&self.sum_of_terms(&left, &right, dtype)?, &shape);
        }
        let sides = [self.side(&left, dtype, &batch)?, self.side(&right, dtype, &batch)?];
        let layouts = [&sides[0].layout, &sides[1].layout];
        // A vendor's tiles are larger than such a result, and our own kernel is two to three times as fast there.
        let is_small = *rows.max(columns) <= 16;
        let library = if is_small { None } else { self.multiplier(dtype)? };
        let library = library.filter(|_| layouts.iter().all(|layout| matrix(layout).is_some()));
        // A vendor's library cuts the depth by itself.
        let part_depth =
            Tiling::of(self.hardware, layouts, dtype).part_depth(self.hardware, *depth).filter(|_| library.is_none());
        let multiply = Multiply { library, precision, part_depth };
        let Some(part_depth) = part_depth else { return self.output(multiply, sides, dtype, &shape) };
        let parts = self.output(multiply, sides, dtype.computed(), &[ceil_div(*depth, part_depth), size])?;
        self.reshaped(&self.with_type(&self.sum(&parts, &[0])?, dtype)?, &shape)
    }

    /// The product as steps and a sum, which fuse with the steps that make its sides.
    fn sum_of_terms(&self, left: &Value, right: &Value, dtype: DType) -> Result<Value> {
        // A sum walks along the last axis of its terms. Beside a vector, that must be the axis along which the matrix lies
        // in memory.
        let (a, b) = (left.rank(), right.rank());
        let lies_deep = |side: &Value, depth: usize, other: usize| {
            let [depth, other] = [depth, other].map(|axis| side.layout.strides[axis].abs());
            other == 0 || (1..other).contains(&depth)
        };
        let is_deep = match (left.shape()[a - 2], right.shape()[b - 1]) {
            (_, 1) => lies_deep(left, a - 1, a - 2),
            (1, _) => lies_deep(right, b - 2, b - 1),
            _ => false,
        };
        // Both sides get the axes row, column and depth, and then the depth moves to its place.
        let sides = [left.with_new_axis(a - 1), right.move_axis(b - 2, b - 1).with_new_axis(b - 2)];
        let [left, right] =
            if is_deep { sides } else { sides.map(|side| side.move_axis(side.rank() - 1, side.rank() - 3)) };
        let terms = self.binary(Op::Multiply, &self.with_type(&left, dtype.computed())?, &right)?;
        let axis = [if is_deep { -1 } else { -3 }];
        self.with_type(&if dtype == DType::Bool { self.any(&terms, &axis) } else { self.sum(&terms, &axis) }?, dtype)
    }

    fn side(&self, array: &Value, dtype: DType, batch: &[i64]) -> Result<Value> {
        let (array, matrix) = (self.with_type(array, dtype)?, &array.shape()[array.rank() - 2..]);
        self.reshaped(&array.broadcast(&[batch, matrix].concat())?, &[batch.iter().product(), matrix[0], matrix[1]])
    }

    fn multiplier(&self, dtype: DType) -> Result<Option<(Arc<dyn Multiplier>, Element)>> {
        let Some(element) = library_element(dtype) else { return Ok(None) };
        let library = self.libraries.map(|libraries| libraries.multiplier()).transpose()?.flatten();
        Ok(library.filter(|library| library.takes(element)).map(|library| (library, element)))
    }
}

impl Algorithm for Multiply {
    fn stores_input(&self, _: usize) -> bool {
        true
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let layouts @ [a, b] = [&inputs[0].layout, &inputs[1].layout];
        let sides = [&inputs[0], &inputs[1]].map(|input| {
            let slot = scheduler.store(&input.node);
            Slot { start: slot.start + input.layout.offset, ..slot }
        });
        let ([batch, rows, depth], columns) = ([0, 1, 2].map(|axis| a.shape[axis]), b.shape[2]);
        let (Some((library, element)), Some(left), Some(right)) = (self.library.clone(), matrix(a), matrix(b)) else {
            return smallvec![multiply_tiles(scheduler, sides, layouts, self.part_depth)];
        };
        let output = scheduler.allocate(sides[0].dtype, batch * rows * columns);
        let allows_tf32 = self.precision == Precision::Tf32;
        let call = move |queue, [a, b, result]: [u64; 3]| {
            let (left, right) = (Matrix { address: a, ..left }, Matrix { address: b, ..right });
            // SAFETY: each layout lies within its slot, the output has room for all products, and a schedule's call gets
            // a live queue and the addresses of live slots.
            unsafe {
                library.multiply(
                    queue,
                    &Product { element, allows_tf32, batch, rows, depth, columns, left, right, result },
                )
            }
        };
        scheduler.call_library("vendor matmul", [sides[0], sides[1], output], Box::new(call));
        smallvec![output]
    }
}

fn multiply_tiles(scheduler: &mut Scheduler, sides: [Slot; 2], [a, b]: [&Layout; 2], part_depth: Option<i64>) -> Slot {
    let (hardware, dtype, sum) = (scheduler.hardware, sides[0].dtype, sides[0].dtype.computed());
    let ([batch, rows, depth], columns) = ([0, 1, 2].map(|axis| a.shape[axis]), b.shape[2]);
    let Tiling { side, share, tiles, slice } = Tiling::of(hardware, [a, b], dtype);
    let parts = part_depth.map_or(1, |part_depth| ceil_div(depth, part_depth));
    let output = scheduler.allocate(if part_depth.is_some() { sum } else { dtype }, parts * batch * rows * columns);
    let (team, group) = (side * side, hardware.group(64).max(side * side));
    let is_wide = [a, b].iter().any(|layout| layout.end() > 1 << 30) || rows.max(columns).max(depth) > 1 << 30;

    let mut launch = Launch::new(template!("matmul"), [ceil_div(parts * tiles, group / team), group]);
    launch
        .define_sums_of_products(sum)
        .define_type("S", dtype)
        .define_text("INDEX", if is_wide { "long" } else { "int" });
    launch.define("SIDE", side).define("SHARE", share).define("SHARING", 2);
    launch.define("DEPTH", slice).define("IN_PARTS", part_depth.is_some()).define_type("R", output.dtype);
    launch.define("A_IS_DEEP", a.strides[2].abs() == 1).define("B_IS_DEEP", b.strides[1].abs() == 1);
    launch.index("rows", rows).index("columns", columns).index("depth", depth);
    launch.index("part_depth", part_depth.unwrap_or(depth)).long("batches", batch).long("tiles", parts * tiles);
    launch
        .long("a_start", sides[0].start)
        .long("a_batch", a.strides[0])
        .index("a_row", a.strides[1])
        .index("a_depth", a.strides[2]);
    launch
        .long("b_start", sides[1].start)
        .long("b_batch", b.strides[0])
        .index("b_depth", b.strides[1])
        .index("b_column", b.strides[2]);
    launch.input("all_a", sides[0]).input("all_b", sides[1]).output("all_c", output);
    scheduler.launch(launch);
    output
}
