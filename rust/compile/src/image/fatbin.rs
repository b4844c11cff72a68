//! A fatbin: one module as PTX and cubins for several architectures, often compressed.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::Read;

use ferrogpu_device::Result;

use super::{cubin, damaged, field, ptx};
use crate::CudaBinary;

pub const MAGIC: &[u8] = &0xBA55_ED50_u32.to_le_bytes();

const PTX: u16 = 1;
const CUBIN: u16 = 2;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const SHORTEST_ENTRY_HEADER: usize = 64;
/// The most that the entries may unpack to, in all.
const UNPACKED_BYTES: usize = 1 << 30;

pub fn inspect(image: &[u8]) -> Result<CudaBinary> {
    let cut = || damaged("fatbin", "it is shorter than its headers say");
    let mut entries = body(image).ok_or_else(cut)?;
    let mut budget = UNPACKED_BYTES;
    let (mut from_ptx, mut from_cubins) = (Vec::new(), Vec::new());
    while !entries.is_empty() {
        let entry;
        (entry, entries) = Entry::split(entries).ok_or_else(cut)?;
        let (list, inspect): (_, fn(&[u8]) -> _) = match entry.kind {
            PTX => (&mut from_ptx, ptx::inspect),
            CUBIN => (&mut from_cubins, cubin::inspect),
            _ => continue,
        };
        let code = entry.unpack(&mut budget).map_err(|why| damaged("fatbin", why))?;
        list.push(CudaBinary { image: Vec::new(), ..inspect(&code)? });
    }
    if from_ptx.is_empty() && from_cubins.is_empty() {
        return Err(damaged("fatbin", "it holds neither PTX nor a cubin"));
    }
    // PTX tells more than a cubin, so it goes first.
    Ok(merge(image, from_ptx.into_iter().chain(from_cubins)))
}

fn body(image: &[u8]) -> Option<&[u8]> {
    let start = usize::from(u16::from_le_bytes(field(image, 6)?));
    image.get(start..)?.get(..size(image, 8)?)
}

fn size(bytes: &[u8], offset: usize) -> Option<usize> {
    u64::from_le_bytes(field(bytes, offset)?).try_into().ok()
}

struct Entry<'a> {
    kind: u16,
    flags: u64,
    payload: &'a [u8],
    unpacked_size: usize,
}

impl<'a> Entry<'a> {
    fn split(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let header_size = u32::from_le_bytes(field(bytes, 4)?) as usize;
        let (header, rest) = bytes.split_at_checked(header_size.max(SHORTEST_ENTRY_HEADER))?;
        let (mut payload, rest) = rest.split_at_checked(size(header, 8)?)?;
        let (kind, flags) = (u16::from_le_bytes(field(header, 0)?), u64::from_le_bytes(field(header, 40)?));
        if flags & (LZ4 | ZSTD) != 0 {
            payload = payload.get(..u32::from_le_bytes(field(header, 16)?) as usize)?;
        }
        Some((Self { kind, flags, payload, unpacked_size: size(header, 56)? }, rest))
    }

    fn unpack(&self, budget: &mut usize) -> Result<Cow<'a, [u8]>, Box<dyn std::error::Error>> {
        if self.flags & (LZ4 | ZSTD) == 0 {
            return Ok(self.payload.into());
        }
        *budget = budget.checked_sub(self.unpacked_size).ok_or("it unpacks to over 1 GiB")?;
        if self.flags & LZ4 != 0 {
            // LZ4 packs at most 255 bytes into one.
            let size = self.unpacked_size.min(self.payload.len().saturating_mul(255));
            return Ok(lz4_flex::block::decompress(self.payload, size)?.into());
        }
        let mut code = Vec::new();
        let decoder = ruzstd::decoding::StreamingDecoder::new(self.payload)?;
        decoder.take(self.unpacked_size as u64).read_to_end(&mut code)?;
        Ok(code.into())
    }
}

/// Lists each kernel and reference once, from the first entry that has it.
fn merge(image: &[u8], entries: impl Iterator<Item = CudaBinary>) -> CudaBinary {
    let mut merged = CudaBinary { image: image.into(), ..CudaBinary::default() };
    let (mut references, mut kernels) = (HashMap::new(), HashSet::new());
    for entry in entries {
        let renumbered = entry.references.into_iter().map(|reference| {
            *references.entry(reference.symbol.clone()).or_insert_with(|| {
                merged.references.push(reference);
                merged.references.len() - 1
            })
        });
        let renumbered: Vec<_> = renumbered.collect();
        for mut kernel in entry.kernels {
            if kernels.insert(kernel.symbol.clone()) {
                kernel.references.iter_mut().for_each(|index| *index = renumbered[*index]);
                merged.kernels.push(kernel);
            }
        }
    }
    merged
}
