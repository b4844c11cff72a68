//! Writing and adding at positions that a value names.

use ferrogpu_device::Result;
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Layout, ceil_div, power_of_two};
use crate::schedule::{Fusion, Launch, Scheduler, Slot, template};
use crate::{DType, Graph, Op, Value};

/// A position that lies outside every array, whatever offset is added to it.
pub(super) const NOWHERE: i64 = -(1 << 60);

/// The local memory in which a group adds up first.
const BIN_BYTES: i64 = 16 << 10;

/// The local memory for the sums of a group's cache, where the target is larger than that. Its tags take up to as much.
const CACHE_BYTES: i64 = 8 << 10;

/// The bins that a group's 32 lanes have to themselves, all together.
const LANE_BINS: i64 = 512;

/// What happens at each position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Deposit {
    Write,
    Add,
    /// Adds without atomics, since no position occurs twice.
    AddOnce,
    /// Adds 1, and takes no values.
    Count,
    /// Keeps the greater, and takes no NaN.
    Maximum,
}

/// Adds up in a new array of that type and length. Its inputs are the positions, the values unless it counts, and perhaps
/// what each position starts with. Without those, all elements start as 0. With them, the other elements are undefined.
#[derive(Hash)]
pub(crate) struct Tally {
    pub dtype: DType,
    pub length: i64,
    pub deposit: Deposit,
    /// Whether there is a second output: the greatest position, where a negative one counts as huge. That needs 64-bit
    /// atomics.
    pub finds_greatest: bool,
}

/// How many bins a group can keep to itself.
pub(crate) fn local_bins(dtype: DType) -> i64 {
    BIN_BYTES / dtype.bytes() as i64
}

impl Graph<'_> {
    /// The positions, values and deposit with which this device can add values to elements of `dtype`, which has 32 or
    /// 64 bits.
    pub(crate) fn additions(&self, positions: Value, values: Value, dtype: DType) -> Result<(Value, Value, Deposit)> {
        if dtype != DType::F64 || self.hardware.has_64_bit_atomics {
            return Ok((positions, values, Deposit::Add));
        }
        // A float64 can't be added in halves, as an integer can.
        self.combined_in_pairs(Op::Add, positions, values, dtype)
    }

    /// The same for sums of very many values. Added one at a time, float32 would stop growing at 2^24 times a value.
    pub(crate) fn long_sums(&self, positions: Value, values: Value, dtype: DType) -> Result<(Value, Value, Deposit)> {
        match dtype {
            DType::F32 => self.combined_in_pairs(Op::Add, positions, values, dtype),
            _ => self.additions(positions, values, dtype),
        }
    }

    /// The same, with one sum or other combination for each position. A sort brings its values together, and a scan that doubles its reach at
    /// each step (Hillis and Steele's) combines them.
    pub(crate) fn combined_in_pairs(
        &self,
        op: Op,
        positions: Value,
        values: Value,
        dtype: DType,
    ) -> Result<(Value, Value, Deposit)> {
        let size = positions.size();
        let positions = self.cast(&self.reshaped(&positions, &[size])?, DType::I64)?;
        let order = self.argsort(&positions)?;
        let positions = self.gather(&positions, &order)?;
        let mut sums = self.gather(&self.cast(&self.reshaped(&values, &[size])?, dtype)?, &order)?;
        let places = self.positions(Layout::dense(&[size]))?;
        // Gives the places that lie so much further on, and whether each exists and has the same position.
        let neighbours = |distance: i64| -> Result<_> {
            let other = self.binary(Op::Add, &places, distance)?;
            let exists = self.binary(Op::Less, &self.cast(&other, DType::U64)?, size)?;
            let is_same = self.binary(Op::Equal, &self.gather(&positions, &other)?, &positions)?;
            Ok((other, self.binary(Op::And, &exists, &is_same)?))
        };
        for step in 0..power_of_two(size).ilog2() {
            let (earlier, is_same) = neighbours(-1 << step)?;
            sums = self.choose(&is_same, &self.binary(op, &self.gather(&sums, &earlier)?, &sums)?, &sums)?;
        }
        let (_, has_successor) = neighbours(1)?;
        Ok((self.choose(&has_successor, NOWHERE, &positions)?, sums, Deposit::AddOnce))
    }

    /// The sums, and the greatest position, which only a tally that finds it may compute.
    pub(crate) fn tally(&self, tally: Tally, inputs: impl IntoIterator<Item = Value>) -> Result<[Value; 2]> {
        let (dtype, length) = (tally.dtype, tally.length);
        self.outputs(tally, inputs, [(dtype, &[length]), (DType::I64, &[])])
    }
}

