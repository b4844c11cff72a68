//! A command's hold on its place in the order, while it waits on the host or takes several steps.

use std::ops::Range;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::Completion;
use ferrogpu_device::wait::Waiter;
use smallvec::SmallVec;

use super::{Access, Accesses, Order, Positions, WHOLE};
use crate::queue::{Commands, OpenQueue, Position, Submission};
use crate::wait::{self, Signal};

/// What one reservation wants of one resource.
pub(super) struct Claim {
    serial: u64,
    pub range: Range<usize>,
    pub write: bool,
    signals: Arc<Signals>,
}

#[derive(Default)]
struct Signals {
    ended: Signal,
    /// A command that would otherwise be queued at once is waiting for this one.
    in_the_way: Signal,
}

/// Until this is dropped, no later command that conflicts with it is queued.
pub(crate) struct Reservation {
    pub(super) order: Arc<Order>,
    pub(super) serial: u64,
    accesses: Accesses,
    signals: Arc<Signals>,
    stage: Stage,
    /// New memory that this command overwrites. Unless it finishes, that memory stays due for clearing.
    overwritten: SmallVec<[u32; 2]>,
    /// The end of the work that the command must follow, once it has asked.
    earlier_work: Option<Position>,
    /// Whether that end is a fence of this command's own.
    has_waited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Waiting,
    Preparing,
    Ready,
}

impl Order {
    pub(super) fn reserve(self: &Arc<Self>, accesses: &[Access]) -> Reservation {
        let (signals, mut state) = (Arc::<Signals>::default(), self.state.lock());
        let (serial, mut waits, mut prepares) = (state.next_serial(), false, false);
        for access in accesses {
            let log = &mut state.logs[access.resource as usize];
            let new = log.uninitialized.is_some();
            let (range, write) = if new { (WHOLE, true) } else { (access.range.clone(), access.write) };
            waits |= log.claims.front().is_some_and(|first| first.serial != serial);
            prepares |= new || !log.histories.is_empty();
            log.claims.push_back(Claim { serial, range, write, signals: signals.clone() });
        }
        drop(state);
        let stage = if waits {
            Stage::Waiting
        } else if prepares {
            Stage::Preparing
        } else {
            Stage::Ready
        };
        let (order, accesses, overwritten) = (self.clone(), accesses.into(), SmallVec::new());
        Reservation { order, serial, accesses, signals, stage, overwritten, earlier_work: None, has_waited: false }
    }
}

impl Reservation {
    /// Waits for the earlier reservations that conflict with this, and for room on `queue`. Then clears new memory, and
    /// saves the bytes that the command will overwrite and snapshots still need.
    pub(super) fn take_turn(&mut self, queue: &OpenQueue, prompt: bool, waiter: &Waiter) -> Result<()> {
        while self.stage == Stage::Waiting {
            let Some(earlier) = self.predecessor() else {
                self.stage = Stage::Preparing;
                break;
            };
            if prompt {
                // Each reservation in the chain before this one passes the word on.
                self.signals.in_the_way.raise();
            }
            if self.signals.in_the_way.is_raised() {
                earlier.in_the_way.raise();
                wait::for_any(&[&earlier.ended], &waiter.without_starving())?;
            } else {
                wait::for_any(&[&earlier.ended, &self.signals.in_the_way], &waiter.without_starving())?;
            }
        }
        queue.queue.pace(waiter)?;
        if self.stage == Stage::Preparing {
            self.clear_new_memory(queue)?;
            self.accesses.iter().try_for_each(|access| self.save_for_snapshots(access, queue, waiter))?;
            self.stage = Stage::Ready;
        }
        Ok(())
    }

    /// The latest earlier reservation that conflicts with this one on some resource.
    fn predecessor(&self) -> Option<Arc<Signals>> {
        let state = self.order.state.lock();
        self.accesses.chunk_by(Access::same_resource).find_map(|accesses| {
            let claims = &state.logs[accesses[0].resource as usize].claims;
            let first = claims.partition_point(|claim| claim.serial < self.serial);
            let own = || claims.range(first..).take_while(|claim| claim.serial == self.serial);
            let conflicts = |other: &&Claim| {
                own().any(|own| (own.write || other.write) && super::overlap(&own.range, &other.range))
            };
            claims.range(..first).rev().find(conflicts).map(|claim| claim.signals.clone())
        })
    }

