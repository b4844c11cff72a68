//! Selecting by a mask, which is a cumulative sum of that mask.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout};
use crate::schedule::Scheduler;
use crate::{Arrays, DType, Number, Op, Value};

/// Moves the elements of its first input where the second is true to the front of room for so many. Element 1 of its
/// second output is their number.
#[derive(Hash)]
struct Filter {
    room: i64,
}

impl Arrays<'_> {
    /// What a mask of bools selects. It has the shape of the first axes, which become one.
    pub fn filter(&self, array: &Value, mask: &Value) -> Result<Value> {
        let (dtype, size) = (array.dtype(), array.size());
        let Some(entry) = array.shape().strip_prefix(mask.shape()).filter(|_| mask.dtype() == DType::Bool) else {
            let (dtype, given, shape) = (mask.dtype(), mask.shape(), array.shape());
            return Err(Error::argument(format!("a mask of {dtype} {given:?} can't select from the shape {shape:?}")));
        };
        let shape = |entries: i64| [entries].iter().chain(entry).copied().collect::<Dims>();
        if size == 0 {
            let entries = self.numbers(&self.sum(mask, &[])?)?[0].integer() as i64;
            return self.full(Number::Integer(0), dtype, &shape(entries));
        }
        let (inputs, entry_size) = ([array.clone(), mask.repeated_along(entry)], size / mask.size());
        let filtered = |room| self.outputs(Filter { room }, inputs, [(dtype, &[room]), (DType::I64, &[2])]);
        // A repeated call must take the same way, though it may have counted the mask by then.
        if let Some(entries) = self.waiter.once(|| Ok(mask.known_trues()))? {
            let [kept, _] = filtered(entries * entry_size)?;
            return self.extract(kept.view(Layout::dense(&shape(entries))), array);
        }
        let [room, state] = self.computed(filtered(size)?)?;
        let kept = self.numbers(&state.along(0, 1, 1, 1))?[0].integer() as i64;
        mask.note_trues(kept / entry_size);
        let result = room.view(Layout::dense(&shape(kept / entry_size)));
        // A small result shouldn't hold on to room for all.
        if kept > size / 4 || size < 1 << 16 { Ok(result) } else { self.extract(self.copy(&result)?, &room) }
    }

    /// The row-major positions of the elements that are true or not zero.
    pub fn flat_nonzero(&self, array: &Value) -> Result<Value> {
        let found =
            self.filter(&self.positions(Layout::dense(array.shape()))?, &self.with_type(array, DType::Bool)?)?;
        found.node.note_indexes(array.size());
        Ok(found)
    }

    /// For each axis, the indices of the elements that are true or not zero, in row-major order.
    pub fn nonzero(&self, array: &Value) -> Result<Vec<Value>> {
        if array.rank() == 0 {
            return Err(Error::argument("an array without axes has no indices; flatten() gives it one"));
        }
        let found = self.flat_nonzero(array)?;
        let along = |axis: usize| {
            let (length, unit) = (array.shape()[axis], array.shape()[axis + 1..].iter().product::<i64>());
            let whole = if unit == 1 { found.clone() } else { self.binary(Op::FloorDivide, &found, unit)? };
            let indices = if axis == 0 { whole } else { self.binary(Op::Remainder, &whole, length)? };
            indices.node.note_indexes(length);
            Ok(indices)
        };
        (0..array.rank()).map(along).collect()
    }
}

impl Algorithm for Filter {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (array, dtype) = (&inputs[0], inputs[0].dtype());
        let fusion = scheduler.fuse(array.shape(), &[array.operand(dtype), inputs[1].operand(DType::Bool)]);
        let room = scheduler.allocate(dtype, self.room);
        smallvec![room, scheduler.scan_rows(fusion, dtype, [1, array.size()], Some(room))]
    }
}
