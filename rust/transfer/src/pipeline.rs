//! A large copy: threads fill or drain chunks while the device moves others.
//!
//! Only the calling thread talks to the driver, so the commands take its context and its place in the queue.

use std::collections::VecDeque;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::{Completion, Fence};
use ferrogpu_device::wait::Waiter;

use crate::Direction::{Download, Upload};
use crate::dma::Dma;
use crate::host::Task;
use crate::job::JobGuard;
use crate::pool::{Lease, Need, Size};

/// A command takes the device about 3 µs beyond its bytes, so smaller ones gain nothing.
const SMALLEST_PIECE: usize = 256 << 10;
/// The chunks that a transfer takes before its queue is seen to move. Earlier work may take any time.
const STARTING_WINDOW: usize = 2;
/// An upload's chunks should fit the shared cache. A download's should not fit the cores' own.
const UPLOAD_WINDOW: usize = 6;

/// All positions count packed bytes.
struct Pipeline<'a> {
    /// Declared before the chunks, so that the threads let go of those first.
    job: JobGuard<'a>,
    dma: Dma<'a>,
    /// The chunks of consecutive segments, from the segment `released` on.
    chunks: VecDeque<Lease>,
    released: usize,
    /// Chunks that have done a turn and wait for the next.
    spares: Vec<Lease>,
    window: usize,
    /// The commands that the device may not have finished, and where each ends.
    in_flight: VecDeque<(Arc<Fence>, usize)>,
    sent: usize,
    landed: usize,
    copied: usize,
}

/// Starts with the chunks in `spares`. An upload that fits them never waits for the device.
///
/// # Safety
/// The copy's place must be live, and the extent must fit it and the host memory.
pub unsafe fn run(dma: Dma, task: Task, spares: Vec<Lease>, waiter: &Waiter) -> Result<()> {
    let mut pipeline = Pipeline {
        // SAFETY: the extent fits the host memory.
        job: unsafe { JobGuard::new(task, Size::Large.bytes()) }?,
        dma,
        chunks: VecDeque::new(),
        released: 0,
        spares,
        window: if dma.direction == Upload { UPLOAD_WINDOW } else { Size::Large.window() },
        in_flight: VecDeque::new(),
        sent: 0,
        landed: 0,
        copied: 0,
    };
    while pipeline.sent.min(pipeline.copied) < dma.extent.bytes() {
        waiter.until(dma.needs_cores(), || pipeline.step())?;
    }
    Ok(())
}

impl Pipeline<'_> {
    /// Does what can be done without waiting, the device's needs first; false if that was nothing.
    fn step(&mut self) -> Result<bool> {
        let before = std::mem::replace(&mut self.copied, self.job.copied()?);
        self.release();
        // Threads that drain need a landing at once, and the device needs only a command or two in hand.
        let urgent = self.dma.direction == Download && self.in_flight.len() > 1;
        Ok(urgent && self.land()?
            || self.send()?
            || self.extend()?
            || !urgent && self.land()?
            || self.job.copy_block()
            || self.copied > before)
    }

    /// The end of the bytes that have a chunk.
    fn placed(&self) -> usize {
        ((self.released + self.chunks.len()) * self.job.segment_bytes()).min(self.dma.extent.bytes())
    }

    /// Takes back the chunks that both sides are done with.
    fn release(&mut self) {
        let done = self.landed.min(self.copied);
        while done >= ((self.released + 1) * self.job.segment_bytes()).min(self.dma.extent.bytes())
            && let Some(chunk) = self.chunks.pop_front()
        {
            self.spares.push(chunk);
            self.released += 1;
        }
    }

    /// Gives the next segment a chunk.
    fn extend(&mut self) -> Result<bool> {
        let window =
            if self.landed == 0 && self.spares.is_empty() { self.window.min(STARTING_WINDOW) } else { self.window };
        if self.placed() == self.dma.extent.bytes() || self.chunks.len() >= window {
            return Ok(false);
        }
        let lease = || self.dma.lease(Size::Large, if self.chunks.is_empty() { Need::First } else { Need::Further });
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
        unsafe { self.job.place(self.released + self.chunks.len(), chunk.address()) };
        self.chunks.push_back(chunk);
        if self.dma.direction == Upload {
            // SAFETY: these bytes have their chunks.
            unsafe { self.job.open(self.placed()) };
        }
        Ok(true)
    }

    /// Queues the next piece. Pieces are small at both ends of the copy, where only one side works.
    fn send(&mut self) -> Result<bool> {
        let (total, segment_bytes) = (self.dma.extent.bytes(), self.job.segment_bytes());
        let (segment, offset) = (self.sent / segment_bytes, self.sent % segment_bytes);
        let piece = self.sent.min((total - self.sent) / 2).max(SMALLEST_PIECE);
        let end = total.min(self.sent + piece.next_multiple_of(self.job.block_bytes()).min(segment_bytes - offset));
        let ready = if self.dma.direction == Upload { self.copied } else { self.placed() };
        if self.sent == total || end > ready {
            return Ok(false);
        }
        // SAFETY: the piece lies within one segment, and the extent within the live place.
        let fence = unsafe { self.dma.send(self.sent..end, &mut self.chunks[segment - self.released], offset) }?;
        self.in_flight.push_back((fence, end));
        if self.sent == 0 {
            // A download's threads wake while its first piece is on its way.
            self.job.wake();
        }
        self.sent = end;
        Ok(true)
    }

    /// Notes the oldest command's end, if it has come.
    fn land(&mut self) -> Result<bool> {
        let upload = self.dma.direction == Upload;
        // An upload asks only to get its chunks back.
        let needless = upload && self.placed() == self.dma.extent.bytes();
        match self.in_flight.front() {
            Some((fence, end)) if !needless && fence.reached()? => self.landed = *end,
            _ => return Ok(false),
        }
        self.in_flight.pop_front();
        if !upload {
            // SAFETY: what has landed has its chunks.
            unsafe { self.job.open(self.landed) };
        }
        Ok(true)
    }
}
