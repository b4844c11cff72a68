//! Reductions along some axes.

use ferrogpu_device::{Error, Result};

use crate::buffer::Buffer;
use crate::dtype::Kind;
use crate::fusion::Fusion;
use crate::launch::{Launch, template};
use crate::layout::{Axes, Dims, axes_in, ceil_div, power_of_two};
use crate::{Array, Arrays, DType, Number, Op};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Mean,
    Product,
    Min,
    Max,
    ArgMin,
    ArgMax,
    Any,
    All,
}

use Reduction::*;

/// Longer runs would let the error of a sum's own error term show.
const LONGEST_SHARE: i64 = 1 << 18;

/// With so many, each can be smaller, and spend more of its time in the unrolled loop.
const MANY_TEAMS: i64 = 1024;

/// The lines of one launch: the rows of its input, or the columns.
#[derive(Clone, Copy)]
struct Lines {
    count: i64,
    length: i64,
    are_columns: bool,
}

/// What both launches of one reduction share.
struct Job {
    reduction: Reduction,
    state: [DType; 2],
    divisor: i64,
    result: Buffer,
}

impl Reduction {
    fn finds_position(self) -> bool {
        matches!(self, ArgMin | ArgMax)
    }

    /// How two values combine, or whether the first beats the second.
    fn operation(self) -> Op {
        match self {
            Sum | Mean => Op::Add,
            Product => Op::Multiply,
            Min => Op::Minimum,
            Max => Op::Maximum,
            ArgMin => Op::Less,
            ArgMax => Op::Greater,
            Any => Op::Or,
            All => Op::And,
        }
    }

    /// The C text of the value that changes no other.
    fn identity(self, dtype: DType) -> &'static str {
        match (self, dtype.kind()) {
            (Product, _) if dtype == DType::C64 => "cfloat_of(1, 0)",
            (Product, Kind::Complex) => "cdouble_of(1, 0)",
            (Product | All, _) => "1",
            (Min | ArgMin, Kind::Float) => "INFINITY",
            (Max | ArgMax, Kind::Float) => "-INFINITY",
            (Min | ArgMin, Kind::Signed) => "(A)(~0UL >> (65 - 8 * sizeof(A)))",
            (Max | ArgMax, Kind::Signed) => "(A)(1UL << (8 * sizeof(A) - 1))",
            (Min | ArgMin, _) => "(A)~0UL",
            _ => "0",
        }
    }
}

