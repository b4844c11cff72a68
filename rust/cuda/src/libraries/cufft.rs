//! The functions of cuFFT that ferrogpu calls itself.

use std::ffi::c_void;
use std::sync::OnceLock;

use ferrogpu_device::{DriverError, Error, Result, Severity};
use ferrogpu_dylib::{Function, Vendor, functions};

use super::CUFFT;
use crate::sys::CUstream;

pub type CufftPlan = i32;

/// cuFFT, loaded. Enums are plain integers with the values of `cufft.h`.
pub struct Cufft {
    table: Table,
}

/// The process's cuFFT. A failure costs a search of the disk each time.
pub fn cufft() -> Result<&'static Cufft> {
    static LOADED: OnceLock<Cufft> = OnceLock::new();
    let library = CUFFT.library()?;
    // SAFETY: the library is cuFFT, and the rows are cufft.h's signatures.
    Ok(LOADED.get_or_init(|| Cufft { table: unsafe { Table::load(library) } }))
}

functions! {
    Table in Cufft.table:

    cufftCreate(plan: *mut CufftPlan);
    cufftDestroy(plan: CufftPlan);
    cufftSetAutoAllocation(plan: CufftPlan, allocate: i32);
    cufftMakePlanMany64(
        plan: CufftPlan, rank: i32, n: *mut i64, inembed: *mut i64, istride: i64, idist: i64,
        onembed: *mut i64, ostride: i64, odist: i64, kind: i32, batch: i64, work_size: *mut usize,
    );
    cufftSetStream(plan: CufftPlan, stream: CUstream);
    cufftSetWorkArea(plan: CufftPlan, work_area: *mut c_void);
    cufftXtExec(plan: CufftPlan, input: *mut c_void, output: *mut c_void, direction: i32);
}

impl Vendor for Cufft {
    /// `CUFFT_NOT_SUPPORTED`.
    const MISSING: i32 = 16;

    fn failed(function: &'static Function, code: i32) -> Error {
        // cuFFT has no function that names its codes.
        let (name, severity) = match code {
            1 => ("CUFFT_INVALID_PLAN", Severity::Ordinary),
            2 => ("CUFFT_ALLOC_FAILED", Severity::OutOfMemory),
            4 => ("CUFFT_INVALID_VALUE", Severity::Ordinary),
            5 => ("CUFFT_INTERNAL_ERROR", Severity::Ordinary),
            6 => ("CUFFT_EXEC_FAILED", Severity::Ordinary),
            8 => ("CUFFT_INVALID_SIZE", Severity::Ordinary),
            16 => ("CUFFT_NOT_SUPPORTED", Severity::Ordinary),
            _ => ("a cuFFT error", Severity::Ordinary),
        };
        DriverError { call: function.name, code, name: name.into(), advice: String::new(), severity }.into()
    }

    fn lacks(function: &'static Function) -> Error {
        CUFFT.lacks(function.name)
    }
}
