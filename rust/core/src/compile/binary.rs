//! A CUDA module that is ready to load, and what is known about it.

use serde::{Deserialize, Serialize};

use super::{Scalar, Signature};
use crate::imaging::ImageKind;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CudaBinary {
    /// What `cuModuleLoadData` takes: a cubin, a fatbin, or PTX with its final NUL.
    #[serde(with = "serde_bytes")]
    pub image: Vec<u8>,
    pub kernels: Vec<Signature>,
    pub references: Vec<Reference>,
    /// The compiler's warnings.
    pub log: String,
}

/// A `texture<>` or `surface<>` variable. Prebuilt images tell only some of the fields.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The name as written in source, with its namespaces.
    pub name: String,
    /// The name that the driver knows.
    pub symbol: String,
    pub kind: ReferenceKind,
    pub dimension: Option<ImageKind>,
    pub scalar: Option<Scalar>,
    pub channels: Option<u8>,
    pub read_mode: Option<ReadMode>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceKind {
    Texture,
    Surface,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReadMode {
    /// Texels are returned as they are stored.
    Element,
    /// Integer texels are scaled to [0, 1], or to [-1, 1] when they are signed.
    NormalizedFloat,
}

impl ImageKind {
    /// Reads a `cudaTextureType*` or `cudaSurfaceType*` constant.
    pub(super) fn of_constant(value: u32) -> Option<Self> {
        Some(match value {
            0x01 => Self::D1,
            0x02 => Self::D2,
            0x03 => Self::D3,
            0xF1 => Self::Layered1D,
            0xF2 => Self::Layered2D,
            0x0C => Self::Cubemap,
            0xFC => Self::LayeredCubemap,
            _ => return None,
        })
    }
}

impl Reference {
    pub(crate) fn new(symbol: &str, kind: ReferenceKind) -> Self {
        Self {
            name: super::names::source_name(symbol),
            symbol: symbol.into(),
            kind,
            dimension: None,
            scalar: None,
            channels: None,
            read_mode: None,
        }
    }

    /// Reads a type such as `texture<uchar4,2,cudaReadModeNormalizedFloat>`, in the spelling of debug
    /// information or of a demangled symbol. Gives `None` for any other type.
    pub(super) fn declared(symbol: &str, type_name: &str) -> Option<Self> {
        let (template, arguments) = type_name.strip_suffix('>')?.split_once('<')?;
        let mut arguments = arguments.rsplit(',').map(str::trim);
        let mut reference = match template.trim_start_matches("ferrogpu_") {
            "texture" => Self::new(symbol, ReferenceKind::Texture),
            "surface" => Self::new(symbol, ReferenceKind::Surface),
            _ => return None,
        };
        if reference.kind == ReferenceKind::Texture {
            reference.read_mode = Some(match arguments.next()? {
                "cudaReadModeNormalizedFloat" | "(cudaTextureReadMode)1" => ReadMode::NormalizedFloat,
                "cudaReadModeElementType" | "(cudaTextureReadMode)0" => ReadMode::Element,
                _ => return None,
            });
        }
        reference.dimension = arguments.next()?.parse().ok().and_then(ImageKind::of_constant);
        if reference.kind == ReferenceKind::Texture {
            (reference.scalar, reference.channels) = super::types::cuda(arguments.next()?).unzip();
        }
        Some(reference)
    }
}
