//! Chooses the device that `Gpu.open` opens.

use ferrogpu_compile::nvrtc;
use ferrogpu_device::{Error, Result};

use crate::list::hip_runs_nothing;
use crate::selector::Selector;
use crate::{Api, DeviceKind, Summary, list};

/// Holds the selector for programs that give none.
pub const VARIABLE: &str = "FERROGPU_DEVICE";

const RUNNING: [Api; 2] = [Api::Cuda, Api::OpenCl];

/// The best device that matches `selector`, or else [`VARIABLE`], or else the best of all.
pub fn select(selector: Option<&str>) -> Result<&'static Summary> {
    let (text, origin) = match (selector, std::env::var_os(VARIABLE)) {
        (Some(text), _) => (text.to_owned(), String::new()),
        (None, setting) => (setting.unwrap_or_default().to_string_lossy().into_owned(), format!(" (from {VARIABLE})")),
    };
    let selector = Selector::parse(&text).map_err(|error| Error::argument(format!("{error}{origin}")))?;
    if selector.api == Some(Api::Hip) {
        return Err(hip_runs_nothing());
    }
    best(&selector).ok_or_else(|| {
        let failure = if selector == Selector::default() {
            "no device can be used".to_owned()
        } else {
            format!("no device matches {text:?}{origin}")
        };
        Error::unavailable(format!(
            "{failure}. {}. `ferrogpu-cli doctor` says what to install",
            RUNNING.map(state).join(". ")
        ))
    })
}

/// CUDA with NVRTC, else an OpenCL GPU, else CUDA, else whatever OpenCL has.
fn best(selector: &Selector) -> Option<&'static Summary> {
    let matching = |api| match selector.api.is_none_or(|wanted| wanted == api) {
        true => selector.filter(list(api).unwrap_or_default()),
        false => Vec::new(),
    };
    let cuda = matching(Api::Cuda).first().copied();
    if cuda.is_some_and(|card| selector.api.is_some() || can_compile_for(card)) {
        return cuda;
    }
    let opencl = matching(Api::OpenCl)
        .into_iter()
        .filter(|device| device.usable || selector.index.is_some())
        .min_by_key(|device| (device.kind, !cuda.is_some_and(|cuda| cuda.is_same_card(device)), device.unified_memory));
    opencl.filter(|device| device.kind == DeviceKind::Gpu).or(cuda).or(opencl)
}

fn can_compile_for(card: &Summary) -> bool {
    let (major, minor) = card.compute_capability.unwrap_or_default();
    let driver = ferrogpu_cuda::driver().and_then(ferrogpu_cuda::Driver::version);
    driver.and_then(|driver| nvrtc::for_target(driver as u32, (major as u32, minor as u32))).is_ok()
}

fn state(api: Api) -> String {
    let name = |device: &Summary| {
        format!("{device}{}", if device.usable { "" } else { ", unavailable or without a compiler" })
    };
    match list(api) {
        Ok(devices) => format!("{} has {}", api.title(), devices.iter().map(name).collect::<Vec<_>>().join(" and ")),
        Err(reason) => format!("{}: {reason}", api.title()),
    }
}
