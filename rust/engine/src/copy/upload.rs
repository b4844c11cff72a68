//! Uploads. One that is small enough is staged at once, and joins the stream behind whatever that holds.

use std::slice;
use std::sync::Arc;

use ferrogpu_device::Result;
use ferrogpu_device::backend::Completion;
use ferrogpu_device::wait::Waiter;
use ferrogpu_transfer::{self as transfer, Direction, HostSide, SMALL};

use super::large::Route;
use super::{Checked, DeviceCopy, Host, unless_short};
use crate::order::Reservation;
use crate::profile::Activity;
use crate::{Memory, Region, Stream};

impl Stream {
    /// Queues an upload without waiting for earlier work. Pageable memory has been read when this returns.
    pub fn start_upload(&self, to: &Region, from: Host, waiter: &Waiter) -> Result<()> {
        self.check(to)?;
        match from.checked(to)? {
            _ if to.bytes() == 0 => Ok(()),
            Checked::Pinned(memory, at) => self.queue_pinned(to, &memory, at, Direction::Upload, waiter).map(drop),
            Checked::Pageable(from) => self.upload(to, from, true, waiter),
        }
    }

    /// Unless it is `asynchronous`, an upload that can't be staged whole waits for earlier work.
    pub(super) fn upload(&self, to: &Region, from: HostSide, asynchronous: bool, waiter: &Waiter) -> Result<()> {
        let (staging, extent, access) = (&self.gpu.context.staging, to.extent, to.access(true));
        let (accesses, raw) = (slice::from_ref(&access), self.open.queue.raw());
        // SAFETY: both sides have been checked, and the region's borrow keeps it alive. The driver reads an inline upload
        // at once, and a chunk stays busy until its command is done.
        unsafe {
            if staging.inlines(to.place, extent) {
                return transfer::inline(from, extent, |copy| {
                    self.enqueue(accesses, waiter, |queue| self.gpu.transfer(queue, to.place, copy, extent, false))
                });
            }
            if to.bytes() <= SMALL
                && let Some(mut chunk) = staging.early_chunk(to.bytes(), raw)?
            {
                chunk.exchange(Direction::Upload, from, extent)?;
                return self.order().enqueue(&self.open, accesses, waiter, |commands| {
                    chunk.busy_until(commands.raw(), Arc::new(self.position(commands.number())));
                    self.gpu.transfer(commands.raw(), to.place, chunk.place(extent), extent, false)
                });
            }
            let mut command = self.order().begin(&self.open, accesses, asynchronous, waiter)?;
            if let Some(chunks) = staging.early_chunks(to.place, extent, raw)? {
                let route = Route::staying_on(self, &command, to.access(true));
                let upload = || staging.upload_early(&route, to.place, from, extent, chunks);
                self.gpu.timed_on_host(Activity::transfer(true, false, to.bytes()), upload)?;
                drop(route);
                command.finish();
                return Ok(());
            }
            let ready = match asynchronous {
                true => command.earlier_work(&self.open)?.reached()?,
                false => command.wait_unless_in_the_way(&self.open, waiter)?,
            };
            if !ready {
                if let Some(detour) = unless_short(Memory::idle(&self.gpu, to.bytes(), waiter))? {
                    return self.upload_through(&detour, command, to, from, waiter);
                }
                command.wait_for_earlier_work(&self.open, waiter)?;
            }
            Route::starting_on(self, &command, access).transfer(Direction::Upload, to, from, waiter)?;
            command.finish();
            Ok(())
        }
    }

    /// Uploads to memory that no earlier work uses, and queues a copy from there.
    fn upload_through(
        &self,
        detour: &Memory,
        command: Reservation,
        to: &Region,
        from: HostSide,
        waiter: &Waiter,
    ) -> Result<()> {
        let detour = Region::all_of(detour)?;
        let from = HostSide { pitch: detour.extent.packed(), ..from };
        // SAFETY: the detour has as many bytes as the region, which the host's side has room for.
        unsafe {
            Route::aside(self, &command, detour.access(true))?.transfer(Direction::Upload, &detour, from, waiter)
        }?;
        DeviceCopy::plan(to, &detour, waiter)?.submit(self, &command)?;
        command.finish();
        Ok(())
    }
}
