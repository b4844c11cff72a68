//! A large copy: threads fill or drain chunks while the device moves others.
//!
//! Only the calling thread talks to the driver, so the commands take its context and its place in the queue.

use std::collections::VecDeque;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::Fence;
use ferrogpu_device::wait::Waiter;

use crate::Direction::{Download, Upload};
use crate::host::Task;
use crate::job::Shift;
use crate::link::Link;
use crate::pool::{Lease, Size};

/// A command takes the device about 3 µs beyond its bytes, so smaller ones gain nothing.
const SMALLEST_PIECE: usize = 256 << 10;
/// The chunks that a transfer takes before its queue is seen to move. Earlier work may take any time.
const STARTING_WINDOW: usize = 2;
/// An upload's chunks should fit the shared cache. A download's should not fit the cores' own.
const UPLOAD_WINDOW: usize = 6;

/// All positions count packed bytes.
struct Pipeline<'a> {
    /// Declared before the chunks, so that the threads let go of those first.
    shift: Shift<'a>,
    link: Link<'a>,
    /// The chunks of consecutive segments, from the segment `released` on.
    chunks: VecDeque<Lease<'a>>,
    released: usize,
    /// Chunks that have done a turn and wait for the next.
    spares: Vec<Lease<'a>>,
    window: usize,
    /// The commands that the device may not have finished, and where each ends.
    flights: VecDeque<(Arc<Fence>, usize)>,
    sent: usize,
    landed: usize,
    copied: usize,
}

/// # Safety
/// The link's place must be live, and the extent must fit it and the host memory.
pub unsafe fn run(link: Link, task: Task, waiter: &Waiter) -> Result<()> {
    let mut pipeline = Pipeline {
        // SAFETY: the caller vouches for the extent.
        shift: unsafe { Shift::new(task, Size::Large.bytes()) }?,
        link,
        chunks: VecDeque::new(),
        released: 0,
        spares: Vec::new(),
        window: if link.direction == Upload { UPLOAD_WINDOW } else { Size::Large.window() },
        flights: VecDeque::new(),
        sent: 0,
        landed: 0,
        copied: 0,
    };
    while pipeline.sent.min(pipeline.copied) < link.extent.bytes() {
        waiter.until(|| pipeline.step())?;
    }
    // A download has seen its fences, so the next transfer need not ask again.
    pipeline.release();
    Ok(())
}

impl Pipeline<'_> {
    /// Does what can be done without waiting, the device's needs first; false if that was nothing.
    fn step(&mut self) -> Result<bool> {
        let before = std::mem::replace(&mut self.copied, self.shift.copied()?);
        self.release();
        // Threads that drain need a landing at once, and the device needs only a command or two in hand.
        let urgent = self.link.direction == Download && self.flights.len() > 1;
        Ok(urgent && self.land()?
            || self.send()?
            || self.extend()?
            || !urgent && self.land()?
            || self.shift.lend_a_hand()
            || self.copied > before)
    }

    /// The end of the bytes that have a chunk.
    fn placed(&self) -> usize {
        ((self.released + self.chunks.len()) * self.shift.segment_bytes()).min(self.link.extent.bytes())
    }

    /// Takes back the chunks that both sides are done with.
    fn release(&mut self) {
        let done = self.landed.min(self.copied);
        while done >= ((self.released + 1) * self.shift.segment_bytes()).min(self.link.extent.bytes())
            && let Some(mut chunk) = self.chunks.pop_front()
        {
            chunk.set_busy(None);
            self.spares.push(chunk);
            self.released += 1;
        }
    }

    /// Gives the next segment a chunk.
    fn extend(&mut self) -> Result<bool> {
        let window = if self.landed == 0 { self.window.min(STARTING_WINDOW) } else { self.window };
        if self.placed() == self.link.extent.bytes() || self.chunks.len() >= window {
            return Ok(false);
        }
        let lease = || self.link.lease(Size::Large, self.chunks.is_empty());
        let chunk = match self.spares.pop().map_or_else(lease, |spare| Ok(Some(spare))) {
            Ok(Some(chunk)) => chunk,
            Ok(None) => return Ok(false),
            // The system will pin no more, and the chunks in hand will do.
            Err(error) if error.is_out_of_memory() && !self.chunks.is_empty() => {
                self.window = self.chunks.len();
                return Ok(false);
            }
            Err(error) => return Err(error),
        };
        // SAFETY: the chunk holds a segment, and is released only once that is copied.
        unsafe { self.shift.place(self.released + self.chunks.len(), chunk.address()) };
        self.chunks.push_back(chunk);
        if self.link.direction == Upload {
            // SAFETY: these bytes have their chunks.
            unsafe { self.shift.open(self.placed()) };
        }
        Ok(true)
    }

    /// Queues the next piece. Pieces are small at both ends of the copy, where only one side works.
    fn send(&mut self) -> Result<bool> {
        let (total, segment_bytes) = (self.link.extent.bytes(), self.shift.segment_bytes());
        let (segment, offset) = (self.sent / segment_bytes, self.sent % segment_bytes);
        let piece = self.sent.min((total - self.sent) / 2).max(SMALLEST_PIECE);
        let end = total.min(self.sent + piece.next_multiple_of(self.shift.block_bytes()).min(segment_bytes - offset));
        let ready = if self.link.direction == Upload { self.copied } else { self.placed() };
        if self.sent == total || end > ready {
            return Ok(false);
        }
        // SAFETY: the piece lies within one segment, and `run`'s caller vouches for the place.
        let fence = unsafe { self.link.send(self.sent..end, &mut self.chunks[segment - self.released], offset) }?;
        self.flights.push_back((fence, end));
        if self.sent == 0 {
            // A download's threads wake while its first piece is on its way.
            self.shift.rouse();
        }
        self.sent = end;
        Ok(true)
    }

    /// Notes the oldest command's end, if it has come.
    fn land(&mut self) -> Result<bool> {
        let upload = self.link.direction == Upload;
        // An upload asks only to get its chunks back.
        let needless = upload && self.placed() == self.link.extent.bytes();
        match self.flights.front() {
            Some((fence, end)) if !needless && fence.reached()? => self.landed = *end,
            _ => return Ok(false),
        }
        self.flights.pop_front();
        if !upload {
            // SAFETY: what has landed has its chunks.
            unsafe { self.shift.open(self.landed) };
        }
        Ok(true)
    }
}
