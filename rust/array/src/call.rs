//! From arrays to values and back, and which results may stay pending.

use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::array::{Contents, snapshots};
use crate::graph::{Node, State};
use crate::{Array, Arrays, Context, Value};

/// What an operation gives.
pub trait Results {
    /// Each value, with the reason why its array refuses writes if it does.
    fn into_values(self) -> SmallVec<[(Value, Option<&'static str>); 1]>;
}

/// A result that users take for a part of its operand, though it is a new array. A write to it would silently miss the
/// operand, so it is refused with these words.
pub struct Detached(pub(crate) Value, pub(crate) &'static str);

impl Results for Value {
    fn into_values(self) -> SmallVec<[(Value, Option<&'static str>); 1]> {
        smallvec![(self, None)]
    }
}

impl<const N: usize> Results for [Value; N] {
    fn into_values(self) -> SmallVec<[(Value, Option<&'static str>); 1]> {
        Vec::from(self).into_values()
    }
}

impl Results for Vec<Value> {
    fn into_values(self) -> SmallVec<[(Value, Option<&'static str>); 1]> {
        self.into_iter().map(|value| (value, None)).collect()
    }
}

impl Results for Detached {
    fn into_values(self) -> SmallVec<[(Value, Option<&'static str>); 1]> {
        smallvec![(self.0, Some(self.1))]
    }
}

impl Arrays<'_> {
    /// Runs an operation on the values that the arrays have at one moment, and gives its results as new arrays.
    pub fn call<R: Results>(
        &self,
        arrays: &[&Array],
        operation: impl FnOnce(&[Value]) -> Result<R>,
    ) -> Result<SmallVec<[Array; 1]>> {
        arrays.iter().try_for_each(|array| self.check_owns(array))?;
        let inputs = self.waiter.once(|| Ok(snapshots(arrays)))?;
        let mut results = operation(&inputs)?.into_values();
        let may_stay_pending = !inputs.iter().any(Value::may_change_unseen);
        // No two arrays may have one node, since a write to either would change both.
        for at in 0..results.len() {
            let mut others = inputs.iter().chain(results[..at].iter().map(|(value, _)| value));
            if others.any(|other| Arc::ptr_eq(&other.node, &results[at].0.node)) {
                results[at].0 = self.copy(&results[at].0)?;
            }
        }
        let mut due = SmallVec::<[_; 2]>::new();
        for (value, _) in results.iter().filter(|(value, _)| self.is_due(&value.node, may_stay_pending, false)) {
            due.push(&value.node);
        }
        self.store(&{ due })?;
        let mut made = SmallVec::new();
        for (value, refusal) in results {
            made.push(self.array_of(value, refusal));
        }
        Ok(made)
    }

    /// Whether the node of a new array or of a write must be stored now. If not, it is noted as a recent result.
    pub(crate) fn is_due(&self, node: &Arc<Node>, may_stay_pending: bool, is_write: bool) -> bool {
        let (State::Pending(expression), false) = (&*node.state(), matches!(self.context, Context::Step(_))) else {
            return false;
        };
        let (backlog, is_plain) = (&expression.backlog, matches!(self.context, Context::Plain));
        // The next write would have to save all that a pending reduction or algorithm reads.
        let is_urgent = backlog.has_large_algorithm || !expression.is_step() && backlog.reads_snapshots();
        !may_stay_pending
            || is_plain && is_urgent
            || expression.is_due(node.bytes(), self.hardware.memory_bytes)
            || self.note_recent(node, expression, is_write) && is_plain
    }

    /// The same for an operation that has one result.
    pub fn call_for_one<R: Results>(
        &self,
        arrays: &[&Array],
        operation: impl FnOnce(&[Value]) -> Result<R>,
    ) -> Result<Array> {
        self.call(arrays, operation).map(|mut results| results.swap_remove(0))
    }
}

/// Computes each pending array that keeps more memory from being freed than it would take itself, such as a few
/// elements of a batch that has been released. `arrays` are all that the program has.
///
/// Each may need a new kernel, so nothing is done unless all together free `least_share` of a device. This gives up once
/// `waiter` does.
pub fn compute_to_free_memory(arrays: &[Array], least_share: f64, waiter: &Waiter) {
    let (start, mut in_use, mut pending) = (waiter.start(), FxHashSet::default(), FxHashMap::default());
    for array in arrays {
        let buffer = match array.contents() {
            Contents::Writable { buffer, .. } => Some(buffer),
            Contents::Constant { node, .. } => {
                if let Some(work) =
                    node.as_pending().filter(|it| it.backlog.largest_input().1 > 0 || it.backlog.depth < 8)
                {
                    pending.entry(Arc::as_ptr(&node)).or_insert_with(|| (array, node.clone(), work.held_memories()));
                }
                node.as_stored().map(|stored| stored.buffer)
            }
        };
        in_use.extend(buffer.map(|buffer| (Arc::as_ptr(&buffer.memory).addr(), None)));
    }
    // Memory that several pending arrays hold counts for each of them in part.
    let mut holders = FxHashMap::<_, i64>::default();
    for held in pending.values().flat_map(|(_, _, memories)| memories).filter(|held| !in_use.contains(&held.key)) {
        *holders.entry(held.key).or_default() += 1;
    }
    let (mut due, mut share) = (Vec::new(), 0.0);
    for (array, node, memories) in pending.into_values() {
        let bytes = node.bytes();
        let freed: i64 = memories.iter().filter_map(|held| Some(held.bytes / holders.get(&held.key)?)).sum();
        if freed > bytes + LEAST_GAIN {
            share += (freed - bytes) as f64 / array.device().hardware.memory_bytes as f64;
            due.push((node, array));
        }
    }
    if share < least_share {
        return;
    }
    due.sort_unstable_by_key(|(node, _)| node.bytes());
    for (node, array) in due {
        // One that fails stays pending, and reports the failure to whoever needs it.
        _ = Arrays::new(array.device(), waiter).store(&[&node]);
        if waiter.check(start).is_err() {
            return;
        }
    }
}

/// The least bytes that computing an array early must gain, since the array may never be needed.
const LEAST_GAIN: i64 = 4 << 10;
