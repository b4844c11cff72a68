//! The numbers that Java and Rust must agree on. The generator reads this file, and writes both Java's
//! `dev.ferrogpu.internal.Wire` and the readers that are included below.
//!
//! An enum crosses as the place of its variant, and has `from_code`. A struct crosses as one word of a `long[]` for each
//! field, and has `WORDS` and `from_words`.

use ferrogpu_device::kernel::Scalar;
use ferrogpu_device::{Error, Result};

include!(concat!(env!("OUT_DIR"), "/formats.rs"));

#[cold]
pub fn garbled() -> Error {
    Error::argument("the Java classes and the native library disagree on a format")
}

/// A field that is a `usize` refuses negative words.
#[inline]
pub fn size(word: i64) -> Result<usize> {
    word.try_into().map_err(|_| garbled())
}

/// Java's primitive types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ElementType {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl ElementType {
    #[inline]
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Boolean => Scalar::Bool,
            Self::Byte => Scalar::I8,
            Self::Short => Scalar::I16,
            Self::Char => Scalar::U16,
            Self::Int => Scalar::I32,
            Self::Long => Scalar::I64,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }
}

/// The bits of an argument's first word that hold its [`ArgumentTag`]. Its [`ElementType`] lies above them.
pub const TAG_BITS: u32 = 8;

/// What a kernel's argument is, and so which words follow its first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgumentTag {
    /// The number's bits.
    Scalar,
    /// A handle, an offset and a size in bytes.
    Memory,
    /// A size in bytes, then those bytes, eight to a word.
    Value,
    /// A handle and a mipmap level.
    Image,
    /// A handle.
    Texture,
    /// A count, then that many words of settings.
    Sampler,
    /// A size in bytes.
    Local,
}

/// A bit of a wait's token: the call has been suspended before.
pub const RESUMED: u32 = 1;
/// Another: the call must not be suspended again.
pub const MUST_SLEEP: u32 = 2;

/// Which exception an error becomes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Argument,
    State,
    Unsupported,
    Interrupted,
    Timeout,
    Compile,
    OutOfMemory,
    OutOfMemoryForGood,
    ContextLost,
    ProcessLost,
    Suspended,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RegionKind {
    Memory,
    Image,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostKind {
    /// A primitive array.
    Array,
    /// An array of primitive arrays of one type and length, which nothing changes.
    Rows,
    /// As `Array` and `Rows`, for booleans.
    BooleanArray,
    BooleanRows,
    DirectBuffer,
    Pinned,
}

/// Both sides of a copy. The device's is a box, which in memory counts bytes along x and has one slice.
pub struct CopySides {
    pub kind: RegionKind,
    /// Of an image.
    pub level: usize,
    /// The bytes from one row of memory to the next.
    pub pitch: usize,
    pub x: usize,
    pub y: usize,
    pub z: usize,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub host_kind: HostKind,
    /// The bytes that the host's object holds, or the handle of pinned memory.
    pub host_size: i64,
    /// The byte of it at which the copy starts.
    pub host_offset: usize,
}

/// Rows of memory that a texture samples.
pub struct MemoryTexels {
    pub offset: usize,
    pub channel_type: i64,
    pub channels: i64,
    pub width: usize,
    pub height: usize,
    /// Zero for a single row.
    pub pitch: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemberContent {
    Integer,
    Float,
    Parts,
}

/// Where a record has one member of a struct.
pub struct StructMember {
    /// Negative where C can't tell it.
    pub offset: i64,
    pub bytes: usize,
    pub content: MemberContent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArrayOperandKind {
    Array,
    Boolean,
    Integer,
    Float,
}

/// An argument of an operation on arrays.
pub struct ArrayOperand {
    pub kind: ArrayOperandKind,
    /// An array's handle, an integer, or a double's bits.
    pub value: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArrayIndexKind {
    At,
    Slice,
    NewAxis,
    Rest,
    /// Its start is the handle of an array of indices, or of a mask.
    Array,
}

/// One entry between square brackets. A slice's end is the least `long` where it is left open.
pub struct ArrayIndex {
    pub kind: ArrayIndexKind,
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

/// The device that array kernels are written for. Tests run the kernels of other devices on the one that they have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArrayTarget {
    ThisDevice,
    /// A GPU without vendor's libraries.
    AnyGpu,
    /// One that also lacks 64-bit atomics, and whose groups can't wait for each other.
    MinimalGpu,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArrayDistribution {
    Uniform,
    Normal,
    Integers,
}

/// One call of a random generator. Only integers have a range.
pub struct ArrayDraw {
    pub distribution: ArrayDistribution,
    pub seed: i64,
    pub stream: i64,
    /// By how much the stream rises with each round of a loop, or -1 if it doesn't.
    pub streams_in_round: i64,
    pub low: i64,
    pub high: i64,
}

/// How much a garbage collection is needed, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    None,
    /// Small objects have piled up, which are never worth a full collection.
    Small,
    /// Large buffers have.
    Large,
    SmallHigh,
    LargeHigh,
    /// They are about to crowd out other programs.
    LargeUrgent,
    /// The host's own memory is filling, which has no limit to run into.
    Critical,
}
