//! Finds the object that one of Java's snapshots describes.

use super::Described;
use crate::cuda::attributes::Attributes;
use crate::opencl::{foreign, platforms};
use crate::{Error, Result, hip};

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
