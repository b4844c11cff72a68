//! A property's value, and how it is read from the bytes that a driver wrote.

use ferrogpu_properties::Kind;

use crate::{Error, Result};

/// `cl_name_version`: a packed version and a name of 64 bytes.
const NAMED_VERSION_BYTES: usize = 68;

/// `CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD`.
const PCIE_TOPOLOGY: i64 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Bool(bool),
    Number(i64),
    Text(String),
    Numbers(Vec<i64>),
    /// Names with packed `cl_version`s.
    NamedVersions(Vec<(String, i64)>),
}

impl Value {
    /// Refuses bytes whose length doesn't suit the kind. Drivers disagree on whether some numbers
    /// have 32 or 64 bits, so either will do.
    pub fn decode(kind: Kind, bytes: &[u8]) -> Result<Self> {
        let length = bytes.len();
        let numbers = |width| bytes.chunks(width).map(unsigned).collect();
        Ok(match kind {
            Kind::Bool if length == 4 || length == 8 => Self::Bool(unsigned(bytes) != 0),
            Kind::Int | Kind::Long if length == 4 || length == 8 => Self::Number(unsigned(bytes)),
            Kind::Text => Self::Text(text(bytes)),
            Kind::Ints if length.is_multiple_of(4) => Self::Numbers(numbers(4)),
            Kind::Sizes if length.is_multiple_of(size_of::<usize>()) => Self::Numbers(numbers(size_of::<usize>())),
            Kind::NamedVersions if length.is_multiple_of(NAMED_VERSION_BYTES) => Self::NamedVersions(
                bytes.chunks(NAMED_VERSION_BYTES).map(|entry| (text(&entry[4..]), unsigned(&entry[..4]))).collect(),
            ),
            Kind::Uuid if length == 16 => {
                Self::Text([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-"))
            }
            Kind::Opaque => Self::Text(hex(bytes)),
            Kind::PciBusInfo if length == 16 => {
                Self::Text(pci_address([0, 4, 8, 12].map(|at| unsigned(&bytes[at..at + 4]))))
            }
            Kind::PciTopology if length == 24 && unsigned(&bytes[..4]) == PCIE_TOPOLOGY => {
                Self::Text(pci_address([0, bytes[21], bytes[22], bytes[23]].map(i64::from)))
            }
            _ => return Err(Error::unavailable(format!("the driver gave {length} bytes that are no such value"))),
        })
    }

    /// The value of a number or a flag, and zero for the rest.
    pub fn number(&self) -> i64 {
        match *self {
            Self::Bool(flag) => flag.into(),
            Self::Number(number) => number,
            _ => 0,
        }
    }

    /// Empty for other kinds.
    pub fn into_text(self) -> String {
        if let Self::Text(text) = self { text } else { String::new() }
    }

    /// Empty for other kinds.
    pub fn into_numbers(self) -> Vec<i64> {
        if let Self::Numbers(numbers) = self { numbers } else { Vec::new() }
    }
}

/// Writes an address as `lspci -D` does.
pub fn pci_address([domain, bus, slot, function]: [i64; 4]) -> String {
    format!("{domain:04x}:{bus:02x}:{slot:02x}.{function:x}")
}

fn unsigned(bytes: &[u8]) -> i64 {
    match bytes.try_into() {
        Ok(narrow) => u32::from_ne_bytes(narrow).into(),
        Err(_) => bytes.try_into().map_or(0, i64::from_ne_bytes),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_needs_no_terminator_and_no_valid_encoding() {
        assert_eq!(Value::decode(Kind::Text, b"Mali").unwrap(), Value::Text("Mali".into()));
        assert_eq!(Value::decode(Kind::Text, b"a\xff\0junk").unwrap(), Value::Text("a\u{fffd}".into()));
    }

    #[test]
    fn only_fitting_lengths_are_accepted() {
        let accepted =
            |kind| (0..140).filter(|&length| Value::decode(kind, &vec![1; length]).is_ok()).collect::<Vec<_>>();
        assert_eq!(accepted(Kind::Int), [4, 8]);
        assert_eq!(accepted(Kind::Bool), [4, 8]);
        assert_eq!(accepted(Kind::Uuid), [16]);
        assert_eq!(accepted(Kind::PciBusInfo), [16]);
        assert_eq!(accepted(Kind::NamedVersions), [0, 68, 136]);
        assert!(accepted(Kind::PciTopology).is_empty());
    }
}
