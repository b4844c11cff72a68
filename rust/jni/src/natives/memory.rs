use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Memory, Stream};

use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Resume;

pub fn allocate(env: &Env, gpu: Held<Gpu>, bytes: usize) -> Result<Handle> {
    gpu.adopt(env.waiting(|waiter| Memory::new(&gpu, bytes, waiter))?)
}

pub fn bytes(memory: Held<Memory>) -> usize {
    memory.bytes()
}

pub fn expose(env: &Env, memory: Held<Memory>, stream: Held<Stream>, resume: Resume) -> Result<i64> {
    resume.waiting(env, |waiter| memory.expose(&stream, waiter)).map(|raw| raw as i64)
}

#[expect(clippy::too_many_arguments, reason = "each is a parameter of the Java method")]
pub fn fill(
    env: &Env,
    memory: Held<Memory>,
    stream: Held<Stream>,
    offset: usize,
    bytes: usize,
    bits: i64,
    element_bytes: usize,
    resume: Resume,
) -> Result<()> {
    resume.waiting(env, |waiter| memory.fill(&stream, offset..offset + bytes, bits as u64, element_bytes, waiter))
}
