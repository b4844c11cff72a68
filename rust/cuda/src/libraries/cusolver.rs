//! The functions of cuSOLVER that ferrogpu calls itself.

use std::ffi::c_void;
use std::sync::OnceLock;

use ferrogpu_device::{DriverError, Error, Result, Severity};
use ferrogpu_dylib::{Function, Vendor, functions};

use super::CUSOLVER;
use crate::sys::CUstream;

pub type SolverHandle = *mut c_void;
pub type SolverParams = *mut c_void;

/// cuSOLVER, loaded. Enums are plain integers with the values of `cusolverDn.h`, and addresses on the device are `u64`.
pub struct Cusolver {
    table: Table,
}

/// The process's cuSOLVER. A failure costs a search of the disk each time.
pub fn cusolver() -> Result<&'static Cusolver> {
    static LOADED: OnceLock<Cusolver> = OnceLock::new();
    let library = CUSOLVER.library()?;
    // SAFETY: the library is cuSOLVER, and the rows are cusolverDn.h's signatures.
    Ok(LOADED.get_or_init(|| Cusolver { table: unsafe { Table::load(library) } }))
}

functions! {
    Table in Cusolver.table:

    cusolverDnCreate(handle: *mut SolverHandle);
    cusolverDnDestroy(handle: SolverHandle);
    cusolverDnSetStream(handle: SolverHandle, stream: CUstream);
    cusolverDnCreateParams(params: *mut SolverParams);
    cusolverDnDestroyParams(params: SolverParams);
    cusolverDnXgetrf_bufferSize(
        handle: SolverHandle, params: SolverParams, m: i64, n: i64, a_type: i32, a: u64, lda: i64, compute_type: i32,
        device_bytes: *mut usize, host_bytes: *mut usize,
    );
    cusolverDnXgetrf(
        handle: SolverHandle, params: SolverParams, m: i64, n: i64, a_type: i32, a: u64, lda: i64, pivots: u64,
        compute_type: i32, device: u64, device_bytes: usize, host: *mut c_void, host_bytes: usize, info: u64,
    );
    cusolverDnXgetrs(
        handle: SolverHandle, params: SolverParams, trans: i32, n: i64, nrhs: i64, a_type: i32, a: u64, lda: i64,
        pivots: u64, b_type: i32, b: u64, ldb: i64, info: u64,
    );
    cusolverDnXpotrf_bufferSize(
        handle: SolverHandle, params: SolverParams, uplo: i32, n: i64, a_type: i32, a: u64, lda: i64,
        compute_type: i32, device_bytes: *mut usize, host_bytes: *mut usize,
    );
    cusolverDnXpotrf(
        handle: SolverHandle, params: SolverParams, uplo: i32, n: i64, a_type: i32, a: u64, lda: i64,
        compute_type: i32, device: u64, device_bytes: usize, host: *mut c_void, host_bytes: usize, info: u64,
    );
    cusolverDnXgeqrf_bufferSize(
        handle: SolverHandle, params: SolverParams, m: i64, n: i64, a_type: i32, a: u64, lda: i64, tau_type: i32,
        tau: u64, compute_type: i32, device_bytes: *mut usize, host_bytes: *mut usize,
    );
    cusolverDnXgeqrf(
        handle: SolverHandle, params: SolverParams, m: i64, n: i64, a_type: i32, a: u64, lda: i64, tau_type: i32,
        tau: u64, compute_type: i32, device: u64, device_bytes: usize, host: *mut c_void, host_bytes: usize,
        info: u64,
    );
    cusolverDnXsyevd_bufferSize(
        handle: SolverHandle, params: SolverParams, jobz: i32, uplo: i32, n: i64, a_type: i32, a: u64, lda: i64,
        w_type: i32, w: u64, compute_type: i32, device_bytes: *mut usize, host_bytes: *mut usize,
    );
    cusolverDnXsyevd(
        handle: SolverHandle, params: SolverParams, jobz: i32, uplo: i32, n: i64, a_type: i32, a: u64, lda: i64,
        w_type: i32, w: u64, compute_type: i32, device: u64, device_bytes: usize, host: *mut c_void,
        host_bytes: usize, info: u64,
    );
    cusolverDnSorgqr_bufferSize(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, elements: *mut i32,
    );
    cusolverDnSorgqr(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, work: u64, elements: i32, info: u64,
    );
    cusolverDnDorgqr_bufferSize(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, elements: *mut i32,
    );
    cusolverDnDorgqr(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, work: u64, elements: i32, info: u64,
    );
    cusolverDnCungqr_bufferSize(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, elements: *mut i32,
    );
    cusolverDnCungqr(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, work: u64, elements: i32, info: u64,
    );
    cusolverDnZungqr_bufferSize(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, elements: *mut i32,
    );
    cusolverDnZungqr(
        handle: SolverHandle, m: i32, n: i32, k: i32, a: u64, lda: i32, tau: u64, work: u64, elements: i32, info: u64,
    );
}

impl Vendor for Cusolver {
    /// `CUSOLVER_STATUS_NOT_SUPPORTED`.
    const MISSING: i32 = 9;

    fn failed(function: &'static Function, code: i32) -> Error {
        // cuSOLVER has no function that names its codes.
        let (name, severity) = match code {
            1 => ("CUSOLVER_STATUS_NOT_INITIALIZED", Severity::Ordinary),
            2 => ("CUSOLVER_STATUS_ALLOC_FAILED", Severity::OutOfMemory),
            3 => ("CUSOLVER_STATUS_INVALID_VALUE", Severity::Ordinary),
            6 => ("CUSOLVER_STATUS_EXECUTION_FAILED", Severity::Ordinary),
            7 => ("CUSOLVER_STATUS_INTERNAL_ERROR", Severity::Ordinary),
            9 => ("CUSOLVER_STATUS_NOT_SUPPORTED", Severity::Ordinary),
            _ => ("a cuSOLVER error", Severity::Ordinary),
        };
        DriverError { call: function.name, code, name: name.into(), advice: String::new(), severity }.into()
    }

    fn lacks(function: &'static Function) -> Error {
        CUSOLVER.lacks(function.name)
    }
}
