//! Where the pieces of a large copy go.
//!
//! They go to the caller's stream for as long as nothing else does. Once another thread has queued something there,
//! the rest go to a queue of their own, so that the copy never holds staging memory behind a later kernel.

use std::cell::{Cell, OnceCell, RefCell};
use std::slice;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Completion, Fence, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_transfer::{Direction, HostSide, Queue};

use crate::context::CopyQueue;
use crate::order::{Access, Reservation};
use crate::profile::Activity;
use crate::queue::{OpenQueue, Position};
use crate::{Gpu, Region, Stream};

pub(super) struct Route<'a> {
    gpu: &'a Gpu,
    command: &'a Reservation,
    access: Access,
    stream: Option<&'a OpenQueue>,
    /// The stream's last command as this copy left it; `None` if the copy stays there whatever comes between.
    undisturbed: Cell<Option<u64>>,
    aside: OnceCell<CopyQueue<'a>>,
    /// The fence that the running piece has made.
    new_fence: Cell<Option<Arc<Fence>>>,
    last_fence: RefCell<Option<(Position, Arc<Fence>)>>,
}

impl<'a> Route<'a> {
    fn new(gpu: &'a Gpu, stream: Option<&'a OpenQueue>, command: &'a Reservation, access: Access) -> Self {
        let (undisturbed, aside, new_fence, last_fence) = Default::default();
        Self { gpu, command, access, stream, undisturbed, aside, new_fence, last_fence }
    }

    /// For a copy that has all of its staging memory.
    pub fn staying_on(stream: &'a Stream, command: &'a Reservation, access: Access) -> Self {
        Self::new(&stream.gpu, Some(&stream.open), command, access)
    }

    /// For a copy that has waited for the stream's earlier work.
    pub fn starting_on(stream: &'a Stream, command: &'a Reservation, access: Access) -> Self {
        Self {
            undisturbed: Cell::new(command.awaited().map(|(number, _)| number)),
            ..Self::staying_on(stream, command, access)
        }
    }

    /// For a copy of memory that the stream doesn't know yet.
    pub fn aside(stream: &'a Stream, command: &'a Reservation, access: Access) -> Result<Self> {
        Ok(Self::on_copy_queue(&stream.gpu, stream.gpu.context.copy_queue()?, command, access))
    }

    pub fn on_copy_queue(gpu: &'a Gpu, queue: CopyQueue<'a>, command: &'a Reservation, access: Access) -> Self {
        Self { aside: queue.into(), ..Self::new(gpu, None, command, access) }
    }

    /// # Safety
    /// The host's side must have room for the region, which isn't empty.
    pub unsafe fn transfer(self, direction: Direction, region: &Region, host: HostSide, waiter: &Waiter) -> Result<()> {
        let (staging, waiter) = (&self.gpu.context.staging, &waiter.blocking());
        // SAFETY: the region's borrow keeps its place alive, and the extent fits both sides.
        let copy = || unsafe { staging.transfer(direction, &self, region.place, host, region.extent, waiter) };
        let copied =
            self.gpu.timed_on_host(Activity::transfer(direction == Direction::Upload, false, region.bytes()), copy);
        if let Some((last, _)) = self.last_fence.take().filter(|(_, fence)| fence.known_reached()) {
            last.queue.complete(last.number);
        }
        let rejoined = match self.stream {
            // Waiting for the stream must cover the upload.
            Some(stream) if self.aside.get().is_some() && direction == Direction::Upload => {
                self.command.submit(stream, slice::from_ref(&self.access), |_| Ok(()))
            }
            _ => Ok(()),
        };
        copied.and(rejoined)
    }

    fn current(&self) -> &OpenQueue {
        self.aside.get().map(|aside| &aside.open).or(self.stream).expect("a route starts with one of the two")
    }

    fn step_aside(&self) -> Result<()> {
        let queue = self.gpu.context.copy_queue()?;
        // The last piece lies behind all that the stream must follow, such as other code's work on the null stream.
        if let Some((_, fence)) = &*self.last_fence.borrow() {
            self.command.submit(&queue.open, &[], |commands| {
                // SAFETY: both are live, and of one context.
                unsafe { self.gpu.runtime.follow(commands.raw(), fence.raw()) }
            })?;
        }
        _ = self.aside.set(queue);
        Ok(())
    }
}

impl Queue for Route<'_> {
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()> {
        let mut submission = self.current().lock();
        let disturbed = self.undisturbed.get().is_some_and(|last| last != submission.queue().last_number());
        // Without a fence of its own, only the stream keeps the copy behind other code's work.
        if disturbed && (self.last_fence.borrow().is_some() || self.command.awaited().is_some_and(|(_, fenced)| fenced))
        {
            drop(submission);
            self.undisturbed.set(None);
            self.step_aside()?;
            submission = self.current().lock();
        }
        let queue = submission.queue();
        self.command.submit_locked(submission, slice::from_ref(&self.access), |commands| {
            self.undisturbed.set(self.undisturbed.get().map(|_| commands.number()));
            let result = work(commands.raw());
            if let Some(fence) = self.new_fence.take() {
                commands.fenced(fence.clone());
                self.last_fence.replace(Some((Position { queue: queue.clone(), number: commands.number() }, fence)));
            }
            result
        })
    }

    fn raw(&self) -> RawQueue {
        self.current().queue.raw()
    }

    fn fenced(&self, fence: &Arc<Fence>) {
        self.new_fence.set(Some(fence.clone()));
    }
}
