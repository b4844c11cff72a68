//! A call that is checked once and run many times, with the handles that must be open for that.

use std::sync::Arc;

use ferrogpu_core::engine::{Argument, Call, Grid};
use ferrogpu_core::{Error, Result};
use parking_lot::Mutex;

use crate::handles::Handle;

pub struct Launch {
    program: Handle,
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
        Self { program, state: Mutex::new(State { call: Arc::new(call), named }) }
    }

    /// The call as it is now.
    #[inline]
    pub fn call(&self) -> Result<Arc<Call>> {
        let state = self.state.lock();
        if !self.program.is_open() {
            return Err(Error::state("the Program is closed"));
        }
        match state.named.iter().position(|handle| handle.is_some_and(|handle| !handle.is_open())) {
            Some(index) => Err(Error::state(format!("argument {index} is closed"))),
            None => Ok(state.call.clone()),
        }
    }

    pub fn set(&self, index: usize, argument: Argument, handle: Option<Handle>) -> Result<()> {
        let mut state = self.state.lock();
        Arc::make_mut(&mut state.call).set(index, argument)?;
        state.named[index] = handle;
        Ok(())
    }

    pub fn set_grid(&self, grid: Grid) -> Result<()> {
        Arc::make_mut(&mut self.state.lock().call).set_grid(grid)
    }
}
