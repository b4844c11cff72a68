use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Recorder, Recording, Stream};

use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::launch::Launch;

pub fn start(gpu: Held<Gpu>) -> Result<Handle> {
    gpu.adopt(Recorder::new(&gpu))
}

pub fn add(recorder: Held<Recorder>, launch: Held<Launch>) -> Result<()> {
    recorder.add(launch.call(Handle::is_open)?)
}

pub fn finish(gpu: Held<Gpu>, recorder: Held<Recorder>) -> Result<Handle> {
    gpu.adopt(recorder.finish()?)
}

pub fn replay(env: &Env, recording: Held<Recording>, stream: Held<Stream>) -> Result<()> {
    env.waiting(|waiter| recording.replay(&stream, waiter))
}
