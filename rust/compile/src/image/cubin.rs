//! The kernels and references of a cubin, which is an ELF file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ferrogpu_device::{Error, Result};
use object::LittleEndian as Little;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};

use super::{damaged, field, signature};
use crate::{CudaBinary, Param, Reference, ReferenceKind};

pub const MAGIC: &[u8] = b"\x7fELF";

const TEXTURE_SYMBOL: u8 = 10;
const SURFACE_SYMBOL: u8 = 12;
/// The bit of `st_other` that marks a kernel.
const ENTRY: u8 = 0x10;
/// The format of an attribute that has a length and a payload.
const SIZED: u8 = 4;
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;

pub fn inspect(image: &[u8]) -> Result<CudaBinary> {
    let header = FileHeader64::<Little>::parse(image).map_err(|why| damaged("cubin", why))?;
    if header.e_machine(Little) != elf::EM_CUDA {
        return Err(Error::compile("the module is an ELF file for a CPU, not a cubin", ""));
    }
    read(header, image).map_err(|why| damaged("cubin", why))
}

fn read(header: &FileHeader64<Little>, image: &[u8]) -> Result<CudaBinary, Box<dyn std::error::Error>> {
    for segment in header.program_headers(Little, image)? {
        segment.data(Little, image).map_err(|()| "a segment lies past its end")?;
    }
    let sections = header.sections(Little, image)?;
    let symbols = sections.symbols(Little, image, elf::SHT_SYMTAB)?;
    if symbols.is_empty() {
        return Err("it has no symbols".into());
    }
    let mut named = HashMap::new();
    for section in sections.iter() {
        let name = std::str::from_utf8(sections.section_name(Little, section)?)?;
        // In relocatable code, memory that starts empty has a section type of its own and no bytes.
        if !(name == ".nv.global" || name.starts_with(".nv.shared") || name.starts_with(".nv.local")) {
            named.insert(name, section.data(Little, image)?);
        }
    }

    let mut binary = CudaBinary { image: image.into(), ..CudaBinary::default() };
    let mut reference_of = HashMap::new();
    let mut kernels = BTreeSet::new();
    for (index, symbol) in symbols.enumerate() {
        let name = std::str::from_utf8(symbols.symbol_name(Little, symbol)?)?;
        let kind = match symbol.st_type().0 {
            TEXTURE_SYMBOL => ReferenceKind::Texture,
            SURFACE_SYMBOL => ReferenceKind::Surface,
            _ => {
                kernels.extend((symbol.st_other().0 & ENTRY != 0 && symbol.st_type() == elf::STT_FUNC).then_some(name));
                continue;
            }
        };
        reference_of.insert(index.0, binary.references.len());
        binary.references.push(Reference::new(name, kind));
    }

    for symbol in kernels {
        let attributes = named.get(&*format!(".nv.info.{symbol}")).map_or(&[][..], |found| found);
        let params = params(attributes).ok_or_else(|| format!("the parameters of {symbol} are unreadable"))?;
        let mut kernel = signature(symbol, params);
        // The driver patches the handle of each reference into the kernel's constant bank.
        for (prefix, stride) in [(".rel", 16), (".rela", 24)] {
            let Some(table) = named.get(&*format!("{prefix}.nv.constant0.{symbol}")) else { continue };
            let targets = table.chunks_exact(stride).filter_map(|entry| field(entry, 12));
            let targets = targets.map(|target| u32::from_le_bytes(target) as usize);
            kernel.references.extend(targets.filter_map(|target| reference_of.get(&target)));
        }
        kernel.references.sort_unstable();
        kernel.references.dedup();
        binary.kernels.push(kernel);
    }
    Ok(binary)
}

/// Reads the parameter sizes from a kernel's list of attributes.
fn params(mut attributes: &[u8]) -> Option<Vec<Param>> {
    let mut sizes = BTreeMap::new();
    while let Some((&[format, attribute, low, high], rest)) = attributes.split_first_chunk() {
        let length = if format == SIZED { u16::from_le_bytes([low, high]) } else { 0 };
        let payload;
        (payload, attributes) = rest.split_at_checked(length.into())?;
        if matches!(attribute, PARAMETER | LARGE_PARAMETER) {
            let word = u32::from_le_bytes(field(payload, 8)?);
            let size = if attribute == PARAMETER { word >> 18 } else { word & 0xffff };
            sizes.insert(usize::from(u16::from_le_bytes(field(payload, 4)?)), size as usize);
        }
    }
    let in_order = sizes.into_iter().enumerate();
    in_order.map(|(at, (ordinal, size))| (at == ordinal).then(|| Param::untyped(Some(size)))).collect()
}
