//! Copies that take one command and one thread.

use ferrogpu_device::Result;
use ferrogpu_device::backend::Place;
use ferrogpu_device::wait::Waiter;

use crate::Direction;
use crate::host::Task;
use crate::link::Link;
use crate::pool::Size;

/// An upload that travels within its command, and so needs neither a chunk nor a fence.
///
/// # Safety
/// The back end must inline such an upload; and the extent must fit the link's live place and the host memory.
pub unsafe fn inline(link: Link, task: Task) -> Result<()> {
    let mut copy = Vec::<u8>::with_capacity(link.extent.bytes());
    let (address, extent) = (copy.as_mut_ptr(), link.extent);
    let from = Place::Host { address, pitch: extent.packed() };
    // SAFETY: the caller vouches for the sides, and the driver reads the copy at once.
    unsafe {
        task.copy(0..extent.bytes(), address)?;
        link.submit(|queue| link.pool.backend.copy(queue, link.place, from, extent))
    }
}

/// # Safety
/// The link's place must be live, and the extent must fit it, the host memory and a small chunk.
pub unsafe fn through_a_chunk(link: Link, task: Task, waiter: &Waiter) -> Result<()> {
    let mut leased = None;
    let mut chunk = loop {
        if let Some(chunk) = leased {
            break chunk;
        }
        waiter.until(|| {
            leased = link.lease(Size::Small, true)?;
            Ok(leased.is_some())
        })?;
    };
    let range = 0..link.extent.bytes();
    // SAFETY: the caller vouches for the sides, and the chunk is this transfer's alone.
    unsafe {
        if link.direction == Direction::Upload {
            task.copy(range.clone(), chunk.address())?;
            return link.send(range, &mut chunk, 0).map(drop);
        }
        link.send(range.clone(), &mut chunk, 0)?.wait(waiter)?;
        chunk.set_busy(None);
        task.copy(range, chunk.address())
    }
}
