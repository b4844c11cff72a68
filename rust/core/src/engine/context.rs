//! An open device.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::line::{Backlog, Line};
use super::pinned::Registry;
use super::pool::Pool;
use super::retirement::{Lines, Retirement};
use crate::cuda::CudaBackend;
use crate::devices::{self, Location};
use crate::host_use::HostUse;
use crate::opencl::OpenClBackend;
use crate::runtime::{Owned, Raw, Runtime};
use crate::transfer::Staging;
use crate::wait::Waiter;
use crate::{Error, Result};

/// How long closing waits for queued work, before it leaves the freeing to the background.
const CLOSING_GRACE: Duration = Duration::from_secs(2);

pub struct Gpu {
    pub(super) runtime: Arc<dyn Runtime>,
    /// Retired like any other object, since unpinning its chunks waits for the device.
    pub(super) staging: ManuallyDrop<Staging>,
    pub(super) pool: Arc<Pool>,
    pub(super) retirement: Arc<Retirement>,
    pub(super) pinned: Registry,
    pub(super) lines: Lines,
    /// For uploads and for downloads that must not queue behind kernels.
    side_lines: [OnceLock<Arc<Line>>; 2],
}

impl Gpu {
    /// Opens the device with an id such as `cuda:0`.
    pub fn open(id: &str) -> Result<Arc<Self>> {
        let (runtime, retirement): (Arc<dyn Runtime>, _) = match devices::locate(id)? {
            Location::Cuda { ordinal } => (CudaBackend::open(ordinal)?, Retirement::of_cuda(ordinal)),
            Location::OpenCl { platform, device } => {
                // SAFETY: the loader listed this device under this platform.
                (unsafe { OpenClBackend::open(platform, device) }?, Arc::default())
            }
        };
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

    pub fn cuda(&self) -> Result<&CudaBackend> {
        (&*self.runtime as &dyn Any).downcast_ref().ok_or_else(|| Error::unsupported("this needs a CUDA device"))
    }

    /// Takes charge of an object that this context's runtime has just made.
    pub(super) fn own(&self, raw: Raw) -> Owned {
        // SAFETY: every caller passes the result of a call to `self.runtime`.
        unsafe { Owned::new(&self.runtime, raw) }
    }

    /// Counts device memory that is really the host's.
    pub(super) fn host_use(&self, bytes: usize) -> Option<HostUse> {
        self.runtime.shares_host_memory().then(|| HostUse::new(bytes))
    }

    pub(super) fn line(&self, queue: Raw) -> Arc<Line> {
        let line = Line::new(self.runtime.clone(), self.own(queue));
        self.lines.watch(&line);
        self.retirement.lines.watch(&line);
        line
    }

    pub(super) fn side_line(&self, upload: bool) -> Result<&Arc<Line>> {
        let slot = &self.side_lines[usize::from(upload)];
        if let Some(line) = slot.get() {
            return Ok(line);
        }
        let line = self.line(self.runtime.create_queue(false)?);
        Ok(slot.get_or_init(|| line))
    }

    /// Fails unless `other`, which a `what` belongs to, is this very context.
    #[inline]
    pub(super) fn check_owns(&self, other: &Self, what: &str) -> Result<()> {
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
