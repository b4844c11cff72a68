use ferrogpu_device::Result;
use ferrogpu_device::imaging::ImageShape;
use ferrogpu_engine::{Gpu, Image, Stream};

use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Resume;
use crate::wire;

pub fn create(env: &Env, gpu: Held<Gpu>, shape: Vec<i64>) -> Result<Handle> {
    gpu.adopt(env.waiting(|waiter| Image::new(&gpu, ImageShape::decode(&shape)?, waiter))?)
}

pub fn shape(image: Held<Image>) -> Vec<i64> {
    image.shape().encode()
}

pub fn expose(env: &Env, image: Held<Image>, level: i64, stream: Held<Stream>, resume: Resume) -> Result<i64> {
    resume.waiting(env, |waiter| image.expose(wire::level(level), &stream, waiter)).map(|raw| raw as i64)
}
