//! OpenCL's result codes as errors that say what to do.

use ferrogpu_device::{DriverError, Error, Result, Severity};
use opencl3::error_codes as codes;

/// How NVIDIA's driver reports a kernel's illegal access. Our queues are always valid.
const NVIDIA_FAULTS: [i32; 2] = [codes::CL_INVALID_COMMAND_QUEUE, -9999];

/// Names the call that a result came from.
pub trait Check<T> {
    fn check(self, call: &'static str) -> Result<T>;
}

impl<T> Check<T> for Result<T, i32> {
    #[inline]
    fn check(self, call: &'static str) -> Result<T> {
        self.map_err(|code| error(call, code))
    }
}

#[cold]
pub fn error(call: &'static str, code: i32) -> Error {
    let (severity, advice) = match code {
        _ if NVIDIA_FAULTS.contains(&code) => (
            Severity::ProcessLost,
            "a kernel failed, and the driver refuses all further work until the process restarts",
        ),
        codes::CL_MEM_OBJECT_ALLOCATION_FAILURE | codes::CL_OUT_OF_HOST_MEMORY | codes::CL_INVALID_BUFFER_SIZE => {
            (Severity::OutOfMemory, "close memory that is no longer needed")
        }
        codes::CL_OUT_OF_RESOURCES => {
            (Severity::Ordinary, "the work needs more than the device has, or an earlier kernel failed")
        }
        codes::CL_IMAGE_FORMAT_NOT_SUPPORTED => (Severity::Ordinary, "this device lacks the texel format"),
        codes::CL_INVALID_IMAGE_SIZE => (Severity::Ordinary, "the image is larger than this device allows"),
        _ => (Severity::Ordinary, ""),
    };
    report(call, code, severity, advice)
}

/// A queued command failed, which leaves its context in no defined state.
#[cold]
pub fn lost(call: &'static str, code: i32) -> Error {
    if NVIDIA_FAULTS.contains(&code) {
        return error(call, code);
    }
    report(
        call,
        code,
        Severity::ContextLost,
        "a kernel or copy failed on the device; close this Gpu and open a new one",
    )
}

fn report(call: &'static str, code: i32, severity: Severity, advice: &str) -> Error {
    DriverError { call, code, name: codes::error_text(code).to_owned(), advice: advice.to_owned(), severity }.into()
}
