use ferrogpu_device::Result;
use ferrogpu_device::imaging::Sampler;
use ferrogpu_engine::{Gpu, Stream, Texture};

use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Resume;
use crate::wire;

pub fn create(gpu: Held<Gpu>, holder: Handle, texels: Vec<i64>, sampler: Vec<i64>) -> Result<Handle> {
    gpu.adopt(Texture::new(&gpu, wire::texels(holder, &texels)?, &Sampler::decode(&sampler)?)?)
}

pub fn expose(env: &Env, texture: Held<Texture>, stream: Held<Stream>, resume: Resume) -> Result<i64> {
    resume.waiting(env, |waiter| texture.expose(&stream, waiter)).map(|raw| raw as i64)
}
