//! Each back end's devices. A back end is loaded only when its list is asked for.

use std::sync::{Arc, OnceLock};

use ferrogpu_cuda as cuda;
use ferrogpu_device::runtime::Runtime;
use ferrogpu_device::{Error, Result};
use ferrogpu_hip as hip;
use ferrogpu_opencl::platforms;
use ferrogpu_properties::opencl_platform::NAME;

use crate::wording::printable;
use crate::{Api, Described, Summary};

/// The devices of one back end, or why it has none. A failure may pass, so only devices are kept.
pub fn list(api: Api) -> Result<&'static [Summary]> {
    static LISTS: [OnceLock<Vec<Summary>>; 3] = [const { OnceLock::new() }; 3];
    if let Some(devices) = LISTS[api as usize].get() {
        return Ok(devices);
    }
    let devices = match api {
        Api::Cuda => cards(cuda::attributes::count()?, Summary::of_cuda, "the CUDA driver"),
        Api::OpenCl => opencl(),
        Api::Hip => cards(hip::runtime::get()?.count()?, Summary::of_hip, "the HIP runtime"),
    }?;
    Ok(LISTS[api as usize].get_or_init(|| devices))
}

/// The device with an id such as `cuda:0`.
pub fn find(id: &str) -> Result<&'static Summary> {
    let unknown = || Error::argument(format!("there is no device {id:?}"));
    let api = Api::ALL.into_iter().find(|api| id.starts_with(api.prefix())).ok_or_else(unknown)?;
    list(api)?.iter().find(|device| device.id() == id).ok_or_else(unknown)
}

/// Opens the device with an id such as `cuda:0`.
pub fn open(id: &str) -> Result<Arc<dyn Runtime>> {
    let summary = find(id)?;
    match (summary.api, summary.index) {
        (Api::Cuda, ordinal) => Ok(cuda::CudaBackend::open(ordinal as i32)?),
        (Api::OpenCl, index) => {
            let (platform, device) = platforms::devices().nth(index).expect("summaries follow the platforms' devices");
            // SAFETY: the loader listed this device under this platform.
            Ok(unsafe { ferrogpu_opencl::OpenClBackend::open(platform.handle() as _, device.handle() as _) }?)
        }
        (Api::Hip, _) => Err(hip_runs_nothing()),
    }
}

pub(crate) fn hip_runs_nothing() -> Error {
    Error::unsupported(
        "HIP devices are only described. To run kernels on an AMD card, open it through OpenCL, as \"opencl:gpu\"",
    )
}

/// A card that has failed doesn't hide the others.
fn cards(count: i32, summarize: fn(i32) -> Result<Summary>, driver: &str) -> Result<Vec<Summary>> {
    let mut failure = Error::unavailable(format!("{driver} found no device"));
    let cards: Vec<_> =
        (0..count).filter_map(|ordinal| summarize(ordinal).map_err(|error| failure = error).ok()).collect();
    if cards.is_empty() { Err(failure) } else { Ok(cards) }
}

fn opencl() -> Result<Vec<Summary>> {
    let devices: Vec<_> = platforms::devices()
        .enumerate()
        .map(|(index, (platform, device))| Summary::of_opencl(index, platform, device))
        .collect();
    if devices.is_empty() {
        let reasons: Vec<_> = platforms::all()?.iter().map(platform_state).collect();
        return Err(Error::unavailable(format!("no OpenCL platform has a device ({})", reasons.join("; "))));
    }
    Ok(devices)
}

/// A platform's name, and how many devices it has or why it has none.
pub(crate) fn platform_state(platform: &platforms::Platform) -> String {
    let name = printable(&platform.object.text(&NAME));
    match platform.devices.as_deref() {
        Ok([_]) => format!("{name}: 1 device"),
        Ok(devices) => format!("{name}: {} devices", devices.len()),
        Err(reason) => format!("{name}: {reason}"),
    }
}
