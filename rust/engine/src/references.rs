//! A module's texture and surface references. The driver checks none of this, and samples zeros instead.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use ferrogpu_compile::{ReadMode, Reference, ReferenceKind, Scalar, Signature};
use ferrogpu_device::capabilities::Binding;
use ferrogpu_device::imaging::{ChannelType, Sampler, TexelFormat};
use ferrogpu_device::{Error, ErrorKind, Result};

use crate::order::{Access, Order, Resource};
use crate::{Program, Texels};

pub(crate) struct ReferenceState {
    declared: Reference,
    /// Zero until the reference is first asked for.
    raw: u64,
    texels: Option<Texels>,
    sampler: Sampler,
    /// The driver keeps one descriptor for all launches, so the first after a change follows those before it.
    descriptor: Resource,
    /// Counts changes.
    version: u64,
    launched_version: u64,
    /// Whether only the driver knew of it, so that any kernel may use it.
    pub discovered: bool,
}

impl ReferenceState {
    pub fn new(declared: Reference, order: &Arc<Order>) -> Self {
        Self {
            declared,
            raw: 0,
            texels: None,
            sampler: Sampler::default(),
            descriptor: Resource::new(order),
            version: 0,
            launched_version: 0,
            discovered: false,
        }
    }

    fn is_surface(&self) -> bool {
        self.declared.kind == ReferenceKind::Surface
    }

    fn title(&self) -> String {
        format!("{} reference '{}'", if self.is_surface() { "surface" } else { "texture" }, self.declared.name)
    }

    /// Fails unless `kernel` can use the reference as it is.
    fn check(&self, kernel: &str) -> Result<()> {
        let refusal =
            |problem: &dyn std::fmt::Display| Error::state(format!("{kernel} uses {}, {problem}", self.title()));
        match &self.texels {
            None if !self.discovered => Err(refusal(&"which is not bound")),
            Some(texels) if !self.is_surface() => {
                texels.check(&self.sampler).map_err(|error| refusal(&format_args!("but {error}")))
            }
            _ => Ok(()),
        }
    }

    /// `texels` with the declaration's read mode, if they match it.
    fn fit(&self, mut texels: Texels) -> Result<Texels> {
        let (declared, format) = (&self.declared, texels.raw.format);
        let mismatch = |expected: String, given: String| {
            Err(Error::argument(format!("{} is declared {expected}, and can't be bound to {given}", self.title())))
        };
        if let Some(kind) = declared.dimension.filter(|&kind| kind != texels.kind) {
            return mismatch(kind.to_string(), format!("{} texels", texels.kind));
        }
        if let Some((scalar, channels)) = declared.scalar.zip(declared.channels) {
            let stored = format.channel.stored_as();
            if (stored != scalar && (stored, scalar) != (Scalar::F16, Scalar::F32))
                || channels as usize != format.channels
            {
                return mismatch(
                    format!("with texels of {} x {channels}", scalar.name()),
                    format!("texels of {format}"),
                );
            }
        }
        if let Some(mode) = declared.read_mode {
            texels.raw.reads_integers =
                mode == ReadMode::Element && !matches!(format.channel, ChannelType::Float16 | ChannelType::Float32);
        }
        Ok(texels)
    }
}

/// What the references of one kernel were bound to at one moment.
#[derive(Default)]
pub(crate) struct Bindings(Vec<Bound>);

struct Bound {
    index: usize,
    version: u64,
    accesses: [Access; 2],
    _texels: Texels,
}

impl Bindings {
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        self.0.iter().flat_map(|bound| bound.accesses.clone())
    }
}

impl Program {
    pub(crate) fn bindings(&self, kernel: &Signature) -> Result<Bindings> {
        let (references, mut bindings) = (self.references.lock(), Vec::new());
        let discovered = (0..references.len()).filter(|&index| references[index].discovered);
        for index in kernel.references.iter().copied().chain(discovered) {
            let state = &references[index];
            state.check(&kernel.name)?;
            bindings.extend(state.texels.clone().map(|texels| Bound {
                index,
                version: state.version,
                accesses: [
                    texels.access(state.is_surface()),
                    state.descriptor.whole(state.version != state.launched_version),
                ],
                _texels: texels,
            }));
        }
        Ok(Bindings(bindings))
    }

    /// Runs `launch` while the references are as `bindings` found them; false if they no longer are.
    pub(crate) fn with_bindings(&self, bindings: &Bindings, launch: impl FnOnce() -> Result<()>) -> Result<bool> {
        if bindings.0.is_empty() {
            return launch().map(|()| true);
        }
        let mut references = self.references.lock();
        if bindings.0.iter().any(|bound| references[bound.index].version != bound.version) {
            return Ok(false);
        }
        launch()?;
        bindings.0.iter().for_each(|bound| references[bound.index].launched_version = bound.version);
        Ok(true)
    }

