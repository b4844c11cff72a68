//! A device in host memory that runs a command only when it is polled, so that a missing wait gives wrong bytes.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_device::backend::{Backend, Extent, Pitch, Place, RawBuffer, RawFence, RawQueue};
use ferrogpu_device::pinned::Pinned;
use ferrogpu_device::{DriverError, Result, Severity};
use parking_lot::Mutex;

use crate::Queue;

/// Nothing on this queue ever runs while [`State::stalled`] is set.
pub const SLOW: RawQueue = RawQueue(1);
pub const FAST: RawQueue = RawQueue(2);

impl Queue for RawQueue {
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()> {
        work(*self)
    }

    fn raw(&self) -> RawQueue {
        *self
    }
}

type Command = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct State {
    pub stalled: bool,
    /// Counts down with each call; the one that reaches zero fails.
    pub fuse: Option<usize>,
    pub pin_limit: Option<usize>,
    pub copies: usize,
    pub mappings: usize,
    /// For each queue, how many commands have run, and those that have not.
    queues: BTreeMap<usize, (usize, VecDeque<Command>)>,
    fences: BTreeMap<usize, (usize, usize)>,
    next_fence: usize,
}

#[derive(Default)]
pub struct Device {
    pub state: Mutex<State>,
    pub pinned: AtomicUsize,
    pub unified: bool,
}

fn failure(severity: Severity) -> ferrogpu_device::Error {
    DriverError { call: "test", code: 1, name: "FAULT".into(), advice: String::new(), severity }.into()
}

impl Device {
    fn call(&self) -> Result<parking_lot::MutexGuard<'_, State>> {
        let mut state = self.state.lock();
        let blown = state.fuse == Some(0);
        state.fuse = state.fuse.and_then(|calls| calls.checked_sub(1));
        if blown { Err(failure(Severity::Ordinary)) } else { Ok(state) }
    }

    pub fn finish(&self) {
        for (done, commands) in self.state.lock().queues.values_mut() {
            *done += commands.len();
            commands.drain(..).for_each(|command| command());
        }
    }

    pub fn live_fences(&self) -> usize {
        self.state.lock().fences.len()
    }
}

struct Pages(Arc<Device>, Vec<u8>);

impl Drop for Pages {
    fn drop(&mut self) {
        // As drivers do.
        self.0.finish();
        self.0.pinned.fetch_sub(self.1.len(), Relaxed);
    }
}

fn linear(place: Place) -> (usize, Pitch) {
    match place {
        Place::Host { address, pitch } => (address as usize, pitch),
        Place::Buffer { buffer, offset, pitch } => (buffer.0 as usize + offset, pitch),
        Place::Image { .. } => unreachable!("this device has no images"),
    }
}

impl Backend for Device {
    fn pin(self: Arc<Self>, bytes: usize) -> Result<Pinned> {
        if self.call()?.pin_limit.is_some_and(|limit| self.pinned.load(Relaxed) + bytes > limit) {
            return Err(failure(Severity::OutOfMemory));
        }
        self.pinned.fetch_add(bytes, Relaxed);
        let mut pages = Pages(self, vec![0xEE; bytes]);
        // SAFETY: the vector lives as long as its owner.
        Ok(unsafe { Pinned::new(pages.1.as_mut_ptr(), bytes, Box::new(pages), None) })
    }

    unsafe fn copy(&self, queue: RawQueue, to: Place, from: Place, extent: Extent) -> Result<()> {
        let (mut state, to, from) = (self.call()?, linear(to), linear(from));
        state.copies += 1;
        state.queues.entry(queue.0).or_default().1.push_back(Box::new(move || {
            for row in 0..extent.rows * extent.slices {
                let at = |(start, pitch): (usize, Pitch)| {
                    start + row / extent.rows * pitch.slice + row % extent.rows * pitch.row
                };
                // SAFETY: each side holds the whole extent.
                unsafe { (at(to) as *mut u8).copy_from(at(from) as *const u8, extent.row_bytes) }
            }
        }));
        Ok(())
    }

    unsafe fn fence(&self, queue: RawQueue, _: bool) -> Result<RawFence> {
        let state = &mut *self.call()?;
        let (done, commands) = state.queues.entry(queue.0).or_default();
        commands.push_back(Box::new(|| ()));
        state.next_fence += 1;
        state.fences.insert(state.next_fence, (queue.0, *done + commands.len()));
        Ok(RawFence(state.next_fence))
    }

    unsafe fn reached(&self, fence: RawFence) -> Result<bool> {
        let state = &mut *self.call()?;
        let (queue, position) = state.fences[&fence.0];
        let (done, commands) = state.queues.entry(queue).or_default();
        if *done < position && !(state.stalled && queue == SLOW.0) {
            commands.pop_front().unwrap()();
            *done += 1;
        }
        Ok(*done >= position)
    }

    unsafe fn follow(&self, _: RawQueue, _: RawFence) -> Result<()> {
        unreachable!("transfers leave the order between queues to their callers")
    }

    unsafe fn release_fence(&self, fence: RawFence, _: bool) {
        self.state.lock().fences.remove(&fence.0).unwrap();
    }

    unsafe fn idle(&self, _: RawQueue) -> Result<Option<bool>> {
        Ok(None)
    }

    fn shares_host_memory(&self) -> bool {
        self.unified
    }

    unsafe fn map(&self, _: RawQueue, buffer: RawBuffer, offset: usize, _: usize, _: bool) -> Result<*mut u8> {
        self.call()?.mappings += 1;
        Ok((buffer.0 as usize + offset) as *mut u8)
    }

    unsafe fn unmap(&self, _: RawQueue, _: RawBuffer, _: *mut u8) -> Result<()> {
        self.state.lock().mappings -= 1;
        Ok(())
    }
}
