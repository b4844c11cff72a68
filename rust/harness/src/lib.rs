//! The harness for tests that need something installed, such as NVRTC or an OpenCL driver.
//!
//! Rust's own harness can't skip a test once it runs, so a test that found nothing to check would count as passed.
//! To use this one, set `harness = false` on the test target, and put this in its root file. Every `#[test]` of the
//! target is then the one of this crate.
//!
//! ```ignore
//! #[macro_use]
//! extern crate ferrogpu_harness;
//!
//! fn main() {
//!     ferrogpu_harness::run();
//! }
//! ```

use std::cell::Cell;

pub use ferrogpu_harness_macros::test;
#[doc(hidden)]
pub use inventory;
use libtest_mimic::{Arguments, Completion, Trial};

#[doc(hidden)]
pub struct Test {
    pub path: &'static str,
    pub function: fn(),
}

inventory::collect!(Test);

#[doc(hidden)]
#[macro_export]
macro_rules! register {
    ($name:ident) => {
        $crate::inventory::submit! {
            $crate::Test { path: concat!(module_path!(), "::", stringify!($name)), function: $name }
        }
    };
}

thread_local!(static SKIPPED: Cell<Option<String>> = const { Cell::new(None) });

/// Makes the test that runs on this thread count as skipped, unless it goes on to fail.
pub fn skip(reason: &str) {
    SKIPPED.set(Some(reason.into()));
}

/// Runs the registered tests with the command line and output of Rust's own harness, and exits.
pub fn run() -> ! {
    let mut trials: Vec<_> = inventory::iter::<Test>().map(trial).collect();
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(test: &'static Test) -> Trial {
    let name = test.path.split_once("::").map_or(test.path, |(_target, name)| name);
    Trial::ignorable_test(name, move || {
        // An earlier test on this thread may have failed after it skipped.
        SKIPPED.set(None);
        (test.function)();
        Ok(SKIPPED.take().map_or(Completion::Completed, Completion::ignored_with))
    })
}
