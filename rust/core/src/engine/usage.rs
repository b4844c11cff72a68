//! Which queued commands use a resource. That is what keeps program order across streams.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::line::{Line, Point};
use crate::Result;

/// Past this many uses, those of each line merge into one, which may order more than is needed.
const MOST_USES: usize = 48;

/// The range of a resource that isn't tracked in parts.
pub const WHOLE: Range<usize> = 0..usize::MAX;

#[derive(Default)]
pub struct Usage(Mutex<SmallVec<[Use; 2]>>);

struct Use {
    at: Point,
    range: Range<usize>,
    write: bool,
}

/// What one command does to one resource.
#[derive(Clone)]
pub struct Access<'a> {
    pub usage: &'a Usage,
    pub range: Range<usize>,
    pub write: bool,
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Access<'_> {
    /// Notes this as command `number` of `line`, and calls `follow` for each use on another line that must come first.
    #[inline]
    pub fn note(&self, line: &Arc<Line>, number: u64, mut follow: impl FnMut(&Point) -> Result<bool>) -> Result<()> {
        let mut uses = self.usage.0.lock();
        let (mut index, mut noted) = (0, false);
        while let Some(earlier) = uses.get_mut(index) {
            let mut stale = false;
            if Arc::ptr_eq(&earlier.at.line, line) {
                if earlier.range == self.range && earlier.write == self.write {
                    (earlier.at.number, noted) = (number, true);
                }
            } else if earlier.at.known_reached() {
                stale = true;
            } else if (self.write || earlier.write) && overlap(&self.range, &earlier.range) {
                let within = self.range.start <= earlier.range.start && earlier.range.end <= self.range.end;
                // Whoever must follow that use must follow this one too.
                stale =
                    follow(&earlier.at).inspect_err(|_| self.keep(&mut uses, line, number))? && self.write && within;
            }
            if stale {
                uses.swap_remove(index);
            } else {
                index += 1;
            }
        }
        if !noted {
            self.keep(&mut uses, line, number);
        }
        Ok(())
    }

    fn keep(&self, uses: &mut SmallVec<[Use; 2]>, line: &Arc<Line>, number: u64) {
        if uses.len() >= MOST_USES {
            merge(uses);
        }
        uses.push(Use { at: Point { line: line.clone(), number }, range: self.range.clone(), write: self.write });
    }
}

#[cold]
fn merge(uses: &mut SmallVec<[Use; 2]>) {
    uses.retain(|earlier| !earlier.at.known_reached());
    if uses.len() < MOST_USES / 2 {
        return;
    }
    let key = |earlier: &Use| (Arc::as_ptr(&earlier.at.line), earlier.write);
    uses.sort_by_key(key);
    uses.dedup_by(|next, kept| {
        let same = key(next) == key(kept);
        if same {
            kept.at.number = kept.at.number.max(next.at.number);
            kept.range = kept.range.start.min(next.range.start)..kept.range.end.max(next.range.end);
        }
        same
    });
}

impl Usage {
    pub fn whole(&self, write: bool) -> Access<'_> {
        Access { usage: self, range: WHOLE, write }
    }

    /// Takes all work up to `points` to have written the resource.
    pub fn written_by(&self, points: Vec<Point>) {
        self.0.lock().extend(points.into_iter().map(|at| Use { at, range: WHOLE, write: true }));
    }

    /// Whether no queued command uses the resource. Asks the driver.
    pub fn is_idle(&self) -> Result<bool> {
        let mut uses = self.0.lock();
        while let Some(last) = uses.last() {
            if !last.at.reached()? {
                return Ok(false);
            }
            // A command that is being submitted can't have been reached.
            if !last.at.known_reached() {
                return Ok(false);
            }
            uses.pop();
        }
        Ok(true)
    }
}
