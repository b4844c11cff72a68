//! Writes the Rust functions that call C with arguments from a frame.
//!
//! A shape has a letter for each argument, and a last one for the result. Integers and pointers share the letter `w`:
//! on x86-64 and AArch64, under Linux and Windows, each takes a whole register or a stack slot of 8 bytes, of which a
//! narrower parameter reads the low bits. Two thousand functions thus have about a hundred shapes.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::tables::{Row, Tables, Type};
use crate::jcuda::join;

/// The letter, the Java type that has it, and the Rust type. `i` and `v` are for results only.
const LETTERS: &[(char, &str, &str)] = &[
    ('f', "float", "f32"),
    ('d', "double", "f64"),
    ('c', "cuComplex", "Complex"),
    ('z', "cuDoubleComplex", "DoubleComplex"),
    ('i', "int", "i32"),
    ('v', "void", "()"),
    ('w', "long", "i64"),
];

fn letter(kind: &Type, tables: &Tables) -> Result<char> {
    let java = tables.named(kind)?.java;
    Ok(LETTERS.iter().find(|row| row.1 == java).map_or('w', |row| row.0))
}

pub fn of(row: &Row, tables: &Tables) -> Result<String> {
    let arguments = row.params.iter().map(|param| {
        let own = letter(&param.kind, tables)?;
        Ok(if own == 'i' || param.notes.has("by_address") { 'w' } else { own })
    });
    let result = row.result.as_ref().map_or(Ok('i'), |result| letter(result, tables));
    arguments.chain([result]).collect::<Result<_>>().with_context(|| format!("in {}", row.name))
}

pub fn callers(tables: &Tables) -> Result<String> {
    let shapes: BTreeSet<_> = tables.functions().map(|(_, row)| of(row, tables)).collect::<Result<_>>()?;
    let arms = join(&shapes, "", |shape| {
        let mut types: Vec<_> =
            shape.chars().filter_map(|letter| LETTERS.iter().find(|row| row.0 == letter)).map(|row| row.2).collect();
        let result = types.pop().unwrap_or_default();
        let arguments = join(types.iter().enumerate(), ", ", |(slot, rust)| format!("{slot}: {rust}"));
        format!("        {shape:?} => caller!(({arguments}) -> {result}),\n")
    });
    Ok(format!(
        "fn caller(shape: &str) -> Option<Caller> {{\n    \
         Some(match shape {{\n{arms}        _ => return None,\n    }})\n}}\n"
    ))
}
