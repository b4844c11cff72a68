//! Which context a call runs in: the thread's current one, or else its device's primary context, made on demand.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::null_mut;

use ferrogpu_cuda::Driver;
use ferrogpu_cuda::status::OUT_OF_MEMORY;
use ferrogpu_cuda::sys::CUcontext;
use parking_lot::Mutex;

use super::errors::{DEVICES_UNAVAILABLE, NO_DEVICE};
use crate::outcome::{Failure, Outcome, check, driver, require};

/// The primary contexts that the runtime has retained, by device. It never releases one: only a reset ends them.
static PRIMARY: Mutex<BTreeMap<i32, usize>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The device that this thread has chosen or been given.
    static DEVICE: Cell<Option<i32>> = const { Cell::new(None) };
    /// The devices to try while it has none. An empty list stands for all.
    static CANDIDATES: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) };
}

/// The driver, for a call that needs no context.
#[inline]
pub fn initialized() -> Outcome<&'static Driver> {
    driver()?;
    Ok(ferrogpu_cuda::init()?)
}

/// The driver, with the context that the runtime API uses current on this thread.
#[inline]
pub fn enter() -> Outcome<&'static Driver> {
    let driver = initialized()?;
    let (current, mut version) = (current(driver)?, 0);
    // SAFETY: a context's handle is valid while it is current, even after its end. The call writes one integer.
    if current.is_null() || !unsafe { driver.cuCtxGetApiVersion(current, &mut version) }.is_ok() {
        activate(driver, current)?;
    }
    Ok(driver)
}

#[cold]
fn activate(driver: &Driver, current: CUcontext) -> Outcome {
    if !current.is_null() {
        // A primary context comes back after a reset. The call itself reports any other that has ended.
        return device_of_primary(current).map_or(Ok(()), |device| select(driver, device));
    }
    if let Some(device) = DEVICE.get() {
        return select(driver, device);
    }
    let mut candidates = CANDIDATES.with_borrow(Vec::clone);
    if candidates.is_empty() {
        candidates.extend(0..count(driver)?);
    }
    let mut first_failure = None;
    for device in candidates {
        match select(driver, device) {
            Ok(()) => return Ok(()),
            Err(failure) => _ = first_failure.get_or_insert(failure),
        }
    }
    Err(first_failure.unwrap_or(Failure::Code(NO_DEVICE)))
}

pub fn count(driver: &Driver) -> Outcome<i32> {
    let mut count = 0;
    // SAFETY: writes one integer.
    check(unsafe { driver.cuDeviceGetCount(&mut count) }).map(|()| count)
}

#[inline]
pub fn current(driver: &Driver) -> Outcome<CUcontext> {
    let mut context = null_mut();
    // SAFETY: writes one handle.
    check(unsafe { driver.cuCtxGetCurrent(&mut context) }).map(|()| context)
}

pub fn device_of_primary(context: CUcontext) -> Option<i32> {
    PRIMARY.lock().iter().find_map(|(&device, &primary)| (primary == context as usize).then_some(device))
}

/// The device's primary context, which is active when this returns.
pub fn primary(driver: &Driver, device: i32) -> Outcome<CUcontext> {
    let (mut retained, mut context) = (PRIMARY.lock(), null_mut());
    if let (Some(&known), (_, true)) = (retained.get(&device), primary_state(driver, device)?) {
        return Ok(known as CUcontext);
    }
    // SAFETY: writes one handle.
    let code = unsafe { driver.cuDevicePrimaryCtxRetain(&mut context, device) }.code();
    // The device may be barred, taken by another process, or lost to a failed kernel.
    require(code == 0, if code == OUT_OF_MEMORY { code } else { DEVICES_UNAVAILABLE })?;
    retained.insert(device, context as usize);
    Ok(context)
}

/// The primary context's flags, and whether it is active.
pub fn primary_state(driver: &Driver, device: i32) -> Outcome<(u32, bool)> {
    let (mut flags, mut active) = (0, 0);
    // SAFETY: writes two integers.
    check(unsafe { driver.cuDevicePrimaryCtxGetState(device, &mut flags, &mut active) }).map(|()| (flags, active != 0))
}

/// Makes `device` this thread's.
pub fn select(driver: &Driver, device: i32) -> Outcome {
    // SAFETY: the context is retained for good.
    check(unsafe { driver.cuCtxSetCurrent(primary(driver, device)?) })?;
    DEVICE.set(Some(device));
    Ok(())
}

pub fn set_candidates(devices: &[i32]) {
    CANDIDATES.set(devices.to_vec());
}

/// The device that this thread's next call would use. Asking makes no context.
pub fn device(driver: &Driver) -> Outcome<i32> {
    let (current, mut device) = (current(driver)?, 0);
    if current.is_null() {
        return Ok(DEVICE.get().or_else(|| CANDIDATES.with_borrow(|devices| devices.first().copied())).unwrap_or(0));
    }
    // SAFETY: writes one integer.
    match check(unsafe { driver.cuCtxGetDevice(&mut device) }) {
        Ok(()) => Ok(device),
        Err(failure) => device_of_primary(current).ok_or(failure),
    }
}
