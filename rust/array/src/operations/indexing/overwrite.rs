//! Writing some elements of a value.

use ferrogpu_device::Result;
use smallvec::{SmallVec, smallvec};

use super::Deposit;
use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout};
use crate::schedule::{Fusion, Scheduler, Slot};
use crate::{DType, Graph, Value};

/// What a write does to a view.
pub(crate) enum Action {
    /// Sets each element, from a value of the view's shape.
    Assign(Value),
    /// Writes or adds values at positions, which count in elements of the values' type.
    Scatter { positions: Value, values: Value, deposit: Deposit },
}

/// Gives its first input with an action done to a view of it. The other inputs are those of the action.
#[derive(Hash)]
struct Overwrite {
    view: Layout,
    deposit: Option<Deposit>,
    /// Whether it changes the input's own memory, whoever else reads that. Only its last pass does.
    is_in_place: bool,
}

impl Action {
    /// How many elements it writes.
    pub fn size(&self) -> i64 {
        let (Self::Assign(elements) | Self::Scatter { positions: elements, .. }) = self;
        elements.size()
    }
}

impl Graph<'_> {
    /// All of the target's node after the action.
    pub(crate) fn overwritten(&self, target: &Value, action: &Action, is_in_place: bool) -> Result<Value> {
        let (deposit, operands): (_, SmallVec<[_; 2]>) = match action {
            Action::Assign(source) => (None, smallvec![source.clone()]),
            Action::Scatter { positions, values, deposit } => {
                (Some(*deposit), smallvec![positions.clone(), values.clone()])
            }
        };
        let (overwrite, shape) =
            (Overwrite { view: target.layout.clone(), deposit, is_in_place }, [target.node.length]);
        self.output(overwrite, [target.view(Layout::dense(&shape))].into_iter().chain(operands), target.dtype(), &shape)
    }

    /// The same for an assignment, as a step. The target must be a [block](Value::block_shape) of that shape.
    pub(crate) fn patched(&self, target: &Value, shape: &[i64], source: &Value) -> Result<Option<Value>> {
        let Some((start, layout)) = target.layout.as_block(shape, &source.layout) else { return Ok(None) };
        if layout.size() == target.node.length {
            return self.cast(&source.view(layout), target.dtype()).map(Some);
        }
        let rest = (smallvec![0; shape.len()], target.view(Layout::dense(shape)));
        self.pieces(target.dtype(), shape, vec![(start, source.view(layout)), rest]).map(Some)
    }
}

impl Value {
    /// A shape for the node in which this view is a block. That of a pending step comes first, so that the two fuse.
    pub(crate) fn block_shape(&self) -> Option<Dims> {
        let own = self.node.as_pending().filter(|it| it.is_step()).map(|it| it.shape.clone());
        let shapes =
            own.into_iter().chain(std::iter::once_with(|| self.layout.enclosing_shape(self.node.length)).flatten());
        shapes.into_iter().find(|shape| self.layout.as_block(shape, &self.layout).is_some())
    }
}

impl Algorithm for Overwrite {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (whole, operands) = (&inputs[0], &inputs[1..]);
        let dying = (!self.is_in_place).then(|| scheduler.dying_slot(&whole.node)).flatten();
        let slot = match dying {
            None if self.is_in_place => scheduler.store(&whole.node),
            None => scheduler.copy(whole, whole.dtype()),
            Some(slot) => slot,
        };
        let types =
            if self.deposit.is_some() { &operands.iter().map(Value::dtype).collect() } else { &vec![slot.dtype] };
        let typed: SmallVec<[_; 2]> = operands.iter().zip(types).map(|(value, &dtype)| value.operand(dtype)).collect();
        let mut fusion = scheduler.fuse(operands[0].shape(), &typed);
        if fusion.clashes_with(slot, &self.view, self.deposit.is_none()) {
            fusion = set_apart(scheduler, operands, types);
        }
        match self.deposit {
            None => scheduler.map(fusion.writing(slot, self.view.clone())),
            Some(deposit) => {
                let (dtype, parts) = (types[1], (slot.dtype.bytes() / types[1].bytes()) as i64);
                let target = Slot { dtype, start: slot.start * parts, length: slot.length * parts, ..slot };
                scheduler.deposit(fusion, deposit, target, None);
            }
        }
        dying.inspect(|_| scheduler.note_overwritten(&whole.node));
        smallvec![slot]
    }

    fn stores_input(&self, place: usize) -> bool {
        place == 0
    }
}

/// Gives the values as those types, from new memory.
fn set_apart(scheduler: &mut Scheduler, values: &[Value], types: &[DType]) -> Fusion {
    let apart = |(value, &dtype): (&Value, &DType)| {
        let distinct = value.view(value.layout.without_repeats());
        let layout = Layout { shape: value.shape().into(), ..Layout::dense(distinct.shape()) };
        (scheduler.copy(&distinct, dtype), layout)
    };
    Fusion::of_views(values[0].shape(), values.iter().zip(types).map(apart).collect::<Vec<_>>())
}
