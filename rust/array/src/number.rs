//! Numbers on the host. As in NumPy 2 they are weak: beside an array they take its precision.

use std::fmt;

use ferrogpu_device::{Error, Result};

use crate::DType;
use crate::dtype::Kind;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    /// The type of an operation between this and an array of `dtype`.
    pub fn beside(self, dtype: DType) -> DType {
        match self {
            Self::Integer(_) if dtype == DType::Bool => DType::I64,
            Self::Float(_) if !dtype.is_inexact() => DType::F64,
            Self::Complex(..) if !dtype.is_inexact() => DType::C128,
            Self::Complex(..) => dtype.complex(),
            _ => dtype,
        }
    }

    pub(crate) fn fits(self, dtype: DType) -> bool {
        let (least, greatest) = dtype.range();
        match self {
            Self::Complex(..) => dtype.is_complex(),
            Self::Integer(_) | Self::Float(_) if dtype.is_integer() => {
                !self.real().is_nan() && (least..=greatest).contains(&self.integer())
            }
            _ => true,
        }
    }

    pub(crate) fn check_fits(self, dtype: DType) -> Result<()> {
        if self.fits(dtype) { Ok(()) } else { Err(Error::argument(format!("the number {self} doesn't fit {dtype}"))) }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Integer(value) => value as f64,
            Self::Float(value) | Self::Complex(value, _) => value,
        }
    }

    /// The bits of the float32 that carries this to a kernel, which rounds it to `dtype`. See `odd_float_of_double` there.
    pub(crate) fn float_bits(self, dtype: DType) -> u32 {
        let (value, nearest) = (self.real(), self.real() as f32);
        match dtype.is_half() && f64::from(nearest) != value {
            true => (nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1,
            false => nearest.to_bits(),
        }
    }

    /// Rounds towards zero.
    pub fn integer(self) -> i128 {
        if let Self::Integer(value) = self { value } else { self.real() as i128 }
    }

    /// Unlike `==`, this tells -0 from 0, and takes a NaN for itself.
    pub(crate) fn is_same(self, other: Self) -> bool {
        let bits = |number: Self| (number.integer(), number.real().to_bits(), number.imaginary().to_bits());
        bits(self) == bits(other)
    }

    pub(crate) fn imaginary(self) -> f64 {
        if let Self::Complex(_, imaginary) = self { imaginary } else { 0.0 }
    }

    /// Reads one element of any type but a float of 16 bits.
    pub(crate) fn decode(dtype: DType, bytes: &[u8]) -> Self {
        let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let float = |bytes: &[u8]| match bytes.len() {
            4 => f32::from_bits(bits(bytes) as u32).into(),
            _ => f64::from_bits(bits(bytes)),
        };
        match dtype.kind() {
            Kind::Bool => Self::Bool(bytes[0] != 0),
            Kind::Unsigned => Self::Integer(bits(bytes).into()),
            Kind::Signed => {
                let unused = 64 - 8 * bytes.len();
                Self::Integer(((bits(bytes) << unused) as i64 >> unused).into())
            }
            Kind::Float => Self::Float(float(bytes)),
            Kind::Complex => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                Self::Complex(float(real), float(imaginary))
            }
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(real, imaginary) => write!(f, "{real:?}{imaginary:+?}j"),
        }
    }
}
