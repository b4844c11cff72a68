//! Loaded modules.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use ferrogpu_compile::{Language, Signature, Source};
use ferrogpu_device::runtime::{Built, Function, Kind, Owned};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use crate::references::ReferenceState;
use crate::usage::{Access, Usage};
use crate::{Gpu, Memory};

pub struct Program {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) module: Owned,
    signatures: Vec<Signature>,
    /// One for each signature, made when it is first asked for.
    functions: Vec<OnceLock<Box<dyn Function>>>,
    /// Whether the source was portable, which reads all texels as floats.
    pub(crate) portable: bool,
    /// Held during each launch that may use one, which so never sees half a binding.
    pub(crate) references: Mutex<Vec<ReferenceState>>,
    /// Whether some reference was known to the driver alone, so that any kernel may use it.
    pub(crate) has_discovered: AtomicBool,
    /// Stands for all of the module's variables, once one has been asked for.
    pub(crate) globals: Usage,
    has_globals: AtomicBool,
    log: String,
}

impl Program {
    pub fn compile(gpu: &Arc<Gpu>, source: &Source, waiter: &Waiter) -> Result<Self> {
        Self::before_loading(gpu, waiter)?;
        let mut program = Self::of(gpu, gpu.runtime.build(source)?);
        program.portable = source.language == Language::Portable;
        Ok(program)
    }

    /// Loads PTX, a cubin or a fatbin.
    pub fn load(gpu: &Arc<Gpu>, image: &[u8], waiter: &Waiter) -> Result<Self> {
        let modules = gpu.modules()?;
        Self::before_loading(gpu, waiter)?;
        Ok(Self::of(gpu, modules.load_image(image)?))
    }

    /// A `CUmodule` that other code owns.
    ///
    /// # Safety
    /// It must belong to this context, and outlive this object and the work queued from it.
    pub unsafe fn borrowed(gpu: &Arc<Gpu>, module: u64) -> Result<Self> {
        // SAFETY: the caller vouches for the module.
        let kernels = unsafe { gpu.borrowing()?.signatures(module) }?;
        Ok(Self::of(
            gpu,
            Built { module: Kind::Unowned.of(module), kernels, references: Vec::new(), log: String::new() },
        ))
    }

    /// CUDA's loader waits for running kernels, and that can't be interrupted.
    fn before_loading(gpu: &Gpu, waiter: &Waiter) -> Result<()> {
        if gpu.modules().is_ok() { gpu.retirement.drain(&gpu.retirement.lines, waiter) } else { Ok(()) }
    }

    fn of(gpu: &Arc<Gpu>, built: Built) -> Self {
        Self {
            gpu: gpu.clone(),
            module: gpu.own(built.module),
            functions: built.kernels.iter().map(|_| OnceLock::new()).collect(),
            signatures: built.kernels,
            portable: false,
            has_discovered: AtomicBool::new(false),
            references: Mutex::new(built.references.into_iter().map(ReferenceState::new).collect()),
            globals: Usage::default(),
            has_globals: AtomicBool::new(false),
            log: built.log,
        }
    }

    pub fn log(&self) -> &str {
        &self.log
    }

    pub fn raw(&self) -> u64 {
        self.module.raw().value
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.signatures.iter().map(|signature| signature.name.clone()).collect()
    }

    /// The index of a kernel, which is then ready to launch.
    pub fn find(&self, name: &str) -> Result<usize> {
        let index = ferrogpu_compile::find_kernel(&self.signatures, name)?;
        self.kernel(index).map(|_| index)
    }

    #[inline]
    pub fn kernel(&self, index: usize) -> Result<(&Signature, &dyn Function)> {
        let signature =
            self.signatures.get(index).ok_or_else(|| Error::argument(format!("there is no kernel {index}")))?;
        let function = match self.functions[index].get() {
            Some(function) => function,
            None => {
                // SAFETY: the module is ours, and outlives its kernels.
                let function = unsafe { self.gpu.runtime.clone().function(self.module.raw(), signature) }?;
                self.functions[index].get_or_init(|| function)
            }
        };
        Ok((signature, &**function))
    }

    pub fn global(self: &Arc<Self>, name: &str) -> Result<Memory> {
        // SAFETY: the module is ours.
        let (address, bytes) = unsafe { self.gpu.modules()?.global(self.raw(), name) }?;
        if !self.has_globals.swap(true, SeqCst) {
            self.globals.written_by(self.gpu.lines.pending());
        }
        Ok(Memory::global(self, address, bytes))
    }

    /// What any launch does to the module's variables, as far as that needs tracking.
    #[inline]
    pub(crate) fn access(&self) -> Option<Access<'_>> {
        self.has_globals.load(SeqCst).then(|| self.globals.whole(true))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.gpu.retirement.retire((std::mem::take(&mut self.functions), self.module.take()));
    }
}
