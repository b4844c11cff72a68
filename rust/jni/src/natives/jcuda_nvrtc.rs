//! The drop-in's way into the compiler front, which keeps NVRTC's own options and result codes.

use ferrogpu_compile::cuda::translate_with_any;
use ferrogpu_compile::nvrtc::{self, Job, Nvrtc};
use ferrogpu_cuda::{attributes, driver};
use ferrogpu_device::Result;

use crate::convert::Value;

fn driver_version() -> Option<u32> {
    driver().and_then(|driver| driver.version()).ok().map(|version| version as u32)
}

/// One whose PTX this machine's driver loads, on each of its cards, with the oldest card where that mattered.
fn choice() -> Result<(&'static Nvrtc, Option<u32>)> {
    let first = nvrtc::find(driver_version())?;
    // Asking about the cards initialises the driver, so it is done only for an NVRTC that has dropped some.
    let card = Some(first).filter(|first| first.version().0 > 12).and_then(|_| attributes::oldest_capability());
    let suited = driver_version().zip(card).and_then(|(driver, card)| nvrtc::for_target(driver, card).ok());
    Ok((suited.unwrap_or(first), card.map(|(major, minor)| major * 10 + minor)))
}

fn compiler() -> Result<&'static Nvrtc> {
    Ok(choice()?.0)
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
    let ((nvrtc, card), job) = (choice()?, Job { name, text, headers, options, expressions });
    let output = translate_with_any(nvrtc, driver_version(), card, &job)?;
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
