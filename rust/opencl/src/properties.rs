//! Reads the properties of OpenCL platforms and devices, trusting no driver.

use std::ffi::c_void;
use std::ptr::null_mut;

use ferrogpu_device::properties::{Described, Value};
use ferrogpu_device::{Error, Result};
use ferrogpu_properties::opencl_device::{LUID_KHR, LUID_VALID_KHR, NODE_MASK_KHR};
use ferrogpu_properties::{Row, Table, opencl_device, opencl_platform};

use crate::platforms::{check, loader};

/// A property that claims to be longer than this is taken to be broken.
const LONGEST_VALUE: usize = 1 << 20;

/// A platform or a device.
#[derive(Clone, Debug)]
pub struct Object {
    handle: usize,
    is_platform: bool,
    version: (u32, u32),
    extensions: String,
}

impl Object {
    /// # Safety
    /// `handle` must be a `cl_platform_id`.
    pub unsafe fn platform(handle: usize) -> Self {
        Self::new(handle, true, &opencl_platform::VERSION, &opencl_platform::EXTENSIONS)
    }

    /// # Safety
    /// `handle` must be a `cl_device_id` that outlives the result.
    pub unsafe fn device(handle: usize) -> Self {
        Self::new(handle, false, &opencl_device::VERSION, &opencl_device::EXTENSIONS)
    }

    fn new(handle: usize, is_platform: bool, version: &Row, extensions: &Row) -> Self {
        let bare = Self::bare(handle, is_platform);
        Self {
            version: parse_version(&bare.text(version)).unwrap_or_default(),
            extensions: bare.text(extensions),
            ..bare
        }
    }

    fn bare(handle: usize, is_platform: bool) -> Self {
        Self { handle, is_platform, version: (0, 0), extensions: String::new() }
    }

    /// The device that `handle` is a part of, or zero. No other query is made.
    ///
    /// # Safety
    /// `handle` must be an object of an OpenCL driver.
    pub(crate) unsafe fn parent_of(handle: usize) -> usize {
        let row = opencl_device::PARENT_DEVICE;
        let parent = Self::bare(handle, false).bytes(row.id).and_then(|bytes| Value::decode(row.kind, &bytes));
        parent.map_or(0, |parent| parent.number() as usize)
    }

    pub fn handle(&self) -> usize {
        self.handle
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.split_whitespace().any(|extension| extension == name)
    }

    /// Vendors reuse numbers, so a query outside its extension could give another property.
    fn allows(&self, row: &Row) -> bool {
        row.since.map_or(row.extensions.is_empty(), |since| self.version >= since)
            || row.extensions.iter().any(|name| self.has_extension(name))
    }

    /// # Safety
    /// `value` is null or has `room` writable bytes, and `size` is null or writable.
    unsafe fn query(&self, id: u32, room: usize, value: *mut c_void, size: *mut usize) -> Result<()> {
        let api = loader()?;
        match self.is_platform {
            true => check("clGetPlatformInfo", api.clGetPlatformInfo(self.handle as _, id, room, value, size)),
            false => check("clGetDeviceInfo", api.clGetDeviceInfo(self.handle as _, id, room, value, size)),
        }
    }

    /// opencl3's own queries allocate whatever size a driver claims.
    fn bytes(&self, id: u32) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: only the size is written.
        unsafe { self.query(id, 0, null_mut(), &raw mut size) }?;
        if size > LONGEST_VALUE {
            return Err(Error::unavailable(format!("the driver claims that the value has {size} bytes")));
        }
        // Words keep the buffer aligned, and the spare one takes a terminator that wasn't counted.
        let mut words = vec![0_u64; size.div_ceil(8) + 1];
        if size > 0 {
            // SAFETY: the words hold more than `size` bytes.
            unsafe { self.query(id, size, words.as_mut_ptr().cast(), null_mut()) }?;
        }
        Ok(words.into_iter().flat_map(u64::to_ne_bytes).take(size).collect())
    }
}

impl Described for Object {
    fn table(&self) -> &'static Table {
        if self.is_platform { &opencl_platform::TABLE } else { &opencl_device::TABLE }
    }

    fn read(&self, row: &Row) -> Result<Value> {
        if !self.allows(row) {
            return Err(Error::unsupported(format!("needs {}", row.requirement().unwrap_or_default())));
        }
        // Without a valid LUID, NVIDIA's driver gives whatever its memory held.
        if [LUID_KHR.id, NODE_MASK_KHR.id].contains(&row.id) && !self.flag(&LUID_VALID_KHR) {
            return Err(Error::unsupported("needs a valid LUID"));
        }
        Value::decode(row.kind, &self.bytes(row.id)?)
    }
}

/// Reads "OpenCL <major>.<minor>", with or without more text after it.
pub fn parse_version(text: &str) -> Option<(u32, u32)> {
    let (major, rest) = text.trim_start().strip_prefix("OpenCL")?.trim_start().split_once('.')?;
    let minor = rest.split(|letter: char| !letter.is_ascii_digit()).next()?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::parse_version;

    #[test]
    fn versions_need_no_text_after_them() {
        assert_eq!(parse_version("OpenCL 1.2"), Some((1, 2)));
        assert_eq!(parse_version("OpenCL 2.0 v1.r16p0"), Some((2, 0)));
        assert_eq!(parse_version("OpenCL 3.0(beta)"), Some((3, 0)));
        for broken in ["", "OpenCL", "OpenCL 3", "OpenCL .", "OpenGL 1.2", "OpenCL 99999999999.0"] {
            assert_eq!(parse_version(broken), None, "{broken}");
        }
    }
}
