use ferrogpu_device::Result;
use ferrogpu_engine::Event;

use crate::env::Env;
use crate::handles::Held;
use crate::waits::Resume;

pub fn raw(event: Held<Event>) -> i64 {
    event.raw() as i64
}

pub fn is_done(event: Held<Event>) -> Result<bool> {
    event.is_done()
}

pub fn synchronize(env: &Env, event: Held<Event>, timeout_nanos: i64, resume: Resume) -> Result<()> {
    resume.waiting_for(env, timeout_nanos, |waiter| event.synchronize(waiter))
}

pub fn since(env: &Env, end: Held<Event>, start: Held<Event>, resume: Resume) -> Result<i64> {
    resume.waiting(env, |waiter| end.since(&start, waiter))
}
