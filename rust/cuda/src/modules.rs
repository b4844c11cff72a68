//! Loading modules, and finding what is in them.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::atomic::Ordering::Relaxed;

use ferrogpu_compile::cuda::CudaTarget;
use ferrogpu_compile::{CudaBinary, Signature};
use ferrogpu_device::capabilities::Modules;
use ferrogpu_device::runtime::{Built, Compiled, Kind, Runtime};
use ferrogpu_device::{Error, Result};
use sha2::{Digest, Sha256};

use crate::context::output;
use crate::sys::CUdevice_attribute::*;
use crate::sys::{CUfunction, CUjit_option, CUmodule};
use crate::{CudaBackend, Driver, Status, status};

/// The size of each of a kernel's parameters. Drivers before CUDA 12.4 can't tell.
///
/// # Safety
/// The kernel's module is loaded.
pub unsafe fn parameter_sizes(driver: &Driver, kernel: CUfunction) -> Result<Vec<usize>> {
    let mut sizes = Vec::new();
    loop {
        let mut size = 0;
        // SAFETY: the kernel is live, and the call writes two integers.
        match unsafe { driver.cuFuncGetParamInfo(kernel, sizes.len(), &mut 0, &mut size) } {
            past_the_last if past_the_last.code() == status::INVALID_VALUE => return Ok(sizes),
            status => status.check()?,
        }
        sizes.push(size);
    }
}

impl CudaBackend {
    pub(crate) fn target(&self) -> Result<CudaTarget> {
        let major = self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(CudaTarget { capability: (major as u32, minor as u32), driver: crate::driver()?.version()? as u32 })
    }

    pub(crate) fn loadable(&self, binary: CudaBinary) -> Compiled<'_> {
        // One image can have other names and warnings from another source.
        let digest =
            Sha256::new().chain_update(&binary.image).chain_update(format!("{:?}{}", binary.kernels, binary.log));
        Compiled::Image { digest: digest.finalize().into(), load: Box::new(move || self.load(binary)) }
    }

    fn load(&self, binary: CudaBinary) -> Result<Built> {
        let mut log = vec![0_u8; 16 << 10];
        let mut options =
            [CUjit_option::CU_JIT_ERROR_LOG_BUFFER as u32, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES as u32];
        let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
        let driver = self.enter()?;
        // SAFETY: the compiler front has checked that the image is whole, and the log has the room that it claims.
        let module = unsafe {
            output(|out| {
                driver.cuModuleLoadDataEx(
                    out,
                    binary.image.as_ptr().cast(),
                    2,
                    options.as_mut_ptr(),
                    values.as_mut_ptr(),
                )
            })
        }
        .map_err(|error| match CStr::from_bytes_until_nul(&log) {
            Ok(log) if !log.is_empty() && !error.is_out_of_memory() => {
                Error::compile(error.to_string(), log.to_string_lossy())
            }
            _ => error,
        })?;
        // A compressed fatbin hides both its kernels and whether they print.
        let opaque = binary.kernels.is_empty();
        self.prints.fetch_or(opaque || memchr::memmem::find(&binary.image, b"vprintf").is_some(), Relaxed);
        let has_state = !binary.references.is_empty() || ferrogpu_compile::may_have_variables(&binary.image);
        let module = Kind::Module.of(module as u64);
        let kernels = if opaque {
            // SAFETY: the module has just been loaded, and nothing else knows of it.
            unsafe { self.driver_signatures(module.value).inspect_err(|_| self.release(module)) }?
        } else {
            binary.kernels
        };
        Ok(Built { module, kernels, references: binary.references, log: binary.log, has_state })
    }

    /// The kernels of a module, as far as the driver can tell. One from before 12.4 tells nothing.
    ///
    /// # Safety
    /// `module` must be a loaded `CUmodule`.
    pub(crate) unsafe fn driver_signatures(&self, module: u64) -> Result<Vec<Signature>> {
        let (driver, module) = (self.enter()?, module as CUmodule);
        if driver.require("cuModuleEnumerateFunctions").is_err() {
            return Ok(Vec::new());
        }
        // SAFETY: the module is loaded, the list has the room that it claims, and names are C strings.
        unsafe {
            let count = output(|out| driver.cuModuleGetFunctionCount(out, module))?;
            let mut functions = vec![std::ptr::null_mut(); count as usize];
            if count > 0 {
                driver.cuModuleEnumerateFunctions(functions.as_mut_ptr(), count, module).check()?;
            }
            let describe = |function| {
                let symbol = CStr::from_ptr(output(|out| driver.cuFuncGetName(out, function))?);
                // An enumerated function may not be loaded yet; one that is looked up by name is.
                let function = output(|out| driver.cuModuleGetFunction(out, module, symbol.as_ptr()))?;
                Ok(Signature::untyped(&symbol.to_string_lossy(), parameter_sizes(&driver, function)?))
            };
            functions.into_iter().map(describe).collect()
        }
    }

    pub(crate) fn look_up(
        &self,
        what: &str,
        name: &str,
        call: impl FnOnce(&Driver, *const c_char) -> Status,
    ) -> Result<()> {
        let missing = || Error::argument(format!("the module has no {what} named {name:?}"));
        let name = CString::new(name).map_err(|_| missing())?;
        let status = call(&*self.enter()?, name.as_ptr());
        if status.code() == status::NOT_FOUND { Err(missing()) } else { status.check() }
    }
}

impl Modules for CudaBackend {
    fn inspect(&self, image: &[u8]) -> Result<Compiled<'_>> {
        Ok(self.loadable(ferrogpu_compile::inspect(image)?))
    }

    unsafe fn global(&self, module: u64, name: &str) -> Result<(u64, usize)> {
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the module is loaded, and the name is a C string.
        self.look_up("variable", name, |driver, name| unsafe {
            driver.cuModuleGetGlobal(&mut address, &mut bytes, module as _, name)
        })?;
        Ok((address, bytes))
    }
}
