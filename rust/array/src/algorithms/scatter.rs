//! Writing and adding at positions that an array names.

use ferrogpu_device::Result;

use crate::buffer::Buffer;
use crate::graph::Operand;
use crate::launch::{Launch, template};
use crate::layout::{axis_in, ceil_div};
use crate::{Array, Arrays, DType, Input, Op};

/// The local memory in which a group adds up first.
const BIN_BYTES: i64 = 16 << 10;

/// What goes to each position.
pub(super) enum Deposit {
    Write(Operand),
    Add(Operand),
    Count,
}

/// How many bins a group can keep to itself.
pub(super) fn local_bins(dtype: DType) -> i64 {
    BIN_BYTES / dtype.bytes() as i64
}

impl Arrays<'_> {
    /// Sets the elements that `take` would give along the first axis, or adds to them. Nothing is written if an index is out of range.
    pub fn scatter(&self, target: &Array, indices: &Array, values: Input, adding: bool) -> Result<()> {
        let (dtype, axis) = (target.dtype(), axis_in(0, target.rank())?);
        values.array().map_or(Ok(()), |values| self.check_converts(values, dtype))?;
        if adding && (dtype.bytes() < 4 || dtype.is_complex()) {
            return self.scatter_add_apart(target, indices, values);
        }
        let addresses = self.addresses(target, indices, axis)?;
        let values = values.operand(dtype, addresses.shape())?;
        if addresses.size() == 0 {
            return Ok(());
        }
        let buffer = self.writable(target)?;
        // Steps that read the target move to a copy of it now, so that no item reads what another has written.
        self.device.stream.enqueue(&[buffer.access(true)], self.waiter, |_| Ok(()))?;
        let deposit = if adding { Deposit::Add(values) } else { Deposit::Write(values) };
        self.deposit(&buffer, &addresses, deposit, None)
    }

    /// Devices can't add these types atomically, so a wider type or each part stands in.
    fn scatter_add_apart(&self, target: &Array, indices: &Array, values: Input) -> Result<()> {
        let dtype = target.dtype();
        let values = match values {
            Input::Array(values) => self.with_type(values, dtype)?,
            Input::Number(number) => self.full(number, dtype, &[])?,
        };
        let added = |op, wide| {
            let sums = self.cast(&self.unary(op, target)?, wide)?;
            self.scatter(&sums, indices, Input::Array(&self.unary(op, &values)?), true).map(|()| sums)
        };
        let sums = match dtype {
            DType::C64 | DType::C128 => {
                self.binary(Op::Complex, &added(Op::Real, dtype.real())?, &added(Op::Imaginary, dtype.real())?)
            }
            DType::F16 => added(Op::Copy, DType::F32),
            _ => added(Op::Copy, DType::I32),
        };
        self.assign(target, Input::Array(&sums?))
    }

    /// Leaves out positions that lie outside `target`. The one element of `reach`, which starts as 0, gets the greatest.
    pub(super) fn deposit(
        &self,
        target: &Buffer,
        positions: &Array,
        deposit: Deposit,
        reach: Option<&Buffer>,
    ) -> Result<()> {
        let (hardware, size) = (self.hardware(), positions.size());
        let (counting, adding) = (matches!(deposit, Deposit::Count), !matches!(deposit, Deposit::Write(_)));
        let places = positions.operand(positions.dtype());
        let fusion = match deposit {
            Deposit::Write(values) | Deposit::Add(values) => self.fuse(positions.shape(), &[places, values]),
            Deposit::Count => self.fuse(positions.shape(), &[places]),
        }?;
        let bin = if counting { DType::U32 } else { target.dtype };
        let bins = if adding && target.length <= local_bins(bin) { local_bins(bin) } else { 0 };
        let group = hardware.group(256);
        let copies = (bins / target.length.max(1)).clamp(1, group.min(32));
        // Each group pays for clearing and merging its bins, so there are only as many as fill the device once.
        let (lanes, rounds) = (4, hardware.rounds_for(&fusion));
        let parts = (hardware.saturation() / group / 4)
            .min(size / (group * hardware.least_share()))
            .max(ceil_div(size, 1 << 30));
        let part_length = ceil_div(ceil_div(size, parts), group * lanes * rounds) * group * lanes * rounds;

        let mut launch = Launch::fused(template!("scatter"), group, fusion, lanes, size);
        launch.define_type("T", target.dtype).define_type("BIN", bin).define("BINS", bins).define("ROUNDS", rounds);
        launch.define("ADDING", adding).define("COUNTING", counting).define("TRACKING", reach.is_some());
        launch.integers(&[size, part_length, target.start, target.length, copies.ilog2().into()]);
        launch.buffers(&[target, reach.unwrap_or(target)]).run(self, ceil_div(size, part_length))
    }
}