    /// The index of a reference, which is then ready to use.
    pub fn find_reference(&self, name: &str, surface: bool) -> Result<usize> {
        let (cuda, mut references) = (self.gpu.texture_references()?, self.references.lock());
        let declared: Vec<_> = references.iter().map(|state| state.declared.clone()).collect();
        let known = ferrogpu_compile::find_reference(&declared, name);
        match known.as_ref().map(|&index| (index, &references[index])) {
            Ok((_, state)) if state.is_surface() != surface => {
                return Err(Error::argument(format!("that name is the {}", state.title())));
            }
            Ok((index, state)) if state.raw != 0 => return Ok(index),
            _ => {}
        }
        // A compressed fatbin declares nothing, so the driver may know more.
        let symbol = known.as_ref().map_or(name, |&index| &declared[index].symbol);
        // SAFETY: the module is ours, and the reference is one of its own.
        let raw = unsafe {
            let raw = cuda.reference(self.raw(), symbol, surface).map_err(|error| match error.kind() {
                ErrorKind::Argument(_) => known.clone().err().unwrap_or(error),
                _ => error,
            })?;
            if !surface {
                cuda.set_sampler(raw, &Sampler::default(), None)?;
            }
            raw
        };
        let index = known.unwrap_or_else(|_| {
            let kind = if surface { ReferenceKind::Surface } else { ReferenceKind::Texture };
            references.push(ReferenceState {
                discovered: true,
                ..ReferenceState::new(Reference::new(name, kind), &self.gpu.context.order)
            });
            self.has_discovered.store(true, SeqCst);
            references.len() - 1
        });
        references[index].raw = raw;
        Ok(index)
    }

    fn with_reference<T>(&self, index: usize, visit: impl FnOnce(&mut ReferenceState) -> Result<T>) -> Result<T> {
        match self.references.lock().get_mut(index) {
            Some(state) if state.raw != 0 => visit(state),
            _ => Err(Error::argument(format!("there is no reference {index}"))),
        }
    }

    pub fn raw_reference(&self, index: usize) -> Result<u64> {
        self.with_reference(index, |state| Ok(state.raw))
    }

    /// If the driver fails halfway, the reference is left unbound.
    pub fn bind(&self, index: usize, texels: Texels) -> Result<()> {
        self.gpu.check_owns(texels.gpu(), "memory or image")?;
        let cuda = self.gpu.texture_references()?;
        // The old texels are dropped outside the lock.
        let _old = self.with_reference(index, |state| {
            let texels = state.fit(if state.is_surface() { texels.first_level()? } else { texels })?;
            let old = state.texels.take();
            state.version += 1;
            // SAFETY: the module is ours, and `texels` keeps what it describes alive.
            unsafe {
                if state.is_surface() {
                    cuda.bind_surface(state.raw, &texels.raw)?;
                } else {
                    cuda.bind_texture(state.raw, &texels.raw)?;
                    cuda.set_sampler(state.raw, &state.sampler, Some(&texels.raw))?;
                }
            }
            state.texels = Some(texels);
            Ok(old)
        })?;
        Ok(())
    }

    pub fn unbind(&self, index: usize) -> Result<()> {
        self.with_reference(index, |state| {
            state.version += 1;
            Ok(state.texels.take())
        })
        .map(drop)
    }

    pub fn is_bound(&self, index: usize) -> Result<bool> {
        self.with_reference(index, |state| Ok(state.texels.is_some()))
    }

    /// If the driver fails halfway, the reference is left unbound.
    pub fn set_sampler(&self, index: usize, sampler: Sampler) -> Result<()> {
        let cuda = self.gpu.texture_references()?;
        self.with_reference(index, |state| {
            let texels = state.texels.take();
            state.version += 1;
            // SAFETY: the module is ours.
            unsafe { cuda.set_sampler(state.raw, &sampler, texels.as_ref().map(|texels| &texels.raw)) }?;
            (state.sampler, state.texels) = (sampler, texels);
            Ok(())
        })
    }

    pub fn sampler(&self, index: usize) -> Result<Sampler> {
        self.with_reference(index, |state| {
            let texels = state.texels.as_ref().map(|texels| &texels.raw);
            // SAFETY: the module is ours.
            unsafe { self.gpu.texture_references()?.get_sampler(state.raw, &state.sampler, texels) }
        })
    }

    pub fn binding(&self, index: usize) -> Result<Option<Binding>> {
        let cuda = self.gpu.texture_references()?;
        self.with_reference(index, |state| {
            // SAFETY: the module is ours.
            state.texels.as_ref().map(|texels| unsafe { cuda.get_binding(state.raw, texels.raw.storage) }).transpose()
        })
    }

    pub fn declared_format(&self, index: usize) -> Result<TexelFormat> {
        self.with_reference(index, |state| {
            let format = state
                .declared
                .scalar
                .zip(state.declared.channels)
                .and_then(|(scalar, channels)| TexelFormat::storing(scalar, channels as usize));
            format
                .ok_or_else(|| Error::argument(format!("{} declares no texel type; give bind a format", state.title())))
        })
    }
}
