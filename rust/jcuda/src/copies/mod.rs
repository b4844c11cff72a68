//! The driver's own copy calls, on Java memory. They run in whatever context is current, and keep the plain call's
//! order, result codes and behaviour during stream capture.
//!
//! A copy between Java memory and the device is [`staged`] where that is sure to be the same to the program. Any other
//! is the plain call, on a [`bounce`] buffer in place of each Java array. So an array has been read or written when a
//! call returns, and a stream that is capturing refuses it.

mod bounce;
mod contexts;
mod shape;
mod staged;
mod traits;

use std::ffi::c_void;
use std::ptr::null_mut;

use ferrogpu_cuda::sys::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUstream};
use ferrogpu_cuda::{Driver, Status, status};
use ferrogpu_device::backend::{Extent, Place};
use ferrogpu_transfer::Direction;
use shape::{Rows, Shape};
pub use staged::expect_callbacks;
pub use traits::{Traits, attributes};

use crate::outcome::{Failure, Outcome, driver};
use crate::pointers::{Destination, Hosts, Memory, Source};

/// Which of the driver's functions a flat copy stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
    /// The addresses tell.
    Inferred,
}

/// `cuMemcpyHtoD` and its kin; with a stream, their asynchronous forms.
///
/// # Safety
/// The stream is live, and native memory that the driver doesn't know has `bytes` bytes.
#[inline]
pub unsafe fn flat(route: Route, to: Destination, from: Source, bytes: usize, stream: Option<CUstream>) -> Outcome {
    let (driver, extent, rows) = (driver()?, Extent::flat(bytes), Rows::flat(bytes));
    // SAFETY: `Copy` passes addresses that have `bytes` bytes, or that the driver checks itself.
    let plain = |to: *mut c_void, from: *mut c_void| unsafe {
        match (route, stream) {
            (Route::HostToDevice, None) => driver.cuMemcpyHtoD(to as _, from, bytes),
            (Route::HostToDevice, Some(stream)) => driver.cuMemcpyHtoDAsync(to as _, from, bytes, stream),
            (Route::DeviceToHost, None) => driver.cuMemcpyDtoH(to, from as _, bytes),
            (Route::DeviceToHost, Some(stream)) => driver.cuMemcpyDtoHAsync(to, from as _, bytes, stream),
            (Route::DeviceToDevice, None) => driver.cuMemcpyDtoD(to as _, from as _, bytes),
            (Route::DeviceToDevice, Some(stream)) => driver.cuMemcpyDtoDAsync(to as _, from as _, bytes, stream),
            (Route::Inferred, None) => driver.cuMemcpy(to as _, from as _, bytes),
            (Route::Inferred, Some(stream)) => driver.cuMemcpyAsync(to as _, from as _, bytes, stream),
        }
    };
    let place = |direction| match (direction, route) {
        (Direction::Upload, Route::HostToDevice | Route::Inferred) => shape::buffer(driver, to.address()?, rows),
        (Direction::Download, Route::DeviceToHost | Route::Inferred) => shape::buffer(driver, from.address()?, rows),
        _ => None,
    };
    let ends = Ends::checked(Some((to, Some(rows))), Some((from, Some(rows))), extent)?;
    // SAFETY: the stream is live, and the place lies within an allocation.
    unsafe { Copy { driver, ends, extent, stream, plain: &plain }.run(place) }
}

/// A flat copy between host memory and a CUDA array. `plain` makes the driver's call with the host's address.
///
/// # Safety
/// As for [`flat`].
pub unsafe fn with_array(
    direction: Direction,
    host: Memory,
    bytes: usize,
    stream: Option<CUstream>,
    plain: impl Fn(&Driver, *mut c_void) -> Status,
) -> Outcome {
    let (driver, extent) = (driver()?, Extent::flat(bytes));
    let (to, from) = direction.orient(None, Some((host, Some(Rows::flat(bytes)))));
    let plain = |to, from| plain(driver, direction.orient(to, from).1);
    // SAFETY: the stream is live.
    unsafe { Copy { driver, ends: Ends::checked(to, from, extent)?, extent, stream, plain: &plain }.run(|_| None) }
}

/// The driver's struct for a 2D or 3D copy.
pub trait Description {
    /// # Safety
    /// `this` is readable. Its enums may hold any integer.
    unsafe fn shape(this: *const Self) -> Shape;

    /// # Safety
    /// `this` is writable.
    unsafe fn set_hosts(this: *mut Self, to: *mut c_void, from: *mut c_void);
}

macro_rules! descriptions {
    ($($struct:ty => $shape:path),*) => {$(
        impl Description for $struct {
            unsafe fn shape(this: *const Self) -> Shape {
                // SAFETY: `this` is readable.
                unsafe { $shape(this) }
            }

            unsafe fn set_hosts(this: *mut Self, to: *mut c_void, from: *mut c_void) {
                // SAFETY: `this` is writable, and no reference to it is made.
                unsafe { ((*this).dstHost, (*this).srcHost) = (to, from) }
            }
        }
    )*};
}
descriptions!(CUDA_MEMCPY2D => Shape::of_2d, CUDA_MEMCPY3D => Shape::of_3d);

