//! Which queued commands use a resource. That is what keeps program order across streams.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use ferrogpu_device::Result;
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use crate::line::{Line, Point};

/// Past this many uses, those of each line merge into one, which may order more than is needed.
const MOST_USES: usize = 48;

/// The range of a resource that isn't tracked in parts.
pub const WHOLE: Range<usize> = 0..usize::MAX;

#[derive(Default)]
pub struct Usage {
    repeats: Repeats,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    uses: SmallVec<[Use; 2]>,
    /// The line that [`Repeats`] is open to. All of `uses` are its own.
    repeater: Option<Arc<Line>>,
}

/// Where the only line that uses a resource notes that it has used the same range again. That is the common case, and
/// takes no lock.
#[derive(Default)]
struct Repeats {
    /// The line's id, or zero.
    line: AtomicU64,
    start: AtomicUsize,
    end: AtomicUsize,
    /// The last command that read, and the last that wrote; zero for none.
    last: [AtomicU64; 2],
}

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
    pub fn note(&self, line: &Arc<Line>, number: u64, follow: impl FnMut(&Point) -> Result<bool>) -> Result<()> {
        let repeats = &self.usage.repeats;
        if repeats.line.load(SeqCst) == line.id && repeats.range() == self.range {
            repeats.last[usize::from(self.write)].store(number, Relaxed);
            return Ok(());
        }
        self.note_in_log(line, number, follow)
    }

    #[inline(never)]
    fn note_in_log(&self, line: &Arc<Line>, number: u64, mut follow: impl FnMut(&Point) -> Result<bool>) -> Result<()> {
        let mut log = self.usage.log(Some(line));
        let (mut followed, mut alone) = (Ok(()), true);
        log.uses.retain(|earlier| {
            if Arc::ptr_eq(&earlier.at.line, line) {
                return true;
            }
            let mut stale = earlier.at.known_reached();
            if !stale && followed.is_ok() && (self.write || earlier.write) && overlap(&self.range, &earlier.range) {
                let within = self.range.start <= earlier.range.start && earlier.range.end <= self.range.end;
                // Whoever must follow that use must follow this one too.
                followed = follow(&earlier.at).map(|covered| stale = covered && self.write && within);
            }
            alone &= stale;
            !stale
        });
        if log.record(line, number, self.range.clone(), self.write) && alone {
            let repeats = &self.usage.repeats;
            repeats.start.store(self.range.start, Relaxed);
            repeats.end.store(self.range.end, Relaxed);
            repeats.last.iter().for_each(|last| last.store(0, Relaxed));
            repeats.line.store(line.id, Release);
            log.repeater = Some(line.clone());
        }
        followed
    }
}

impl Repeats {
    #[inline]
    fn range(&self) -> Range<usize> {
        self.start.load(Relaxed)..self.end.load(Relaxed)
    }
}

impl Log {
    /// Says whether the line had used the resource in that way before.
    fn record(&mut self, line: &Arc<Line>, number: u64, range: Range<usize>, write: bool) -> bool {
        let same = |earlier: &&mut Use| {
            Arc::ptr_eq(&earlier.at.line, line) && earlier.range == range && earlier.write == write
        };
        if let Some(earlier) = self.uses.iter_mut().find(same) {
            earlier.at.number = earlier.at.number.max(number);
            return true;
        }
        if self.uses.len() >= MOST_USES {
            merge(&mut self.uses);
        }
        self.uses.push(Use { at: Point { line: line.clone(), number }, range, write });
        false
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

    /// Ends the repeats, and gives the log with them in it. `submitting` is the line whose lock the caller holds.
    fn log(&self, submitting: Option<&Arc<Line>>) -> MutexGuard<'_, Log> {
        let mut log = self.log.lock();
        if let Some(line) = log.repeater.take() {
            // A submission announces itself before it reads this, so either it sees the zero or we see it in flight.
            self.repeats.line.store(0, SeqCst);
            let racing = line.in_flight().filter(|_| submitting.is_none_or(|own| own.id != line.id));
            for write in [false, true] {
                let number = racing.unwrap_or(self.repeats.last[usize::from(write)].load(Relaxed));
                if number > 0 {
                    log.record(&line, number, self.repeats.range(), write);
                }
            }
        }
        log
    }

    /// Takes all work up to `points` to have written the resource.
    pub fn written_by(&self, points: Vec<Point>) {
        self.log(None).uses.extend(points.into_iter().map(|at| Use { at, range: WHOLE, write: true }));
    }

    /// Whether no queued command uses the resource. Asks the driver.
    pub fn is_idle(&self) -> Result<bool> {
        let uses = &mut self.log(None).uses;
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
