//! PoCL puts the private variables of all of a group's items on one thread's stack, and doesn't check that they fit.

use cl3::types::cl_device_id;
use ferrogpu_compile::Signature;
use ferrogpu_device::{Error, Result};
use opencl3::device::Device;

/// What is safe to take of a thread that ferrogpu didn't size, such as one of Java's.
const SMALL_STACK: u64 = 512 << 10;

/// The most items that a group of this kernel may have, as far as the stack is concerned.
pub fn largest_group(device: cl_device_id, kernel: &Signature) -> Result<usize> {
    if kernel.stack_bytes == 0 {
        return Ok(usize::MAX);
    }
    let name = Device::new(device).name().unwrap_or_default();
    let has_workers = !["basic", "cpu-minimal", "cpu-tbb", "tbb"].iter().any(|driver| name.starts_with(driver));
    // The other half is for spilled registers and the values that cross barriers.
    let room = default_stack().filter(|_| has_workers).unwrap_or(SMALL_STACK) / 2;
    match room / kernel.stack_bytes {
        0 => Err(Error::unsupported(format!(
            "the kernel {} needs {} bytes of private memory for each item, and this device has {room} for a whole \
             group. Keep large arrays in device memory",
            kernel.name, kernel.stack_bytes
        ))),
        items => Ok(1 << items.ilog2().min(30)),
    }
}

/// The stack of a thread that is started without a size, as PoCL's workers are.
fn default_stack() -> Option<u64> {
    #[cfg(unix)]
    // SAFETY: the attributes are initialised before they are read, and destroyed once.
    unsafe {
        let (mut attributes, mut size) = (std::mem::zeroed(), 0);
        if libc::pthread_attr_init(&mut attributes) == 0 {
            libc::pthread_attr_getstacksize(&attributes, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
        }
        (size > 0).then_some(size as u64)
    }
    #[cfg(not(unix))]
    None
}
