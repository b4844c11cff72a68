use std::cell::Cell;

use ferrogpu_device::Result;
use ferrogpu_engine::{Argument, Call, Gpu, Grid, LastLaunch, Launch, Memory, Program, Written};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Borrower, Handle, Held};
use crate::waits::Resume;
use crate::wire::{self, Words};

thread_local!(static SPARE_LIST: Cell<Vec<Argument>> = const { Cell::new(Vec::new()) });

/// A thread's last launches, each for the kernels that hash to it.
type LastLaunches = [LastLaunch<Handle>; 8];
thread_local!(static LAST: Cell<Option<Box<LastLaunches>>> = const { Cell::new(None) });

/// Arguments whose memory is [uncounted](Borrower::uncounted).
struct Borrowed(Vec<Argument>);

impl Drop for Borrowed {
    #[inline]
    fn drop(&mut self) {
        for argument in &mut self.0 {
            if !matches!(argument, Argument::Scalar(..) | Argument::Memory(_)) {
                *argument = Argument::Local(0);
            }
        }
        // SAFETY: shortening a list only forgets its elements, which now own nothing.
        unsafe { self.0.set_len(0) };
        SPARE_LIST.set(std::mem::take(&mut self.0));
    }
}

pub fn once(
    env: &Env,
    stream: Handle,
    program: Handle,
    kernel: usize,
    words: Longs,
    count: i32,
    resume: Resume,
) -> Result<()> {
    let (mut read, borrower) = (Words::new(), Borrower::new());
    words.read(env, count, &mut read)?;
    let written = Written { program, kernel, words: &read };
    let (stream, program) = (borrower.get(stream)?, borrower.get::<Program>(program)?);
    let mut all = LAST.take().unwrap_or_default();
    let last = &mut all[(written.program.0 as usize).wrapping_add(kernel) % all.len()];
    let result = resume.waiting(env, |waiter| {
        let hold = |memory| borrower.get::<Memory>(memory).is_ok();
        // SAFETY: the program is that handle's, and the borrower outlives the call.
        unsafe { last.repeat(program, written, hold, stream, waiter) }.unwrap_or_else(|| {
            let (mut arguments, names) = (Borrowed(SPARE_LIST.take()), last.restart());
            // SAFETY: each goes straight into `arguments`, which forgets it and is dropped before the borrower.
            let borrow = |memory| unsafe { borrower.uncounted(memory) };
            let grid = wire::launch(&read, &mut arguments.0, borrow, |name| names.extend(name))?;
            last.launch(program, written, (grid, &arguments.0), stream, waiter)
        })
    });
    LAST.set(Some(all));
    result
}

pub fn prepare(
    env: &Env,
    gpu: Held<Gpu>,
    program: Held<Program>,
    kernel: usize,
    words: Longs,
    count: i32,
) -> Result<Handle> {
    let (mut read, mut arguments, mut names) = (Words::new(), Vec::new(), Vec::new());
    words.read(env, count, &mut read)?;
    let grid = wire::launch(&read, &mut arguments, Handle::get, |handle| names.push(handle))?;
    gpu.adopt(Launch::new(program.handle, Call::new(program.value, kernel, grid, arguments.into())?, names))
}

pub fn run(env: &Env, launch: Handle, stream: Handle, resume: Resume) -> Result<()> {
    let borrower = Borrower::new();
    let (call, stream) = (borrower.get::<Launch<Handle>>(launch)?.call(Handle::is_open)?, borrower.get(stream)?);
    resume.waiting(env, |waiter| call.run(stream, waiter))
}

pub fn set(env: &Env, launch: Held<Launch<Handle>>, index: usize, words: Longs, count: i32) -> Result<()> {
    let mut read = Words::new();
    words.read(env, count, &mut read)?;
    let mut list = SPARE_LIST.take();
    let handle = wire::argument(&mut &read[..], index, &mut list, Handle::get)?;
    let result = list.pop().map_or(Ok(()), |argument| launch.set(index, argument, handle));
    SPARE_LIST.set(list);
    result
}

pub fn set_grid(launch: Held<Launch<Handle>>, grid: Vec<i64>) -> Result<()> {
    launch.set_grid(Grid::decode(&grid)?)
}