impl Algorithm for Tally {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (positions, values, starts) = (&inputs[0], inputs.get(1), inputs.get(2));
        let sums = match starts {
            None => scheduler.allocate_zeros(self.dtype, self.length),
            Some(_) => {
                let (sums, fusion) = (
                    scheduler.allocate(self.dtype, self.length),
                    scheduler.fuse_deposit(positions, starts, self.dtype),
                );
                scheduler.deposit(fusion, Deposit::Write, sums, None);
                sums
            }
        };
        let greatest = self.finds_greatest.then(|| scheduler.allocate_zeros(DType::I64, 1));
        if positions.size() > 0 {
            let fusion = scheduler.fuse_deposit(positions, values, self.dtype);
            scheduler.deposit(fusion, self.deposit, sums, greatest);
        }
        smallvec![sums, greatest.unwrap_or(sums)]
    }
}

impl Scheduler<'_> {
    /// The input of a [deposit](Self::deposit) into elements of `dtype`. There must be some positions.
    pub fn fuse_deposit(&mut self, positions: &Value, values: Option<&Value>, dtype: DType) -> Fusion {
        let places = positions.operand(positions.dtype());
        match values {
            Some(values) => self.fuse(positions.shape(), &[places, values.operand(dtype)]),
            None => self.fuse(positions.shape(), &[places]),
        }
    }

    /// Leaves out positions that lie outside `target`. The one element of `greatest`, which starts as 0, gets the greatest.
    pub fn deposit(&mut self, fusion: Fusion, deposit: Deposit, target: Slot, greatest: Option<Slot>) {
        let (hardware, size) = (self.hardware, fusion.size());
        let (counting, adding) = (deposit == Deposit::Count, deposit != Deposit::Write);
        let bin = if counting { DType::U32 } else { target.dtype };
        let has_repeats = adding && deposit != Deposit::AddOnce;
        let caches = has_repeats && target.length > local_bins(bin);
        let bins = match has_repeats {
            true if caches => CACHE_BYTES / bin.bytes() as i64,
            true => local_bins(bin),
            false => 0,
        };
        let group = hardware.group(256);
        let copies = (bins / target.length.max(1)).clamp(1, group.min(32));
        // Local memory counts quickly even where all lanes want one word. It adds other values in a loop of
        // compare-and-swap, which such lanes must all repeat.
        let lanes_collide = has_repeats && !counting && copies < group.min(32);
        let merges_runs = caches || lanes_collide;
        // Those stages take many instructions, which hide memory's latency and would be slow to compile in several copies.
        let (lanes, rounds) = (4, if merges_runs { 1 } else { fusion.rounds(hardware) });
        let share = hardware.least_share() / if merges_runs { 2 } else { 1 };
        // Each group pays for clearing and merging its bins, so there are only as many as fill the device once.
        let parts = (hardware.saturation() / group / 4).min(size / (group * share)).max(ceil_div(size, 1 << 30));
        let part_length = ceil_div(ceil_div(size, parts), group * lanes * rounds) * group * lanes * rounds;

        let mut launch = Launch::fused(template!("scatter"), [ceil_div(size, part_length), group], fusion, lanes, size);
        launch.define_type("T", target.dtype).define_type("BIN", bin).define("BINS", bins).define("ROUNDS", rounds);
        launch.define("ADDING", adding).define("COUNTING", counting).define("TRACKING", greatest.is_some());
        launch.define("CACHES", caches).define("MERGES_RUNS", merges_runs);
        launch.define("LANE_BINS", if lanes_collide { LANE_BINS } else { 0 });
        if deposit == Deposit::Maximum {
            launch.define_text("LEAST", least_of(target.dtype));
        } else if deposit == Deposit::AddOnce {
            launch.define("DISTINCT", true);
        } else if adding && target.dtype.bytes() == 8 && !hardware.has_64_bit_atomics {
            launch.define("IN_HALVES", true);
        }
        launch
            .index("size", size)
            .index("part_length", part_length)
            .long("start", target.start)
            .long("room", target.length);
        launch.int("copy_bits", copies.ilog2()).output("target", target).output("reach", greatest.unwrap_or(target));
        self.launch(launch);
    }
}

/// The least value of a type that has atomics, in C.
fn least_of(dtype: DType) -> &'static str {
    match dtype {
        DType::I32 | DType::I64 => "((BIN)((ulong)1 << (8 * sizeof(BIN) - 1)))",
        DType::U32 | DType::U64 => "((BIN)0)",
        _ => "(-(BIN)INFINITY)",
    }
}
