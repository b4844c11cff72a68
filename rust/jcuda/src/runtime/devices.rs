//! Choosing, setting up and resetting devices.

use ferrogpu_cuda::status::INVALID_VALUE;
use ferrogpu_cuda::sys::CUctx_flags::{CU_CTX_MAP_HOST, CU_CTX_SCHED_MASK};
use ferrogpu_cuda::{Driver, driver};

use super::context::{self, enter, initialized};
use super::errors::INVALID_DEVICE;
use super::types::cudaChannelFormatDesc;
use crate::ending_context;
use crate::outcome::{Outcome, check, require};

/// The release of the runtime API that this one stands in for.
const VERSION: i32 = 12000;

const DEVICE_FLAGS: u32 = 0x1f;
const INIT_DEVICE_FLAGS_ARE_VALID: u32 = 1;

/// Gives the newest CUDA version that the driver supports, or 0 if there is no driver.
pub fn cudaDriverGetVersion(driverVersion: &mut i32) -> Outcome {
    *driverVersion = driver().map_or(Ok(0), Driver::version)?;
    Ok(())
}

/// Gives 12000, the release of the runtime API that this library stands in for.
pub fn cudaRuntimeGetVersion(runtimeVersion: &mut i32) -> Outcome {
    *runtimeVersion = VERSION;
    Ok(())
}

/// Gives the device that this thread's calls use.
pub fn cudaGetDevice(device: &mut i32) -> Outcome {
    *device = context::device(initialized()?)?;
    Ok(())
}

/// Makes the device's primary context current on this thread.
pub fn cudaSetDevice(device: i32) -> Outcome {
    context::select(initialized()?, device)
}

/// Sets the devices to try, in order, while this thread has chosen none.
pub fn cudaSetValidDevices(device_arr: &[i32], len: i32) -> Outcome {
    let count = context::count(initialized()?)?;
    require(len <= count, INVALID_VALUE)?;
    require(device_arr.iter().all(|device| (0..count).contains(device)), INVALID_DEVICE)?;
    context::set_candidates(device_arr);
    Ok(())
}

fn set_flags(driver: &Driver, device: i32, flags: u32) -> Outcome {
    let schedules = (flags & CU_CTX_SCHED_MASK as u32).count_ones();
    require(flags & !DEVICE_FLAGS == 0 && schedules <= 1, INVALID_VALUE)?;
    // A primary context always maps host memory, and the driver refuses to be told so.
    // SAFETY: takes no pointer.
    check(unsafe { driver.cuDevicePrimaryCtxSetFlags(device, flags & !(CU_CTX_MAP_HOST as u32)) })
}

/// Sets the flags of the primary context of this thread's device, and makes that context.
pub fn cudaSetDeviceFlags(flags: u32) -> Outcome {
    let driver = initialized()?;
    set_flags(driver, context::device(driver)?, flags)?;
    enter().map(drop)
}

/// Gives the flags of the context that this thread's calls use.
pub fn cudaGetDeviceFlags(flags: &mut u32) -> Outcome {
    let driver = initialized()?;
    let current = context::current(driver)?;
    if current.is_null() || context::device_of_primary(current).is_some() {
        let (set, active) = context::primary_state(driver, context::device(driver)?)?;
        // A context that has been reset maps nothing, and one that is yet to be made will.
        *flags = if active || current.is_null() { set | CU_CTX_MAP_HOST as u32 } else { set };
        return Ok(());
    }
    // SAFETY: writes one integer.
    check(unsafe { driver.cuCtxGetFlags(flags) })
}

/// Makes the device's primary context, without making it current.
pub fn cudaInitDevice(device: i32, deviceFlags: u32, flags: u32) -> Outcome {
    let driver = initialized()?;
    context::primary(driver, device)?;
    if flags & INIT_DEVICE_FLAGS_ARE_VALID == 0 { Ok(()) } else { set_flags(driver, device, deviceFlags) }
}

/// Frees all that the primary context of this thread's device holds, for every thread and library that uses it. The
/// next call starts it afresh.
pub unsafe fn cudaDeviceReset() -> Outcome {
    let driver = initialized()?;
    let device = context::device(driver)?;
    if context::primary_state(driver, device)?.1 {
        // Other code may have made it current, and `enter` revives only a context that it knows.
        context::primary(driver, device)?;
    }
    // SAFETY: takes no pointer. No handle of the context is used afterwards.
    check(ending_context(|| unsafe { driver.cuDevicePrimaryCtxReset(device) }))
}

/// Lets this thread's device use the memory of `peerDevice`.
pub fn cudaDeviceEnablePeerAccess(peerDevice: i32, flags: u32) -> Outcome {
    let driver = enter()?;
    // SAFETY: the context is retained for good.
    check(unsafe { driver.cuCtxEnablePeerAccess(context::primary(driver, peerDevice)?, flags) })
}

/// Undoes `cudaDeviceEnablePeerAccess`.
pub fn cudaDeviceDisablePeerAccess(peerDevice: i32) -> Outcome {
    let driver = enter()?;
    // SAFETY: the context is retained for good.
    check(unsafe { driver.cuCtxDisablePeerAccess(context::primary(driver, peerDevice)?) })
}

/// Gives the most texels of this format that a texture over linear memory may have.
pub fn cudaDeviceGetTexture1DLinearMaxWidth(
    maxWidthInElements: &mut usize,
    fmtDesc: &cudaChannelFormatDesc,
    device: i32,
) -> Outcome {
    let (driver, (format, channels)) = (initialized()?, fmtDesc.format()?);
    // SAFETY: writes one integer.
    check(unsafe {
        driver.cuDeviceGetTexture1DLinearMaxWidth(maxWidthInElements, format.driver as u32, channels, device)
    })
}
