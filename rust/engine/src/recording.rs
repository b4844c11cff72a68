//! Sequences of launches.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use ferrogpu_device::Result;
use ferrogpu_device::runtime::Owned;
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::usage::Access;
use crate::{Call, Gpu, Stream};

pub struct Recorder {
    gpu: Arc<Gpu>,
    calls: Mutex<Vec<Arc<Call>>>,
}

pub struct Recording {
    gpu: Arc<Gpu>,
    calls: Vec<Arc<Call>>,
    graph: Option<Graph>,
}

struct Graph {
    /// The driver lets one thread at a time use a graph.
    executable: Mutex<Owned>,
    /// The calls that touch something which no earlier one touches in the same way, or that start on another module.
    distinct: Vec<Arc<Call>>,
    initialised: AtomicBool,
}

impl Recorder {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), calls: Mutex::default() }
    }

    pub fn add(&self, call: Arc<Call>) -> Result<()> {
        self.gpu.check_owns(&call.program.gpu, "kernel")?;
        if !call.is_empty() {
            self.calls.lock().push(call);
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<Recording> {
        let calls = std::mem::take(&mut *self.calls.lock());
        let graph = match self.gpu.graphs() {
            // A graph would keep the references' bindings as they are now.
            Ok(cuda) if !calls.is_empty() && !calls.iter().any(|call| call.is_dynamic()) => {
                let launches = calls.iter().map(|call| call.parts()).collect::<Result<Vec<_>>>()?;
                // SAFETY: each call has been checked, and the recording keeps it.
                let executable = Mutex::new(self.gpu.own(unsafe { cuda.graph(&launches) }?));
                Some(Graph { executable, distinct: distinct(&calls), initialised: AtomicBool::new(false) })
            }
            _ => None,
        };
        Ok(Recording { gpu: self.gpu.clone(), calls, graph })
    }
}

fn distinct(calls: &[Arc<Call>]) -> Vec<Arc<Call>> {
    let (mut accesses, mut programs) = (HashSet::new(), HashSet::new());
    let mut is_new = |call: &Call| {
        let key = |access: Access| (std::ptr::from_ref(access.usage), access.range, access.write);
        let new_accesses = call.accesses().filter(|access| accesses.insert(key(access.clone()))).count();
        programs.insert(Arc::as_ptr(&call.program)) || new_accesses > 0
    };
    calls.iter().filter(|call| is_new(call)).cloned().collect()
}

impl Recording {
    pub fn replay(&self, stream: &Stream, waiter: &Waiter) -> Result<()> {
        self.gpu.check_owns(&stream.gpu, "stream")?;
        stream.line.pace(waiter)?;
        let Some(graph) = &self.graph else {
            return self.calls.iter().try_for_each(|call| call.run(stream, waiter));
        };
        if !graph.initialised.load(Acquire) {
            self.calls.iter().try_for_each(|call| call.initialise(stream, waiter))?;
            graph.initialised.store(true, Release);
        }
        let cuda = self.gpu.graphs()?;
        // SAFETY: the calls keep alive all that the graph uses, and the lock keeps other threads out.
        let launch = |queue| unsafe { cuda.launch_graph(queue, graph.executable.lock().raw()) };
        stream.line.submit(graph.distinct.iter().flat_map(|call| call.accesses()), launch)
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(graph) = self.graph.take() {
            self.gpu.retirement.retire(graph.executable);
        }
    }
}
