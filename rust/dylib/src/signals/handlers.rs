//! Refuses and undoes the signal handlers that drivers ask for.

use std::ffi::{c_char, c_int, c_void};
use std::ops::RangeInclusive;
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGFPE, sigaction};

use super::drivers::{COMPILERS, Owner};
use super::{division, imports};

/// The signals that aren't real-time ones.
pub const STANDARD: RangeInclusive<c_int> = 1..=31;

pub fn shield() {
    super::recovery::take_back();
    imports::redirect(&["libOpenCL"], c"dlsym", look_up_in_new_driver as *const ());
    refuse_handlers();
}

fn refuse_handlers() {
    imports::redirect(COMPILERS, c"sigaction", refuse as *const ());
    imports::redirect(COMPILERS, c"signal", refuse_simple as *const ());
}

/// The loader's `dlsym`. One call to the loader may load a driver and start it, and this look-up
/// is the only point between the two.
unsafe extern "C" fn look_up_in_new_driver(library: *mut c_void, name: *const c_char) -> *mut c_void {
    refuse_handlers();
    // SAFETY: the arguments are the loader's own, meant for this function.
    unsafe { libc::dlsym(library, name) }
}

/// The compilers' `sigaction`, which reports success and installs nothing.
unsafe extern "C" fn refuse(signal: c_int, wanted: *const sigaction, previous: *mut sigaction) -> c_int {
    // SAFETY: each pointer is null or valid, as `sigaction` requires.
    let (wanted, status) = unsafe { (wanted.as_ref().copied(), sigaction(signal, ptr::null(), previous)) };
    if let Some(wanted) = wanted.filter(|_| signal == SIGFPE) {
        division::share_with(&wanted);
    }
    status
}

/// The compilers' `signal`, likewise.
extern "C" fn refuse_simple(signal: c_int, _wanted: libc::sighandler_t) -> libc::sighandler_t {
    current(signal).sa_sigaction
}

/// The handlers of the standard signals. Dropping it undoes those that drivers have installed since. What
/// the JVM, a profiler or the application installs on another thread meanwhile stays.
pub struct Saved([sigaction; 31]);

impl Saved {
    pub fn now() -> Self {
        Self(std::array::from_fn(|index| current(index as c_int + 1)))
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        for (signal, before) in STANDARD.zip(&self.0) {
            let after = current(signal);
            if after.sa_sigaction != before.sa_sigaction && driver_of(&after).is_some() {
                install(signal, before);
                if signal == SIGFPE {
                    division::share_with(&after);
                }
            }
        }
    }
}

/// The library of this handler, if that is a driver's.
pub fn driver_of(action: &sigaction) -> Option<Owner> {
    Owner::of(action.sa_sigaction).filter(Owner::is_driver)
}

pub fn is_function(action: &sigaction) -> bool {
    ![SIG_DFL, SIG_IGN].contains(&action.sa_sigaction)
}

pub fn current(signal: c_int) -> sigaction {
    // SAFETY: zeros are a valid action, and a call without a new action changes nothing.
    unsafe {
        let mut action = mem::zeroed();
        sigaction(signal, ptr::null(), &mut action);
        action
    }
}

pub fn install(signal: c_int, action: &sigaction) {
    // SAFETY: callers pass actions that were meant for this signal, in code that stays loaded.
    unsafe { sigaction(signal, action, ptr::null_mut()) };
}

#[cfg(test)]
mod tests {
    use super::*;

    extern "C" fn sample(_: c_int) {}

    #[test]
    fn a_profilers_handler_outlasts_a_guarded_call() {
        let profilers = sigaction { sa_sigaction: sample as extern "C" fn(c_int) as usize, ..current(libc::SIGPROF) };
        super::super::guard(|| install(libc::SIGPROF, &profilers));
        assert_eq!(current(libc::SIGPROF).sa_sigaction, profilers.sa_sigaction);
    }
}
