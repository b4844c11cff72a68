//! A CUDA module that is ready to load, and what is known about it.

use ferrogpu_device::imaging::ImageKind;
use serde::{Deserialize, Serialize};

use crate::{ReadMode, Reference, ReferenceKind, Signature};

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

/// Reads a type such as `texture<uchar4,2,cudaReadModeNormalizedFloat>`, in the spelling of debug
/// information or of a demangled symbol. Gives `None` for any other type.
pub(crate) fn declared_reference(symbol: &str, type_name: &str) -> Option<Reference> {
    let (template, arguments) = type_name.strip_suffix('>')?.split_once('<')?;
    let mut arguments = arguments.rsplit(',').map(str::trim);
    let mut reference = match template.trim_start_matches("ferrogpu_") {
        "texture" => Reference::new(symbol, ReferenceKind::Texture),
        "surface" => Reference::new(symbol, ReferenceKind::Surface),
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
        (reference.scalar, reference.channels) = crate::types::cuda(arguments.next()?).unzip();
    }
    Some(reference)
}
