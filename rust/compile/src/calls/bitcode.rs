//! The calls and frames in LLVM bitcode, such as that of a program that PoCL has compiled but not linked.
//!
//! An instruction names a value by how many were defined since, so the values are counted: the module's variables,
//! functions and constants, then a function's parameters, constants and results.

use llvm_bitcode::bitcode::{Bitcode, BitcodeElement, Block, Payload};

use super::{CallGraph, Function};

// The codes are those of LLVM's Bitcode/LLVMBitCodes.h, which never change.
const MODULE_BLOCK: u32 = 8;
const CONSTANTS_BLOCK: u32 = 11;
const FUNCTION_BLOCK: u32 = 12;
const TYPES_BLOCK: u32 = 17;
const STRINGS_BLOCK: u32 = 23;

const MODULE_VARIABLE: u64 = 7;
const MODULE_FUNCTION: u64 = 8;
const MODULE_ALIAS: u64 = 14;
const CONSTANTS_SET_TYPE: u64 = 1;
const ALLOCA: u64 = 19;
const CALL: u64 = 34;
/// Branches, stores, fences, and records that are no instructions.
const WITHOUT_RESULT: [u64; 18] = [1, 10, 11, 12, 15, 31, 33, 35, 36, 44, 45, 55, 60, 61, 62, 63, 64, 65];
const HAS_MATH_FLAGS: u64 = 1 << 17;
const KERNEL_CONVENTION: u64 = 76;

#[derive(Clone, Copy)]
enum Type {
    Void,
    Data { size: u64, alignment: u64 },
    Function { has_result: bool, params: usize },
}

pub fn read(binary: &[u8]) -> Option<CallGraph> {
    if binary.starts_with(b"BC\xc0\xde") {
        // Oclgrind's, for one. What its driver defines later, and where it puts variables, is unknown.
        let mut graph = read_module(binary)?;
        graph.undefined.clear();
        graph.functions.iter_mut().for_each(|function| function.frame = 0);
        return Some(graph);
    }
    // PoCL's file is an archive, in which a name is followed by a length and the contents.
    const NAME: &[u8] = b"/program.bc";
    let start = binary.strip_prefix(b"poclbin").and(binary.windows(NAME.len()).position(|name| name == NAME))?;
    let (length, rest) = binary[start + NAME.len()..].split_first_chunk()?;
    read_module(rest.get(..u32::from_le_bytes(*length) as usize)?)
}

fn read_module(bitcode: &[u8]) -> Option<CallGraph> {
    let mut top = Bitcode::new(bitcode).ok()?.elements;
    let strings = blocks(&mut top, STRINGS_BLOCK).next()?.elements.first_mut()?.as_record_mut()?.take_payload()?;
    let Payload::Blob(strings) = strings else { return None };
    let module = &mut blocks(&mut top, MODULE_BLOCK).next()?.elements;
    let types = types(blocks(module, TYPES_BLOCK).next()?)?;

    let name = |start: u64, length: u64| {
        Some(String::from_utf8_lossy(strings.get(start as usize..)?.get(..length as usize)?).into_owned())
    };
    // Every global value gets an entry, so that its number is its index.
    let mut graph = CallGraph::default();
    let mut defined = Vec::new();
    for (code, fields) in records(module) {
        let mut function = Function::default();
        match (code, &fields[..]) {
            (MODULE_VARIABLE, &[start, length, _, _, 0, ..]) => graph.undefined.push(name(start, length)?),
            (MODULE_FUNCTION, &[start, length, of_type, convention, 0, ..]) => {
                (function.symbol, function.is_kernel) = (name(start, length)?, convention == KERNEL_CONVENTION);
                defined.push((graph.functions.len(), *types.get(of_type as usize)?));
            }
            (MODULE_VARIABLE | MODULE_FUNCTION | MODULE_ALIAS, _) => {}
            _ => continue,
        }
        graph.functions.push(function);
    }

    // Such names are the implementation's, and its linker may know them.
    graph.undefined.retain(|name| !name.starts_with('_'));

    let globals = graph.functions.len();
    let before = globals + constants(module);
    for ((index, of_type), body) in defined.into_iter().zip(blocks(module, FUNCTION_BLOCK)) {
        let Type::Function { params, .. } = of_type else { return None };
        let function = &mut graph.functions[index];
        let mut values = before + params + constants(&mut body.elements);
        for (code, fields) in records(&mut body.elements) {
            let mut has_result = !WITHOUT_RESULT.contains(&code);
            if code == ALLOCA
                && let Type::Data { size, .. } = types.get(*fields.first()? as usize)?
            {
                function.frame = function.frame.saturating_add(*size);
            } else if code == CALL {
                let at = if fields.get(1)? & HAS_MATH_FLAGS == 0 { 2 } else { 3 };
                let callee = values.checked_sub(*fields.get(at + 1)? as usize);
                function.calls.extend(callee.filter(|&callee| callee < globals));
                has_result = matches!(types.get(fields[at] as usize)?, Type::Function { has_result: true, .. });
            }
            values += usize::from(has_result);
        }
    }
    Some(graph)
}

