//! CUDA's result codes as errors that say what to do.

use std::ffi::{CStr, c_char};

use ferrogpu_device::{DriverError, Error, Severity};

pub const INVALID_VALUE: i32 = 1;
pub const OUT_OF_MEMORY: i32 = 2;
pub const NOT_FOUND: i32 = 500;
pub const NOT_READY: i32 = 600;
pub const CONTEXT_IS_DESTROYED: i32 = 709;
pub const NOT_SUPPORTED: i32 = 801;

#[cold]
pub fn error(call: &'static str, code: i32) -> Error {
    let (mut name, mut meaning) = (std::ptr::null(), std::ptr::null());
    if let Ok(driver) = crate::driver() {
        // SAFETY: each writes one pointer, and leaves it null for a code that it doesn't know.
        let _ =
            unsafe { (driver.cuGetErrorName(code as _, &mut name), driver.cuGetErrorString(code as _, &mut meaning)) };
    }
    let text = |text: *const c_char| {
        // SAFETY: the driver's texts are static C strings.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
    };
    let (severity, remedy) = classify(code);
    let advice: Vec<String> = text(meaning).into_iter().chain(remedy.map(str::to_owned)).collect();
    let name = text(name).unwrap_or_else(|| "an unknown CUDA error".to_owned());
    DriverError { call, code, name, advice: advice.join(". "), severity }.into()
}

fn classify(code: i32) -> (Severity, Option<&'static str>) {
    let remedy = match code {
        OUT_OF_MEMORY => return (Severity::OutOfMemory, Some("Close memory that is no longer needed")),
        CONTEXT_IS_DESTROYED => {
            return (Severity::ContextLost, Some("Other code reset the device; close this Gpu and open a new one"));
        }
        700 | 702 | 710 | 714..=719 | 721 => {
            let remedy = "A kernel failed, and CUDA refuses all further work until the process restarts. \
                          compute-sanitizer finds the line";
            return (Severity::ProcessLost, Some(remedy));
        }
        214 | 220 | 226 => return (Severity::ProcessLost, Some("The hardware reported a fault; restart the process")),
        34 => "This libcuda is the toolkit's stub; take its folder off the library path",
        100 => "Check nvidia-smi and CUDA_VISIBLE_DEVICES",
        209 => "Build the module for this device's architecture, or include PTX",
        222 => "Update the driver, or build the PTX with an older toolkit",
        701 => "Use a smaller group, or fewer registers in the kernel",
        803 | 804 => "The driver's library and its kernel module don't match; reboot or reinstall the driver",
        _ => return (Severity::Ordinary, None),
    };
    (Severity::Ordinary, Some(remedy))
}
