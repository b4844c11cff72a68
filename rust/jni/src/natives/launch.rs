use ferrogpu_core::Result;
use ferrogpu_core::engine::{Gpu, Grid, Program, Stream};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::launch::Launch;
use crate::recent::{self, Request, Target};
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
    // The top bits of a product with the golden ratio depend on all the others.
    let mix = |hash: u32, part: u32| (hash.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b9);
    let hash = [stream.0 as u32, program.0 as u32, kernel as u32].into_iter().fold(hash as u32, mix);
    let request = Request { target: Target { stream, program, kernel }, words: &read, hash };
    env.waiting(|waiter| recent::launch(&request, waiter))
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

pub fn run(env: &Env, launch: Held<Launch>, stream: Held<Stream>) -> Result<()> {
    let call = launch.call()?;
    env.waiting(|waiter| call.run(&stream, waiter))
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
