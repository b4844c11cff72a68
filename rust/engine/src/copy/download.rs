//! Downloads. One that is queued behind earlier work goes to a pinned chunk if it is small, and otherwise to a snapshot
//! on the device, so that later work can't change what arrives.

use std::slice;
use std::sync::Arc;
use std::time::Instant;

use ferrogpu_device::backend::{Completion, Extent};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{Direction, HostSide, Lease, SMALL};

use super::large::Route;
use super::{Checked, DeviceCopy, Host, unless_short};
use crate::queue::Position;
use crate::wait::{self, Backlog};
use crate::{Gpu, Memory, Region, Stream};

/// A download that has its place in the order. [`finish`](Self::finish) brings the bytes to pageable memory.
pub struct Download {
    held: Held,
    end: Position,
    bytes: usize,
    /// Declared last, so that the chunk is back before its context can end.
    gpu: Arc<Gpu>,
}

enum Held {
    /// The host's side is pinned, or has been written already.
    Nothing,
    Chunk(Lease),
    Snapshot(Memory),
}

impl Stream {
    /// Queues a download without waiting for earlier work, unless the device has no room for a snapshot.
    pub fn start_download(&self, to: Host, from: &Region, waiter: &Waiter) -> Result<Download> {
        self.check(from)?;
        let queued = match to.checked(from)? {
            _ if from.bytes() == 0 => None,
            Checked::Pinned(memory, offset) => {
                Some((Held::Nothing, self.queue_pinned(from, &memory, offset, Direction::Download, waiter)?))
            }
            Checked::Pageable(to) => self.queue_download(to, from, true, waiter)?,
        };
        let (held, end) = queued.unwrap_or_else(|| (Held::Nothing, self.open.queue.end()));
        Ok(Download { held, end, bytes: from.bytes(), gpu: self.gpu.clone() })
    }

    pub(super) fn download(&self, to: HostSide, from: &Region, waiter: &Waiter) -> Result<()> {
        let queued = waiter.once(|| {
            let download = |(held, end)| Arc::new(Download { held, end, bytes: from.bytes(), gpu: self.gpu.clone() });
            Ok(self.queue_download(to, from, false, waiter)?.map(download))
        });
        let Some(download) = queued? else { return Ok(()) };
        wait::for_any(&[&download.end], waiter)?;
        download.finish(Host::Pageable(to.memory, to.offset), &waiter.blocking())
    }

    /// Gives what holds the bytes once that command is done; `None` if they have reached the host already.
    fn queue_download(
        &self,
        to: HostSide,
        from: &Region,
        asynchronous: bool,
        waiter: &Waiter,
    ) -> Result<Option<(Held, Position)>> {
        let (access, extent) = (from.access(false), from.extent);
        let accesses = slice::from_ref(&access);
        if from.bytes() <= SMALL
            && let Some(mut chunk) = self.gpu.context.staging.early_chunk(from.bytes(), self.open.queue.raw())?
        {
            let (delay, queue) = (self.gpu.runtime.download_delay(), &self.open.queue);
            if !asynchronous && !delay.is_zero() && !queue.has_completed(queue.last_number()) {
                let start = Instant::now();
                while start.elapsed() < delay {
                    std::hint::spin_loop();
                }
            }
            let end = self.order().enqueue(&self.open, accesses, waiter, |commands| {
                let end = self.position(commands.number());
                commands.expect_wait();
                chunk.busy_until(commands.raw(), Arc::new(end.clone()));
                // SAFETY: the region has been checked and fits the chunk, which stays busy until the command is done.
                unsafe { self.gpu.transfer(commands.raw(), chunk.place(extent), from.place, extent, false) }
                    .map(|()| end)
            })?;
            return Ok(Some((Held::Chunk(chunk), end)));
        }
        let mut command = self.order().begin(&self.open, accesses, asynchronous, waiter)?;
        if asynchronous || !command.wait_unless_in_the_way(&self.open, waiter)? {
            if let Some(snapshot) = unless_short(Memory::uninitialized(&self.gpu, from.bytes(), waiter))? {
                let end = DeviceCopy::plan(&Region::all_of(&snapshot)?, from, waiter)?.submit(self, &command)?;
                end.queue.expect_wait(end.number);
                return Ok(Some((Held::Snapshot(snapshot), end)));
            }
            command.wait_for_earlier_work(&self.open, waiter)?;
        }
        // SAFETY: both sides have been checked.
        unsafe { Route::starting_on(self, &command, access).transfer(Direction::Download, from, to, waiter) }
            .map(|()| None)
    }
}

impl Download {
    /// What is left for the device to do before [`finish`](Self::finish) needs no wait.
    pub fn backlog(&self) -> Backlog {
        Backlog::of(vec![self.end.clone()])
    }

    /// Whether [`finish`](Self::finish) has anything to write.
    pub fn has_bytes(&self) -> bool {
        !matches!(self.held, Held::Nothing)
    }

    /// Waits for the device, and writes the bytes to the host's side that the download was started with.
    pub fn finish(&self, to: Host, waiter: &Waiter) -> Result<()> {
        if !self.end.known_reached() {
            wait::for_any(&[&self.end], waiter)?;
        }
        let extent = Extent::flat(self.bytes);
        let pageable = || match to {
            Host::Pageable(memory, offset) => {
                to.check_room(self.bytes).map(|()| HostSide { memory, offset, pitch: extent.packed() })
            }
            Host::Pinned(..) => Err(Error::argument("this download was started for pageable memory")),
        };
        match &self.held {
            Held::Nothing => Ok(()),
            // SAFETY: the bytes fit both sides, and the device is done with the chunk.
            Held::Chunk(chunk) => unsafe { chunk.exchange(Direction::Download, pageable()?, extent) },
            Held::Snapshot(snapshot) => {
                let (from, queue) = (Region::all_of(snapshot)?, self.gpu.context.copy_queue()?);
                let command = self.gpu.context.order.begin(&queue.open, &[from.access(false)], false, waiter)?;
                let route = Route::on_copy_queue(&self.gpu, queue, &command, from.access(false));
                // SAFETY: the snapshot has as many bytes as the host's side has room for.
                unsafe { route.transfer(Direction::Download, &from, pageable()?, waiter) }
            }
        }
    }
}
