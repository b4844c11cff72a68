//! Checks of elements that only the device has, such as whether indices are in range.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::graph::Node;
use crate::{Arrays, Context, Number, Value};

#[derive(Clone)]
pub(crate) struct Check {
    /// One integer, which is 0 if all is well.
    pub fault: Value,
    /// The error for any other.
    pub explain: Arc<dyn Fn(Number) -> Error + Send + Sync>,
    /// A node that, if all is well, holds only valid indices for an axis of that length. No later call need check it again.
    pub indices: Option<(Arc<Node>, i64)>,
}

pub(crate) type Checks = SmallVec<[Check; 1]>;

impl Arrays<'_> {
    /// Queues all the checks, and then waits for each.
    pub(crate) fn verify_all(&self, checks: &[Check]) -> Result<()> {
        if checks.len() > 1 && self.loop_id() == 0 {
            self.store(&checks.iter().map(|check| &check.fault.node).collect::<Vec<_>>())?;
        }
        checks.iter().try_for_each(|check| self.verify(check))
    }

    /// Waits for the check. In the step of a loop, it is left for the loop's end.
    pub(crate) fn verify(&self, check: &Check) -> Result<()> {
        if let Context::Step(owner) = self.context {
            owner.add_check(check.clone());
            return Ok(());
        }
        match self.numbers(&check.fault)?[0] {
            Number::Integer(0) => check.indices.iter().for_each(|(node, length)| node.note_indexes(*length)),
            fault => return Err((check.explain)(fault)),
        }
        Ok(())
    }
}
