//! Keeps the JVM's signal handlers in place while drivers and compilers run.
//!
//! The JVM turns SIGSEGV and SIGFPE into exceptions and safepoints, and SIGTERM and SIGQUIT into
//! shutdown hooks and thread dumps. PoCL, NVRTC and the LLVM inside many drivers replace those
//! handlers. Putting them back after the call is too late for a signal that comes meanwhile, so
//! `shield` stops these libraries from installing any. [`guard`] covers the drivers it doesn't know.

#[cfg(target_os = "linux")]
mod division;
#[cfg(target_os = "linux")]
mod drivers;
#[cfg(target_os = "linux")]
mod handlers;
#[cfg(target_os = "linux")]
mod imports;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod kernels;
#[cfg(target_os = "linux")]
mod recovery;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod x86;

/// Runs a driver call, then undoes any handler that a driver installed. Costs some microseconds.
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

/// Fails if a driver that another library started first holds a signal that the JVM needs, and [`shield`] couldn't
/// take it back.
pub fn check() -> ferrogpu_device::Result<()> {
    #[cfg(target_os = "linux")]
    recovery::check()?;
    Ok(())
}
