//! Texture and surface references, as a module declares them.

use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::imaging::ImageKind;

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
    pub fn of_constant(value: u32) -> Option<Self> {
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
    pub fn new(symbol: &str, kind: ReferenceKind) -> Self {
        Self {
            name: super::symbol::source_name(symbol),
            symbol: symbol.into(),
            kind,
            dimension: None,
            scalar: None,
            channels: None,
            read_mode: None,
        }
    }
}
