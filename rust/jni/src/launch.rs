//! A call that is checked once and run many times, with the handles that must be open for that.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Argument, Call, Grid};
use parking_lot::{Mutex, MutexGuard};

use crate::handles::{Handle, Held};

pub struct Launch {
    program: Handle,
    /// Counts changes.
    edition: AtomicU32,
    state: Mutex<State>,
}

struct State {
    /// Shared, so that a run can leave the lock before it waits.
    call: Arc<Call>,
    /// One entry for each argument.
    named: Vec<Option<Handle>>,
}

impl Launch {
    pub fn new(program: Handle, call: Call, named: Vec<Option<Handle>>) -> Self {
        Self { program, edition: AtomicU32::new(0), state: Mutex::new(State { call: Arc::new(call), named }) }
    }

    pub fn edition(&self) -> u32 {
        self.edition.load(Relaxed)
    }

    /// The call as it is now, if `is_open` holds for each handle that it names.
    #[inline]
    pub fn call(&self, is_open: impl Fn(Handle) -> bool) -> Result<Arc<Call>> {
        let state = self.state.lock();
        if !is_open(self.program) {
            return Err(Error::state("the Program is closed"));
        }
        match state.named.iter().position(|handle| handle.is_some_and(|handle| !is_open(handle))) {
            Some(index) => Err(Error::state(format!("argument {index} is closed"))),
            None => Ok(state.call.clone()),
        }
    }
}

impl Held<Launch> {
    pub fn set(&self, index: usize, argument: Argument, handle: Option<Handle>) -> Result<()> {
        let mut state = self.change();
        Arc::make_mut(&mut state.call).set(index, argument)?;
        state.named[index] = handle;
        Ok(())
    }

    pub fn set_grid(&self, grid: Grid) -> Result<()> {
        Arc::make_mut(&mut self.change().call).set_grid(grid)
    }

    /// Whoever copies the call registers for the purge before taking this lock, so no copy outlasts a change.
    fn change(&self) -> MutexGuard<'_, State> {
        let state = self.state.lock();
        self.edition.store(self.edition().wrapping_add(1), Relaxed);
        self.handle.purge();
        state
    }
}
