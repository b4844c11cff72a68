//! What all arrays on one device share: a stream, the compiled kernels, and how to size a launch.

use std::sync::Arc;

use ferrogpu_device::backend::RawQueue;
use ferrogpu_device::libraries::MathLibraries;
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::profile::Activity;
use ferrogpu_engine::{Access, Gpu, Program, Stream};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::launch::Recipe;
use crate::{Array, DType};

/// The facts that decide how kernels are shaped.
#[derive(Debug, Clone)]
pub struct Hardware {
    pub name: String,
    pub is_cuda: bool,
    /// A processor runs groups of one item, each of which loops over a long run of elements.
    pub is_cpu: bool,
    pub has_double: bool,
    pub compute_units: i64,
    pub largest_group: i64,
    pub memory_bytes: usize,
}

pub struct Device {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) stream: Arc<Stream>,
    pub(crate) hardware: Hardware,
    libraries: Option<Box<dyn MathLibraries>>,
    pub(crate) programs: Mutex<FxHashMap<Recipe, Arc<Program>>>,
}

/// The operations on the arrays of one device, for the length of one call.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub(crate) device: &'a Arc<Device>,
    pub(crate) waiter: &'a Waiter<'a>,
}

impl Device {
    /// Without `use_libraries`, the portable kernels also do what a vendor's library would.
    pub fn new(stream: Arc<Stream>, hardware: Hardware, use_libraries: bool) -> Self {
        let gpu = stream.gpu().clone();
        Self {
            libraries: gpu.math_libraries().filter(|_| use_libraries),
            gpu,
            stream,
            hardware,
            programs: Mutex::default(),
        }
    }

    pub fn compiled_kernels(&self) -> usize {
        self.programs.lock().len()
    }
}

impl Hardware {
    /// The items in a group, where `on_cuda` would be best. OpenCL drivers commonly stop at 256.
    pub(crate) fn group(&self, on_cuda: i64) -> i64 {
        match self {
            Self { is_cpu: true, .. } => 1,
            Self { is_cuda: true, .. } => on_cuda,
            _ => on_cuda.min(256).min(1 << self.largest_group.max(1).ilog2()),
        }
    }

    /// How many items a launch needs to keep the device busy, with a few rounds to even out their ends.
    pub(crate) fn saturation(&self) -> i64 {
        self.compute_units.max(1) * if self.is_cpu { 8 } else { 8192 }
    }

    /// The bytes that a kernel's main tile may take in local memory, which OpenCL promises only 32 KiB of.
    pub(crate) fn tile_bytes(&self) -> i64 {
        if self.is_cuda || self.is_cpu { 32 << 10 } else { 16 << 10 }
    }
}

impl<'a> Arrays<'a> {
    pub fn new(device: &'a Arc<Device>, waiter: &'a Waiter<'a>) -> Self {
        Self { device, waiter }
    }

    pub(crate) fn hardware(&self) -> &'a Hardware {
        &self.device.hardware
    }

    pub(crate) fn vendor(&self) -> Option<&'a dyn MathLibraries> {
        self.device.libraries.as_deref()
    }

    /// Queues a library's call in the engine's order, under a name for profiles.
    pub(crate) fn call_vendor(
        &self,
        name: &str,
        accesses: &[Access],
        call: impl FnOnce(RawQueue) -> Result<()>,
    ) -> Result<()> {
        let Device { gpu, stream, .. } = &**self.device;
        // SAFETY: the queue is the stream's, and is live within `enqueue`.
        stream
            .enqueue(accesses, self.waiter, |queue| unsafe { gpu.timed(queue, Activity::kernel(name), || call(queue)) })
    }

    /// What stands for NumPy's default float.
    pub fn widest_float(&self) -> DType {
        if self.hardware().has_double { DType::F64 } else { DType::F32 }
    }

    pub(crate) fn check_supports(&self, dtype: DType) -> Result<()> {
        if dtype.real() == DType::F64 && !self.hardware().has_double {
            let name = &self.hardware().name;
            return Err(Error::unsupported(format!("{name} has no {dtype}; convert the operands to float32 first")));
        }
        Ok(())
    }

    pub(crate) fn check_owns(&self, array: &Array) -> Result<()> {
        if Arc::ptr_eq(self.device, array.device()) {
            return Ok(());
        }
        let (own, other) = (&self.hardware().name, &array.device().hardware.name);
        Err(Error::argument(format!("one array is on {own}, and the other belongs to another Gpu, on {other}")))
    }
}
