//! Writing and adding at positions that a value names.

use ferrogpu_device::Result;
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::ceil_div;
use crate::schedule::{Fusion, Launch, Scheduler, Slot, template};
use crate::{DType, Graph, Value};

/// The local memory in which a group adds up first.
const BIN_BYTES: i64 = 16 << 10;

/// What happens at each position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deposit {
    Write,
    Add,
    /// Adds 1, and takes no values.
    Count,
}

/// Adds up in a new array of that type and length. Its inputs are the positions, the values unless it counts, and perhaps
/// what each position starts with. Without those, all elements start as 0. With them, the other elements are undefined.
pub(crate) struct Tally {
    pub dtype: DType,
    pub length: i64,
    pub deposit: Deposit,
    /// Whether there is a second output: the greatest position, where a negative one counts as huge.
    pub finds_greatest: bool,
}

/// How many bins a group can keep to itself.
pub(super) fn local_bins(dtype: DType) -> i64 {
    BIN_BYTES / dtype.bytes() as i64
}

impl Graph<'_> {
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
        let bins = if adding && target.length <= local_bins(bin) { local_bins(bin) } else { 0 };
        let group = hardware.group(256);
        let copies = (bins / target.length.max(1)).clamp(1, group.min(32));
        // Each group pays for clearing and merging its bins, so there are only as many as fill the device once.
        let (lanes, rounds) = (4, fusion.rounds(hardware));
        let parts = (hardware.saturation() / group / 4)
            .min(size / (group * hardware.least_share()))
            .max(ceil_div(size, 1 << 30));
        let part_length = ceil_div(ceil_div(size, parts), group * lanes * rounds) * group * lanes * rounds;

        let mut launch = Launch::fused(template!("scatter"), [ceil_div(size, part_length), group], fusion, lanes, size);
        launch.define_type("T", target.dtype).define_type("BIN", bin).define("BINS", bins).define("ROUNDS", rounds);
        launch.define("ADDING", adding).define("COUNTING", counting).define("TRACKING", greatest.is_some());
        launch
            .index("size", size)
            .index("part_length", part_length)
            .long("start", target.start)
            .long("room", target.length);
        launch.int("copy_bits", copies.ilog2()).output("target", target).output("reach", greatest.unwrap_or(target));
        self.launch(launch);
    }
}
