//! Matrix products by cuBLAS and Fourier transforms by cuFFT, for arrays. It also starts their [`DenseSolver`].

use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};

use ferrogpu_device::backend::RawQueue;
use ferrogpu_device::libraries::{
    Element, Fourier, FourierKind, FourierPlan, MathLibraries, Multiplier, Product, Solver, may_hide_shortage,
};
use ferrogpu_device::runtime::Runtime;
use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::libraries::{Cublas, Cufft, Cusolver, cublas, cufft, cusolver};
use crate::solver::DenseSolver;
use crate::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
use crate::{CudaBackend, graphs};

/// Each plan holds a little device memory. Destroying one stops the device, so that is done seldom, and for all.
const MOST_PLANS: usize = 256;
const DISALLOW_REDUCED_PRECISION_REDUCTION: i32 = 16;

pub(crate) struct CudaMath {
    backend: Arc<CudaBackend>,
    make_room: fn(),
    /// Looked for once, since finding none costs a search of the disk.
    cublas: OnceLock<Option<&'static Cublas>>,
    cufft: OnceLock<Option<&'static Cufft>>,
    cusolver: OnceLock<Option<&'static Cusolver>>,
    blas: Mutex<Option<Arc<Blas>>>,
    solver: Mutex<Option<Arc<DenseSolver>>>,
    plans: Mutex<HashMap<Fourier, Option<Arc<Plan>>>>,
}

/// Both kinds of handle keep their stream as a setting, so each is locked from setting it until the work is queued.
struct Blas {
    backend: Arc<CudaBackend>,
    library: &'static Cublas,
    /// Whether the card has bfloat16 and TF32, which came together.
    has_short_floats: bool,
    /// With the stream that it was last given.
    handle: Mutex<(usize, Option<usize>)>,
}

struct Plan {
    backend: Arc<CudaBackend>,
    library: &'static Cufft,
    handle: Mutex<i32>,
    work_bytes: usize,
}

impl CudaBackend {
    /// A library loads a kernel when it first needs it. If that doesn't fit, it only says that the launch failed.
    #[cold]
    pub(crate) fn explain_library_failure(&self, error: Error) -> Error {
        match error.as_driver().filter(|failure| may_hide_shortage(&failure.name) && self.is_nearly_full()) {
            Some(failure) => {
                Error::out_of_memory(failure.call, format!("it gave {} on a device that is nearly full", failure.name))
            }
            None => error,
        }
    }
}

impl CudaMath {
    pub fn new(backend: Arc<CudaBackend>, make_room: fn()) -> Self {
        let (cublas, cufft, cusolver, blas, solver, plans) = Default::default();
        Self { backend, make_room, cublas, cufft, cusolver, blas, solver, plans }
    }

    fn plan(&self, library: &'static Cufft, fourier: &Fourier) -> Result<Plan> {
        let kind = match fourier.kind {
            FourierKind::Complex => 0x29,
            FourierKind::RealToComplex => 0x2a,
            FourierKind::ComplexToReal => 0x2c,
        } | if fourier.is_double { 0x40 } else { 0 };
        let (_current, mut handle, mut lengths) = (self.backend.enter()?, 0, fourier.lengths.clone());
        // SAFETY: the context is current, the lengths are as many as the rank, and null embeddings mean no gaps.
        unsafe {
            library.cufftCreate(&mut handle).check()?;
            let mut plan = Plan { backend: self.backend.clone(), library, handle: Mutex::new(handle), work_bytes: 0 };
            library.cufftSetAutoAllocation(handle, 0).check()?;
            let (rank, lengths, work) = (lengths.len() as i32, lengths.as_mut_ptr(), &mut plan.work_bytes);
            library
                .cufftMakePlanMany64(
                    handle,
                    rank,
                    lengths,
                    null_mut(),
                    1,
                    0,
                    null_mut(),
                    1,
                    0,
                    kind,
                    fourier.batch,
                    work,
                )
                .check()?;
            Ok(plan)
        }
    }
}

impl MathLibraries for CudaMath {
    fn multiplier(&self) -> Result<Option<Arc<dyn Multiplier>>> {
        let Some(library) = *self.cublas.get_or_init(|| cublas().ok()) else { return Ok(None) };
        let mut blas = self.blas.lock();
        if blas.is_none() {
            (self.make_room)();
            let has_short_floats = self.backend.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? >= 8;
            let (_current, mut handle) = (self.backend.enter()?, null_mut());
            // SAFETY: the context is current, and the call writes one handle.
            match unsafe { library.cublasCreate(&mut handle) }.check() {
                Err(error) if error.is_out_of_memory() => return Err(error),
                // An installed cuBLAS may be too new for the driver, or too old for the card.
                Err(_) => return Ok(None),
                Ok(()) => {}
            }
            let created = Blas {
                backend: self.backend.clone(),
                library,
                has_short_floats,
                handle: Mutex::new((handle as usize, None)),
            };
            // Where cuBLAS splits the depth of a float16 product, it would otherwise add the parts in float16.
            // SAFETY: the handle is live, and no other thread knows it yet.
            unsafe { library.cublasSetMathMode(handle, DISALLOW_REDUCED_PRECISION_REDUCTION) }.check()?;
            *blas = Some(Arc::new(created));
        }
        Ok(blas.clone().map(|blas| blas as _))
    }

