//! A copy through the transfer engine, which waits for all that the plain call would.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_cuda::knows;
use ferrogpu_cuda::sys::CUctx_flags;
use ferrogpu_device::Result;
use ferrogpu_device::backend::{Fence, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_transfer::{Direction, HostSide, Queue, SMALL};

use super::contexts::Context;
use super::{Copy, Linear, Traits, is_empty};
use crate::Outcome;

/// The device needs less time for an upload under this size than the plain call leaves it at its return.
const BRIEF: usize = 1 << 20;

static CALLBACKS: AtomicBool = AtomicBool::new(false);

/// Notes that queued work may now run host code, which could write what a later upload reads.
pub fn expect_callbacks() {
    CALLBACKS.store(true, Relaxed);
}

impl Queue for Copy<'_> {
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()> {
        work(self.raw())
    }

    fn raw(&self) -> RawQueue {
        RawQueue(self.stream() as usize)
    }
}

impl Copy<'_> {
    /// `None` if the copy is left to the plain call.
    ///
    /// # Safety
    /// The stream is live, and the extent fits any place that is found.
    #[inline]
    pub(super) unsafe fn try_staged(&self, place: impl FnOnce(Direction) -> Option<Place>) -> Option<Outcome> {
        let in_java = |end: &Linear| end.memory.java.is_some();
        let (direction, Linear { memory, rows }) = match (self.ends.to.filter(in_java), self.ends.from.filter(in_java))
        {
            (None, Some(host)) => (Direction::Upload, host),
            (Some(host), None) => (Direction::Download, host),
            _ => return None,
        };
        // The driver does best with memory that it knows, and asking costs too much beside a small copy.
        let direct =
            |address: u64| self.extent.bytes() <= SMALL || knows(self.driver, (address + rows.offset as u64) as _);
        if !rows.regular || is_empty(self.extent) || memory.address().is_some_and(direct) {
            return None;
        }
        let host = HostSide { memory: memory.java?, offset: memory.offset as usize + rows.offset, pitch: rows.pitch };
        // SAFETY: the stream is live, and both ends hold the extent.
        unsafe {
            (self.capturing() == Some(false)).then_some(())?;
            let (place, context) = (place(direction)?, self.context()?);
            match self.transfer(&context, direction, place, host) {
                // Nothing could be pinned.
                Err(error) if error.is_out_of_memory() => None,
                result => Some(result.map_err(Into::into)),
            }
        }
    }

    /// The current context, if the stream belongs to it.
    unsafe fn context(&self) -> Option<Arc<Context>> {
        let (mut current, mut owner) = (null_mut(), null_mut());
        // SAFETY: the stream is live, and each call writes one handle.
        unsafe {
            let usable = self.driver.cuCtxGetCurrent(&mut current).is_ok()
                && !current.is_null()
                && self
                    .stream
                    .is_none_or(|stream| self.driver.cuStreamGetCtx(stream, &mut owner).is_ok() && owner == current);
            usable.then(|| Context::of(self.driver, current).ok())?
        }
    }

    unsafe fn transfer(&self, context: &Context, direction: Direction, place: Place, host: HostSide) -> Result<()> {
        // SAFETY: the stream and the place are live in the context, and both ends hold the extent.
        unsafe {
            let transfer = || context.staging.transfer(direction, self, place, host, self.extent, &Waiter::PATIENT);
            let fence = || Fence::new(context.backend(), self.raw(), false);
            if direction == Direction::Download {
                return transfer();
            }
            // A synchronous upload returns once earlier work is done, with little of its own left.
            let earlier = self.stream.is_none().then(fence).transpose()?;
            let brief = self.extent.bytes() < BRIEF;
            let earlier = match earlier {
                Some(earlier) if !brief || CALLBACKS.load(Relaxed) => earlier.wait(&Waiter::PATIENT).map(|()| None)?,
                earlier => earlier,
            };
            transfer()?;
            // Asking now costs no time, since the device is still on its way to the earlier fence.
            let must_arrive = (self.stream.is_none() && !brief) || self.arrival_is_promised(place);
            let last = if must_arrive { Some(fence()?) } else { earlier };
            last.map_or(Ok(()), |last| last.wait(&Waiter::PATIENT))
        }
    }

    /// Whether the plain upload has written `place` when it returns, and has not merely read its source.
    fn arrival_is_promised(&self, place: Place) -> bool {
        let synchronous = self.stream.is_none();
        if let Place::Buffer { buffer, offset, .. } = place {
            let Ok(traits) = Traits::of(self.driver, buffer.0 + offset as u64) else { return true };
            if traits.on_host() || synchronous && (traits.managed() || traits.has_sync_memops()) {
                return true;
            }
        }
        let mut flags = 0;
        // SAFETY: writes one integer.
        synchronous
            && (!unsafe { self.driver.cuCtxGetFlags(&mut flags) }.is_ok()
                || flags & CUctx_flags::CU_CTX_SYNC_MEMOPS as u32 != 0)
    }
}