impl<'a, T: Description> Hosts<'a, T> {
    unsafe fn checked(&self) -> Outcome<(Shape, Ends<'a>)> {
        // SAFETY: the description is the call's own.
        let shape = unsafe { T::shape(self.description) };
        let end = |side: &shape::Side, memory| side.is_on_host().then(|| (memory, side.rows(shape.extent)));
        let ends = Ends::checked(end(&shape.to, self.to), end(&shape.from, self.from), shape.extent)?;
        Ok((shape, ends))
    }

    /// Runs a 2D or 3D copy, which is staged only `within_context`. `plain` makes the driver's call.
    ///
    /// # Safety
    /// The description is the call's own, its handles and the stream are live, and native memory that the driver
    /// doesn't know holds the rows.
    pub(crate) unsafe fn copy(
        self,
        within_context: bool,
        stream: Option<CUstream>,
        plain: impl Fn(&Driver, *const T) -> Status,
    ) -> Outcome {
        // SAFETY: the description is the call's own, and its handles are live.
        unsafe {
            let (driver, (shape, ends)) = (driver()?, self.checked()?);
            let plain = |to, from| {
                T::set_hosts(self.description, to, from);
                plain(driver, self.description)
            };
            Copy { driver, ends, extent: shape.extent, stream, plain: &plain }.run(|direction| {
                within_context.then(|| direction.orient(&shape.to, &shape.from).0.place(driver, shape.extent))?
            })
        }
    }

    /// The description for a copy that runs later, and so can't use a Java array.
    ///
    /// # Safety
    /// The description is the call's own.
    pub(crate) unsafe fn lasting(self) -> Outcome<*const T> {
        let address = |end: Option<Linear>| end.map_or(Ok(0), |end| end.memory.lasting_address());
        // SAFETY: the description is the call's own.
        unsafe {
            let (_, Ends { to, from }) = self.checked()?;
            T::set_hosts(self.description, address(to)? as _, address(from)? as _);
        }
        Ok(self.description)
    }
}

/// An end of a copy that is given as a pointer. Its rows fit its memory, as far as that has a known size.
#[derive(Clone, Copy)]
struct Linear<'a> {
    memory: Memory<'a>,
    rows: Rows,
}

/// Each is `None` if the driver's description names that end, as it does a CUDA array.
#[derive(Clone, Copy)]
struct Ends<'a> {
    to: Option<Linear<'a>>,
    from: Option<Linear<'a>>,
}

/// An end's memory and rows. The rows are `None` if their extent overflows.
type Unchecked<'a> = Option<(Memory<'a>, Option<Rows>)>;

impl<'a> Ends<'a> {
    #[inline]
    fn checked(to: Unchecked<'a>, from: Unchecked<'a>, extent: Extent) -> Outcome<Self> {
        let linear = |(memory, rows): (Memory<'a>, Option<Rows>)| -> Outcome<_> {
            let rows = if is_empty(extent) { Some(Rows::flat(0)) } else { rows };
            memory.check_range(rows.map_or(i64::MAX as usize, |rows| rows.end))?;
            Ok(Linear { memory, rows: rows.ok_or(Failure::Code(status::INVALID_VALUE))? })
        };
        to.map_or(Ok(()), |(memory, _)| memory.check_writable())?;
        Ok(Self { from: from.map(linear).transpose()?, to: to.map(linear).transpose()? })
    }
}

pub fn is_empty(extent: Extent) -> bool {
    extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0
}

struct Copy<'a> {
    driver: &'static Driver,
    ends: Ends<'a>,
    extent: Extent,
    stream: Option<CUstream>,
    /// Makes the driver's call, given the addresses of the destination and the source.
    plain: &'a dyn Fn(*mut c_void, *mut c_void) -> Status,
}

impl Copy<'_> {
    /// `place` finds the device's end, if the driver is sure to accept it.
    ///
    /// # Safety
    /// The stream is live, and the extent fits any place that is found.
    #[inline]
    unsafe fn run(&self, place: impl FnOnce(Direction) -> Option<Place>) -> Outcome {
        // SAFETY: the stream is live, and both ends hold the extent.
        unsafe { self.try_staged(place).unwrap_or_else(|| self.bounced()) }
    }

    /// The synchronous calls are ordered as the legacy default stream is.
    fn stream(&self) -> CUstream {
        self.stream.unwrap_or(null_mut())
    }

    /// `None` if the stream can't be used, as the default stream can't while a blocking stream is capturing.
    unsafe fn capturing(&self) -> Option<bool> {
        let mut state = 0;
        // SAFETY: the stream is live, and the call writes one integer.
        unsafe { self.driver.cuStreamIsCapturing(self.stream(), &mut state) }.is_ok().then_some(state != 0)
    }
}
