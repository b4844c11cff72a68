//! The driver's own copy calls, staged. They run in whatever context is current, and keep the plain call's order,
//! result codes and behaviour during stream capture.

mod contexts;
mod shape;

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use contexts::Context;
use ferrogpu_cuda::sys::{CUdeviceptr, CUresult, CUstream};
use ferrogpu_cuda::{Driver, Status, driver, knows, status};
use ferrogpu_device::backend::{Extent, Fence, Place, RawQueue};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
pub use ferrogpu_transfer::endings::ending_context;
use ferrogpu_transfer::{Direction, HostMemory, HostSide, Queue, SMALL, layout};
use shape::Rows;
pub use shape::Shape;

/// What stands in for a call's host pointer.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub memory: &'a dyn HostMemory,
    pub offset: usize,
}

/// The device needs less time for an upload under this size than the plain call leaves it at its return.
const BRIEF: usize = 1 << 20;

static CALLBACKS: AtomicBool = AtomicBool::new(false);

/// Notes that queued work may now run host code, which could write what a later upload reads.
pub fn expect_callbacks() {
    CALLBACKS.store(true, Relaxed);
}

/// `cuMemcpyHtoD` or `cuMemcpyDtoH`; with a stream, their asynchronous forms. Returns the `CUresult`.
///
/// Memory that may move has been read or written when this returns, so a stream that is capturing refuses it.
///
/// # Safety
/// As for the driver's call.
pub unsafe fn copy(
    direction: Direction,
    host: Host,
    device: CUdeviceptr,
    bytes: usize,
    stream: Option<CUstream>,
) -> Result<i32> {
    let (driver, rows) = (driver()?, Rows::flat(bytes));
    // SAFETY: the caller vouches for the arguments, and `Call` for the host pointer.
    unsafe {
        let plain = |host: *mut c_void| match (direction, stream) {
            (Direction::Upload, None) => driver.cuMemcpyHtoD(device, host, bytes),
            (Direction::Upload, Some(stream)) => driver.cuMemcpyHtoDAsync(device, host, bytes, stream),
            (Direction::Download, None) => driver.cuMemcpyDtoH(host, device, bytes),
            (Direction::Download, Some(stream)) => driver.cuMemcpyDtoHAsync(host, device, bytes, stream),
        };
        let call = Call { driver, direction, host, rows, extent: Extent::flat(bytes), stream, plain: &plain };
        call.run(|| shape::buffer(driver, device, rows))
    }
}

/// As [`copy`], for the 2D and 3D calls.
///
/// `plain` makes the original call with the host pointer that it is given.
///
/// # Safety
/// As for the driver's call.
pub unsafe fn copy_shaped(
    direction: Direction,
    host: Host,
    shape: &Shape,
    stream: Option<CUstream>,
    plain: &dyn Fn(*mut c_void) -> Status,
) -> Result<i32> {
    let (driver, extent) = (driver()?, shape.extent);
    let (device, host_side) = direction.orient(&shape.to, &shape.from);
    let Some(rows) = host_side.rows(extent) else {
        return Ok(status::INVALID_VALUE);
    };
    // SAFETY: the caller vouches for the arguments.
    unsafe { Call { driver, direction, host, rows, extent, stream, plain }.run(|| device.place(driver, extent)) }
}

struct Call<'a> {
    driver: &'static Driver,
    direction: Direction,
    host: Host<'a>,
    rows: Rows,
    extent: Extent,
    stream: Option<CUstream>,
    plain: &'a dyn Fn(*mut c_void) -> Status,
}

impl Queue for Call<'_> {
    fn submit(&self, work: &mut dyn FnMut(RawQueue) -> Result<()>) -> Result<()> {
        work(self.queue())
    }

    fn raw(&self) -> RawQueue {
        self.queue()
    }
}

