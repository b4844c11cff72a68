//! Lists OpenCL's platforms and their devices, once.

use std::env;
use std::error::Error as _;
use std::ptr::null_mut;
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::signals;
use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_CUSTOM, CL_DEVICE_TYPE_GPU,
};
use opencl3::error_codes::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};
use opencl3::types::cl_device_type;

use crate::properties::Object;
use crate::status;

/// More platforms, or devices on a platform, than any machine has.
const MOST_OBJECTS: u32 = 4096;

pub struct Platform {
    pub object: Object,
    /// The devices, or why there are none.
    pub devices: Result<Vec<Object>>,
}

/// All platforms, in the loader's order.
pub fn all() -> Result<&'static [Platform]> {
    static ALL: OnceLock<Result<Vec<Platform>>> = OnceLock::new();
    ALL.get_or_init(|| signals::guard(enumerate)).as_deref().map_err(Error::clone)
}

/// Each device with its platform. A device's place here is the number in its id.
pub fn devices() -> impl Iterator<Item = (&'static Object, &'static Object)> {
    let platforms = all().unwrap_or_default().iter();
    platforms.flat_map(|platform| platform.devices.iter().flatten().map(|device| (&platform.object, device)))
}

pub(crate) fn loader() -> Result<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|error| {
        Error::unavailable(format!("the OpenCL loader could not be loaded ({})", error.source().unwrap_or(error)))
    })
}

fn enumerate() -> Result<Vec<Platform>> {
    // While PoCL starts for one caller, it tells the others that it has no device. Each class loader
    // has a copy of this library, so only a lock in the kernel makes all of them take turns.
    #[cfg(target_os = "linux")]
    let _turn = std::fs::File::open("/proc/self/fd").and_then(|ours| ours.lock().map(|()| ours));
    // The preloaded library would then answer the calls that other drivers make to themselves, and they crash.
    if env::var("LD_PRELOAD").is_ok_and(|list| list.contains("liboclgrind-rt"))
        && env::var_os("OPENCL_DYLIB_PATH").is_none()
    {
        return Err(Error::unavailable("under the oclgrind command, set OPENCL_DYLIB_PATH=liboclgrind-rt.so"));
    }
    loader()?;
    signals::shield();
    signals::check()?;
    #[cfg(unix)]
    let _drivers = crate::driver_list::DriverList::save();
    // SAFETY: this list names no object.
    let platforms = unsafe { handles(List::Platforms) }?;
    if platforms.is_empty() {
        return Err(Error::unavailable("the OpenCL loader found no driver"));
    }
    let with_devices = |platform: usize| {
        // SAFETY: the loader listed this platform, and those are never freed.
        let of_type = |kind| unsafe { handles(List::Devices { platform, kind }) };
        // "All" leaves out custom devices, and some mobile drivers reject it, so each type follows.
        let answers = [
            CL_DEVICE_TYPE_ALL,
            CL_DEVICE_TYPE_GPU,
            CL_DEVICE_TYPE_CPU,
            CL_DEVICE_TYPE_ACCELERATOR,
            CL_DEVICE_TYPE_CUSTOM,
        ]
        .map(of_type);
        let mut devices: Vec<Object> = Vec::new();
        for &handle in answers.iter().flatten().flatten() {
            if devices.iter().all(|device| device.handle() != handle) {
                // SAFETY: the driver listed this root device, and those are never freed.
                devices.push(unsafe { Object::device(handle) });
            }
        }
        let [all, ..] = answers;
        let devices = if devices.is_empty() { all.and(Err(Error::unavailable("no device"))) } else { Ok(devices) };
        // SAFETY: the loader listed this platform, and those are never freed.
        Platform { object: unsafe { Object::platform(platform) }, devices }
    };
    Ok(platforms.into_iter().map(with_devices).collect())
}

#[derive(Clone, Copy)]
enum List {
    Platforms,
    Devices { platform: usize, kind: cl_device_type },
}

/// Counts, then lists. opencl3's own wrappers would trust any count, and slots left unwritten.
///
/// # Safety
/// The platform that `what` names, if any, is one that the loader listed.
unsafe fn handles(what: List) -> Result<Vec<usize>> {
    let api = loader()?;
    let (call, none_found) = match what {
        List::Platforms => ("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR),
        List::Devices { .. } => ("clGetDeviceIDs", CL_DEVICE_NOT_FOUND),
    };
    let list = |room, handles, count: *mut u32| match what {
        List::Platforms => api.clGetPlatformIDs(room, handles, count),
        List::Devices { platform, kind } => api.clGetDeviceIDs(platform as _, kind, room, handles, count),
    };
    let mut count = 0;
    let status = list(0, null_mut(), &mut count);
    if status == Some(none_found) || status == Some(0) && count == 0 {
        return Ok(Vec::new());
    }
    check(call, status)?;
    let mut handles = vec![null_mut(); count.min(MOST_OBJECTS) as usize];
    check(call, list(handles.len() as u32, handles.as_mut_ptr(), null_mut()))?;
    Ok(handles.into_iter().filter(|handle| !handle.is_null()).map(|handle| handle as usize).collect())
}

/// Reads the outcome of a call through cl3's table, where `None` means that the symbol is missing.
pub(crate) fn check(call: &'static str, status: Option<i32>) -> Result<()> {
    match status {
        Some(0) => Ok(()),
        Some(code) => Err(status::error(call, code)),
        None => Err(Error::unavailable(format!("the OpenCL loader has no {call}"))),
    }
}
