//! Compiling CUDA source without a device.

use ferrogpu_compile::{Source, cuda, nvrtc};
use ferrogpu_device::Result;

use crate::convert::Value;

/// The PTX, the kernels' names, the references' names, and the log.
pub fn to_ptx(source: Vec<String>, architecture: Option<String>) -> Result<Vec<Value>> {
    let binary = cuda::compile_to_ptx(&Source::decode(&source)?, architecture.as_deref())?;
    Ok(vec![
        Value::Text(String::from_utf8_lossy(&binary.image).trim_end_matches('\0').into()),
        Value::List(binary.kernels.into_iter().map(|kernel| Value::Text(kernel.name)).collect()),
        Value::List(binary.references.into_iter().map(|reference| Value::Text(reference.name)).collect()),
        Value::Text(binary.log),
    ])
}

/// The image and the log.
pub fn to_cubin(source: Vec<String>, architecture: Option<String>) -> Result<Vec<Value>> {
    let binary = cuda::compile_to_cubin(&Source::decode(&source)?, architecture.as_deref())?;
    Ok(vec![Value::Bytes(binary.image), Value::Text(binary.log)])
}

pub fn version() -> Result<String> {
    let (major, minor) = nvrtc::find(None)?.version();
    Ok(format!("{major}.{minor}"))
}
