//! Staging for contexts that other code owns, and may end at any time.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::Result;
use crate::backend::Backend;
use crate::cuda::CudaBackend;
use crate::cuda::sys::CUcontext;
use crate::pinned::Pinned;
use crate::transfer::Staging;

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
        &self.staging.pool.backend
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

/// Shared by the calls that may end a context, and held alone by whoever uses one that isn't current on its thread.
static ENDING: RwLock<()> = RwLock::new(());

/// Makes a call that may end a context, and then frees that context's staging.
pub fn ending_context<T>(call: impl FnOnce() -> T) -> T {
    let _ending = ENDING.read();
    let result = call();
    abandon_dead_contexts();
    result
}

/// Runs `work`, which may use any context's staging; `None` if a context may be ending just now.
pub fn while_none_ends<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _alone = ENDING.try_write()?;
    abandon_dead_contexts();
    Some(work())
}
