//! What all Gpus on one driver context share.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use ferrogpu_device::Result;
use ferrogpu_device::runtime::{Kind, Owned, Raw, Runtime};
use ferrogpu_transfer::Staging;
use parking_lot::Mutex;

use crate::module::LoadedModules;
use crate::order::{Order, Resource};
use crate::queue::OpenQueue;
use crate::release::Closed;

const MOST_SPARE_COPY_QUEUES: usize = 8;

static CONTEXTS: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

pub struct Context {
    pub runtime: Arc<dyn Runtime>,
    pub order: Arc<Order>,
    pub staging: Staging,
    pub modules: LoadedModules,
    pub closed: Mutex<Closed>,
    pub collecting: Mutex<()>,
    spare_copy_queues: Mutex<Vec<OpenQueue>>,
    clearing_queue: OnceLock<OpenQueue>,
    kernels_that_run_alone: Mutex<HashMap<String, Weak<Resource>>>,
}

/// A queue that one copy has to itself, so that no kernel holds it up.
pub struct CopyQueue<'a> {
    context: &'a Arc<Context>,
    pub open: OpenQueue,
}

impl Context {
    pub fn of(runtime: Arc<dyn Runtime>) -> Arc<Self> {
        let mut contexts = CONTEXTS.lock();
        contexts.retain(|context| context.strong_count() > 0);
        let live: Vec<_> = contexts.iter().filter_map(Weak::upgrade).collect();
        let known = live.iter().find(|context| Arc::ptr_eq(&context.runtime, &runtime)).cloned();
        let context = known.unwrap_or_else(|| {
            let context = Arc::new(Self {
                order: Order::new(runtime.clone()),
                staging: Staging::new(runtime.clone()),
                runtime,
                modules: LoadedModules::default(),
                closed: Mutex::default(),
                collecting: Mutex::default(),
                spare_copy_queues: Mutex::default(),
                clearing_queue: OnceLock::new(),
                kernels_that_run_alone: Mutex::default(),
            });
            contexts.push(Arc::downgrade(&context));
            context
        });
        // Letting go of another context may end it, which takes time.
        drop(contexts);
        context
    }

    pub fn all() -> Vec<Arc<Self>> {
        CONTEXTS.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Takes charge of an object that this context's runtime has just made.
    pub fn own(&self, raw: Raw) -> Owned {
        // SAFETY: every caller passes the result of a call to `self.runtime`.
        unsafe { Owned::new(&self.runtime, raw) }
    }

    fn new_queue(&self) -> Result<OpenQueue> {
        Ok(OpenQueue::new(&self.runtime, self.own(self.runtime.create_queue(false)?), 0))
    }

    pub fn copy_queue(self: &Arc<Self>) -> Result<CopyQueue<'_>> {
        let spare = self.spare_copy_queues.lock().pop();
        Ok(CopyQueue { context: self, open: spare.map_or_else(|| self.new_queue(), Ok)? })
    }

    /// The queue that clears new images.
    pub fn clearing_queue(&self) -> Result<&OpenQueue> {
        match self.clearing_queue.get() {
            Some(queue) => Ok(queue),
            None => self.new_queue().map(|queue| self.clearing_queue.get_or_init(|| queue)),
        }
    }

    /// Frees a queue once its work is done.
    pub fn close_queue(self: &Arc<Self>, queue: &OpenQueue) {
        self.release(queue.clone(), Kind::Queue, 0, [queue.queue.end()].into_iter().collect());
    }

    /// What all kernels of one name write, on a driver that fails if two of them run at once.
    pub fn kernel_resource(&self, symbol: &str) -> Arc<Resource> {
        let mut kernels = self.kernels_that_run_alone.lock();
        kernels.get(symbol).and_then(Weak::upgrade).unwrap_or_else(|| {
            if kernels.len() == kernels.capacity() {
                kernels.retain(|_, resource| resource.strong_count() > 0);
            }
            let resource = Arc::new(Resource::new(&self.order));
            kernels.insert(symbol.to_owned(), Arc::downgrade(&resource));
            resource
        })
    }
}

impl Drop for CopyQueue<'_> {
    fn drop(&mut self) {
        let mut spares = self.context.spare_copy_queues.lock();
        if spares.len() < MOST_SPARE_COPY_QUEUES {
            return spares.push(self.open.clone());
        }
        drop(spares);
        self.context.close_queue(&self.open);
    }
}
