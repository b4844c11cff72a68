//! Staging for contexts that other code owns, and may end at any time.

use std::ptr::null_mut;
use std::sync::Arc;

use ferrogpu_cuda::sys::{CUcontext, CUpointer_attribute};
use ferrogpu_cuda::{CudaBackend, Driver, status};
use ferrogpu_device::Result;
use ferrogpu_device::backend::Backend;
use ferrogpu_transfer::{Staging, endings};
use parking_lot::RwLock;

pub struct Context {
    pub staging: Staging,
    /// Drivers before CUDA 12.0 have none.
    id: Option<u64>,
    canary: Canary,
    cuda: Arc<CudaBackend>,
}

static CONTEXTS: RwLock<Vec<Arc<Context>>> = RwLock::new(Vec::new());

impl Context {
    /// # Safety
    /// `raw` must be current on this thread.
    pub unsafe fn of(driver: &'static Driver, raw: CUcontext) -> Result<Arc<Self>> {
        let mut id = 0;
        // SAFETY: the context is current, and the call writes one integer.
        let id = unsafe { driver.cuCtxGetId(raw, &mut id) }.is_ok().then_some(id);
        // An id is quicker to check than the canary.
        let is_it =
            |known: &&Arc<Self>| known.cuda.raw() == raw && known.id == id && (id.is_some() || known.canary.lives());
        let find = |contexts: &[Arc<Self>]| contexts.iter().find(is_it).cloned();
        if let Some(context) = find(&CONTEXTS.read()) {
            return Ok(context);
        }
        endings::set_reaper(abandon_dead_contexts);
        abandon_dead_contexts();
        // SAFETY: the context is current now, and its id or canary is checked before each later use.
        let cuda = unsafe { CudaBackend::borrowed(raw) }?;
        let made =
            Arc::new(Self { id, canary: Canary::new(driver, &cuda)?, staging: Staging::new(cuda.clone()), cuda });
        let mut contexts = CONTEXTS.write();
        Ok(find(&contexts).unwrap_or_else(|| {
            contexts.push(made.clone());
            made
        }))
    }

    pub fn backend(&self) -> &Arc<dyn Backend> {
        self.staging.backend()
    }
}

/// Frees the staging of contexts that have ended, without a call on their stale handles.
fn abandon_dead_contexts() {
    let dead: Vec<_> = CONTEXTS.write().extract_if(.., |context| !context.canary.lives()).collect();
    dead.iter().for_each(|context| context.cuda.abandon());
}

/// Pinned memory that only its context's end frees. The handle of a context that is not current may be stale, and the
/// driver reuses addresses, but it never reuses an allocation's id.
struct Canary {
    driver: &'static Driver,
    address: u64,
    id: u64,
}

impl Canary {
    /// The driver packs smaller allocations into shared blocks, and then reports the first one's flags for all of them.
    const BYTES: usize = 2 << 20;

    fn new(driver: &'static Driver, cuda: &CudaBackend) -> Result<Self> {
        let mut address = null_mut();
        // SAFETY: writes one pointer.
        unsafe { cuda.enter()?.cuMemHostAlloc(&mut address, Self::BYTES, 0) }.check()?;
        let canary = Self { driver, address: address as u64, id: 0 };
        let (status, id) = canary.ask();
        status.check().map(|()| Self { id, ..canary })
    }

    fn ask(&self) -> (ferrogpu_cuda::Status, u64) {
        let (mut id, key) = (0u64, CUpointer_attribute::CU_POINTER_ATTRIBUTE_BUFFER_ID as u32);
        // SAFETY: writes one id, and only looks the address up.
        (unsafe { self.driver.cuPointerGetAttribute((&raw mut id).cast(), key, self.address) }, id)
    }

    /// True also if the driver can't say.
    fn lives(&self) -> bool {
        let (status, id) = self.ask();
        if status.is_ok() { id == self.id } else { status.code() != status::INVALID_VALUE }
    }
}
