use super::by_ordinal;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

/// In CUDA's order, as is [`Filter`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

impl Filter {
    pub fn decode(ordinal: i64) -> Result<Self> {
        by_ordinal(&[Self::Nearest, Self::Linear], ordinal)
    }
}

impl AddressMode {
    pub fn decode(ordinal: i64) -> Result<Self> {
        by_ordinal(&[Self::Wrap, Self::Clamp, Self::Mirror, Self::Border], ordinal)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sampler {
    pub filter: Filter,
    pub address: [AddressMode; 3],
    pub normalized_coordinates: bool,
    pub srgb: bool,
    pub mipmap_filter: Filter,
    pub max_anisotropy: u32,
    pub level_bias: f32,
    pub level_clamp: [f32; 2],
    pub border: [f32; 4],
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            filter: Filter::Nearest,
            address: [AddressMode::Clamp; 3],
            normalized_coordinates: false,
            srgb: false,
            mipmap_filter: Filter::Nearest,
            max_anisotropy: 1,
            level_bias: 0.0,
            // The hardware holds a level in four bits before the point.
            level_clamp: [0.0, 15.0],
            border: [0.0; 4],
        }
    }
}

impl Sampler {
    /// Reads what Java's `Sampler.encode` wrote.
    pub fn decode(words: &[i64]) -> Result<Self> {
        let &[filter, x, y, z, normalized, srgb, mipmap_filter, anisotropy, bias, min, max, r, g, b, a] = words else {
            return Err(Error::argument("a sampler has fifteen numbers"));
        };
        let float = |bits: i64| f32::from_bits(bits as u32);
        Ok(Self {
            filter: Filter::decode(filter)?,
            address: [AddressMode::decode(x)?, AddressMode::decode(y)?, AddressMode::decode(z)?],
            normalized_coordinates: normalized != 0,
            srgb: srgb != 0,
            mipmap_filter: Filter::decode(mipmap_filter)?,
            max_anisotropy: anisotropy as u32,
            level_bias: float(bias),
            level_clamp: [min, max].map(float),
            border: [r, g, b, a].map(float),
        })
    }

    pub fn encode(&self) -> Vec<i64> {
        let [x, y, z] = self.address.map(|mode| mode as i64);
        let (normalized, srgb) = (self.normalized_coordinates.into(), self.srgb.into());
        let whole =
            [self.filter as i64, x, y, z, normalized, srgb, self.mipmap_filter as i64, self.max_anisotropy.into()];
        let floats = [self.level_bias].into_iter().chain(self.level_clamp).chain(self.border);
        whole.into_iter().chain(floats.map(|value| value.to_bits().into())).collect()
    }

    /// Refuses the settings that drivers accept and then ignore.
    pub fn check(&self, axes: usize, reads_integers: bool, mipmapped: bool) -> Result<()> {
        let repeats = self.address[..axes].iter().any(|mode| matches!(mode, AddressMode::Wrap | AddressMode::Mirror));
        let problem = if repeats && !self.normalized_coordinates {
            "WRAP and MIRROR need normalized coordinates"
        } else if mipmapped && !self.normalized_coordinates {
            "sampling mipmaps needs normalized coordinates"
        } else if reads_integers && (self.filter == Filter::Linear || mipmapped && self.mipmap_filter == Filter::Linear)
        {
            "LINEAR filtering needs texels that are read as floats"
        } else {
            return Ok(());
        };
        Err(Error::argument(problem))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_undoes_encoding() {
        let sampler = Sampler {
            address: [AddressMode::Border, AddressMode::Wrap, AddressMode::Mirror],
            srgb: true,
            mipmap_filter: Filter::Linear,
            level_bias: -1.5,
            border: [1.0, 2.0, 3.0, 4.0],
            ..Sampler::default()
        };
        assert_eq!(Sampler::decode(&sampler.encode()).unwrap(), sampler);
    }
}
