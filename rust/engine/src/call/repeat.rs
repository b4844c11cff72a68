//! Spares a launch its checks if it repeats the thread's last launch of that kernel, as the steps of a solver do. With 16
//! arguments, that is a tenth of its time.
//!
//! Only names and numbers are remembered, so nothing is kept alive, and closing an object has nothing to undo here.

use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;

use super::{Plan, Planned};
use crate::{Argument, Grid, Program, Stream};

/// A launch as its caller wrote it down. `N` names a program or a memory, and never names another.
#[derive(Clone, Copy)]
pub struct Written<'a, N> {
    pub program: N,
    pub kernel: usize,
    /// The grid and the arguments.
    pub words: &'a [i64],
}

pub struct LastLaunch<N> {
    /// The program and the kernel, if the launch can be repeated.
    key: Option<(N, usize)>,
    words: Vec<i64>,
    /// The memory among the arguments.
    memories: Vec<N>,
    plan: Plan,
}

impl<N> Default for LastLaunch<N> {
    fn default() -> Self {
        Self { key: None, words: Vec::new(), memories: Vec::new(), plan: Plan::default() }
    }
}

impl<N: Copy + Eq> LastLaunch<N> {
    /// Queues the launch if it is the last one again, and `hold` agrees for each of its memories.
    ///
    /// # Safety
    /// `written` must name `program`, and `hold` must keep the memory that it agrees to alive until this returns.
    #[inline]
    pub unsafe fn repeat(
        &self,
        program: &Program,
        written: Written<N>,
        hold: impl Fn(N) -> bool,
        stream: &Stream,
        waiter: &Waiter,
    ) -> Option<Result<()>> {
        let same = self.key == Some((written.program, written.kernel)) && self.words == written.words;
        (same && !program.gpu.has_guards() && self.memories.iter().all(|&memory| hold(memory)))
            .then(|| Planned { program, kernel: written.kernel, arguments: &[], plan: &self.plan }.run(stream, waiter))
    }

    /// Forgets the last launch, and gives the list for the next one's memories.
    #[inline]
    pub fn restart(&mut self) -> &mut Vec<N> {
        self.key = None;
        self.memories.clear();
        &mut self.memories
    }

    /// Checks and queues what `written` decodes to, after [`restart`](Self::restart).
    #[inline]
    pub fn launch(
        &mut self,
        program: &Program,
        written: Written<N>,
        (grid, arguments): (Grid, &[Argument]),
        stream: &Stream,
        waiter: &Waiter,
    ) -> Result<()> {
        let (plan, kernel) = (&mut self.plan, written.kernel);
        plan.clear();
        let result = plan
            .check(program, kernel, grid, arguments)
            .and_then(|()| Planned { program, kernel, arguments, plan }.run(stream, waiter));
        let plain = arguments.iter().all(|argument| matches!(argument, Argument::Scalar(..) | Argument::Memory(_)));
        if result.is_ok() && plain && plan.objects.is_empty() && plan.relocations.is_empty() {
            self.key = Some((written.program, kernel));
            written.words.clone_into(&mut self.words);
        } else {
            plan.clear();
        }
        result
    }
}
