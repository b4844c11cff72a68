//! A call that is checked once and run many times, with changes in between.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::{Argument, Call, Grid};

/// `H` is how the caller names the program and each argument, and can tell whether its user has closed them.
pub struct Launch<H> {
    program: H,
    state: Mutex<State<H>>,
}

struct State<H> {
    /// Shared, so that a run can leave the lock before it waits.
    call: Arc<Call>,
    /// One entry for each argument.
    names: Vec<Option<H>>,
}

impl<H: Copy> Launch<H> {
    pub fn new(program: H, call: Call, names: Vec<Option<H>>) -> Self {
        Self { program, state: Mutex::new(State { call: Arc::new(call), names }) }
    }

    /// The call as it is now, if `is_open` holds for all that it names.
    #[inline]
    pub fn call(&self, is_open: impl Fn(H) -> bool) -> Result<Arc<Call>> {
        let state = self.state.lock();
        if !is_open(self.program) {
            return Err(Error::state("the Program is closed"));
        }
        match state.names.iter().position(|name| name.is_some_and(|name| !is_open(name))) {
            Some(index) => Err(Error::state(format!("argument {index} is closed"))),
            None => Ok(state.call.clone()),
        }
    }

    pub fn set(&self, index: usize, argument: Argument, name: Option<H>) -> Result<()> {
        let mut state = self.state.lock();
        Arc::make_mut(&mut state.call).set(index, argument)?;
        state.names[index] = name;
        Ok(())
    }

    pub fn set_grid(&self, grid: Grid) -> Result<()> {
        Arc::make_mut(&mut self.state.lock().call).set_grid(grid)
    }
}