fn blocks(elements: &mut [BitcodeElement], id: u32) -> impl Iterator<Item = &mut Block> {
    elements.iter_mut().filter_map(BitcodeElement::as_block_mut).filter(move |block| block.id == id)
}

/// Each record's code and operands.
fn records(elements: &mut [BitcodeElement]) -> impl Iterator<Item = (u64, Vec<u64>)> {
    elements.iter_mut().filter_map(BitcodeElement::as_record_mut).map(|record| {
        let mut fields = record.fields().to_vec();
        if let Some(Payload::Array(rest)) = record.take_payload() {
            fields.extend(rest);
        }
        (record.id, fields)
    })
}

fn constants(elements: &mut [BitcodeElement]) -> usize {
    let all = blocks(elements, CONSTANTS_BLOCK).flat_map(|block| &block.elements).filter_map(BitcodeElement::as_record);
    all.filter(|record| record.id != CONSTANTS_SET_TYPE).count()
}

fn types(block: &mut Block) -> Option<Vec<Type>> {
    let mut types = Vec::new();
    for (code, fields) in records(&mut block.elements) {
        let layout = |index: u64| match types.get(index as usize)? {
            &Type::Data { size, alignment } => Some((size, alignment)),
            _ => None,
        };
        let scalar = |size: u64| Type::Data { size: size.next_power_of_two(), alignment: size.next_power_of_two() };
        let read = match (code, &fields[..]) {
            // The count of types, and the name of the next struct.
            (1 | 19, _) => continue,
            (2, _) => Type::Void,
            // Half, float, and integers.
            (10, _) => scalar(2),
            (3, _) => scalar(4),
            (7, [bits]) => scalar(bits.div_ceil(8)),
            // Arrays and vectors.
            (11, &[count, element]) => {
                layout(element).map(|(size, alignment)| Type::Data { size: size.saturating_mul(count), alignment })?
            }
            (12, &[count, lane, ..]) => scalar(layout(lane)?.0 * count),
            // Structs, with and without a name.
            (18 | 20, [_packed, members @ ..]) => {
                let (end, alignment) = members.iter().try_fold((0, 1), |(end, widest): (u64, u64), &member| {
                    let (size, alignment) = layout(member)?;
                    Some((end.checked_next_multiple_of(alignment)?.checked_add(size)?, widest.max(alignment)))
                })?;
                Type::Data { size: end.checked_next_multiple_of(alignment)?, alignment }
            }
            (21, [_variadic, result, params @ ..]) => Type::Function {
                has_result: !matches!(types.get(*result as usize), Some(Type::Void)),
                params: params.len(),
            },
            // Doubles, pointers, and what has no size.
            _ => scalar(8),
        };
        types.push(read);
    }
    Some(types)
}
