//! The plain call. It may wait, so it gets a copy of a Java array's rows and never the array.

use std::ffi::c_void;
use std::ptr::null_mut;

use ferrogpu_cuda::status;
use ferrogpu_cuda::sys::CUresult;
use ferrogpu_device::backend::Extent;
use ferrogpu_transfer::{Direction, layout};

use super::{Copy, Linear, is_empty};
use crate::outcome::{Outcome, check, require};

/// What the driver is given for one end.
struct StandIn<'a> {
    address: *mut c_void,
    /// A Java array, and the buffer at `address` that takes its place.
    bounced: Option<(Linear<'a>, Vec<u8>)>,
}

impl<'a> StandIn<'a> {
    fn of(end: Option<Linear<'a>>) -> Outcome<Self> {
        let Some(end) = end else { return Ok(Self { address: null_mut(), bounced: None }) };
        if let Some(address) = end.memory.address() {
            return Ok(Self { address: address as _, bounced: None });
        }
        // The gaps between rows are never touched, so they take no memory.
        let mut room = Vec::<u8>::new();
        require(room.try_reserve_exact(end.rows.end.max(1)).is_ok(), status::OUT_OF_MEMORY)?;
        Ok(Self { address: room.as_mut_ptr().cast(), bounced: Some((end, room)) })
    }

    /// Moves the rows alone, since another thread may be filling the gaps between them.
    fn exchange(&self, direction: Direction, extent: Extent) -> Outcome {
        if let Some((Linear { memory, rows }, _)) = &self.bounced
            && let Some(java) = memory.java
            && !is_empty(extent)
        {
            for run in layout::runs(extent, rows.pitch, 0..extent.bytes()) {
                let at = rows.offset + run.pitched;
                // SAFETY: the rows fit both the array and the buffer.
                unsafe {
                    java.exchange(direction, memory.offset as usize + at, self.address.add(at).cast(), run.bytes)
                }?;
            }
        }
        Ok(())
    }
}

impl Copy<'_> {
    /// # Safety
    /// The stream is live.
    pub(super) unsafe fn bounced(&self) -> Outcome {
        let (to, from) = (StandIn::of(self.ends.to)?, StandIn::of(self.ends.from)?);
        // A buffer ends with this call, so the copy must too.
        let must_end =
            self.stream.is_some() && !is_empty(self.extent) && (to.bounced.is_some() || from.bounced.is_some());
        // SAFETY: the stream is live.
        let captured = must_end && unsafe { self.capturing() } == Some(true);
        require(!captured, CUresult::CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED as i32)?;
        from.exchange(Direction::Upload, self.extent)?;
        check((self.plain)(to.address, from.address))?;
        if must_end {
            // SAFETY: the stream is live.
            check(unsafe { self.driver.cuStreamSynchronize(self.stream()) })?;
        }
        to.exchange(Direction::Download, self.extent)
    }
}
