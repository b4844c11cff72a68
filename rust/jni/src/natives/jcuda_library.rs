//! The functions of cuBLAS and its kin, for the JCuda drop-in. A library is named by its stem, such as `cublas`.

use ferrogpu_cuda::libraries::Package;
use ferrogpu_device::Result;

use crate::env::Env;
use crate::jcuda::libraries::{Function, Slot};
use crate::jcuda::shortage;

/// Why the library can't be loaded, if it can't.
pub fn problem(library: String) -> Result<Option<String>> {
    Ok(Package::named(&library)?.library().err().map(|error| error.to_string()))
}

/// A function for `call`, which lasts as long as the process; 0 if the library lacks it.
pub fn find(library: String, symbol: String, shape: String) -> Result<i64> {
    let function = Function::find(Package::named(&library)?, &symbol, &shape)?;
    // The first call of a function loads its kernels, and needs room for them.
    free_idle_memory(false);
    Ok(function.map_or(0, |function| Box::into_raw(Box::new(function)) as i64))
}

/// Frees what the safe API has closed and no work uses, without any wait. Unless memory `is_short` for certain, only a
/// device that is nearly full gives its up.
pub fn free_idle_memory(is_short: bool) {
    use ferrogpu_engine::{free_idle_reserves, free_idle_reserves_if_full};
    shortage::keeping_context(if is_short { free_idle_reserves } else { free_idle_reserves_if_full });
}

/// Frees all that the safe API has closed, once the work on it is done. An interrupt ends the wait.
pub fn wait_for_closed_memory(env: &Env) {
    shortage::wait_for_closed_memory(env);
}

/// A count that grows whenever a driver gets closed memory back.
pub fn times_freed() -> i64 {
    ferrogpu_engine::times_freed() as i64
}

/// Whether a library may give the status of this name for want of device memory, though the name doesn't say so.
pub fn may_hide_shortage(status: String) -> bool {
    ferrogpu_device::libraries::may_hide_shortage(&status)
}

/// The pool for workspaces on the current device, or 0 if it has none.
pub fn workspace_pool() -> Result<i64> {
    Ok(ferrogpu_cuda::pools::for_workspaces()?.unwrap_or(0) as i64)
}

pub fn why_missing(library: String, symbol: String) -> Result<String> {
    Ok(Package::named(&library)?.lacks(&symbol).to_string())
}

/// # Safety
/// `function` came from `find` with its true shape, and `slots` is the address of its arguments.
pub unsafe fn call(function: i64, slots: i64) {
    // SAFETY: what `find` gives is never freed, and the slots hold the function's arguments.
    unsafe { (*(function as *const Function)).call(slots as *mut Slot) }
}
