use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use ferrogpu_engine::Stream;

use crate::convert::{Longs, Object};
use crate::env::Env;
use crate::handles::{Handle, Held};
use crate::waits::Pending;
use crate::waits::Resume;
use crate::wire::CopySides;

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn transfer(
    env: &Env,
    stream: Held<Stream>,
    target: Handle,
    sides: Longs,
    host: Object,
    upload: bool,
    resume: Resume,
) -> Result<()> {
    let sides = CopySides::read(env, &sides)?;
    sides.with_region(target, |region| {
        // SAFETY: the words describe this object.
        unsafe {
            sides.with_host(env, host, |host| {
                resume.waiting(env, |waiter| stream.transfer(region, host, upload, waiter))
            })
        }
    })
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn start_upload(
    env: &Env,
    stream: Held<Stream>,
    target: Handle,
    sides: Longs,
    host: Object,
    resume: Resume,
) -> Result<()> {
    let sides = CopySides::read(env, &sides)?;
    sides.with_region(target, |to| {
        // SAFETY: the words describe this object.
        unsafe {
            sides.with_host(env, host, |from| resume.waiting(env, |waiter| stream.start_upload(to, from, waiter)))
        }
    })
}

/// Gives what `finish_download` needs.
///
/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn start_download(
    env: &Env,
    stream: Held<Stream>,
    target: Handle,
    sides: Longs,
    host: Object,
    resume: Resume,
) -> Result<Handle> {
    let sides = CopySides::read(env, &sides)?;
    let download = sides.with_region(target, |from| {
        // SAFETY: the words describe this object.
        unsafe {
            sides.with_host(env, host, |to| resume.waiting(env, |waiter| stream.start_download(to, from, waiter)))
        }
    })?;
    Ok(Handle::unowned(Pending::new(download.backlog(), Some(download))))
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn finish_download(env: &Env, pending: Held<Pending>, sides: Longs, host: Object) -> Result<()> {
    // Pinned memory has its bytes already, and may have been closed since.
    let Some(download) = pending.download.as_ref().filter(|download| download.has_bytes()) else { return Ok(()) };
    // SAFETY: the words describe this object.
    unsafe { CopySides::read(env, &sides)?.with_host(env, host, |to| download.finish(to, &Waiter::PATIENT)) }
}

pub fn copy(
    env: &Env,
    stream: Held<Stream>,
    target: Handle,
    to: Longs,
    source: Handle,
    from: Longs,
    resume: Resume,
) -> Result<()> {
    let (to, from) = (CopySides::read(env, &to)?, CopySides::read(env, &from)?);
    to.with_region(target, |to| {
        from.with_region(source, |from| resume.waiting(env, |waiter| stream.copy(to, from, waiter)))
    })
}
