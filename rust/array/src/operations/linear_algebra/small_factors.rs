//! The launches of the kernels in which a team of items factors each matrix of a batch.

use ferrogpu_device::libraries::{Factorization, Routine};

use super::factors::factor_types;
use crate::graph::{Algorithm, Outputs};
use crate::layout::{ceil_div, power_of_two};
use crate::schedule::{Launch, Scheduler, template};
use crate::{DType, Op, Value};

/// CUDA gives a kernel 48 KiB of local memory without being asked, of which a little is for other things.
const MOST_POOL_BYTES: i64 = 47 << 10;

/// Where a batch keeps the device busy, an item takes about so many elements of a matrix.
const ELEMENTS_OF_ITEM: i64 = 16;

/// Its inputs are the matrices and any right sides, with the axes batch, row and column.
#[derive(Hash)]
pub(super) struct SmallFactors(pub Factorization);

impl Algorithm for SmallFactors {
    fn stores_input(&self, _: usize) -> bool {
        true
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (Factorization { routine, rows, columns, extra }, hardware) = (self.0, scheduler.hardware);
        let (dtype, batch, even) = (inputs[0].dtype(), inputs[0].shape()[0], rows + rows % 2);
        // Most of a kernel's instructions would be for addresses if its pitch were an argument. So that near sizes still share
        // a kernel, widths are rounded up.
        let padded = |width: i64| 4 * ceil_div(width, 4);
        let (template, [height, width], spare) = match routine {
            Routine::Solve => (template!("solve", "matrices.h"), [rows, padded(columns + extra)], 1),
            Routine::Cholesky => (template!("cholesky", "matrices.h"), [rows, padded(columns)], 0),
            Routine::Qr => (template!("qr", "matrices.h"), [rows + 1, padded(columns + extra)], 0),
            Routine::Eigh | Routine::Svd => {
                let matrices = 1 + extra.signum() * if routine == Routine::Svd { 2 } else { 1 };
                (template!("jacobi", "matrices.h"), [even, matrices * padded(even)], 2 * even + 1)
            }
        };
        // Odd distances put the elements of a column, and those of neighbouring teams, in different banks.
        let (pitch, elements) = (width + 1, rows * columns);
        let room = (height * pitch + spare) | 1;
        let most_pool = (hardware.local_bytes - 1024).min(MOST_POOL_BYTES) / dtype.bytes() as i64;
        let group = hardware.group(if elements >= 2048 { 1024 } else { 256 });
        let for_speed = (elements / ELEMENTS_OF_ITEM).max((elements / 2).min(hardware.saturation() / 8 / batch));
        let for_room = ceil_div(group, (most_pool / room).max(1));
        let team = power_of_two(for_speed.max(for_room)).min(group);
        let groups = ceil_div(batch, group / team);
        // With half the pool, twice as many groups share a multiprocessor.
        let pool = [most_pool / 2, most_pool].into_iter().find(|&pool| group / team * room <= pool).unwrap_or(0);

        let mut launch = Launch::new(template, [groups, group]);
        launch.define_type("T", dtype).define_type("R", dtype.real()).define("COMPLEX", dtype.is_complex());
        launch.define("POOL", pool).define("HAS_EXTRA", extra > 0).define("HERMITIAN", routine == Routine::Eigh);
        let [epsilon, smallest] =
            if dtype.real() == DType::F64 { ["0x1p-52", "0x1p-1022"] } else { ["0x1p-23f", "0x1p-126f"] };
        launch.define_text("EPSILON", epsilon).define_text("SMALLEST", smallest);
        for (name, op) in OPERATIONS {
            launch.define_operation(name, op, dtype);
        }
        launch.long("batch", batch).int("rows", rows).int("columns", columns).int("extra", extra);
        launch.define("PITCH", pitch).define("TEAM_BITS", team.ilog2()).int("room", room);
        for (input, [all, start, strides @ ..]) in inputs.iter().zip(INPUTS) {
            let slot = scheduler.store(&input.node);
            launch.input(all, slot).long(start, slot.start + input.layout.offset);
            strides.iter().zip(&input.layout.strides).for_each(|(name, &stride)| _ = launch.long(name, stride));
        }
        if pool == 0 {
            launch.output("spill", scheduler.allocate(dtype, batch * room));
        }
        let allocate = |(dtype, shape): (_, Vec<i64>)| scheduler.allocate(dtype, batch * shape.iter().product::<i64>());
        let outputs = factor_types(&self.0, dtype).map(allocate);
        for (name, slot) in ["first", "second", "third"].into_iter().zip(outputs).filter(|it| it.1.length > 0) {
            launch.output(name, slot);
        }
        scheduler.launch(launch);
        outputs.into_iter().collect()
    }
}

const INPUTS: [[&str; 5]; 2] =
    [["all_a", "a_start", "a_batch", "a_row", "a_column"], ["all_b", "b_start", "b_batch", "b_row", "b_column"]];

const OPERATIONS: [(&str, Op); 7] = [
    ("SUBTRACT", Op::Subtract),
    ("MULTIPLY", Op::Multiply),
    ("DIVIDE", Op::Divide),
    ("NEGATE", Op::Negative),
    ("CONJUGATE", Op::Conjugate),
    ("ABSOLUTE", Op::Absolute),
    ("REAL", Op::Real),
];
