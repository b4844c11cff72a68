//! Keeps the JVM's signal handlers in place while drivers and compilers run.
//!
//! The JVM turns SIGSEGV and SIGFPE into exceptions and safepoints, and SIGTERM and SIGQUIT into
//! shutdown hooks and thread dumps. PoCL, NVRTC and the LLVM inside many drivers replace those
//! handlers. Putting them back after the call is too late for a signal that comes meanwhile, so
//! `shield` stops these libraries from installing any. [`guard`] covers the drivers it doesn't know.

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

/// To be called between loading NVRTC or the OpenCL loader and the first call to it.
pub fn shield() {
    #[cfg(target_os = "linux")]
    handlers::shield();
}
