use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Launch, Memory, Recorder, Recording, Stream};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Resume;
use crate::wire::CopySides;

pub fn start(gpu: Held<Gpu>) -> Result<Handle> {
    gpu.adopt(Recorder::new(&gpu))
}

pub fn add(recorder: Held<Recorder>, launch: Held<Launch<Handle>>) -> Result<()> {
    recorder.add(launch.call(Handle::is_open)?)
}

pub fn add_fill(
    recorder: Held<Recorder>,
    memory: Held<Memory>,
    offset: usize,
    bytes: usize,
    bits: i64,
    element_bytes: usize,
) -> Result<()> {
    recorder.add_fill(memory.value, offset..offset + bytes, bits as u64, element_bytes)
}

pub fn add_copy(
    env: &Env,
    recorder: Held<Recorder>,
    target: Handle,
    to: Longs,
    source: Handle,
    from: Longs,
) -> Result<()> {
    let (to, from) = (CopySides::read(env, &to)?, CopySides::read(env, &from)?);
    let owners = [to.owner(target)?, from.owner(source)?];
    to.with_region(target, |to| {
        // SAFETY: a handle never stands for a second object, so these are the ones that the regions lie in.
        from.with_region(source, |from| env.waiting(|waiter| unsafe { recorder.add_copy(to, from, owners, waiter) }))
    })
}

pub fn finish(gpu: Held<Gpu>, recorder: Held<Recorder>) -> Result<Handle> {
    gpu.adopt(recorder.finish()?)
}

pub fn replay(env: &Env, recording: Held<Recording>, stream: Held<Stream>, resume: Resume) -> Result<()> {
    resume.waiting(env, |waiter| recording.replay(&stream, waiter))
}
