//! Frees drivers' objects once the work that was queued before their end is done.
//!
//! That is all of the context's work, not only the object's own: CUDA's frees wait for the whole device.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::janitor;
use super::line::{Line, Point};
use crate::Result;
use crate::wait::Waiter;

const POLL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Retirement {
    lines: Mutex<Vec<Weak<Line>>>,
    waiting: Mutex<VecDeque<Retiree>>,
}

struct Retiree {
    after: Vec<Point>,
    _objects: Box<dyn Any + Send>,
}

/// Work that has failed will never touch anything again.
fn over(points: &[Point]) -> bool {
    points.iter().all(|point| point.reached().unwrap_or(true))
}

impl Retirement {
    pub fn watch(&self, line: &Arc<Line>) {
        let mut lines = self.lines.lock();
        lines.retain(|line| line.strong_count() > 0);
        lines.push(Arc::downgrade(line));
    }

    /// The end of each line that may still be busy.
    pub fn pending(&self) -> Vec<Point> {
        let lines: Vec<_> = self.lines.lock().iter().filter_map(Weak::upgrade).collect();
        lines.iter().map(Line::end).filter(|end| !end.known_reached()).collect()
    }

    /// Drops `objects` now if the context is idle, and otherwise later, on another thread.
    pub fn retire(self: &Arc<Self>, objects: impl Any + Send) {
        let after = self.pending();
        if over(&after) {
            return;
        }
        let mut waiting = self.waiting.lock();
        if waiting.is_empty() {
            let this = self.clone();
            janitor::every(POLL, move || !this.collect());
        }
        waiting.push_back(Retiree { after, _objects: Box::new(objects) });
    }

    /// Drops what is due, and says whether that was all.
    pub fn collect(&self) -> bool {
        loop {
            let mut waiting = self.waiting.lock();
            let due = waiting.pop_front_if(|retiree| over(&retiree.after));
            if due.is_none() {
                return waiting.is_empty();
            }
            // Dropping one object may retire another.
            drop(waiting);
        }
    }

    /// Waits for all work queued so far, and drops all that had been retired by now.
    pub fn drain(&self, waiter: &Waiter) -> Result<()> {
        let pending = self.pending();
        waiter.until(|| Ok(over(&pending)))?;
        self.collect();
        Ok(())
    }
}
