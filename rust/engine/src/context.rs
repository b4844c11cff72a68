//! An open device.

use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ferrogpu_device::capabilities::{Borrowing, Graphs, Modules, TextureReferences};
use ferrogpu_device::host_use::HostUse;
use ferrogpu_device::runtime::{Owned, Raw, Runtime};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::Staging;

use crate::line::{Backlog, Line};
use crate::pinned::Registry;
use crate::pool::Pool;
use crate::retirement::{Lines, Retirement};

/// How long closing waits for queued work, before it leaves the freeing to the background.
const CLOSING_GRACE: Duration = Duration::from_secs(2);

pub struct Gpu {
    pub(crate) runtime: Arc<dyn Runtime>,
    /// Retired like any other object, since unpinning its chunks waits for the device.
    pub(crate) staging: ManuallyDrop<Staging>,
    pub(crate) pool: Arc<Pool>,
    pub(crate) retirement: Arc<Retirement>,
    pub(crate) pinned: Registry,
    pub(crate) lines: Lines,
    /// For uploads and for downloads that must not queue behind kernels.
    side_lines: [OnceLock<Arc<Line>>; 2],
}

impl Gpu {
    pub fn new(runtime: Arc<dyn Runtime>) -> Result<Arc<Self>> {
        let retirement = runtime.shared_context().map(Retirement::shared).unwrap_or_default();
        Ok(Arc::new(Self {
            staging: ManuallyDrop::new(Staging::new(runtime.clone())),
            lines: Lines::default(),
            pool: Pool::new(runtime.clone(), retirement.clone()),
            runtime,
            retirement,
            pinned: Registry::default(),
            side_lines: Default::default(),
        }))
    }

    pub fn graphs(&self) -> Result<&dyn Graphs> {
        self.runtime.graphs().ok_or_else(|| Error::unsupported("this needs a CUDA device"))
    }

    pub fn modules(&self) -> Result<&dyn Modules> {
        self.runtime.modules().ok_or_else(|| Error::unsupported("this needs a CUDA device"))
    }

    pub fn texture_references(&self) -> Result<&dyn TextureReferences> {
        self.runtime.texture_references().ok_or_else(|| Error::unsupported("this needs a CUDA device"))
    }

    pub fn borrowing(&self) -> Result<&dyn Borrowing> {
        self.runtime.borrowing().ok_or_else(|| Error::unsupported("this needs a CUDA device"))
    }

    /// Takes charge of an object that this context's runtime has just made.
    pub(crate) fn own(&self, raw: Raw) -> Owned {
        // SAFETY: every caller passes the result of a call to `self.runtime`.
        unsafe { Owned::new(&self.runtime, raw) }
    }

    /// Counts device memory that is really the host's.
    pub(crate) fn host_use(&self, bytes: usize) -> Option<HostUse> {
        self.runtime.shares_host_memory().then(|| HostUse::new(bytes))
    }

    pub(crate) fn line(&self, queue: Raw) -> Arc<Line> {
        let line = Line::new(self.runtime.clone(), self.own(queue));
        self.lines.watch(&line);
        self.retirement.lines.watch(&line);
        line
    }

    pub(crate) fn side_line(&self, upload: bool) -> Result<&Arc<Line>> {
        let slot = &self.side_lines[usize::from(upload)];
        if let Some(line) = slot.get() {
            return Ok(line);
        }
        let line = self.line(self.runtime.create_queue(false)?);
        Ok(slot.get_or_init(|| line))
    }

    /// Fails unless `other`, which a `what` belongs to, is this very context.
    #[inline]
    pub(crate) fn check_owns(&self, other: &Self, what: &str) -> Result<()> {
        if std::ptr::eq(self, other) {
            Ok(())
        } else {
            Err(Error::argument(format!("the {what} belongs to another Gpu")))
        }
    }

    /// All work queued so far, on every stream.
    pub fn backlog(&self) -> Backlog {
        Backlog(self.lines.pending())
    }

    /// Lets queued work end, so that what is closed next is freed at once.
    pub fn wind_down(&self, waiter: &Waiter) {
        _ = self.retirement.drain(&self.lines, &waiter.within(CLOSING_GRACE));
    }

    pub fn pooled_bytes(&self) -> usize {
        self.pool.spare_bytes()
    }

    pub fn trim(&self) {
        self.pool.trim();
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let staging = unsafe { ManuallyDrop::take(&mut self.staging) };
        self.retirement.retire((std::mem::take(&mut self.side_lines), staging));
    }
}
