//! An OpenCL program for one device, released when it is dropped.

use std::ffi::CString;

use cl3::program as cl;
use cl3::types::{cl_context, cl_device_id, cl_int, cl_program};
use ferrogpu_device::Result;

use crate::status::Check;

/// A context and one of its devices.
#[derive(Clone, Copy)]
pub struct Target {
    pub context: cl_context,
    pub device: cl_device_id,
}

// SAFETY: OpenCL's contexts and devices may be used from any thread.
unsafe impl Send for Target {}

pub struct Program {
    pub raw: cl_program,
    pub device: cl_device_id,
}

// SAFETY: OpenCL's programs may be used from any thread.
unsafe impl Send for Program {}

impl Program {
    pub fn of_text(target: Target, text: &str) -> Result<Self> {
        let raw = cl::create_program_with_source(target.context, &[text]);
        Ok(Self { raw: raw.check("clCreateProgramWithSource")?, device: target.device })
    }

    pub fn of_binary(target: Target, binary: &[u8]) -> Option<Self> {
        // SAFETY: the device belongs to the context, as `build` requires of its caller.
        let raw = unsafe { cl::create_program_with_binary(target.context, &[target.device], &[binary]) };
        Some(Self { raw: raw.ok()?, device: target.device })
    }

    pub fn build(&self, options: &str) -> Result<(), cl_int> {
        let options = CString::new(options).map_err(|_| cl3::error_codes::CL_INVALID_BUILD_OPTIONS)?;
        cl::build_program(self.raw, &[self.device], &options, None, std::ptr::null_mut())
    }

    pub fn log(&self) -> String {
        let log = cl::get_program_build_info(self.raw, self.device, cl::CL_PROGRAM_BUILD_LOG);
        log.map(String::from).unwrap_or_default()
    }

    pub fn binary(&self) -> Option<Vec<u8>> {
        let devices = cl::get_program_info(self.raw, cl::CL_PROGRAM_DEVICES).ok()?.to_vec_intptr();
        let index = devices.iter().position(|&device| device == self.device as isize)?;
        let binaries = cl::get_program_info(self.raw, cl::CL_PROGRAM_BINARIES).ok()?.to_vec_vec_uchar();
        binaries.into_iter().nth(index).filter(|binary| !binary.is_empty())
    }

    pub fn into_raw(self) -> cl_program {
        std::mem::ManuallyDrop::new(self).raw
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this object holds the only reference.
        let _ = unsafe { cl::release_program(self.raw) };
    }
}
