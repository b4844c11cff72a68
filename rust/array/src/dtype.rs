//! Element types, and NumPy's rules for mixing them.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DType {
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
    C64,
    C128,
    BF16,
}

/// In the order of promotion: a mix of two kinds is of the later one, or of a later one still.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

use DType::*;

/// For each type: NumPy's name, the kind, the bytes, and the C type that kernels compute in.
const FACTS: [(DType, &str, Kind, usize, &str); 15] = [
    (Bool, "bool", Kind::Bool, 1, "uchar"),
    (I8, "int8", Kind::Signed, 1, "char"),
    (U8, "uint8", Kind::Unsigned, 1, "uchar"),
    (I16, "int16", Kind::Signed, 2, "short"),
    (U16, "uint16", Kind::Unsigned, 2, "ushort"),
    (I32, "int32", Kind::Signed, 4, "int"),
    (U32, "uint32", Kind::Unsigned, 4, "uint"),
    (I64, "int64", Kind::Signed, 8, "long"),
    (U64, "uint64", Kind::Unsigned, 8, "ulong"),
    (F16, "float16", Kind::Float, 2, "float"),
    (F32, "float32", Kind::Float, 4, "float"),
    (F64, "float64", Kind::Float, 8, "double"),
    (C64, "complex64", Kind::Complex, 8, "cfloat"),
    (C128, "complex128", Kind::Complex, 16, "cdouble"),
    (BF16, "bfloat16", Kind::Float, 2, "float"),
];

impl DType {
    pub fn all() -> impl Iterator<Item = Self> {
        FACTS.iter().map(|facts| facts.0)
    }

    pub(crate) fn of(kind: Kind, bytes: usize) -> Option<Self> {
        Self::all().find(|dtype| dtype.kind() == kind && dtype.bytes() == bytes)
    }

    pub(crate) fn kind(self) -> Kind {
        FACTS[self as usize].2
    }

    pub fn bytes(self) -> usize {
        FACTS[self as usize].3
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    pub(crate) fn is_complex(self) -> bool {
        self.kind() == Kind::Complex
    }

    /// Whether this is a float or a complex type.
    pub(crate) fn is_inexact(self) -> bool {
        self.kind() >= Kind::Float
    }

    /// Whether this is a float of 16 bits, which kernels compute with as a float32.
    pub(crate) fn is_half(self) -> bool {
        matches!(self, F16 | BF16)
    }

    /// Float32 for a float of 16 bits. Any other type is its own.
    pub(crate) fn computed(self) -> Self {
        if self.is_half() { F32 } else { self }
    }

    /// The type of a complex number's parts. Any other type is its own.
    pub(crate) fn real(self) -> Self {
        match self {
            C64 => F32,
            C128 => F64,
            _ => self,
        }
    }

    /// A type of this size whose elements a kernel copies bit for bit.
    pub(crate) fn bits(self) -> Self {
        Self::of(Kind::Unsigned, self.bytes()).unwrap_or(self)
    }

    /// The smallest complex type that holds this one.
    pub(crate) fn complex(self) -> Self {
        self.promote(C64)
    }

    /// The smallest float or complex type that holds this one.
    pub(crate) fn inexact(self) -> Self {
        if self.is_inexact() { self } else { self.promote(F16) }
    }

    /// The type in which many elements are summed or multiplied.
    pub(crate) fn accumulator(self) -> Self {
        match self.kind() {
            Kind::Bool | Kind::Signed => I64,
            Kind::Unsigned => U64,
            _ => self.promote(F32),
        }
    }

    /// The smallest type that holds the values of both, or float64 where no integer does.
    pub fn promote(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let (low, high) = if self.kind() <= other.kind() { (self, other) } else { (other, self) };
        // An integer takes twice its size in a signed or a float type.
        let widening = if low.is_integer() && low.kind() != high.kind() { 2 } else { 1 };
        let bytes = high.real().bytes().max(low.real().bytes() * widening);
        match high.kind() {
            Kind::Complex if bytes > 4 => C128,
            Kind::Complex => C64,
            Kind::Float if low.is_half() && high.is_half() => F32,
            Kind::Float if bytes == 2 => high,
            kind => Self::of(kind, bytes).unwrap_or(F64),
        }
    }

    /// The least and the greatest value of an integer type, or of bool.
    pub(crate) fn range(self) -> (i128, i128) {
        let bits = 8 * self.bytes() as u32;
        match self.kind() {
            Kind::Bool => (0, 1),
            Kind::Signed => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => (0, (1 << bits.min(64)) - 1),
        }
    }

    /// The C type in which kernels compute. A float of 16 bits is a float that is rounded after each step.
    pub(crate) fn c_type(self) -> &'static str {
        FACTS[self as usize].4
    }

    /// The C type in memory.
    pub(crate) fn c_stored(self) -> &'static str {
        if self.is_half() { "ushort" } else { self.c_type() }
    }

    /// What, put before a bracketed element in memory, gives its value.
    pub(crate) fn c_read(self) -> &'static str {
        match self {
            F16 => "HALF_TO_FLOAT",
            BF16 => "bfloat_to_float",
            Bool => "0 != ",
            _ => "",
        }
    }

    /// What, put before a bracketed value, gives a float that rounds to the same float of 16 bits as the value does.
    pub(crate) fn c_shorten(self, half: Self) -> &'static str {
        match (self, half) {
            (F64, _) => "odd_float_of_double",
            (I32 | U32 | I64, BF16) => "odd_float_of_long",
            (U64, BF16) => "odd_float_of_ulong",
            _ => "(float)",
        }
    }

    /// What, put before a bracketed value, gives the element in memory.
    pub(crate) fn c_write(self) -> &'static str {
        match self {
            F16 => "FLOAT_TO_HALF",
            BF16 => "float_to_bfloat",
            _ => "",
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FACTS[*self as usize].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn promotion_is_numpys() {
        let pairs = [
            (Bool, I8, I8),
            (U8, I8, I16),
            (U32, I64, I64),
            (U64, I8, F64),
            (U8, F16, F16),
            (I16, F16, F32),
            (I32, F32, F64),
            (I16, C64, C64),
            (I32, C64, C128),
            (F64, C64, C128),
            (F16, C64, C64),
            (U8, BF16, BF16),
            (I16, BF16, F32),
            (F16, BF16, F32),
            (C64, C128, C128),
        ];
        for (a, b, expected) in pairs {
            assert_eq!((a.promote(b), b.promote(a)), (expected, expected), "{a} and {b}");
        }
    }
}
