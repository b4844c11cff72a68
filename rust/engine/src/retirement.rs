//! Frees drivers' objects once the work that was queued before their end is done.
//!
//! That is all of the driver context's work, not only the object's own: CUDA's frees wait for the whole device, and
//! can't be interrupted.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::janitor;
use crate::line::{Line, Point};

const POLL: Duration = Duration::from_millis(10);

/// Lines that may still have work.
#[derive(Default)]
pub struct Lines(Mutex<Vec<Weak<Line>>>);

#[derive(Default)]
pub struct Retirement {
    pub lines: Lines,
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

impl Lines {
    pub fn watch(&self, line: &Arc<Line>) {
        let mut lines = self.0.lock();
        lines.retain(|line| line.strong_count() > 0);
        lines.push(Arc::downgrade(line));
    }

    /// The end of each line that may still be busy.
    pub fn pending(&self) -> Vec<Point> {
        let lines: Vec<_> = self.0.lock().iter().filter_map(Weak::upgrade).collect();
        lines.iter().map(Line::end).filter(|end| !end.known_reached()).collect()
    }
}

impl Retirement {
    /// The one that every Gpu on a CUDA device shares, as they share its context.
    pub fn shared(context: u64) -> Arc<Self> {
        static ALL: Mutex<BTreeMap<u64, Arc<Retirement>>> = Mutex::new(BTreeMap::new());
        ALL.lock().entry(context).or_default().clone()
    }

    /// Drops `objects` now if the context is idle, and otherwise later, on another thread.
    pub fn retire(self: &Arc<Self>, objects: impl Any + Send) {
        let after = self.lines.pending();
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

    /// Waits for the work queued on `lines` so far, and drops what is then due.
    pub fn drain(&self, lines: &Lines, waiter: &Waiter) -> Result<()> {
        let pending = lines.pending();
        waiter.until(|| Ok(over(&pending)))?;
        self.collect();
        Ok(())
    }
}
