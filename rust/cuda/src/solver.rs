//! Factorizations by cuSOLVER, for arrays.

use std::ptr::null_mut;
use std::sync::Arc;

use ferrogpu_device::backend::RawQueue;
use ferrogpu_device::libraries::{Element, Factorization, Routine, Solver};
use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::CudaBackend;
use crate::libraries::{Cusolver, SolverHandle, SolverParams};
use crate::math::data_type;

const LOWER: i32 = 0;
const NOT_TRANSPOSED: i32 = 0;

pub(crate) struct DenseSolver {
    backend: Arc<CudaBackend>,
    library: &'static Cusolver,
    /// The handle and its parameters. It has scratch memory of its own, so it is locked until a job's work is done.
    handles: Mutex<[usize; 2]>,
}

/// One job, while the handles are locked and their context is current.
struct Call<'a> {
    library: &'static Cusolver,
    handle: SolverHandle,
    params: SolverParams,
    job: &'a Factorization,
    /// The values of `cudaDataType` for the elements and for their parts.
    types: [i32; 2],
    element: Element,
}

/// A work area starts with the library's `info`, in 8 bytes, and then has a pivot or a reflection's factor for each column.
/// The library's own part follows at this offset.
fn head_bytes(job: &Factorization) -> usize {
    (16 + 16 * job.rows.min(job.columns) as usize).next_multiple_of(256)
}

impl DenseSolver {
    pub fn new(backend: Arc<CudaBackend>, library: &'static Cusolver) -> Result<Self> {
        let (_current, mut handle, mut params) = (backend.enter()?, null_mut(), null_mut());
        // SAFETY: the context is current, and each call writes one handle.
        unsafe {
            library.cusolverDnCreate(&mut handle).check().map_err(|error| backend.explain_library_failure(error))?;
            library
                .cusolverDnCreateParams(&mut params)
                .check()
                .inspect_err(|_| _ = library.cusolverDnDestroy(handle))?;
        }
        Ok(Self { backend: backend.clone(), library, handles: Mutex::new([handle as usize, params as usize]) })
    }

    fn call<'a>(&self, [handle, params]: [usize; 2], job: &'a Factorization, element: Element) -> Call<'a> {
        let is_double = matches!(element, Element::Double | Element::ComplexDouble);
        let types = [element, if is_double { Element::Double } else { Element::Float }].map(data_type);
        Call { library: self.library, handle: handle as _, params: params as _, job, types, element }
    }
}

impl Solver for DenseSolver {
    fn work_bytes(&self, job: &Factorization, element: Element) -> Result<Option<usize>> {
        // The routines that make Q count in 32 bits.
        if job.routine == Routine::Qr && job.lengths().iter().any(|&length| length > i32::MAX.into()) {
            return Ok(None);
        }
        let (_current, handles) = (self.backend.enter()?, self.handles.lock());
        match self.call(*handles, job, element).sizes() {
            Err(error) if error.is_out_of_memory() => Err(error),
            // An older library lacks some routines, and each refuses some sizes.
            sizes => Ok(sizes.ok().map(|[device_bytes, _]| head_bytes(job) + device_bytes)),
        }
    }

    unsafe fn factor(
        &self,
        queue: RawQueue,
        job: &Factorization,
        element: Element,
        operands: [u64; 3],
        work: u64,
    ) -> Result<i8> {
        let (driver, handles, stream) = (self.backend.enter_to_queue()?, self.handles.lock(), queue.0 as _);
        let (call, [a, b, ..]) = (self.call(*handles, job, element), operands);
        let [device_bytes, host_bytes] = call.sizes()?;
        let (mut host, scratch) = (vec![0_u128; host_bytes.div_ceil(16)], work + head_bytes(job) as u64);
        let mut head = vec![0_i64; 2 + if job.routine == Routine::Solve { job.rows as usize } else { 0 }];
        // SAFETY: the handle is ours and locked, and its context is current. The caller vouches for the queue and the sizes of
        // the device's memory. The host's has the size that the library asked for, and outlives the wait.
        unsafe {
            let mut queue_all = || {
                self.library.cusolverDnSetStream(call.handle, stream).check()?;
                call.factor(operands, work, (scratch, device_bytes), (host.as_mut_ptr().cast(), host_bytes))?;
                if job.routine == Routine::Qr && job.extra > 0 {
                    let bytes = (job.rows * job.rows.min(job.columns)) as usize * call.element_bytes();
                    driver.cuMemcpyDtoDAsync(b, a, bytes, stream).check()?;
                    call.form_q(b, work, (scratch, device_bytes))?;
                }
                driver.cuMemcpyDtoHAsync(head.as_mut_ptr().cast(), work, size_of_val(&head[..]), stream).check()
            };
            let queued = queue_all().map_err(|error| self.backend.explain_library_failure(error));
            queued.and(driver.cuStreamSynchronize(stream).check())?;
        }
        let swaps = head[2..].iter().zip(1..).filter(|&(&pivot, row)| pivot != row).count();
        match head[0] as i32 {
            0 => Ok(if swaps % 2 == 0 { 1 } else { -1 }),
            1.. => Ok(0),
            info => Err(Error::state(format!("cuSOLVER refused argument {} for {job:?}", -info))),
        }
    }
}

/// The same function for each type of element.
macro_rules! for_element {
    ($call:ident, [$float:ident, $double:ident, $complex:ident, $complex_double:ident], $($argument:expr),*) => {
        match $call.element {
            Element::Double => $call.library.$double($call.handle, $($argument),*),
            Element::ComplexFloat => $call.library.$complex($call.handle, $($argument),*),
            Element::ComplexDouble => $call.library.$complex_double($call.handle, $($argument),*),
            _ => $call.library.$float($call.handle, $($argument),*),
        }
    };
}

