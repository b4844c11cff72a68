//! The drop-in's way into the compiler front, which keeps NVRTC's own options and result codes.

use ferrogpu_compile::cuda::translate;
use ferrogpu_compile::nvrtc::{self, Job, Nvrtc};
use ferrogpu_cuda::driver;
use ferrogpu_device::Result;

use crate::convert::Value;

/// One whose PTX this machine's driver loads, if it has a driver.
fn compiler() -> Result<&'static Nvrtc> {
    nvrtc::find(driver().and_then(|driver| driver.version()).ok().map(|version| version as u32))
}

pub fn problem() -> Option<String> {
    compiler().err().map(|error| error.to_string())
}

pub fn version() -> Result<Vec<i64>> {
    let (major, minor) = compiler()?.version();
    Ok(vec![major.into(), minor.into()])
}

pub fn architectures() -> Result<Vec<i64>> {
    Ok(compiler()?.architectures().iter().map(|&architecture| architecture.into()).collect())
}

pub fn error_string(code: i32) -> Result<String> {
    Ok(compiler()?.error_string(code))
}

/// The code, log, PTX, cubin, LTO IR, OptiX IR and lowered names.
pub fn compile(
    name: String,
    text: String,
    header_names: Vec<String>,
    header_texts: Vec<String>,
    options: Vec<String>,
    expressions: Vec<String>,
) -> Result<Vec<Value>> {
    let headers = header_names.into_iter().zip(header_texts).collect();
    let output = translate(compiler()?, &Job { name, text, headers, options, expressions })?;
    Ok(vec![
        Value::Long(output.code.into()),
        Value::Text(output.log),
        Value::Text(output.ptx),
        Value::Bytes(output.cubin),
        Value::Bytes(output.lto_ir),
        Value::Bytes(output.optix_ir),
        Value::List(output.lowered.into_iter().map(Value::Text).collect()),
    ])
}
