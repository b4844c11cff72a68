//! Launching kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use cl3::device::{CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES};
use cl3::kernel::{
    CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE,
};
use cl3::types::{cl_kernel, cl_program};
use ferrogpu_compile::{Param, ParamKind, Signature};
use ferrogpu_device::backend::RawQueue;
use ferrogpu_device::runtime::{Footprint, Function, Limits, Packed, Shape};
use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::OpenClBackend;
use crate::call::{cl, cl_get, cl_new};

pub struct Kernel {
    backend: Arc<OpenClBackend>,
    kernel: usize,
    limits: Limits,
    /// Held from setting the arguments to queueing, since they are the kernel's own state.
    last: Mutex<Last>,
}

/// The arguments that the kernel holds, so that only changed ones are set again.
#[derive(Default)]
struct Last {
    arguments: Packed,
    releases: u64,
}

impl Kernel {
    /// # Safety
    /// `program` must be live and built.
    pub unsafe fn new(backend: Arc<OpenClBackend>, program: cl_program, signature: &Signature) -> Result<Self> {
        let name = CString::new(&*signature.symbol).map_err(|_| Error::argument("a kernel's name can't hold a NUL"))?;
        // SAFETY: the program is built, and the name is a C string.
        let kernel = unsafe { cl_new!(clCreateKernel(program, name.as_ptr())) }?;
        // SAFETY: the kernel is new, so it is live and no other thread has it.
        let limits = unsafe { check_typedefs(&backend, kernel, signature).and_then(|()| limits(&backend, kernel)) };
        let limits = limits.and_then(|limits| {
            let fitting = crate::build::stack::largest_group(backend.device(), signature)?;
            Ok(Limits { group_items: limits.group_items.min(fitting), ..limits })
        });
        // SAFETY: a kernel that is refused is not used again.
        let limits = limits.inspect_err(|_| _ = unsafe { cl!(clReleaseKernel(kernel)) })?;
        Ok(Self { backend, kernel: kernel as usize, limits, last: Mutex::default() })
    }
}

/// PoCL takes a typedef of a sampler or an image for a buffer, and crashes at the launch. Only a buffer may be null.
/// Oclgrind takes the address of such a sampler for its settings.
///
/// # Safety
/// `kernel` must be live, and no other thread may use it.
unsafe fn check_typedefs(backend: &OpenClBackend, kernel: cl_kernel, signature: &Signature) -> Result<()> {
    for (index, Param { kind, type_name, .. }) in (0..).zip(&signature.params) {
        let built_in = match kind {
            ParamKind::Sampler => type_name == "sampler_t",
            ParamKind::Image { .. } => type_name.starts_with("image") && type_name.ends_with("_t"),
            _ => true,
        };
        let is_mistaken = || match backend.pocl {
            // SAFETY: the kernel is live, and a null value is not read.
            Some(_) => unsafe { cl!(clSetKernelArg(kernel, index, size_of::<usize>(), null())) }.is_ok(),
            None => {
                let name = opencl3::device::Device::new(backend.device()).name();
                *kind == ParamKind::Sampler && name.is_ok_and(|name| name.starts_with("Oclgrind"))
            }
        };
        if !built_in && is_mistaken() {
            return Err(Error::unsupported(format!(
                "this driver can't pass argument {index} of {} through the typedef '{type_name}'; write the type itself",
                signature.name
            )));
        }
    }
    Ok(())
}

/// # Safety
/// `kernel` must be live.
unsafe fn limits(backend: &OpenClBackend, kernel: cl_kernel) -> Result<Limits> {
    let device = backend.device();
    // SAFETY: the kernel is live, and each type is its query's.
    let (required, own_local, group_items) = unsafe {
        (
            cl_get!([usize; 3], clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?,
            cl_get!(u64, clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE))?,
            cl_get!(usize, clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE))?,
        )
    };
    let all_local = backend.device_info::<u64>(CL_DEVICE_LOCAL_MEM_SIZE)?;
    if own_local > all_local {
        return Err(Error::unsupported(format!(
            "the kernel needs {own_local} bytes of local memory, and has {all_local}"
        )));
    }
    // A device may have more than three dimensions.
    let [x, y, z, ..] = backend.device_info::<[usize; 16]>(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
    Ok(Limits {
        // NVIDIA reports 256 for every kernel, and runs larger groups if it was compiled for them.
        group_items: group_items.max(required.iter().product()),
        group: [x, y, z],
        // OpenCL states no limit. These are CUDA's, which NVIDIA's driver has here too.
        groups: [i32::MAX as usize, 65535, 65535],
        required_group: (required != [0; 3]).then_some(required),
        local_bytes: (all_local - own_local) as usize,
        one_local_block: false,
        runs_alone: backend.kernels_run_alone(),
    })
}

impl Function for Kernel {
    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn footprint(&self) -> Result<Footprint> {
        let (kernel, device) = (self.kernel as _, self.backend.device());
        // SAFETY: the kernel lives as long as `self`.
        let private = unsafe { cl_get!(u64, clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE)) }?;
        // The kernel's own answer would include the arguments of its last launch.
        let all_local = self.backend.device_info::<u64>(CL_DEVICE_LOCAL_MEM_SIZE)?;
        Ok(Footprint {
            registers: None,
            local_bytes: all_local as usize - self.limits.local_bytes,
            private_bytes: private as usize,
        })
    }

    fn raw(&self) -> u64 {
        self.kernel as u64
    }

    unsafe fn launch(&self, queue: RawQueue, shape: &Shape, arguments: &Packed) -> Result<()> {
        let mut last = self.last.lock();
        let releases = self.backend.releases.load(SeqCst);
        let comparable = last.releases == releases && last.arguments.slots == arguments.slots;
        if !comparable || last.arguments.words != arguments.words {
            // A call that fails leaves a count that never comes, so that the next launch sets everything.
            last.releases = u64::MAX;
            for (index, &slot) in (0..).zip(&arguments.slots) {
                if !comparable || last.arguments.value(slot) != arguments.value(slot) {
                    let value = if slot.at.is_some() { arguments.value(slot).as_ptr().cast() } else { null() };
                    // SAFETY: the value has the slot's size, and the lock keeps other threads from the kernel.
                    unsafe { cl!(clSetKernelArg(self.kernel as _, index, slot.bytes as usize, value)) }?;
                }
            }
            last.arguments.words.clone_from(&arguments.words);
            last.arguments.slots.clone_from(&arguments.slots);
            last.releases = releases;
        }
        let items: [usize; 3] = std::array::from_fn(|axis| shape.groups[axis] * shape.group[axis]);
        let (queue, kernel, dimensions) = (queue.0 as _, self.kernel as _, shape.dimensions as u32);
        // SAFETY: the queue is live, the arguments match the kernel, and both lists have three sizes.
        unsafe {
            cl!(clEnqueueNDRangeKernel(
                queue,
                kernel,
                dimensions,
                null(),
                items.as_ptr(),
                shape.group.as_ptr(),
                0,
                null(),
                null_mut()
            ))
        }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: the kernel is ours, and the driver keeps it for launches that are still queued.
        _ = unsafe { cl!(clReleaseKernel(self.kernel as _)) };
    }
}
