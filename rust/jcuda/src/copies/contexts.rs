//! Staging for contexts that other code owns, and may end at any time.

use std::sync::Arc;

use ferrogpu_cuda::CudaBackend;
use ferrogpu_cuda::sys::CUcontext;
use ferrogpu_device::Result;
use ferrogpu_device::backend::Backend;
use ferrogpu_device::pinned::Pinned;
use ferrogpu_transfer::{Staging, endings};
use parking_lot::RwLock;

pub struct Context {
    pub staging: Staging,
    /// A page that stays locked for exactly as long as the context lives. Handles can't tell: the driver reuses them.
    canary: Pinned,
    cuda: Arc<CudaBackend>,
}

static CONTEXTS: RwLock<Vec<Arc<Context>>> = RwLock::new(Vec::new());

impl Context {
    /// # Safety
    /// `raw` must be current on this thread.
    pub unsafe fn of(raw: CUcontext) -> Result<Arc<Self>> {
        let find =
            |contexts: &[Arc<Self>]| contexts.iter().find(|known| known.cuda.raw() == raw && known.lives()).cloned();
        if let Some(context) = find(&CONTEXTS.read()) {
            return Ok(context);
        }
        endings::set_reaper(abandon_dead_contexts);
        abandon_dead_contexts();
        // SAFETY: the context is current now, and `lives` is asked before each later use.
        let cuda = unsafe { CudaBackend::borrowed(raw) }?;
        let made = Arc::new(Self { canary: cuda.clone().pin(4096)?, staging: Staging::new(cuda.clone()), cuda });
        let mut contexts = CONTEXTS.write();
        Ok(find(&contexts).unwrap_or_else(|| {
            contexts.push(made.clone());
            made
        }))
    }

    pub fn backend(&self) -> &Arc<dyn Backend> {
        self.staging.backend()
    }

    fn lives(&self) -> bool {
        self.cuda.knows(self.canary.address())
    }
}

/// Frees the staging of contexts that have ended, without a call on their stale handles.
fn abandon_dead_contexts() {
    let dead: Vec<_> = CONTEXTS.write().extract_if(.., |context| !context.lives()).collect();
    dead.iter().for_each(|context| context.cuda.abandon());
}