    fn clear_new_memory(&mut self, queue: &OpenQueue) -> Result<()> {
        let mut due = SmallVec::<[(u32, _, usize); 4]>::new();
        let state = self.order.state.lock();
        for access in &self.accesses {
            let log = &state.logs[access.resource as usize];
            let Some(new) = &log.uninitialized else { continue };
            // A snapshot of new memory has seen zeros, so those must be there to be saved.
            if log.histories.is_empty()
                && self.accesses.iter().all(|other| !other.same_resource(access) || other.overwrites_all)
            {
                self.overwritten.push(access.resource);
            } else if due.iter().all(|&(resource, ..)| resource != access.resource) {
                due.push((access.resource, new.buffer, new.bytes));
            }
        }
        drop(state);
        for (resource, buffer, bytes) in due {
            let all = Access { resource, range: WHOLE, write: true, written: 0..0, overwrites_all: true };
            // Drivers fill faster with a longer pattern, and PoCL's speed is in proportion to it.
            let zeros = &[0; 8][..if bytes.is_multiple_of(8) { 8 } else { 1 }];
            // SAFETY: the buffer has that many bytes, and the caller holds the memory that it belongs to.
            self.submit(queue, &[all], |commands| unsafe {
                self.order.runtime.fill(commands.raw(), buffer, 0, bytes, zeros)
            })?;
            self.order.state.lock().logs[resource as usize].uninitialized = None;
        }
        Ok(())
    }

    /// Queues one step. Its accesses lie within those reserved, or are to memory that no other thread knows.
    pub fn submit<T>(
        &self,
        queue: &OpenQueue,
        accesses: &[Access],
        work: impl FnOnce(&Commands) -> Result<T>,
    ) -> Result<T> {
        self.order.submit_locked(queue.lock(), accesses, work)
    }

    /// As [`submit`](Self::submit), for a caller that has looked at the queue under its lock.
    pub fn submit_locked<T>(
        &self,
        submission: Submission,
        accesses: &[Access],
        work: impl FnOnce(&Commands) -> Result<T>,
    ) -> Result<T> {
        self.order.submit_locked(submission, accesses, work)
    }

    /// The number of the [earlier work](Self::earlier_work), if the command has asked for that, and whether other
    /// code's work on the stream is known to be done with it.
    pub fn awaited(&self) -> Option<(u64, bool)> {
        self.earlier_work.as_ref().map(|end| (end.number, self.has_waited))
    }

    /// The end of the work that this command must follow: that on `queue`, and that on its bytes.
    pub fn earlier_work(&mut self, queue: &OpenQueue) -> Result<&Position> {
        if self.earlier_work.is_none() {
            let (mut end, mut earlier) = (queue.queue.end(), Positions::new());
            let mut state = self.order.state.lock();
            for access in &self.accesses {
                state.logs[access.resource as usize].find_conflicts(access, &queue.queue, &mut earlier);
            }
            drop(state);
            self.has_waited = !earlier.is_empty() || !end.reached()?;
            if self.has_waited {
                // The fence also lies behind what other code has put before the stream's next command.
                end.number =
                    self.order.submit_behind(queue.lock(), &[], earlier, |it| it.fence(false).map(|_| it.number()))?;
            }
            self.earlier_work = Some(end);
        }
        Ok(self.earlier_work.as_ref().expect("it has just been set"))
    }

    /// Waits on the host for the work that this command must follow, or until another command is held up by this one.
    /// Says whether that work is done.
    pub fn wait_unless_in_the_way(&mut self, queue: &OpenQueue, waiter: &Waiter) -> Result<bool> {
        let end = self.earlier_work(queue)?.clone();
        // On a busy stream each repeat of a suspended call finds more work, so it waits only for what it found at first.
        let first_end = waiter.once(|| Ok(end.clone()))?;
        // Stepping aside costs a copy, which a brief wait isn't worth.
        if !waiter.spin(waiter.start(), end.queue.needs_cores, || end.reached())? {
            wait::for_any(&[&first_end, &self.signals.in_the_way], waiter)?;
        }
        Ok(end.known_reached())
    }

    /// Waits on the host for the work that this command must follow, and keeps the command's place meanwhile.
    pub fn wait_for_earlier_work(&mut self, queue: &OpenQueue, waiter: &Waiter) -> Result<()> {
        wait::for_any(&[self.earlier_work(queue)?], &waiter.blocking())
    }

    /// Ends a command that has queued all of its steps.
    pub fn finish(mut self) {
        self.end(true);
    }

    fn end(&mut self, finished: bool) {
        if self.signals.ended.is_raised() {
            return;
        }
        let mut state = self.order.state.lock();
        for &resource in self.overwritten.iter().filter(|_| finished) {
            state.logs[resource as usize].uninitialized = None;
        }
        for access in &self.accesses {
            let claims = &mut state.logs[access.resource as usize].claims;
            let first = claims.partition_point(|claim| claim.serial < self.serial);
            if claims.get(first).is_some_and(|claim| claim.serial == self.serial) {
                claims.remove(first);
            }
        }
        drop(state);
        self.signals.ended.raise();
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.end(false);
    }
}
