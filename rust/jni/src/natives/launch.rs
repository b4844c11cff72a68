use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Grid, Program};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::launch::Launch;
use crate::recent::{self, Target};
use crate::wire::{self, Words};

pub fn once(
    env: &Env,
    stream: Handle,
    program: Handle,
    kernel: usize,
    words: Longs,
    count: i32,
    hash: i32,
) -> Result<()> {
    let mut read = Words::new();
    words.read(env, count, &mut read)?;
    env.waiting(|waiter| recent::launch(Target { stream, source: program, kernel }, &read, hash as u32, waiter))
}

pub fn prepare(
    env: &Env,
    gpu: Held<Gpu>,
    program: Held<Program>,
    kernel: usize,
    words: Longs,
    count: i32,
) -> Result<Handle> {
    let (mut read, mut named) = (Words::new(), Vec::new());
    words.read(env, count, &mut read)?;
    let call = wire::call(program.value, kernel, &read, |_, _, handle| named.push(handle))?;
    gpu.adopt(Launch::new(program.handle, call, named))
}

pub fn run(env: &Env, launch: Handle, stream: Handle) -> Result<()> {
    env.waiting(|waiter| recent::run(launch, stream, waiter))
}

pub fn set(env: &Env, launch: Held<Launch>, index: usize, words: Longs, count: i32) -> Result<()> {
    let mut read = Words::new();
    words.read(env, count, &mut read)?;
    let (argument, handle) = wire::argument(&mut &read[..], index)?;
    launch.set(index, argument, handle)
}

pub fn set_grid(launch: Held<Launch>, grid: Vec<i64>) -> Result<()> {
    launch.set_grid(Grid::decode(&grid)?)
}
