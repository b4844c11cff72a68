//! Keeps the JVM's signal handlers in place while OpenCL drivers run.
//!
//! The JVM turns SIGSEGV and SIGFPE into exceptions and safepoints, and SIGTERM and SIGQUIT into
//! shutdown hooks and thread dumps. PoCL, and the LLVM inside many drivers, replace those handlers.
//! Putting them back after the call is too late for other Java threads that fault meanwhile, so
//! [`shield`] stops PoCL and LLVM from installing any. [`guard`] covers the drivers it doesn't know.

#[cfg(target_os = "linux")]
mod division;
#[cfg(target_os = "linux")]
mod handlers;
#[cfg(target_os = "linux")]
mod imports;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod x86;

/// Runs a driver call, then undoes any handler that it installed. Costs some microseconds.
pub fn guard<T>(call: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "linux")]
    let _restore = handlers::Saved::now();
    call()
}

/// To be called once the OpenCL loader is in the process, and before it loads the drivers.
pub(crate) fn shield() {
    #[cfg(target_os = "linux")]
    handlers::shield();
}
