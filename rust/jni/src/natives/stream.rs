use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_engine::{Event, Gpu, Stream};

use crate::env::Env;
use crate::handles::{Handle, Held};

pub fn create(gpu: Held<Gpu>, main: bool) -> Result<Handle> {
    gpu.adopt(Stream::new(&gpu, main)?)
}

pub fn raw(stream: Held<Stream>) -> Result<i64> {
    Ok(stream.raw()? as i64)
}

pub fn synchronize(env: &Env, stream: Held<Stream>, timeout_nanos: i64) -> Result<()> {
    env.waiting_for(timeout_nanos, |waiter| stream.synchronize(waiter))
}

pub fn is_idle(stream: Held<Stream>) -> Result<bool> {
    stream.is_idle()
}

pub fn record(env: &Env, gpu: Held<Gpu>, stream: Held<Stream>) -> Result<Handle> {
    gpu.adopt(env.waiting(|waiter| stream.record(true, waiter))?)
}

/// An event for a future, which must complete even if its Gpu is closed first.
pub fn mark(env: &Env, stream: Held<Stream>) -> Result<Handle> {
    Ok(Handle::unowned(Arc::new(env.waiting(|waiter| stream.record(false, waiter))?)))
}

pub fn wait_for(env: &Env, stream: Held<Stream>, event: Held<Event>) -> Result<()> {
    env.waiting(|waiter| stream.wait_for(&event, waiter))
}
