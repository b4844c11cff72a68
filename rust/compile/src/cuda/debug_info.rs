//! Parameter names and types, from the DWARF that NVRTC writes into PTX under `-G`.
//!
//! This is the compiler's own account, so macros, typedefs, namespaces and templates need no
//! handling here.

use std::collections::{HashMap, HashSet};

use gimli::{AttributeValue, DebugAbbrev, DebugInfo, DwTag, EndianSlice, LittleEndian, UnitOffset};

use crate::image::ptx::{Outline, Tokens};
use crate::{Param, ParamKind, Scalar, names, types};

/// Bounds the walk along a type, so that a cycle ends.
const LONGEST_TYPE: usize = 64;

#[derive(Debug, Default)]
pub struct Declarations {
    /// Each function's parameters, by its full name. Only sizes are left open.
    pub functions: HashMap<String, Vec<Param>>,
    /// The full names of the functions with a parameter that is or holds a reference.
    pub take_references: HashSet<String>,
    /// By source name, the plain type of each variable that is or holds a `texture<>` or `surface<>`.
    pub variables: HashMap<String, String>,
}

/// The fields of a DWARF entry that matter here.
struct Entry {
    tag: DwTag,
    name: Option<String>,
    symbol: Option<String>,
    of_type: Option<UnitOffset>,
    size: Option<usize>,
    encoding: Option<gimli::DwAte>,
    /// A function's parameters, or a struct's members and bases.
    parts: Vec<UnitOffset>,
}

struct Entries(HashMap<UnitOffset, Entry>);

pub fn read(ptx: &str) -> Option<Declarations> {
    let outline = Outline::of(ptx).ok()?;
    let section = |wanted: &str| {
        let parts = outline.sections.iter().filter(|(name, _)| *name == wanted);
        parts.flat_map(|(_, body)| assemble(outline.tokens(body))).collect::<Vec<_>>()
    };
    let entries = Entries::parse(&section(".debug_info"), &section(".debug_abbrev")).ok()?;
    let mut found = Declarations::default();
    let holders = entries.holding_references();
    for (offset, entry) in &entries.0 {
        let Some(symbol) = &entry.symbol else { continue };
        if entry.tag == gimli::DW_TAG_variable && holders.contains(offset) {
            found.variables.insert(names::source_name(symbol), entries.spell(entry.of_type, true));
        } else if entry.tag == gimli::DW_TAG_subprogram {
            let name = names::full_name(symbol);
            found.take_references.extend(entry.parts.iter().any(|part| holders.contains(part)).then(|| name.clone()));
            let params = entry.parts.iter().filter_map(|param| entries.0.get(param));
            found.functions.insert(name, params.map(|param| entries.param(param)).collect());
        }
    }
    Some(found)
}

/// The bytes of a section that is written as `.b8 1, 2` and `.b64 label+4`. Labels count as 0.
fn assemble(tokens: Tokens) -> Vec<u8> {
    let (mut bytes, mut width, mut is_value) = (Vec::new(), 0, false);
    for token in tokens {
        match token.text {
            ".b8" => (width, is_value) = (1, true),
            ".b16" => (width, is_value) = (2, true),
            ".b32" => (width, is_value) = (4, true),
            ".b64" => (width, is_value) = (8, true),
            "," => is_value = true,
            _ if std::mem::take(&mut is_value) => {
                bytes.extend(&token.number().unwrap_or(0).to_le_bytes()[..width]);
            }
            _ => {}
        }
    }
    bytes
}

impl Entries {
    fn parse(info: &[u8], abbreviations: &[u8]) -> gimli::Result<Self> {
        let mut all = HashMap::<_, Entry>::new();
        let Some(unit) = DebugInfo::new(info, LittleEndian).units().next()? else { return Ok(Self(all)) };
        let abbreviations = unit.abbreviations(&DebugAbbrev::new(abbreviations, LittleEndian))?;
        let mut cursor = unit.entries(&abbreviations);
        let mut parents = Vec::new();
        while let Some(entry) = cursor.next_dfs()? {
            parents.truncate(entry.depth().max(0) as usize);
            let parent = parents.last().and_then(|parent| all.get_mut(parent));
            let parts = [gimli::DW_TAG_formal_parameter, gimli::DW_TAG_member, gimli::DW_TAG_inheritance];
            if let Some(parent) = parent.filter(|_| parts.contains(&entry.tag())) {
                parent.parts.push(entry.offset());
            }
            parents.push(entry.offset());
            all.insert(entry.offset(), Entry::of(entry));
        }
        Ok(Self(all))
    }

    /// The reference types, and all entries that are made from one.
    fn holding_references(&self) -> HashSet<UnitOffset> {
        let (mut users, mut queue) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (&offset, entry) in self.0.iter().filter(|(_, entry)| entry.tag != gimli::DW_TAG_subroutine_type) {
            for &used in entry.parts.iter().chain(&entry.of_type) {
                users.entry(used).or_default().push(offset);
            }
            queue.extend(
                entry.name.as_ref().and_then(|name| crate::binary::declared_reference("", name)).map(|_| offset),
            );
        }
        let mut holders = HashSet::new();
        while let Some(offset) = queue.pop() {
            holders.insert(offset);
            queue.extend(users.remove(&offset).unwrap_or_default());
        }
        holders
    }

