//! The functions of cuBLAS that ferrogpu calls itself.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use ferrogpu_device::{DriverError, Error, Result, Severity};
use ferrogpu_dylib::{Function, Vendor, functions};

use super::CUBLAS;
use crate::sys::CUstream;

pub type CublasHandle = *mut c_void;

/// cuBLAS, loaded. Enums are plain integers with the values of `cublas_api.h`.
pub struct Cublas {
    table: Table,
}

/// The process's cuBLAS. A failure costs a search of the disk each time.
pub fn cublas() -> Result<&'static Cublas> {
    static LOADED: OnceLock<Cublas> = OnceLock::new();
    let library = CUBLAS.library()?;
    // SAFETY: the library is cuBLAS, and the rows are cublas_api.h's signatures.
    Ok(LOADED.get_or_init(|| Cublas { table: unsafe { Table::load(library) } }))
}

functions! {
    Table in Cublas.table:

    cublasCreate(handle: *mut CublasHandle) = cublasCreate_v2;
    cublasDestroy(handle: CublasHandle) = cublasDestroy_v2;
    cublasGetStatusName(status: i32) -> *const c_char;
    cublasSetStream(handle: CublasHandle, stream: CUstream) = cublasSetStream_v2;
    cublasSetWorkspace(handle: CublasHandle, workspace: *mut c_void, bytes: usize) = cublasSetWorkspace_v2;
    cublasSetMathMode(handle: CublasHandle, mode: i32);
    cublasGemmStridedBatchedEx(
        handle: CublasHandle, transa: i32, transb: i32, m: i64, n: i64, k: i64, alpha: *const c_void,
        a: *const c_void, a_type: i32, lda: i64, stride_a: i64, b: *const c_void, b_type: i32, ldb: i64, stride_b: i64,
        beta: *const c_void, c: *mut c_void, c_type: i32, ldc: i64, stride_c: i64, batch_count: i64,
        compute_type: i32, algorithm: i32,
    ) = cublasGemmStridedBatchedEx_64;
}

impl Vendor for Cublas {
    /// `CUBLAS_STATUS_NOT_SUPPORTED`.
    const MISSING: i32 = 15;

    fn failed(function: &'static Function, code: i32) -> Error {
        const ALLOC_FAILED: i32 = 3;
        // SAFETY: it gives a static C string for any code.
        let name = cublas().ok().and_then(|cublas| unsafe { Some(CStr::from_ptr(cublas.cublasGetStatusName(code)?)) });
        let name = name.unwrap_or(c"a cuBLAS error").to_string_lossy().into_owned();
        let severity = if code == ALLOC_FAILED { Severity::OutOfMemory } else { Severity::Ordinary };
        DriverError { call: function.name, code, name, advice: String::new(), severity }.into()
    }

    fn lacks(function: &'static Function) -> Error {
        CUBLAS.lacks(function.name)
    }
}
