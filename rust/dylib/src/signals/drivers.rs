//! Tells a driver's code from that of the JVM, a profiler or the application.

use std::ffi::{CStr, c_void};

/// The libraries that are stopped from installing handlers, by the start of their file names.
pub const COMPILERS: &[&str] = &["libpocl", "libLLVM", "libclang", "libnvrtc.", "libintelocl", "libcommon_clang"];

/// Parts of drivers that export none of [`ENTRY_POINTS`].
const PARTS: &[&str] =
    &["libamd_comgr", "libigc", "libigdfcl", "libopencl-clang", "liboclgrind", "libnvidia-", "pipe_"];

/// A library that defines one of these is an OpenCL driver, AMD's runtime, or LLVM under another name.
const ENTRY_POINTS: [&CStr; 5] =
    [c"clGetExtensionFunctionAddress", c"clIcdGetPlatformIDsKHR", c"hipInit", c"hsa_init", c"LLVMContextCreate"];

/// The loaded library that holds an address.
pub struct Owner(libc::Dl_info);

impl Owner {
    pub fn of(address: usize) -> Option<Self> {
        // SAFETY: zeros are a valid `Dl_info`, and `dladdr` only compares the address.
        unsafe {
            let mut place: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address as *const c_void, &mut place) != 0 && !place.dli_fname.is_null())
                .then_some(Self(place))
        }
    }

    /// A library that handles a signal stays loaded, and with it this name.
    pub fn path(&self) -> &CStr {
        // SAFETY: `dladdr` gave a C string of the linker's, which isn't null.
        unsafe { CStr::from_ptr(self.0.dli_fname) }
    }

    /// The address of a symbol that this library defines itself, and not one of its dependencies.
    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: with RTLD_NOLOAD no code runs, and the reference that it adds is the one released.
        let address = unsafe {
            let library = libc::dlopen(self.0.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if library.is_null() {
                return None;
            }
            let address = libc::dlsym(library, name.as_ptr());
            libc::dlclose(library);
            address as usize
        };
        (Self::of(address)?.0.dli_fbase == self.0.dli_fbase).then_some(address)
    }

    pub fn is_driver(&self) -> bool {
        is_named(self.path(), COMPILERS)
            || is_named(self.path(), PARTS)
            || ENTRY_POINTS.iter().any(|name| self.symbol(name).is_some())
    }
}

/// Whether the file name of `path` starts with one of `prefixes`.
pub fn is_named(path: &CStr, prefixes: &[&str]) -> bool {
    let file = path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    prefixes.iter().any(|prefix| file.starts_with(prefix.as_bytes()))
}
