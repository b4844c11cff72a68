//! Gives the JVM back the signals that a driver took before this library was loaded.

use std::ffi::{CStr, c_int};

use ferrogpu_device::{Error, Result};
use libc::{SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGUSR2};

use super::division;
use super::drivers::Owner;
use super::handlers::{STANDARD, current, driver_of, install};

/// `llvm::sys::unregisterHandlers()`, which puts back all that LLVM found.
const UNREGISTER: &CStr = c"_ZN4llvm3sys18unregisterHandlersEv";

/// Without these, Java code gives wrong results or crashes.
const VITAL: [(c_int, &str); 5] =
    [(SIGSEGV, "SIGSEGV"), (SIGBUS, "SIGBUS"), (SIGILL, "SIGILL"), (SIGFPE, "SIGFPE"), (SIGUSR2, "SIGUSR2")];

fn is_loaded(symbol: &CStr) -> bool {
    // SAFETY: the name is a C string, and the result is only compared.
    !unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) }.is_null()
}

/// Under libjsig, a driver's handlers only stand behind the JVM's.
fn jvm_is_exposed() -> bool {
    is_loaded(c"JNI_CreateJavaVM") && !is_loaded(c"JVM_begin_signal_setting")
}

/// Must come before LLVM's `sigaction` is redirected, which it needs.
pub fn take_back() {
    if !jvm_is_exposed() {
        return;
    }
    let found: Vec<_> = STANDARD.map(|signal| (signal, current(signal))).collect();
    if let Some(unregister) = found.iter().find_map(|(_, action)| driver_of(action)?.symbol(UNREGISTER)) {
        // SAFETY: the symbol's name spells this signature, and LLVM allows the call at any time.
        unsafe { std::mem::transmute::<usize, extern "C" fn()>(unregister)() };
        // LLVM has also overwritten what others installed after it.
        let others = found.iter().filter(|(_, action)| driver_of(action).is_none());
        others
            .filter(|(signal, action)| current(*signal).sa_sigaction != action.sa_sigaction)
            .for_each(|(signal, action)| install(*signal, action));
    }
    // HotSpot has one handler for all faults, and PoCL's own may have come before LLVM's or after.
    let (faults, left) = (current(SIGILL), current(SIGFPE));
    let is_jvms = Owner::of(faults.sa_sigaction).is_some_and(|owner| owner.symbol(c"JNI_CreateJavaVM").is_some());
    if is_jvms && driver_of(&left).is_some() {
        install(SIGFPE, &faults);
    }
    let divisions = found.iter().filter(|(signal, _)| *signal == SIGFPE).map(|(_, action)| action).chain([&left]);
    divisions.filter(|action| is_jvms && driver_of(action).is_some()).for_each(division::share_with);
}

pub fn check() -> Result<()> {
    let lost = VITAL.iter().find_map(|&(signal, name)| Some((name, driver_of(&current(signal))?)));
    match lost.filter(|_| jvm_is_exposed()) {
        None => Ok(()),
        Some((name, driver)) => Err(Error::unavailable(format!(
            "{} took {name} from the JVM when another library started it, so Java code may crash or give wrong \
             results. Call Gpu.devices() before that library, or preload the JDK's libjsig.so",
            driver.path().to_string_lossy()
        ))),
    }
}
