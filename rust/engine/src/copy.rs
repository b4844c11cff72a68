//! Copies in stream order: to and from the host, and within the device.

use std::sync::Arc;

use ferrogpu_device::backend::{Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{HostMemory, HostSide, Queue};

use crate::line::{Backlog, Line};
use crate::usage::{Access, overlap};
use crate::{Memory, PinnedMemory, Region, Stream};

/// The host's side of a copy, without gaps, and the byte at which it starts.
pub enum Host<'a> {
    Pageable(&'a dyn HostMemory, usize),
    Pinned(Arc<PinnedMemory>, usize),
}

impl Host<'_> {
    /// Checks that there is room for `region`, and recognises views of pinned memory.
    fn checked(self, region: &Region) -> Result<Self> {
        let (size, offset) = match &self {
            Self::Pageable(memory, offset) => (memory.bytes(), *offset),
            Self::Pinned(memory, offset) => {
                region.gpu().check_owns(&memory.gpu, "pinned memory")?;
                (memory.bytes(), *offset)
            }
        };
        let bytes = region.bytes();
        if offset.checked_add(bytes).is_none_or(|end| end > size) {
            return Err(Error::argument(format!("{bytes} bytes at offset {offset} don't fit host memory of {size}")));
        }
        if let Self::Pageable(memory, _) = self
            && let Some(address) = memory.fixed_address()
            && let Some((pinned, offset)) = PinnedMemory::containing(region.gpu(), address as usize + offset, bytes)
        {
            return Ok(Self::Pinned(pinned, offset));
        }
        Ok(self)
    }
}

/// A line on which each of a transfer's commands counts as one access.
struct Ordered<'a>(&'a Arc<Line>, Access<'a>);

impl Queue for Ordered<'_> {
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()> {
        self.0.submit([self.1.clone()], work)
    }
}

/// Copies between a region and checked host memory. With pinned memory, it only queues the copy.
fn transfer(line: &Arc<Line>, region: &Region, host: &Host, upload: bool, waiter: &Waiter) -> Result<()> {
    let (gpu, extent, pitch) = (region.gpu(), region.extent, region.extent.packed());
    if region.bytes() == 0 {
        return Ok(());
    }
    line.pace(waiter)?;
    region.initialised(line, upload, waiter, || match *host {
        Host::Pageable(memory, offset) => {
            let (queue, host) = (Ordered(line, region.access(upload)), HostSide { memory, offset, pitch });
            // SAFETY: both sides have been checked, and the region's borrow keeps it alive.
            unsafe {
                if upload {
                    gpu.staging.upload(&queue, region.place, host, extent, waiter)
                } else {
                    gpu.staging.download(&queue, host, region.place, extent, waiter)
                }
            }
        }
        Host::Pinned(ref memory, offset) => {
            let host = Place::Host { address: memory.pages().address().wrapping_add(offset), pitch };
            let (to, from) = if upload { (region.place, host) } else { (host, region.place) };
            let pinned = Access { usage: &memory.usage, range: offset..offset + region.bytes(), write: !upload };
            // SAFETY: both sides have been checked, and neither is freed before queued work is done.
            line.submit([region.access(upload), pinned], |queue| unsafe { gpu.runtime.copy(queue, to, from, extent) })
        }
    })
}

impl Stream {
    fn check(&self, region: &Region) -> Result<()> {
        self.gpu.check_owns(region.gpu(), "memory or image")
    }

    /// Copies between `region` and `host`, and is done with `host` when it returns.
    pub fn transfer(&self, region: &Region, host: Host, upload: bool, waiter: &Waiter) -> Result<()> {
        self.check(region)?;
        let host = host.checked(region)?;
        transfer(&self.line, region, &host, upload, waiter)?;
        if matches!(host, Host::Pinned(..)) { self.line.end().wait(waiter) } else { Ok(()) }
    }

