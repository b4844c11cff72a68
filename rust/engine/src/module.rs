//! Loaded modules. Programs share one that has no state, since loading waits for running kernels.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock, Weak};

use ferrogpu_device::Result;
use ferrogpu_device::kernel::{Reference, Signature, Source};
use ferrogpu_device::runtime::{Built, Compiled, Function, Kind, Owned};
use ferrogpu_device::wait::Waiter;
use parking_lot::Mutex;

use crate::context::Context;
use crate::order::Positions;
use crate::wait::Backlog;

pub struct Module {
    pub signatures: Vec<Signature>,
    /// One for each signature, made when it is first asked for. Declared before the module, so that they go first.
    pub functions: Vec<OnceLock<Box<dyn Function>>>,
    pub raw: Owned,
    pub references: Vec<Reference>,
    pub log: String,
    has_state: bool,
    /// Whether the context holds the module until the device is idle.
    held_until_idle: AtomicBool,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Source(Box<Source>),
    Image([u8; 32]),
}

#[derive(Default)]
pub struct LoadedModules(Mutex<HashMap<Key, Weak<Module>>>);

impl LoadedModules {
    fn find_or_load(&self, key: Key, load: impl FnOnce() -> Result<Arc<Module>>) -> Result<Arc<Module>> {
        let known = self.0.lock().get(&key).and_then(Weak::upgrade);
        if let Some(module) = known {
            return Ok(module);
        }
        let module = load()?;
        let mut modules = self.0.lock();
        if modules.len() == modules.capacity() {
            modules.retain(|_, module| module.strong_count() > 0);
        }
        if !module.has_state {
            modules.insert(key, Arc::downgrade(&module));
        }
        Ok(module)
    }
}

/// Whether a source may read files, which can change between two compilations.
fn may_read_files(source: &Source) -> bool {
    let texts = [&source.text].into_iter().chain(&source.options).chain(source.defines.iter().map(|(_, value)| value));
    // As in `#include`, `#/**/include`, `__has_include` and `--pre-include`, but not in a comment's prose.
    let names_a_file = |text: &str, word| {
        text.match_indices(word).any(|(at, _)| text[..at].trim_end().ends_with(['#', '/', '_', '-', ':']))
    };
    texts.into_iter().any(|text| names_a_file(text, "include") || names_a_file(text, "import"))
}

impl Context {
    pub fn compile(&self, source: &Source, waiter: &Waiter) -> Result<Arc<Module>> {
        let compile = || self.load(self.runtime.compile(source)?, waiter);
        if may_read_files(source) {
            compile()
        } else {
            self.modules.find_or_load(Key::Source(source.clone().into()), compile)
        }
    }

    pub fn load(&self, compiled: Compiled, waiter: &Waiter) -> Result<Arc<Module>> {
        match compiled {
            Compiled::Loaded(built) => Ok(self.module(built)),
            Compiled::Image { digest, load } => self.modules.find_or_load(Key::Image(digest), || {
                // The driver's own wait can't be interrupted.
                Backlog::of(self.order.pending(None)).outlast(waiter)?;
                load().map(|built| self.module(built))
            }),
        }
    }

    pub fn module(&self, built: Built) -> Arc<Module> {
        Arc::new(Module {
            functions: built.kernels.iter().map(|_| OnceLock::new()).collect(),
            signatures: built.kernels,
            raw: self.own(built.module),
            references: built.references,
            log: built.log,
            has_state: built.has_state,
            held_until_idle: AtomicBool::new(false),
        })
    }

    /// Lets go of a closed program's module, once `launches` are done.
    pub fn release_module(self: &Arc<Self>, module: &Arc<Module>, launches: Positions) {
        struct Hold(Arc<Module>);
        impl Drop for Hold {
            fn drop(&mut self) {
                self.0.held_until_idle.store(false, SeqCst);
            }
        }
        if !launches.is_empty() {
            self.release(module.clone(), Kind::Module, 0, launches);
        } else if !module.held_until_idle.swap(true, SeqCst) {
            // One hold serves any number of programs that came and went while the device was busy.
            self.release(Hold(module.clone()), Kind::Module, 0, launches);
        }
    }
}
