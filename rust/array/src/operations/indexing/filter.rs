//! Selecting by a mask, which is a cumulative sum of that mask.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout};
use crate::schedule::Scheduler;
use crate::{Arrays, DType, Graph, Number, Value};

/// Moves the elements of its first input where the second is true to the front of room for all. Element 1 of its second
/// output is their number.
#[derive(Hash)]
struct Filter;

impl Graph<'_> {
    /// The shape of each entry that a mask selects.
    pub(crate) fn entry_shape<'a>(array: &'a Value, mask: &Value) -> Result<&'a [i64]> {
        let (dtype, given, shape) = (mask.dtype(), mask.shape(), array.shape());
        let entry = shape.strip_prefix(given).filter(|_| dtype == DType::Bool);
        entry.ok_or_else(|| {
            Error::argument(format!("a mask of {dtype} {given:?} can't select from the shape {shape:?}"))
        })
    }
}

impl Arrays<'_> {
    /// What a mask of bools selects. It has the shape of the first axes, which become one.
    pub fn filter(&self, array: &Value, mask: &Value) -> Result<Value> {
        let (entry, dtype, size) = (Graph::entry_shape(array, mask)?, array.dtype(), array.size());
        let shape = |entries: i64| [entries].iter().chain(entry).copied().collect::<Dims>();
        if size == 0 {
            let entries = self.numbers(&self.sum(mask, &[])?)?[0].integer() as i64;
            return self.full(Number::Integer(0), dtype, &shape(entries));
        }
        let inputs = [array.clone(), mask.repeated_along(entry)];
        let [room, state] = self.computed(self.outputs(Filter, inputs, [(dtype, &[size]), (DType::I64, &[2])])?)?;
        let kept = self.numbers(&state.along(0, 1, 1, 1))?[0].integer() as i64;
        let result = room.view(Layout::dense(&shape(kept / (size / mask.size()))));
        // A small result shouldn't hold on to room for all.
        if kept > size / 4 || size < 1 << 16 { Ok(result) } else { self.extract(self.copy(&result)?, &room) }
    }

    /// The row-major positions of the elements that are true or not zero.
    pub fn flat_nonzero(&self, array: &Value) -> Result<Value> {
        self.filter(&self.positions(Layout::dense(array.shape()))?, &self.with_type(array, DType::Bool)?)
    }
}

impl Algorithm for Filter {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (array, dtype) = (&inputs[0], inputs[0].dtype());
        let fusion = scheduler.fuse(array.shape(), &[array.operand(dtype), inputs[1].operand(DType::Bool)]);
        let room = scheduler.allocate(dtype, array.size());
        smallvec![room, scheduler.scan_rows(fusion, dtype, [1, array.size()], Some(room))]
    }
}