    /// Queues an upload without waiting for earlier work. Pageable memory has been read when this returns.
    pub fn start_upload(&self, to: &Region, from: Host, waiter: &Waiter) -> Result<()> {
        self.check(to)?;
        let from = from.checked(to)?;
        if matches!(from, Host::Pinned(..)) || self.line.end().reached()? && to.access(true).usage.is_idle()? {
            return transfer(&self.line, to, &from, true, waiter);
        }
        match Memory::pooled(&self.gpu, to.bytes(), true, waiter) {
            Ok(parked) => {
                let parked = Region::all_of(&parked)?;
                transfer(self.gpu.side_line(true)?, &parked, &from, true, waiter)?;
                self.copy(to, &parked, waiter)
            }
            Err(error) if error.is_out_of_memory() => transfer(&self.line, to, &from, true, waiter),
            Err(error) => Err(error),
        }
    }

    /// Queues a download. If `to` is pageable, it returns a snapshot to pass to [`Memory::finish_download`].
    pub fn start_download(&self, to: Host, from: &Region, waiter: &Waiter) -> Result<Option<Memory>> {
        self.check(from)?;
        let to = to.checked(from)?;
        if matches!(to, Host::Pageable(..)) {
            match Memory::new(&self.gpu, from.bytes(), waiter) {
                Ok(snapshot) => return self.copy(&Region::all_of(&snapshot)?, from, waiter).map(|()| Some(snapshot)),
                Err(error) if error.is_out_of_memory() => {}
                Err(error) => return Err(error),
            }
        }
        transfer(&self.line, from, &to, false, waiter).map(|()| None)
    }

    /// Queues a copy within the device. The regions may overlap.
    pub fn copy(&self, to: &Region, from: &Region, waiter: &Waiter) -> Result<()> {
        self.line.pace(waiter)?;
        self.copy_at_once(to, from, waiter)
    }

    /// As [`Stream::copy`], however much is pending.
    pub(crate) fn copy_at_once(&self, to: &Region, from: &Region, waiter: &Waiter) -> Result<()> {
        self.check(to)?;
        self.check(from)?;
        if to.bytes() != from.bytes() {
            return Err(Error::argument(format!("can't copy {} bytes over {}", from.bytes(), to.bytes())));
        }
        if to.bytes() == 0 {
            return Ok(());
        }
        let (write, read) = (to.access(true), from.access(false));
        let overlapping = std::ptr::eq(write.usage, read.usage) && overlap(&write.range, &read.range);
        let places = |extent| Some((to.shaped(extent)?, from.shaped(extent)?, extent));
        let Some((target, source, extent)) = places(to.extent).or_else(|| places(from.extent)).filter(|_| !overlapping)
        else {
            let between = Memory::new(&self.gpu, to.bytes(), waiter)?;
            let between = Region::all_of(&between)?;
            self.copy_at_once(&between, from, waiter)?;
            return self.copy_at_once(to, &between, waiter);
        };
        // SAFETY: both regions have been checked, and they don't overlap.
        let copy =
            || self.line.submit([write, read], |queue| unsafe { self.gpu.runtime.copy(queue, target, source, extent) });
        from.initialised(&self.line, false, waiter, || to.initialised(&self.line, true, waiter, copy))
    }

    /// The work that a copy between `region` and the host would have to wait for.
    pub fn backlog_before(&self, region: &Region, upload: bool) -> Result<Backlog> {
        self.check(region)?;
        self.line.submit([region.access(upload)], |_| Ok(()))?;
        Ok(Backlog(vec![self.line.end()]))
    }
}

impl Memory {
    /// Downloads a snapshot, on a line that no kernel holds up.
    pub fn finish_download(&self, to: Host, waiter: &Waiter) -> Result<()> {
        let (from, line) = (Region::all_of(self)?, self.gpu.side_line(false)?);
        let to = to.checked(&from)?;
        waiter.until(|| self.usage().is_idle())?;
        transfer(line, &from, &to, false, waiter)?;
        if matches!(to, Host::Pinned(..)) { line.end().wait(waiter) } else { Ok(()) }
    }
}
