//! A sparse matrix times a dense one.
//!
//! The work is a path through all entries, with one more step at the end of each row. Each group takes an equal stretch of
//! that path, so neither a long row nor many empty ones can hold a launch up.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout, ceil_div, checked_size, power_of_two};
use crate::schedule::{Launch, Scheduler, template};
use crate::{DType, Graph, Op, Value};

/// The steps of the path from one split to the next.
const SPLIT_STEPS: i64 = 128;
/// The most terms that a group holds, for all its columns of the result together.
const MOST_TERMS: i64 = 2048;

/// Its inputs are the values, the offsets, the columns, the splits, and a dense matrix that has the type of the sums.
#[derive(Hash)]
struct Product;

impl Graph<'_> {
    /// The matrix of these values and of that width, times a vector or a dense matrix.
    #[doc(hidden)]
    pub fn sparse_matmul(
        &self,
        values: &Value,
        offsets: &Value,
        columns: &Value,
        splits: &Value,
        dense: &Value,
        width: i64,
    ) -> Result<Value> {
        if !(1..=2).contains(&dense.rank()) || dense.shape()[0] != width {
            let (height, other) = (offsets.size() - 1, dense.shape());
            return Err(Error::argument(format!(
                "the sparse shape [{height}, {width}] and the shape {other:?} have no matrix product"
            )));
        }
        let dtype = self.available(values.dtype().promote(dense.dtype()));
        let dtype = if dtype == DType::Bool { DType::I64 } else { dtype };
        let mut shape = Dims::from_slice(dense.shape());
        shape[0] = offsets.size() - 1;
        if checked_size(&shape)? == 0 || values.size() == 0 || dense.size() == 0 {
            return self.zeros(dtype, &shape);
        }
        let inputs = [values, offsets, columns, splits, &self.with_type(dense, dtype.computed())?].map(Value::clone);
        self.with_type(&self.output(Product, inputs, dtype.computed(), &shape)?, dtype)
    }

    /// How many rows have ended before each split of the path. The last split lies at its end, or beyond.
    pub(super) fn splits(&self, offsets: &Value, entries: i64) -> Result<Value> {
        let rows = offsets.size() - 1;
        let earlier_rows = self.cast(&self.positions(Layout::dense(&[rows]))?, DType::I32)?;
        let ends = self.binary(Op::Add, &offsets.along(0, 1, rows, 1), &earlier_rows)?;
        let steps = self.positions(Layout::of([(ceil_div(rows + entries, SPLIT_STEPS) + 1, SPLIT_STEPS)], 0))?;
        self.cast(&self.search_sorted(&ends, &self.cast(&steps, DType::I32)?)?, DType::I32)
    }
}

impl Algorithm for Product {
    fn stores_input(&self, place: usize) -> bool {
        place != 0 && place != 2
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let [offsets, splits, dense] = [1, 3, 4].map(|place| scheduler.contiguous(&inputs[place]));
        let (hardware, dtype, depth) = (scheduler.hardware, dense.dtype, inputs[4].shape()[0]);
        let (rows, entries, width) = (offsets.length - 1, inputs[0].size(), dense.length / depth);
        let fusion = scheduler.fuse(&[entries], &[inputs[0].operand(dtype), inputs[2].operand(DType::I32)]);
        let terms = (hardware.tile_bytes() / dtype.bytes() as i64).min(MOST_TERMS);
        let across = power_of_two(width).min(terms / SPLIT_STEPS);
        let (stretches, bands) = (ceil_div(rows + entries, terms / across), ceil_div(width, across));
        let (output, carries) = (scheduler.allocate(dtype, rows * width), scheduler.allocate(dtype, stretches * width));

        let (group, each) = (hardware.group(256), 256 / across);
        let sums = Launch::fused(template!("sparse_product", "sparse.h"), [stretches * bands, group], fusion, 1, 1);
        let joins = Launch::new(template!("sparse_carries", "sparse.h"), [ceil_div(stretches, each) * bands, group]);
        for (mut launch, is_first) in [(sums, true), (joins, false)].into_iter().take(stretches.min(2) as usize) {
            launch.define_sums_of_products(dtype).define("STRETCH", terms / across).define("ACROSS", across);
            launch.define("SPLIT_STEPS", SPLIT_STEPS).int("rows", rows).long("width", width).int("bands", bands);
            launch.input("all_offsets", offsets).long("offsets_start", offsets.start).int("entries", entries);
            launch.input("all_splits", splits).long("splits_start", splits.start).int("last_split", splits.length - 1);
            match is_first {
                true => launch
                    .input("dense", dense)
                    .long("dense_start", dense.start)
                    .int("depth", depth)
                    .output("carries", carries),
                false => launch.define("STRETCHES", each).int("stretches", stretches).input("carries", carries),
            };
            launch.output("output", output);
            scheduler.launch(launch);
        }
        smallvec![output]
    }
}
