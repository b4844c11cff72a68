//! One command of many steps, as the passes of an array operation are.

use ferrogpu_device::Result;
use ferrogpu_device::backend::RawQueue;
use ferrogpu_device::wait::Waiter;

use super::{Plan, Planned};
use crate::order::{Access, Accesses, Moment, Reservation, Saved};
use crate::profile::Activity;
use crate::references::Bindings;
use crate::{Argument, Grid, Memory, Program, Stream};

/// So many steps go to the driver under one hold of the stream's lock.
const MOST_AT_ONCE: usize = 32;

pub enum Step<'a> {
    /// The program's first kernel.
    Launch { program: &'a Program, grid: Grid, arguments: &'a [Argument] },
    /// Hands work to a vendor's library, under a name for profiles.
    Library { name: &'a str, call: &'a dyn Fn(RawQueue) -> Result<()> },
    /// Gives a memory's history the elements that earlier steps have saved, and that later ones overwrite.
    Keep { memory: &'a Memory, saved: Saved },
}

impl Stream {
    /// Queues the steps as one command. Once that has its place, `is_valid` says whether the steps still are the right
    /// ones at that moment. If they aren't, nothing is queued, and this says false.
    ///
    /// # Safety
    /// The steps may touch only what `accesses` declare. All of that must be of this stream's Gpu, and stay open during
    /// the call.
    pub unsafe fn run_steps(
        &self,
        steps: &[Step],
        accesses: impl IntoIterator<Item = Access>,
        is_valid: impl Fn(Moment) -> bool,
        waiter: &Waiter,
    ) -> Result<bool> {
        let mut accesses: Accesses = accesses.into_iter().collect();
        for step in steps {
            if let Step::Launch { program, .. } = step {
                accesses.push(program.access());
                accesses.extend(program.kernel(0)?.1.limits().runs_alone.then(|| program.exclusive_access(0)));
            }
        }
        // SAFETY: the caller has declared all that the steps touch, and each use of this is within their command.
        let queue_all =
            |steps: &[Step], queue| steps.iter().try_for_each(|step| unsafe { self.queue_step(step, queue) });
        let needs_reservation = |step: &Step| match step {
            Step::Launch { .. } => self.gpu.has_guards(),
            Step::Library { .. } => false,
            Step::Keep { .. } => true,
        };
        if steps.len() <= MOST_AT_ONCE
            && !steps.iter().any(needs_reservation)
            && let Some((submission, earlier)) = self.order().admit(&self.open, &accesses, steps.len().max(1))?
        {
            return self.order().run(submission, &accesses, &earlier, |commands| {
                is_valid(Moment::NOW).then(|| queue_all(steps, commands.raw())).transpose().map(|ran| ran.is_some())
            });
        }

        // A join of many views reads one memory many times, and each access is compared with other threads'.
        let merged = Access::merged(accesses.to_vec());
        let command = self.order().begin(&self.open, &merged, true, waiter)?;
        if !is_valid(command.moment()) {
            return Ok(false);
        }
        // The stream runs its work in order. So the accesses need declaring only for the start of the command, which
        // then waits for other streams, and for its end, which they wait for.
        let declare = || command.submit(&self.open, &merged, |_| Ok(()));
        declare()?;
        let runs = steps.chunk_by(|a, b| !needs_reservation(a) && !needs_reservation(b));
        let queued = runs.flat_map(|run| run.chunks(MOST_AT_ONCE)).enumerate().try_for_each(|(index, run)| {
            if index > 0 {
                self.open.queue.pace(&waiter.blocking())?;
            }
            match run {
                [Step::Keep { memory, saved }] => {
                    command.keep(memory, saved.clone());
                    Ok(())
                }
                &[Step::Launch { program, grid, arguments }] if self.gpu.has_guards() => {
                    self.launch_between_guards(program, grid, arguments, &accesses, &command, &waiter.blocking())
                }
                _ => command.submit_locked(self.open.lock().of_calls(run.len()), &[], |commands| {
                    queue_all(run, commands.raw())
                }),
            }
        });
        queued.and(declare())?;
        command.finish();
        Ok(true)
    }

    /// # Safety
    /// `queue` must be this stream's, within a command that has declared what the step touches.
    unsafe fn queue_step(&self, step: &Step, queue: RawQueue) -> Result<()> {
        match *step {
            Step::Launch { program, grid, arguments } => Plan::with_spare(|plan| {
                plan.check(program, 0, grid, arguments)?;
                let (signature, function) = program.kernel(0)?;
                // SAFETY: the queue is live, and the arguments and the shape have been checked against the kernel.
                unsafe {
                    let launch = || function.launch(queue, &plan.shape, &plan.packed);
                    self.gpu.timed(queue, Activity::kernel(&signature.name), launch)
                }
            }),
            // SAFETY: the queue is live.
            Step::Library { name, call } => unsafe { self.gpu.timed(queue, Activity::kernel(name), || call(queue)) },
            Step::Keep { .. } => Ok(()),
        }
    }

    /// Guards the memory that the command writes as a whole. Any other is passed in place, since copying it back could
    /// undo other threads' writes to its other parts.
    fn launch_between_guards(
        &self,
        program: &Program,
        grid: Grid,
        arguments: &[Argument],
        accesses: &[Access],
        command: &Reservation,
        waiter: &Waiter,
    ) -> Result<()> {
        let is_all_written = |argument: &Argument| match argument {
            Argument::Memory(slice) => accesses.contains(&slice.memory.access(slice.range.clone(), true)),
            _ => false,
        };
        let mut plan = Plan::default();
        plan.check(program, 0, grid, arguments)?;
        plan.relocations.retain(|relocation| is_all_written(&arguments[relocation.argument]));
        let planned = Planned { program, kernel: 0, arguments, plan: &plan };
        planned.submit(&Bindings::default(), self, command, waiter).map(drop)
    }
}