    /// A type, then what it is made from: `const real*` gives pointer, const, typedef, float.
    fn chain(&self, start: Option<UnitOffset>) -> impl Iterator<Item = &Entry> {
        let get = |offset: Option<UnitOffset>| self.0.get(&offset?);
        let next = move |entry: &&Entry| get(entry.of_type).filter(|_| entry.tag != gimli::DW_TAG_subroutine_type);
        std::iter::successors(get(start), next).take(LONGEST_TYPE)
    }

    fn spell(&self, start: Option<UnitOffset>, canonical: bool) -> String {
        let (mut prefix, mut suffix) = ("", String::new());
        for entry in self.chain(start) {
            match (entry.tag, &entry.name) {
                (gimli::DW_TAG_pointer_type, _) => (prefix, suffix) = ("", format!("*{suffix}")),
                (gimli::DW_TAG_reference_type, _) => suffix.insert(0, '&'),
                (gimli::DW_TAG_array_type, _) => suffix.insert_str(0, "[]"),
                (gimli::DW_TAG_const_type, _) if !canonical => prefix = "const ",
                (gimli::DW_TAG_typedef, _) if canonical => {}
                (_, Some(name)) => return format!("{prefix}{name}{suffix}"),
                _ => {}
            }
        }
        format!("{prefix}void{suffix}")
    }

    fn param(&self, entry: &Entry) -> Param {
        let mut param = Param {
            name: entry.name.clone(),
            type_name: self.spell(entry.of_type, false),
            size: None,
            kind: ParamKind::Untyped,
        };
        for step in self.chain(entry.of_type) {
            let special = step.name.as_deref().and_then(types::special);
            let kind = match step.tag {
                gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type => Some(self.pointer(step.of_type)),
                _ => step.value_kind(),
            };
            if let Some(known) = special.or(kind.map(|kind| (kind, param.type_name.clone()))) {
                (param.kind, param.type_name) = known;
                break;
            }
        }
        param
    }

    fn pointer(&self, pointee: Option<UnitOffset>) -> ParamKind {
        let own = || self.chain(pointee).take_while(|entry| entry.tag != gimli::DW_TAG_pointer_type);
        let value = own().find_map(Entry::value_kind);
        // A pointer to void has no type to align, and one to a struct has an alignment that isn't told.
        let is_void = own().any(|entry| entry.name.as_deref() == Some("void"));
        let alignment = value.map_or(is_void.then_some(1), ParamKind::alignment);
        ParamKind::Pointer {
            element: value.and_then(ParamKind::lane),
            alignment,
            constant: own().any(|entry| entry.tag == gimli::DW_TAG_const_type),
        }
    }
}

impl Entry {
    fn of(entry: &gimli::DebuggingInformationEntry<EndianSlice<LittleEndian>>) -> Self {
        let text = |attribute| match entry.attr_value(attribute)? {
            AttributeValue::String(text) => Some(text.to_string_lossy().into_owned()),
            _ => None,
        };
        Self {
            tag: entry.tag(),
            // Types in namespaces, and some instances of templates, have mangled names.
            name: text(gimli::DW_AT_name).map(|name| names::source_name(&name)),
            symbol: text(gimli::DW_AT_MIPS_linkage_name).or_else(|| text(gimli::DW_AT_linkage_name)),
            of_type: match entry.attr_value(gimli::DW_AT_type) {
                Some(AttributeValue::UnitRef(offset)) => Some(offset),
                _ => None,
            },
            size: entry.attr(gimli::DW_AT_byte_size).and_then(|size| size.udata_value()?.try_into().ok()),
            encoding: match entry.attr_value(gimli::DW_AT_encoding) {
                Some(AttributeValue::Encoding(encoding)) => Some(encoding),
                _ => None,
            },
            parts: Vec::new(),
        }
    }

    /// How a value of this type is passed. `None` for a typedef, qualifier or array.
    fn value_kind(&self) -> Option<ParamKind> {
        let size = self.size.unwrap_or(0);
        let scalar = match self.tag {
            gimli::DW_TAG_base_type => match (self.encoding?, size) {
                (gimli::DW_ATE_boolean, _) => Some(Scalar::Bool),
                (gimli::DW_ATE_float, 4) => Some(Scalar::F32),
                (gimli::DW_ATE_float, 8) => Some(Scalar::F64),
                (gimli::DW_ATE_float, _) => None,
                (gimli::DW_ATE_signed | gimli::DW_ATE_signed_char, _) => Scalar::integer(size, true),
                _ => Scalar::integer(size, false),
            },
            gimli::DW_TAG_enumeration_type => Scalar::integer(size, true),
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let number = self.name.as_deref().and_then(types::cuda);
                return Some(number.map_or(ParamKind::Bytes, |(scalar, lanes)| ParamKind::number(scalar, lanes)));
            }
            _ => return None,
        };
        Some(scalar.map_or(ParamKind::Bytes, ParamKind::Scalar))
    }
}
