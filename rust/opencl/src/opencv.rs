//! The default device as OpenCV users choose it: `OPENCV_OPENCL_DEVICE=platform:type|type:nameOrIndex`.

use cl3::device::{CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use ferrogpu_device::properties::Described;
use ferrogpu_properties::opencl_device::{HOST_UNIFIED_MEMORY, NAME, TYPE};
use ferrogpu_properties::opencl_platform;

use crate::platforms;
use crate::properties::Object;

/// As in OpenCV, a setting that is malformed or matches nothing gives no device.
pub fn default_device() -> Option<&'static Object> {
    match std::env::var_os("OPENCV_OPENCL_DEVICE").filter(|setting| !setting.is_empty()) {
        Some(setting) if setting == "disabled" => None,
        Some(setting) => choose(&setting.to_string_lossy()),
        None => choose(":GPU|ALL:"),
    }
}

fn choose(setting: &str) -> Option<&'static Object> {
    let mut parts = setting.split(':');
    let [platform_name, types, name] = [(); 3].map(|()| parts.next().unwrap_or_default());
    if parts.next().is_some() {
        return None;
    }
    // Only one digit is an index, so that "650" can name a model.
    let index = name.parse::<usize>().ok().filter(|_| name.len() == 1);
    let types = match types {
        "" if index.is_some() => "ALL",
        "" => "GPU|CPU",
        given => given,
    };
    let mut all = platforms::all().ok()?.iter().map(|platform| &platform.object);
    let named = all.find(|platform| platform.text(&opencl_platform::NAME).contains(platform_name))?;
    for kind in types.split('|') {
        let (mask, integrated) = match kind.to_ascii_uppercase().as_str() {
            "GPU" => (CL_DEVICE_TYPE_GPU, None),
            "DGPU" => (CL_DEVICE_TYPE_GPU, Some(false)),
            "IGPU" => (CL_DEVICE_TYPE_GPU, Some(true)),
            "CPU" => (CL_DEVICE_TYPE_CPU, None),
            "ACCELERATOR" => (CL_DEVICE_TYPE_ACCELERATOR, None),
            "ALL" => (CL_DEVICE_TYPE_ALL, None),
            _ => return None,
        };
        let chosen = platforms::devices()
            .filter(|(platform, _)| platform_name.is_empty() || platform.handle() == named.handle())
            .map(|(_, device)| device)
            .filter(|device| device.number(&TYPE) as u64 & mask != 0)
            .enumerate()
            .filter(|(place, device)| index.map_or_else(|| device.text(&NAME).contains(name), |index| index == *place))
            .find(|(_, device)| integrated.is_none_or(|wanted| device.flag(&HOST_UNIFIED_MEMORY) == wanted));
        if let Some((_, device)) = chosen {
            return Some(device);
        }
    }
    None
}
