//! What a kernel takes, as its compiler reports it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// The name as written in source, such as `scale`, `image::blur` or `sum<float>`.
    pub name: String,
    /// The name that the driver knows.
    pub symbol: String,
    /// Other names that select this kernel, such as the expression that instantiated it.
    pub aliases: Vec<String>,
    pub params: Vec<Param>,
    /// The references that a launch can reach, as indices into the binary's list.
    pub references: Vec<usize>,
    /// What each item of a group takes of a thread's stack, on a CPU device whose driver doesn't check that. Else 0.
    pub stack_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    pub name: Option<String>,
    /// The type for messages, spelled as in the source where that is known.
    pub type_name: String,
    /// The bytes passed by value. Always known on CUDA.
    pub size: Option<usize>,
    pub kind: ParamKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamKind {
    Scalar(Scalar),
    /// A lane type and a count. Three lanes take the room of four on OpenCL: see `Param::size`.
    Vector(Scalar, u8),
    /// Device memory. The element of a vector is its lane; `void` and structs have none.
    Pointer {
        element: Option<Scalar>,
        constant: bool,
        /// What the address must be a multiple of, where a CUDA compiler has told the type.
        alignment: Option<u8>,
    },
    /// Local memory that the launch sizes. On CUDA, a `u32` offset into dynamic shared memory.
    Local,
    /// A struct by value.
    Bytes,
    /// An OpenCL image. On CUDA, the portable language's output image: a surface object, and then
    /// [`ChannelType::one`](crate::imaging::ChannelType::one).
    Image {
        dims: u8,
        writable: bool,
    },
    /// An OpenCL sampler.
    Sampler,
    /// A CUDA texture or surface object.
    Texture,
    /// At most the size is known.
    Untyped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Signature {
    /// Takes names and types from a CUDA kernel's declaration. The sizes stay those of the binary,
    /// since a launch must supply exactly these.
    pub fn declare(&mut self, declared: &[Param]) {
        if declared.len() != self.params.len() {
            return;
        }
        for (param, declared) in self.params.iter_mut().zip(declared) {
            let expected = match declared.kind {
                ParamKind::Scalar(scalar) => Some(scalar.size()),
                // The portable language gives three lanes the room of four.
                ParamKind::Vector(scalar, 3) if param.size == Some(scalar.size() * 4) => param.size,
                ParamKind::Vector(scalar, lanes) => Some(scalar.size() * usize::from(lanes)),
                ParamKind::Pointer { .. } | ParamKind::Texture => Some(8),
                ParamKind::Local => Some(4),
                _ => param.size,
            };
            let kind = if expected == param.size { declared.kind } else { ParamKind::Bytes };
            *param = Param { size: param.size, kind, ..declared.clone() };
        }
    }
}

impl Scalar {
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The name in OpenCL C, which has one word for each.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "char",
            Self::U8 => "uchar",
            Self::I16 => "short",
            Self::U16 => "ushort",
            Self::I32 => "int",
            Self::U32 => "uint",
            Self::I64 => "long",
            Self::U64 => "ulong",
            Self::F16 => "half",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    pub const NUMBERS: [Self; 11] = {
        use Scalar::*;
        [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    pub fn integer(size: usize, signed: bool) -> Option<Self> {
        let sign = if signed { 0 } else { 1 };
        Self::NUMBERS[..8].iter().copied().filter(|scalar| scalar.size() == size).nth(sign)
    }
}

impl ParamKind {
    pub fn number(scalar: Scalar, lanes: u8) -> Self {
        if lanes == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, lanes) }
    }

    /// CUDA's alignment of a number or a vector.
    pub fn alignment(self) -> Option<u8> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, 3) => Some(scalar.size() as u8),
            Self::Vector(scalar, lanes) => Some((scalar.size() as u8 * lanes).min(16)),
            _ => None,
        }
    }

    pub fn lane(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(scalar),
            _ => None,
        }
    }
}

impl Param {
    /// The dimensions that a portable kernel declared for this texture object.
    pub fn texture_dims(&self) -> Option<u8> {
        let digit = self.type_name.strip_prefix("IMAGE")?.strip_suffix('D')?;
        digit.parse().ok().filter(|_| self.kind == ParamKind::Texture)
    }

    /// Whether the portable language added this parameter for the channels of the image before it.
    pub fn is_channel_count(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.ends_with("_ferrogpu_channels"))
    }

    /// Whether this is a surface object, as opposed to a texture object.
    pub fn is_surface(&self) -> bool {
        self.kind == ParamKind::Texture && self.type_name == "cudaSurfaceObject_t"
    }

    pub fn untyped(size: Option<usize>) -> Self {
        let type_name = size.map_or("unknown".into(), |size| format!("{size} bytes"));
        Self { name: None, type_name, size, kind: ParamKind::Untyped }
    }
}

impl Signature {
    /// A kernel of which only the parameters' sizes are known.
    pub fn untyped(symbol: &str, sizes: impl IntoIterator<Item = usize>) -> Self {
        let params = sizes.into_iter().map(|size| Param::untyped(Some(size))).collect();
        Self {
            name: super::symbol::source_name(symbol),
            symbol: symbol.into(),
            aliases: vec![],
            params,
            references: vec![],
            stack_bytes: 0,
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.type_name)?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}
