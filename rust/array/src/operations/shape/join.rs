//! Arrays that are pieced together from others.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout, axis_in, checked_size};
use crate::schedule::Scheduler;
use crate::{DType, Graph, Value};

/// Up to so many parts are joined by a step, which fuses like any other.
const MOST_PIECES: usize = 8;

/// Writes its inputs one after the other along an axis of that shape.
#[derive(Hash)]
struct Concat {
    dtype: DType,
    shape: Dims,
    axis: usize,
}

impl Graph<'_> {
    /// Joins arrays along an axis, which is the only one in which their shapes may differ.
    pub fn concat(&self, axis: i32, parts: &[Value]) -> Result<Value> {
        let first = parts.first().ok_or_else(|| Error::argument("there are no arrays to join"))?;
        let axis = axis_in(axis, first.rank())?;
        let mut shape = Dims::from_slice(first.shape());
        shape[axis] = 0;
        for part in parts {
            if part.rank() != shape.len() || (0..shape.len()).any(|at| at != axis && part.shape()[at] != shape[at]) {
                let (a, b) = (first.shape(), part.shape());
                return Err(Error::argument(format!("the shapes {a:?} and {b:?} can't be joined along axis {axis}")));
            }
            shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
        }
        checked_size(&shape)?;
        let dtype = self.available(parts.iter().map(Value::dtype).fold(DType::Bool, DType::promote));
        let inputs = parts.iter().filter(|part| part.size() > 0).cloned();
        if parts.len() > MOST_PIECES {
            return self.output(Concat { dtype, shape: shape.clone(), axis }, inputs, dtype, &shape);
        }
        let mut start: Dims = smallvec![0; shape.len()];
        let piece = |part: Value| {
            let own = start.clone();
            start[axis] += part.shape()[axis];
            (own, part)
        };
        self.pieces(dtype, &shape, inputs.map(piece).collect())
    }

    /// Joins arrays of one shape along a new axis.
    pub fn stack(&self, axis: i32, parts: &[Value]) -> Result<Value> {
        let expanded = |part: &Value| {
            let (first, own) = (parts[0].shape(), part.shape());
            if own != first {
                return Err(Error::argument(format!("the shapes {first:?} and {own:?} can't be stacked")));
            }
            Ok(part.with_new_axis(axis_in(axis, part.rank() + 1)?))
        };
        self.concat(axis, &parts.iter().map(expanded).collect::<Result<Vec<_>>>()?)
    }
}

impl Algorithm for Concat {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (whole, mut done) = (Layout::dense(&self.shape), 0);
        let output = scheduler.allocate(self.dtype, whole.size());
        for part in inputs {
            let (fusion, length) = (scheduler.fuse(part.shape(), &[part.operand(self.dtype)]), part.shape()[self.axis]);
            scheduler.map(fusion.writing(output, whole.along(self.axis, done, length, 1)));
            done += length;
        }
        smallvec![output]
    }
}