impl Call<'_> {
    fn element_bytes(&self) -> usize {
        match self.element {
            Element::ComplexDouble => 16,
            Element::Double | Element::ComplexFloat => 8,
            _ => 4,
        }
    }

    /// The rows and the columns of Q, and the number of its reflections.
    fn q_sizes(&self) -> [i32; 3] {
        [self.job.rows, self.job.extra, self.job.rows.min(self.job.columns)].map(|size| size as i32)
    }

    /// The bytes that the library needs on the device and on the host.
    #[rustfmt::skip]
    fn sizes(&self) -> Result<[usize; 2]> {
        let (&Self { library, handle, params, job, types: [data, real], .. }, jobz) = (self, (self.job.extra > 0).into());
        let (m, n, mut sizes, mut for_q) = (job.rows, job.columns, [0; 2], 0);
        let [device, host] = &mut sizes;
        // SAFETY: the handle is locked and its context is current. These calls read no matrix, and write only the sizes.
        unsafe {
            match job.routine {
                Routine::Solve => library.cusolverDnXgetrf_bufferSize(handle, params, m, n, data, 0, m, data, device, host),
                Routine::Cholesky => library.cusolverDnXpotrf_bufferSize(handle, params, LOWER, n, data, 0, m, data, device, host),
                Routine::Qr => library.cusolverDnXgeqrf_bufferSize(handle, params, m, n, data, 0, m, data, 0, data, device, host),
                Routine::Eigh => library.cusolverDnXsyevd_bufferSize(
                    handle, params, jobz, LOWER, n, data, 0, m, real, 0, data, device, host,
                ),
                Routine::Svd => return Err(Error::unsupported("cuSOLVER is not asked for an SVD")),
            }.check()?;
            if job.routine == Routine::Qr && job.extra > 0 {
                let [m, n, k] = self.q_sizes();
                for_element!(
                    self,
                    [cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize, cusolverDnCungqr_bufferSize, cusolverDnZungqr_bufferSize],
                    m, n, k, 0, m, 0, &mut for_q
                ).check()?;
            }
        }
        let for_q = usize::try_from(for_q).map_err(|_| Error::unsupported("cuSOLVER's work area for Q is too large"))?;
        Ok([sizes[0].max(for_q * self.element_bytes()), sizes[1]])
    }

    /// # Safety
    /// The handle must have a live stream, and all memory must have the job's sizes until the work is done.
    #[rustfmt::skip]
    unsafe fn factor(
        &self,
        [a, b, values]: [u64; 3],
        info: u64,
        (device, device_bytes): (u64, usize),
        (host, host_bytes): (*mut std::ffi::c_void, usize),
    ) -> Result<()> {
        let (&Self { library, handle, params, job, types: [data, real], .. }, jobz) = (self, (self.job.extra > 0).into());
        let (m, n, pivots) = (job.rows, job.columns, info + 16);
        // SAFETY: the caller vouches for the stream and the memory.
        unsafe {
            match job.routine {
                Routine::Solve => library.cusolverDnXgetrf(
                    handle, params, m, n, data, a, m, pivots, data, device, device_bytes, host, host_bytes, info,
                ),
                Routine::Cholesky => library.cusolverDnXpotrf(
                    handle, params, LOWER, n, data, a, m, data, device, device_bytes, host, host_bytes, info,
                ),
                Routine::Qr => library.cusolverDnXgeqrf(
                    handle, params, m, n, data, a, m, data, pivots, data, device, device_bytes, host, host_bytes, info,
                ),
                Routine::Eigh => library.cusolverDnXsyevd(
                    handle, params, jobz, LOWER, n, data, a, m, real, values, data, device, device_bytes, host, host_bytes, info,
                ),
                Routine::Svd => return Err(Error::unsupported("cuSOLVER is not asked for an SVD")),
            }.check()?;
            if job.routine == Routine::Solve && job.extra > 0 {
                // Its own `info` only ever blames an argument, as its status does too, and must not replace that of the factors.
                library.cusolverDnXgetrs(handle, params, NOT_TRANSPOSED, n, job.extra, data, a, m, pivots, data, b, m, info + 8).check()?;
            }
        }
        Ok(())
    }

    /// Turns the reflections in the first columns of `q` into Q.
    ///
    /// # Safety
    /// As for [`Self::factor`], which must have left their factors in the work area.
    unsafe fn form_q(&self, q: u64, info: u64, (device, device_bytes): (u64, usize)) -> Result<()> {
        let ([m, n, k], room) =
            (self.q_sizes(), i32::try_from(device_bytes / self.element_bytes()).unwrap_or(i32::MAX));
        // SAFETY: the caller vouches for the stream and the memory.
        #[rustfmt::skip]
        let status = unsafe {
            for_element!(self, [cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr], m, n, k, q, m, info + 16, device, room, info)
        };
        status.check()
    }
}

impl Drop for DenseSolver {
    fn drop(&mut self) {
        // A context that was reset has taken the handle with it.
        if let Ok(_current) = self.backend.enter() {
            let [handle, params] = *self.handles.get_mut();
            // SAFETY: nothing else has the handles, and all their work is done.
            _ = unsafe {
                (self.library.cusolverDnDestroyParams(params as _), self.library.cusolverDnDestroy(handle as _))
            };
        }
    }
}
