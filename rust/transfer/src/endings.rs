//! Keeps the shared budget of staging memory away from contexts that other code may end at any time.

use std::sync::OnceLock;

use parking_lot::RwLock;

/// Shared by the calls that may end a context, and held alone by whoever uses one that isn't current on its thread.
static ENDING: RwLock<()> = RwLock::new(());
static REAPER: OnceLock<fn()> = OnceLock::new();

/// Names the function that frees the staging of contexts that have ended. Later calls do nothing.
pub fn set_reaper(reaper: fn()) {
    _ = REAPER.set(reaper);
}

/// Makes a call that may end a context, and then frees that context's staging.
pub fn ending_context<T>(call: impl FnOnce() -> T) -> T {
    let _ending = ENDING.read();
    let result = call();
    REAPER.get().inspect(|reap| reap());
    result
}

/// Runs `work`, which may use any context's staging; `None` if a context may be ending just now.
pub(crate) fn while_none_ends<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _alone = ENDING.try_write()?;
    REAPER.get().inspect(|reap| reap());
    Some(work())
}
