use ferrogpu_device::Result;
use ferrogpu_engine::{Arguments, Call, Gpu, Grid, Launch, Program, Stream};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Resume;
use crate::wire::{self, Words};

pub fn once(
    env: &Env,
    stream: Held<Stream>,
    program: Held<Program>,
    kernel: usize,
    words: Longs,
    count: i32,
    resume: Resume,
) -> Result<()> {
    let (mut read, mut arguments) = (Words::new(), Arguments::new());
    words.read(env, count, &mut read)?;
    let grid = wire::launch(&read, &mut arguments, |_| ())?;
    resume.waiting(env, |waiter| program.launch(kernel, grid, &arguments, &stream, waiter))
}

pub fn prepare(
    env: &Env,
    gpu: Held<Gpu>,
    program: Held<Program>,
    kernel: usize,
    words: Longs,
    count: i32,
) -> Result<Handle> {
    let (mut read, mut arguments, mut names) = (Words::new(), Arguments::new(), Vec::new());
    words.read(env, count, &mut read)?;
    let grid = wire::launch(&read, &mut arguments, |handle| names.push(handle))?;
    gpu.adopt(Launch::new(program.handle, Call::new(program.value, kernel, grid, arguments)?, names))
}

pub fn run(env: &Env, launch: Held<Launch<Handle>>, stream: Held<Stream>, resume: Resume) -> Result<()> {
    let call = launch.call(Handle::is_open)?;
    resume.waiting(env, |waiter| call.run(&stream, waiter))
}

pub fn set(env: &Env, launch: Held<Launch<Handle>>, index: usize, words: Longs, count: i32) -> Result<()> {
    let mut read = Words::new();
    words.read(env, count, &mut read)?;
    let (argument, handle) = wire::argument(&mut &read[..], index)?;
    launch.set(index, argument, handle)
}

pub fn set_grid(launch: Held<Launch<Handle>>, grid: Vec<i64>) -> Result<()> {
    launch.set_grid(Grid::decode(&grid)?)
}
