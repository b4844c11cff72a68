//! A node never changes its elements. It goes from pending to stored, and may then move to a copy.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

use ferrogpu_engine::profile::Place;
use ferrogpu_engine::{Moment, Snapshot};
use parking_lot::{Mutex, MutexGuard};

use super::Expression;
use crate::DType;
use crate::buffer::Buffer;
use crate::layout::Packing;

/// So many elements in row-major order.
pub(crate) struct Node {
    pub dtype: DType,
    pub length: i64,
    /// Greater than the serials of its operands, and of the nodes that its thread has made before.
    pub serial: u64,
    /// A hash of the last few operations that lead here. Each round of a loop makes nodes with the same signatures.
    pub signature: u32,
    /// The line of the program that made it, while a profile runs.
    pub place: Option<Place>,
    state: Mutex<State>,
    pub hints: Hints,
    /// All elements are known to be valid indices for an axis of this length.
    indexes_length: AtomicI64,
    /// How many elements of a mask are true, once the host has learnt that. It is negative until then.
    pub(super) trues: AtomicI64,
}

/// What tells a scheduler whether a value will be needed again. A wrong hint only costs time, so threads may race on them.
#[derive(Default)]
pub(crate) struct Hints {
    /// How many operands of work that has never run name the node.
    open_uses: AtomicU32,
    /// Whether some schedule has computed the node, though it may not have kept it.
    pub has_run: AtomicBool,
    /// Whether an array has the node as its contents.
    pub is_held: AtomicBool,
    /// Whether it became those by a write.
    pub is_written: AtomicBool,
}

#[derive(Clone)]
pub(crate) enum State {
    Pending(Arc<Expression>),
    Stored(Stored),
    /// A snapshot with gaps that has been overwritten. The stored node holds its elements without the gaps.
    Packed(Arc<Node>, Packing),
    /// A part of a loop's state, which has other elements in each round.
    Variable,
}

#[derive(Clone)]
pub(crate) struct Stored {
    pub buffer: Buffer,
    /// Present if the buffer can be written. The node's elements are then those of this snapshot.
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Hints {
    pub fn open_uses(&self) -> u32 {
        self.open_uses.load(Relaxed)
    }

    pub fn open_use(&self) {
        self.open_uses.store(self.open_uses().saturating_add(1), Relaxed);
    }

    pub fn close_use(&self) {
        self.open_uses.store(self.open_uses().saturating_sub(1), Relaxed);
    }
}

impl Node {
    pub fn new(dtype: DType, length: i64, state: State) -> Arc<Self> {
        thread_local!(static LAST_SERIAL: Cell<u64> = const { Cell::new(0) });
        let (serial, signature) = match &state {
            State::Pending(expression) => {
                let latest = expression.inputs().map(|input| input.serial).max().unwrap_or(0);
                let serial = LAST_SERIAL.with(|last| {
                    last.set(last.get().max(latest) + 1);
                    last.get()
                });
                (serial, expression.signature)
            }
            _ => (0, 0),
        };
        let (state, hints, indexes_length) = (Mutex::new(state), Hints::default(), i64::MAX.into());
        Arc::new(Self {
            dtype,
            length,
            serial,
            signature,
            place: Place::current(),
            state,
            hints,
            indexes_length,
            trues: (-1).into(),
        })
    }

    pub fn stored(buffer: Buffer, snapshot: Option<Snapshot>) -> Arc<Self> {
        Self::new(buffer.dtype, buffer.length, State::Stored(Stored { buffer, snapshot: snapshot.map(Arc::new) }))
    }

    pub fn bytes(&self) -> i64 {
        self.length * self.dtype.bytes() as i64
    }

    /// Other threads that use the node wait while the caller holds this.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn into_state(self) -> State {
        self.state.into_inner()
    }

    pub fn as_stored(&self) -> Option<Stored> {
        if let State::Stored(stored) = &*self.state() { Some(stored.clone()) } else { None }
    }

    pub fn as_pending(&self) -> Option<Arc<Expression>> {
        if let State::Pending(expression) = &*self.state() { Some(expression.clone()) } else { None }
    }

    pub fn is_stored(&self) -> bool {
        matches!(*self.state(), State::Stored(_))
    }

    pub fn is_written(&self) -> bool {
        self.hints.is_written.load(Relaxed)
    }

    /// Whether the elements depend on the state of a loop.
    pub fn is_variable(&self) -> bool {
        match &*self.state() {
            State::Pending(expression) => expression.backlog.is_variable,
            state => matches!(state, State::Variable),
        }
    }

    /// Whether a command at that moment finds this node's elements in `buffer`.
    pub fn lies_in(&self, buffer: &Buffer, moment: Moment) -> bool {
        matches!(&*self.state(), State::Stored(Stored { buffer: own, snapshot })
            if Arc::ptr_eq(&own.memory, &buffer.memory) && snapshot.as_ref().is_none_or(|it| it.is_intact(moment)))
    }

    /// Whether each element is known to be a valid index for an axis of that length.
    pub fn indexes(&self, length: i64) -> bool {
        self.indexes_length.load(Relaxed) <= length
    }

    pub fn note_indexes(&self, length: i64) {
        self.indexes_length.fetch_min(length, Relaxed);
    }

    /// Notes that the work which computes or unpacks the node has been queued. If another thread was faster, that one's
    /// buffer stays, since it may be in use by now.
    pub fn finish(&self, buffer: Buffer) {
        self.replace_if(|state| !matches!(state, State::Stored(_)), State::Stored(Stored { buffer, snapshot: None }));
    }

    /// Notes where a stored node's elements are to be found from now on.
    pub fn relocate(&self, state: State) {
        self.replace_if(|_| true, state);
    }

    fn replace_if(&self, applies: impl FnOnce(&State) -> bool, mut other: State) {
        let mut state = self.state();
        if applies(&state) {
            std::mem::swap(&mut *state, &mut other);
        }
        // Dropping a state can free a whole chain of nodes, which other threads need not wait for.
        drop((state, other));
    }
}
