//! Queued work as something that Java can poll, for virtual threads, which must not wait in native code.

use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_engine::{Backlog, Gpu, Stream};

use crate::convert::Longs;
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::wire::CopySides;

pub fn of_gpu(gpu: Held<Gpu>) -> Handle {
    Handle::unowned(Arc::new(gpu.backlog()))
}

pub fn of_stream(stream: Held<Stream>) -> Result<Handle> {
    Ok(Handle::unowned(Arc::new(stream.backlog()?)))
}

pub fn before_copy(env: &Env, stream: Held<Stream>, target: Handle, sides: Longs, upload: bool) -> Result<Handle> {
    let backlog = CopySides::read(env, &sides)?.with_region(target, |region| stream.backlog_before(region, upload))?;
    Ok(Handle::unowned(Arc::new(backlog)))
}

pub fn is_done(backlog: Held<Backlog>) -> Result<bool> {
    backlog.is_done()
}

pub fn synchronize(env: &Env, backlog: Held<Backlog>, timeout_nanos: i64) -> Result<()> {
    env.waiting_for(timeout_nanos, |waiter| backlog.wait(waiter))
}
