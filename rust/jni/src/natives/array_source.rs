//! Where arrays come from. Each new one belongs to `gpu`, which may be a scope.

#![expect(clippy::too_many_arguments, reason = "each is a parameter of the Java method")]

use ferrogpu_array::{Arrays, Device, Distribution, Draw, Formula, Hardware};
use ferrogpu_device::Result;
use ferrogpu_device::wait::Waiter;
use ferrogpu_devices::{Api, DeviceKind};
use ferrogpu_engine::{Memory, Stream};

use crate::arrays::{self, Caller, find, keep};
use crate::convert::Object;
use crate::env::Env;
use crate::formats::{ArrayDistribution, ArrayTarget, CopySides};
use crate::handles::{Handle, Held};
use crate::waits::Resume;

/// What the arrays of one Gpu share.
pub fn open(stream: Held<Stream>, device_id: String, target: i32) -> Result<Handle> {
    let target = ArrayTarget::from_code(target.into())?;
    let (is_itself, is_minimal) = (target == ArrayTarget::ThisDevice, target == ArrayTarget::MinimalGpu);
    let device = ferrogpu_devices::find(&device_id)?;
    // CUDA gives all that an OpenCL driver may lack.
    let opencl = (device.api == Api::OpenCl).then(|| ferrogpu_opencl::guarantees::of(device.index)).flatten();
    let hardware = Hardware {
        name: format!("{device_id} ({})", device.name),
        is_cuda: device.api == Api::Cuda,
        is_cpu: device.kind == DeviceKind::Cpu && is_itself,
        has_double: device.fp64,
        has_64_bit_atomics: !is_minimal && opencl.is_none_or(|it| it.atomics_of_64_bits),
        has_forward_progress: !is_minimal && opencl.is_none_or(|it| it.forward_progress),
        compute_units: device.compute_units,
        largest_group: device.max_group_size,
        local_bytes: device.max_local_memory,
        memory_bytes: device.total_memory,
    };
    stream.adopt(Device::new(stream.value.clone(), hardware, is_itself))
}

/// Fails unless the arrays of a device can work on a stream.
pub fn check_stream(device: Held<Device>, stream: Held<Stream>) -> Result<()> {
    Arrays::new(&device, &Waiter::PATIENT).on(&stream).map(drop)
}

pub fn compiled_kernels(device: Held<Device>) -> usize {
    device.compiled_kernels()
}

pub fn random(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    device: Held<Device>,
    dtype: i32,
    settings: Vec<i64>,
    shape: Vec<i64>,
    resume: Resume,
) -> Result<i64> {
    let draw = crate::formats::ArrayDraw::from_words(&settings)?;
    let distribution = match draw.distribution {
        ArrayDistribution::Uniform => Distribution::Uniform,
        ArrayDistribution::Normal => Distribution::Normal,
        ArrayDistribution::Integers => Distribution::Integers(draw.low, draw.high),
    };
    let streams_in_round = draw.streams_in_round.try_into().ok();
    let key = Draw { seed: draw.seed as u64, stream: draw.stream as u64, streams_in_round };
    caller.create(env, resume, gpu, &device, |arrays| arrays.random(distribution, key, arrays::dtype(dtype)?, &shape))
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn upload(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    device: Held<Device>,
    dtype: i32,
    shape: Vec<i64>,
    sides: Vec<i64>,
    host: Object,
    resume: Resume,
) -> Result<i64> {
    let (sides, dtype) = (CopySides::from_words(&sides)?, arrays::dtype(dtype)?);
    // SAFETY: the words describe this object.
    unsafe {
        sides.with_host(env, host, |from| {
            caller.create(env, resume, gpu, &device, |arrays| arrays.upload(from, dtype, &shape))
        })
    }
}

pub fn wrap(
    gpu: Handle,
    device: Held<Device>,
    dtype: i32,
    shape: Vec<i64>,
    memory: Held<Memory>,
    offset: usize,
    bytes: usize,
) -> Result<i64> {
    keep(
        gpu,
        Arrays::new(&device, &Waiter::PATIENT).wrap(
            memory.value,
            offset..offset + bytes,
            arrays::dtype(dtype)?,
            &shape,
        )?,
    )
}

/// Memory that Java fills in parts, and then hands to `filled`.
pub fn reserve(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    device: Held<Device>,
    dtype: i32,
    length: i64,
    resume: Resume,
) -> Result<Handle> {
    gpu.adopt(caller.run(env, resume, &device, |arrays| arrays.reserve(arrays::dtype(dtype)?, length))?)
}

pub fn filled(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    device: Held<Device>,
    memory: Held<Memory>,
    dtype: i32,
    shape: Vec<i64>,
    is_column_major: bool,
    resume: Resume,
) -> Result<i64> {
    caller.create(env, resume, gpu, &device, |arrays| {
        arrays.of_reserved(memory.value, arrays::dtype(dtype)?, &shape, is_column_major)
    })
}

/// A copy of an array of the same device, which may belong to another scope.
pub fn copy(env: &Env, gpu: Handle, caller: Caller, device: Held<Device>, id: i64, resume: Resume) -> Result<i64> {
    let array = find(id)?;
    // An operation that gives its operand back gets a copy of it.
    keep(gpu, caller.run(env, resume, &device, |arrays| arrays.call_for_one(&[&array], |it| Ok(it[0].clone())))?)
}

/// A negative `dtype` stands for the expression's own type.
pub fn formula(expression: String, parameters: Vec<String>, dtype: i32) -> Result<Handle> {
    let result = (dtype >= 0).then(|| arrays::dtype(dtype)).transpose()?;
    Ok(Handle::unowned(Formula::new(expression, parameters, result)?.into()))
}
