//! Accepts a `cl_device_id` that another library supplies.

use ferrogpu_device::{Error, Result};

use crate::platforms;
use crate::properties::Object;

/// Deeper than any device can be partitioned.
const DEEPEST_PARTITION: usize = 64;

/// The listed device that `handle` is, or is a part of.
pub fn root_of(handle: usize) -> Result<&'static Object> {
    let mut ancestor = handle;
    for _ in 0..DEEPEST_PARTITION {
        if let Some((_, root)) = platforms::devices().find(|(_, root)| root.handle() == ancestor) {
            return Ok(root);
        }
        // The loader jumps through an object's first word, which a sub-device shares with its root.
        let Some(dispatch) = first_word(ancestor) else { break };
        if platforms::devices().all(|(_, root)| first_word(root.handle()) != Some(dispatch)) {
            break;
        }
        // SAFETY: its first word shows it to be an object of a listed driver.
        ancestor = unsafe { Object::parent_of(ancestor) };
    }
    Err(Error::argument(format!("{handle:#x} is not the cl_device_id of an OpenCL device on this machine")))
}

/// The device or sub-device `handle`, for use while its owner keeps it alive.
pub fn device(handle: usize) -> Result<Object> {
    let root = root_of(handle)?;
    // SAFETY: it descends from a listed device.
    Ok(if root.handle() == handle { root.clone() } else { unsafe { Object::device(handle) } })
}

/// Reads through a pipe, since the kernel reports a bad address where a load would crash.
#[cfg(unix)]
fn first_word(address: usize) -> Option<[u8; size_of::<usize>()]> {
    use std::io::Read;
    use std::os::fd::AsRawFd;

    let mut word = [0; size_of::<usize>()];
    let (mut reader, writer) = std::io::pipe().ok()?;
    // SAFETY: the kernel checks the address, and only reads from it.
    unsafe { libc::write(writer.as_raw_fd(), address as *const _, word.len()) };
    drop(writer);
    reader.read_exact(&mut word).ok().map(|()| word)
}

/// Without a safe way to look, only root devices are accepted.
#[cfg(not(unix))]
fn first_word(_: usize) -> Option<usize> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use cl3::device::{CL_DEVICE_PARTITION_EQUALLY, create_sub_devices};
    use ferrogpu_device::properties::Described;
    use ferrogpu_properties::opencl_device::{MAX_COMPUTE_UNITS, PARTITION_MAX_SUB_DEVICES};

    use super::*;

    #[test]
    fn a_sub_device_is_described_and_a_platform_is_refused() {
        let Some((platform, root)) = platforms::devices().find(|(_, root)| root.number(&PARTITION_MAX_SUB_DEVICES) > 1)
        else {
            return eprintln!("skipped: no OpenCL device can be partitioned");
        };
        let parts = create_sub_devices(root.handle() as _, &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap();
        let part = parts[0] as usize;
        assert_eq!(root_of(part).unwrap().handle(), root.handle());
        assert_eq!(device(part).unwrap().number(&MAX_COMPUTE_UNITS), 1);
        assert!(device(platform.handle()).is_err());
    }
}
