use std::fmt;

use serde::{Deserialize, Serialize};

use super::TexelFormat;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageKind {
    D1,
    D2,
    D3,
    Layered1D,
    Layered2D,
    Cubemap,
    LayeredCubemap,
}

use ImageKind::*;

impl ImageKind {
    /// The axes that shrink from one mipmap level to the next.
    pub fn axes(self) -> usize {
        match self {
            D1 | Layered1D => 1,
            D2 | Layered2D | Cubemap | LayeredCubemap => 2,
            D3 => 3,
        }
    }
}

impl fmt::Display for ImageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            D1 => "1D",
            D2 => "2D",
            D3 => "3D",
            Layered1D => "layered 1D",
            Layered2D => "layered 2D",
            Cubemap => "cubemap",
            LayeredCubemap => "layered cubemap",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageShape {
    pub kind: ImageKind,
    pub format: TexelFormat,
    /// Width, height and depth in texels, each at least 1. The depth also counts layers and cube faces.
    pub size: [usize; 3],
    pub levels: usize,
}

impl ImageShape {
    /// Reads what Java's `ImageShape.encode` wrote.
    pub fn decode(words: &[i64]) -> Result<Self> {
        let &[kind, channel, channels, width, height, depth, levels] = words else {
            return Err(Error::argument("an image's shape has seven numbers"));
        };
        let kind = super::by_ordinal(&[D1, D2, D3, Layered1D, Layered2D, Cubemap, LayeredCubemap], kind)?;
        let format = TexelFormat::decode(channel, channels)?;
        let bytes = [width, height, depth].iter().try_fold(format.bytes() as i64, |bytes, &n| bytes.checked_mul(n));
        if width.min(height).min(depth).min(levels) < 1 || bytes.is_none() {
            return Err(Error::argument(format!(
                "an image can't be {width} x {height} x {depth} with {levels} levels"
            )));
        }
        Ok(Self { kind, format, size: [width, height, depth].map(|n| n as usize), levels: levels as usize })
    }

    pub fn encode(&self) -> Vec<i64> {
        let ([channel, channels], [width, height, depth]) = (self.format.encode(), self.size.map(|n| n as i64));
        vec![self.kind as i64, channel, channels, width, height, depth, self.levels as i64]
    }

    pub fn level_size(&self, level: usize) -> [usize; 3] {
        std::array::from_fn(
            |axis| if axis < self.kind.axes() { (self.size[axis] >> level).max(1) } else { self.size[axis] },
        )
    }

    /// The size of the first level.
    pub fn bytes(&self) -> usize {
        self.size.iter().product::<usize>() * self.format.bytes()
    }
}

impl fmt::Display for ImageShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height, depth] = self.size;
        write!(f, "{} image of {width} x {height} x {depth} texels of {}", self.kind, self.format)
    }
}
