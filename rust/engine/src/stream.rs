//! Streams and events.

use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::Fence;
use ferrogpu_device::runtime::Kind;
use ferrogpu_device::wait::Waiter;

use crate::Gpu;
use crate::line::{Backlog, Line};

pub struct Stream {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) line: Arc<Line>,
}

pub struct Event {
    gpu: Arc<Gpu>,
    fence: Fence,
}

impl Stream {
    pub fn new(gpu: &Arc<Gpu>, main: bool) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), line: gpu.line(gpu.runtime.create_queue(main)?) })
    }

    /// A `CUstream` that other code owns.
    ///
    /// # Safety
    /// It must outlive this object and the work queued through it.
    pub unsafe fn borrowed(gpu: &Arc<Gpu>, stream: u64) -> Result<Self> {
        // SAFETY: the caller vouches for the stream.
        unsafe { gpu.borrowing()?.check_stream(stream) }?;
        Ok(Self { gpu: gpu.clone(), line: gpu.line(Kind::Unowned.of(stream)) })
    }

    /// The driver's queue, which stays the same from here on.
    pub fn raw(&self) -> Result<u64> {
        self.allow_timing().map(|()| self.line.raw().0 as u64)
    }

    fn allow_timing(&self) -> Result<()> {
        self.line.move_to(|| Ok(self.gpu.runtime.create_timed_queue()?.map(|queue| self.gpu.own(queue))))
    }

    /// Makes the next wait ask the driver, which also knows of work that came in through the raw handle.
    pub fn touch(&self) -> Result<()> {
        self.line.submit([], |_| Ok(()))
    }

    pub fn synchronize(&self, waiter: &Waiter) -> Result<()> {
        self.touch()?;
        self.line.end().wait(waiter)
    }

    pub fn backlog(&self) -> Result<Backlog> {
        self.touch()?;
        Ok(Backlog(vec![self.line.end()]))
    }

    pub fn is_idle(&self) -> Result<bool> {
        // Not touched each time: a back end that needs a fence to tell would never catch up with a loop of calls.
        let end = self.line.end();
        // SAFETY: the line owns the queue.
        unsafe { self.gpu.runtime.idle(self.line.raw()) }?.map_or_else(|| end.reached(), Ok)
    }

    pub fn record(&self, timed: bool, waiter: &Waiter) -> Result<Event> {
        self.line.pace(waiter)?;
        if timed {
            self.allow_timing()?;
        }
        let backend = self.gpu.runtime.clone() as _;
        // SAFETY: the line owns the queue.
        let fence = self.line.submit([], |queue| unsafe { Fence::new(&backend, queue, timed) })?;
        Ok(Event { gpu: self.gpu.clone(), fence })
    }

    pub fn wait_for(&self, event: &Event, waiter: &Waiter) -> Result<()> {
        self.gpu.check_owns(&event.gpu, "event")?;
        self.line.pace(waiter)?;
        // SAFETY: both are live, and of one context.
        self.line.submit([], |queue| unsafe { self.gpu.runtime.follow(queue, event.fence.raw()) })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.gpu.retirement.retire(self.line.clone());
    }
}

impl Event {
    pub fn raw(&self) -> u64 {
        self.fence.raw().0 as u64
    }

    pub fn is_done(&self) -> Result<bool> {
        self.fence.reached()
    }

    pub fn synchronize(&self, waiter: &Waiter) -> Result<()> {
        self.fence.wait(waiter)
    }

    /// Nanoseconds from `start` to this event. Waits for both, which must be timed.
    pub fn since(&self, start: &Self, waiter: &Waiter) -> Result<i64> {
        self.gpu.check_owns(&start.gpu, "event")?;
        start.synchronize(waiter)?;
        self.synchronize(waiter)?;
        // SAFETY: both are live, reached, and of one context.
        unsafe { self.gpu.runtime.elapsed(start.fence.raw(), self.fence.raw()) }
    }
}