    fn solver(&self) -> Result<Option<Arc<dyn Solver>>> {
        let Some(library) = *self.cusolver.get_or_init(|| cusolver().ok()) else { return Ok(None) };
        let mut solver = self.solver.lock();
        if solver.is_none() {
            (self.make_room)();
            *solver = match DenseSolver::new(self.backend.clone(), library) {
                Err(error) if error.is_out_of_memory() => return Err(error),
                // An installed cuSOLVER may be too new for the driver, or too old for the card.
                created => created.ok().map(Arc::new),
            };
        }
        Ok(solver.clone().map(|solver| solver as _))
    }

    fn plan_fourier(&self, fourier: &Fourier) -> Result<Option<Arc<dyn FourierPlan>>> {
        let Some(library) = *self.cufft.get_or_init(|| cufft().ok()) else { return Ok(None) };
        let mut plans = self.plans.lock();
        if !plans.contains_key(fourier) {
            (self.make_room)();
            let plan = match self.plan(library, fourier) {
                Err(error) if error.is_out_of_memory() => return Err(error),
                // This refusal isn't remembered, since the plan may succeed once there is room.
                Err(_) if self.backend.is_nearly_full() => return Ok(None),
                // It refuses some sizes, such as very large ones with large prime factors.
                plan => plan.ok().map(Arc::new),
            };
            if plans.len() >= MOST_PLANS {
                plans.clear();
            }
            plans.insert(fourier.clone(), plan);
        }
        Ok(plans[fourier].clone().map(|plan| plan as _))
    }
}

/// The element's value of `cudaDataType`.
pub(crate) fn data_type(element: Element) -> i32 {
    match element {
        Element::Float => 0,
        Element::Double => 1,
        Element::Half => 2,
        Element::ComplexFloat => 4,
        Element::ComplexDouble => 5,
        Element::BrainFloat => 14,
    }
}

impl Multiplier for Blas {
    fn takes(&self, element: Element) -> bool {
        self.has_short_floats || !matches!(element, Element::BrainFloat)
    }

    unsafe fn multiply(&self, queue: RawQueue, product: &Product) -> Result<()> {
        const COMPUTE_FLOAT: i32 = 68;
        const COMPUTE_DOUBLE: i32 = 70;
        const COMPUTE_TF32: i32 = 77;
        const DEFAULT_ALGORITHM: i32 = -1;
        let data = data_type(product.element);
        let compute = match product.element {
            Element::Double | Element::ComplexDouble => COMPUTE_DOUBLE,
            Element::Float | Element::ComplexFloat if product.allows_tf32 && self.has_short_floats => COMPUTE_TF32,
            _ => COMPUTE_FLOAT,
        };
        // A real factor is the first half of a complex one, and zero has the same bits in every type.
        let (one_float, one_double, zero) = ([1_f32, 0.0], [1_f64, 0.0], [0_f64; 2]);
        let one = if compute != COMPUTE_DOUBLE { one_float.as_ptr().cast() } else { one_double.as_ptr().cast() };
        let (_current, mut locked) = (self.backend.enter_to_queue()?, self.handle.lock());
        let (handle, &Product { batch, rows, depth, columns, ref left, ref right, result, .. }) =
            (locked.0 as _, product);
        // SAFETY: the handle is ours and locked, its context is current, and the matrices lie in live memory.
        unsafe {
            if let Some((address, bytes)) = graphs::workspace_of_capture() {
                // The handle's own workspace may be in use on another stream when the graph runs. The next call that
                // isn't captured sets the stream again, which brings the handle's own workspace back.
                locked.1 = None;
                self.library.cublasSetStream(handle, queue.0 as _).check()?;
                self.library.cublasSetWorkspace(handle, address as _, bytes).check()?;
            } else if locked.1 != Some(queue.0) {
                self.library.cublasSetStream(handle, queue.0 as _).check()?;
                locked.1 = Some(queue.0);
            }
            // cuBLAS is column-major, so it sees each matrix transposed, and is asked for the transposed product.
            #[rustfmt::skip]
            let status = self.library.cublasGemmStridedBatchedEx(
                handle, right.transposed.into(), left.transposed.into(), columns, rows, depth, one,
                right.address as _, data, right.pitch, right.batch_stride,
                left.address as _, data, left.pitch, left.batch_stride,
                zero.as_ptr().cast(), result as _, data, columns, rows * columns, batch, compute, DEFAULT_ALGORITHM,
            );
            status.check().map_err(|error| self.backend.explain_library_failure(error))
        }
    }
}

impl FourierPlan for Plan {
    fn work_bytes(&self) -> usize {
        self.work_bytes
    }

    unsafe fn run(&self, queue: RawQueue, [input, output, work]: [u64; 3], is_inverse: bool) -> Result<()> {
        let (_current, handle) = (self.backend.enter_to_queue()?, self.handle.lock());
        // SAFETY: the plan is ours and locked, its context is current, and the addresses have its sizes.
        unsafe {
            self.library.cufftSetStream(*handle, queue.0 as _).check()?;
            if self.work_bytes > 0 {
                self.library.cufftSetWorkArea(*handle, work as _).check()?;
            }
            let status = self.library.cufftXtExec(*handle, input as _, output as _, if is_inverse { 1 } else { -1 });
            status.check().map_err(|error| self.backend.explain_library_failure(error))
        }
    }
}

impl Drop for Blas {
    fn drop(&mut self) {
        // A context that was reset has taken the handle with it.
        if let Ok(_current) = self.backend.enter() {
            // SAFETY: nothing else has the handle, and the library waits for its queued work.
            _ = unsafe { self.library.cublasDestroy(self.handle.get_mut().0 as _) };
        }
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        if let Ok(_current) = self.backend.enter() {
            // SAFETY: nothing else has the plan, and freeing its tables waits for its queued work.
            _ = unsafe { self.library.cufftDestroy(*self.handle.get_mut()) };
        }
    }
}