impl Arrays<'_> {
    /// No axes stand for all of them. Positions count along the axes in row-major order.
    pub fn reduce(&self, reduction: Reduction, array: &Array, axes: &[i64]) -> Result<Array> {
        self.reduce_dividing(reduction, array, &reduced_axes(array, axes)?, 0)
    }

    /// The mean squared distance from the mean, with `correction` taken off the count that it divides by.
    pub fn variance(&self, array: &Array, axes: &[i64], correction: i64) -> Result<Array> {
        let (axes, dtype) = (reduced_axes(array, axes)?, self.mean_type(array.dtype()));
        self.will_reread(array);
        let wide = dtype.promote(DType::F32);
        let mean = self.reduce_dividing(Mean, &self.with_type(array, wide)?, &axes, 0)?;
        let distance =
            self.binary(Op::Subtract, array, &axes.iter().fold(mean, |mean, &axis| mean.with_new_axis(axis)))?;
        let distance = if wide.is_complex() { self.unary(Op::Absolute, &distance)? } else { distance };
        self.with_type(
            &self.reduce_dividing(Mean, &self.unary(Op::Square, &distance)?, &axes, correction)?,
            dtype.real(),
        )
    }

    pub(crate) fn mean_type(&self, dtype: DType) -> DType {
        if dtype.is_inexact() { dtype } else { self.widest_float() }
    }

    fn reduce_dividing(&self, reduction: Reduction, array: &Array, axes: &Axes, correction: i64) -> Result<Array> {
        let dtype = array.dtype();
        let (value, result) = match reduction {
            Sum | Mean if dtype.is_complex() => {
                return self.by_parts(array, |part| self.reduce_dividing(reduction, part, axes, correction));
            }
            Min | Max | ArgMin | ArgMax if dtype.is_complex() => {
                return Err(Error::argument(format!("{dtype} has no order; take abs() or real() first")));
            }
            Sum | Product => (dtype.accumulator(), if dtype.is_inexact() { dtype } else { dtype.accumulator() }),
            Mean => (self.mean_type(dtype).accumulator(), self.mean_type(dtype)),
            Any | All => (DType::Bool, DType::Bool),
            Min | Max | ArgMin | ArgMax => (
                if dtype == DType::F16 { DType::F32 } else { dtype },
                if reduction.finds_position() { DType::I64 } else { dtype },
            ),
        };
        let kept: Axes = (0..array.rank()).filter(|axis| !axes.contains(axis)).collect();
        let lengths = |axes: &Axes| axes.iter().map(|&axis| array.shape()[axis]).collect::<Dims>();
        let (shape, length) = (lengths(&kept), lengths(axes).iter().product::<i64>());
        let count = shape.iter().product();
        if length == 0 && matches!(reduction, Min | Max | ArgMin | ArgMax) {
            return Err(Error::argument(format!(
                "the shape {:?} has no elements along {axes:?} to choose from",
                array.shape()
            )));
        }
        if length == 0 || count == 0 {
            let value = if reduction == Mean { f64::NAN } else { matches!(reduction, Product | All).into() };
            return self.full(Number::Float(value), result, &shape);
        }

        // The axis whose elements lie closest together must be the one that neighbouring items walk along.
        let spacing =
            |axis: &usize| Some(array.layout.strides[*axis].abs()).filter(|&stride| stride > 0).unwrap_or(i64::MAX);
        let mut along = axes.clone();
        if !reduction.finds_position() {
            along.sort_by_key(|axis| std::cmp::Reverse(spacing(axis)));
        }
        let last_kept = kept.iter().rfind(|&&axis| array.shape()[axis] > 1);
        let are_columns = last_kept.is_some_and(|kept| along.iter().all(|axis| spacing(kept) < spacing(axis)));
        let order: Axes =
            if are_columns { along.iter().chain(&kept) } else { kept.iter().chain(&along) }.copied().collect();
        let input = array.permuted(&order);

        let companion = match reduction {
            Sum | Mean if value.is_inexact() => value,
            ArgMin | ArgMax if length < i32::MAX.into() => DType::I32,
            ArgMin | ArgMax => DType::I64,
            _ => DType::U8,
        };
        let divisor = if reduction == Mean { length.saturating_sub(correction).max(0) } else { 1 };
        let fusion = self.fuse(input.shape(), &[input.operand(value)])?;
        let job = Job { reduction, state: [value, companion], divisor, result: self.allocate(result, count)? };
        self.reduce_lines(&job, fusion, Lines { count, length, are_columns }, false)?;
        Ok(self.result(job.result, &shape))
    }

    /// If `resumed`, the input is the states that an earlier launch left.
    fn reduce_lines(&self, job: &Job, fusion: Fusion, lines: Lines, resumed: bool) -> Result<()> {
        let (hardware, Lines { count, length, are_columns }) = (self.hardware(), lines);
        let (group, rounds, [value, companion]) = (hardware.group(256), hardware.rounds(), job.state);
        let across = if are_columns { count } else { length };
        let lanes = hardware.lanes().min(if across <= 4 { 4 } else { i64::MAX });
        // A team takes a row, or a load's worth of columns, in so many loads.
        let (teams, loads) =
            if are_columns { (ceil_div(count, lanes), length) } else { (count, ceil_div(length, lanes)) };
        let wanted = ceil_div(hardware.saturation(), teams);
        let team = match are_columns {
            true => group / power_of_two(teams).min(32).min(group),
            false => power_of_two(wanted).max(32).min(group),
        };
        let team = team.min(power_of_two(ceil_div(loads, if teams < MANY_TEAMS { rounds } else { 4 * rounds })));
        let parts = ceil_div(wanted, team).min(loads * lanes / (team * hardware.least_share()));
        let parts = if resumed { 1 } else { parts.max(ceil_div(loads * lanes, team * LONGEST_SHARE)) };
        let part_loads = ceil_div(ceil_div(loads, parts), team * rounds) * team * rounds;
        let parts = ceil_div(loads, part_loads);

        // An item takes its elements in the same order however many it loads at once, so this doesn't change a sum.
        let rounds = hardware.rounds_for(&fusion);
        let mut launch =
            Launch::fused(template!("reduce"), group, fusion, lanes, if count == 1 { length } else { across });
        launch.define_type("A", value).define_type("B", companion).define_type("R", job.result.dtype);
        launch.define_text("IDENTITY", job.reduction.identity(value)).define_operation(
            "COMBINE",
            job.reduction.operation(),
            value,
        );
        launch.define("COMPENSATED", companion.is_inexact()).define("POSITIONS", job.reduction.finds_position());
        launch.define("COLUMNS", are_columns).define("RESUMED", resumed).define("ROUNDS", rounds);
        let part_length = part_loads * if are_columns { 1 } else { lanes };
        launch.integers(&[count, length, team.ilog2().into(), parts, part_length, job.divisor]);
        let groups = ceil_div(teams, group / team) * parts;
        if parts == 1 {
            return launch.buffers(&[&job.result, &job.result]).run(self, groups);
        }
        let (values, companions) = (self.allocate(value, count * parts)?, self.allocate(companion, count * parts)?);
        launch.buffers(&[&values, &companions]).run(self, groups)?;
        let shape = [count * parts];
        let states = [self.result(values, &shape).operand(value), self.result(companions, &shape).operand(companion)];
        self.reduce_lines(job, self.fuse(&shape, &states)?, Lines { length: parts, ..lines }, true)
    }
}

/// In ascending order.
fn reduced_axes(array: &Array, axes: &[i64]) -> Result<Axes> {
    let mut axes = if axes.is_empty() { (0..array.rank()).collect() } else { axes_in(axes, array.rank())? };
    axes.sort_unstable();
    Ok(axes)
}
