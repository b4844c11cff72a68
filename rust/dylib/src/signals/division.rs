//! Shares SIGFPE. An integer division by zero must throw in Java, and must give some value in a
//! kernel, which PoCL achieves with a handler that steps over the instruction.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

use libc::{SA_RESETHAND, SA_SIGINFO, SIGFPE, sigaction, siginfo_t};
use libloading::os::unix::Library;

use super::handlers::{current, install, is_function};

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// HotSpot's entry for applications with handlers of their own. It returns whether the signal was
/// the JVM's; the last argument says whether to abort if not.
type OfferToJvm = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;

static ROUTES: OnceLock<(OfferToJvm, Handler)> = OnceLock::new();

/// Gives a driver's handler the divisions that aren't Java's.
pub fn share_with(driver: &sigaction) {
    let host = current(SIGFPE);
    // LLVM's crash reporters run once or take no context, so they can't resume a kernel.
    let resumes = is_function(driver) && driver.sa_flags & (SA_SIGINFO | SA_RESETHAND) == SA_SIGINFO;
    if !resumes || driver.sa_sigaction == host.sa_sigaction {
        return;
    }
    if !is_function(&host) {
        // No JVM is here, or libjsig hides its handler and will put this one behind it.
        return install(SIGFPE, driver);
    }
    // SAFETY: the symbol has this signature in every HotSpot, and a JVM is never unloaded.
    let Ok(jvm) = (unsafe { Library::this().get::<OfferToJvm>(c"JVM_handle_linux_signal") }) else { return };
    // SAFETY: with SA_SIGINFO, the field holds a function of this type.
    let driver = unsafe { transmute::<usize, Handler>(driver.sa_sigaction) };
    if ROUTES.set((*jvm, driver)).is_ok() {
        #[cfg(target_arch = "x86_64")]
        super::kernels::track();
        install(
            SIGFPE,
            &sigaction { sa_sigaction: route as Handler as usize, sa_flags: host.sa_flags | SA_SIGINFO, ..host },
        );
    }
}

/// Asks the JVM, instead of looking at the thread, since a driver may run kernels on the caller's.
/// Apart from the two handlers, it only loads atomics and reads the faulting instruction.
unsafe extern "C" fn route(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    if let Some((jvm, driver)) = ROUTES.get() {
        // SAFETY: both are signal handlers, and get what the system gave to this one.
        unsafe {
            if jvm(signal, info, context, 0) != 0 {
                return;
            }
            // A code above zero means that the processor raised the signal, and no `kill` did.
            #[cfg(target_arch = "x86_64")]
            if (*info).si_code > 0 && super::x86::resume_kernel(context) {
                return;
            }
            driver(signal, info, context);
        }
    }
}
