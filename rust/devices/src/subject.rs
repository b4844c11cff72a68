//! Finds the object that one of Java's snapshots describes.

use ferrogpu_cuda::attributes::Attributes;
use ferrogpu_device::{Error, Result};
use ferrogpu_hip as hip;
use ferrogpu_opencl::{foreign, platforms};

use crate::Described;

/// `source` names a constant of Java's `Snapshot.Source`; `handle` is an OpenCL handle or an ordinal.
pub fn subject(source: &str, handle: usize) -> Result<Box<dyn Described>> {
    let unknown = || Error::argument(format!("there is no {source} {handle:#x}"));
    Ok(match source {
        "OPENCL_PLATFORM" => {
            let mut all = platforms::all()?.iter().map(|platform| &platform.object);
            Box::new(all.find(|platform| platform.handle() == handle).ok_or_else(unknown)?.clone())
        }
        "OPENCL_DEVICE" => Box::new(foreign::device(handle)?),
        "CUDA" => Box::new(Attributes::of(handle as i32)?),
        "HIP" => Box::new(hip::Properties::of(handle as i32)?),
        "HIP_ON_CUDA" => Box::new(hip::OnCuda(Attributes::of(handle as i32)?)),
        _ => return Err(unknown()),
    })
}
