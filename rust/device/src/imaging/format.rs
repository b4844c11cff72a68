use std::fmt;

use crate::kernel::Scalar;
use crate::{Error, Result};

/// How one channel of a texel is stored, and how a kernel sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChannelType {
    Unorm8,
    Snorm8,
    Unorm16,
    Snorm16,
    Uint8,
    Int8,
    Uint16,
    Int16,
    Uint32,
    Int32,
    Float16,
    Float32,
}

use ChannelType::*;

impl ChannelType {
    const ALL: [Self; 12] =
        [Unorm8, Snorm8, Unorm16, Snorm16, Uint8, Int8, Uint16, Int16, Uint32, Int32, Float16, Float32];

    pub fn stored_as(self) -> Scalar {
        match self {
            Unorm8 | Uint8 => Scalar::U8,
            Snorm8 | Int8 => Scalar::I8,
            Unorm16 | Uint16 => Scalar::U16,
            Snorm16 | Int16 => Scalar::I16,
            Uint32 => Scalar::U32,
            Int32 => Scalar::I32,
            Float16 => Scalar::F16,
            Float32 => Scalar::F32,
        }
    }

    /// The integer that stands for 1 in a normalized channel. 0 for any other.
    pub fn one(self) -> u64 {
        match self {
            Unorm8 => 0xff,
            Snorm8 => 0x7f,
            Unorm16 => 0xffff,
            Snorm16 => 0x7fff,
            _ => 0,
        }
    }

    pub fn reads_as_integer(self) -> bool {
        matches!(self, Uint8 | Int8 | Uint16 | Int16 | Uint32 | Int32)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TexelFormat {
    pub channel: ChannelType,
    pub channels: usize,
}

impl TexelFormat {
    pub fn decode(channel: i64, channels: i64) -> Result<Self> {
        if ![1, 2, 4].contains(&channels) {
            return Err(Error::argument(format!("a texel has 1, 2 or 4 channels, not {channels}")));
        }
        Ok(Self { channel: super::by_ordinal(&ChannelType::ALL, channel)?, channels: channels as usize })
    }

    /// A format whose channels are stored as `scalar`.
    pub fn storing(scalar: Scalar, channels: usize) -> Option<Self> {
        ChannelType::ALL
            .into_iter()
            .rfind(|channel| channel.stored_as() == scalar)
            .map(|channel| Self { channel, channels })
    }

    pub fn encode(self) -> [i64; 2] {
        [self.channel as i64, self.channels as i64]
    }

    pub fn bytes(self) -> usize {
        self.channel.stored_as().size() * self.channels
    }
}

impl fmt::Display for TexelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}", format!("{:?}", self.channel).to_uppercase(), self.channels)
    }
}