impl Call<'_> {
    /// The synchronous calls are ordered as the legacy default stream is.
    fn queue(&self) -> RawQueue {
        RawQueue(self.stream.map_or(0, |stream| stream as usize))
    }

    fn is_empty(&self) -> bool {
        self.extent.span(self.rows.pitch) == Some(0)
    }

    unsafe fn run(&self, place: impl FnOnce() -> Option<Place>) -> Result<i32> {
        let Host { memory, offset } = self.host;
        let fixed = memory.fixed_address().map(|address| address.wrapping_add(offset));
        if fixed.is_none() && !self.is_empty() && self.rows.end > memory.bytes().saturating_sub(offset) {
            let (end, room) = (self.rows.end, memory.bytes().saturating_sub(offset));
            return Err(Error::argument(format!("the copy reaches byte {end} of host memory that has {room}")));
        }
        // The driver does best with memory that it knows, and asking costs too much beside a small copy.
        let direct = |address: *mut u8| {
            address.is_null()
                || self.extent.bytes() <= SMALL
                || knows(self.driver, address.wrapping_add(self.rows.offset))
        };
        // SAFETY: the caller vouches for the stream and the place, and the host's side has been checked.
        unsafe {
            if self.rows.regular
                && !self.is_empty()
                && !fixed.is_some_and(direct)
                && self.capturing() == Some(false)
                && let Some(place) = place()
                && let Some(context) = self.context()
            {
                match self.staged(&context, place) {
                    Ok(()) => return Ok(0),
                    // Nothing could be pinned.
                    Err(error) if error.is_out_of_memory() => {}
                    Err(error) => return error.as_driver().map(|failure| failure.code).ok_or(error),
                }
            }
            fixed.map_or_else(|| self.bounced(), |address| Ok((self.plain)(address.cast()).code()))
        }
    }

    /// `None` if the stream can't be used, as the default stream can't while a blocking stream is capturing.
    unsafe fn capturing(&self) -> Option<bool> {
        let mut state = 0;
        // SAFETY: writes one integer.
        unsafe { self.driver.cuStreamIsCapturing(self.queue().0 as _, &mut state) }.is_ok().then_some(state != 0)
    }

    /// The current context, if the stream belongs to it.
    unsafe fn context(&self) -> Option<std::sync::Arc<Context>> {
        let (mut current, mut owner) = (null_mut(), null_mut());
        // SAFETY: each call writes one handle.
        unsafe {
            let usable = self.driver.cuCtxGetCurrent(&mut current).is_ok()
                && !current.is_null()
                && self
                    .stream
                    .is_none_or(|stream| self.driver.cuStreamGetCtx(stream, &mut owner).is_ok() && owner == current);
            usable.then(|| Context::of(current).ok())?
        }
    }

    unsafe fn staged(&self, context: &Context, place: Place) -> Result<()> {
        let Host { memory, offset } = self.host;
        let host = HostSide { memory, offset: offset + self.rows.offset, pitch: self.rows.pitch };
        // SAFETY: both sides have been checked.
        unsafe {
            let transfer =
                || context.staging.transfer(self.direction, self, place, host, self.extent, &Waiter::PATIENT);
            if self.direction == Direction::Download || self.stream.is_some() {
                return transfer();
            }
            // A synchronous upload returns once earlier work is done, with little of its own left.
            let fence = || Fence::new(context.backend(), self.queue(), false);
            let earlier = fence()?;
            if self.extent.bytes() < BRIEF && !CALLBACKS.load(Relaxed) {
                transfer()?;
                return earlier.wait(&Waiter::PATIENT);
            }
            earlier.wait(&Waiter::PATIENT)?;
            transfer()?;
            if self.extent.bytes() < BRIEF { Ok(()) } else { fence()?.wait(&Waiter::PATIENT) }
        }
    }

    /// Makes the plain call on a copy of the host's rows, since it may wait.
    unsafe fn bounced(&self) -> Result<i32> {
        // SAFETY: the rows fit both the host memory and the copy, which outlives the driver's use of it.
        unsafe {
            if self.is_empty() {
                return Ok((self.plain)([0u8].as_mut_ptr().cast()).code());
            }
            if self.stream.is_some() && self.capturing() == Some(true) {
                return Ok(CUresult::CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED as i32);
            }
            // The gaps between rows are never touched, so they take no memory.
            let mut room = Vec::<u8>::new();
            if room.try_reserve_exact(self.rows.end).is_err() {
                return Ok(status::OUT_OF_MEMORY);
            }
            let copy = room.as_mut_ptr();
            let exchange = || {
                layout::runs(self.extent, self.rows.pitch, 0..self.extent.bytes()).try_for_each(|run| {
                    let at = self.rows.offset + run.pitched;
                    self.host.memory.exchange(self.direction, self.host.offset + at, copy.add(at), run.bytes)
                })
            };
            if self.direction == Direction::Upload {
                exchange()?;
            }
            let status = match ((self.plain)(copy.cast()), self.stream) {
                (status, Some(stream)) if status.is_ok() => self.driver.cuStreamSynchronize(stream),
                (status, _) => status,
            };
            if self.direction == Direction::Download && status.is_ok() {
                exchange()?;
            }
            Ok(status.code())
        }
    }
}
