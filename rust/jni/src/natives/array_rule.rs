//! The rules by which the types and the shapes of arrays mix. A type is its place in Java's `DType`.

use ferrogpu_device::Result;

use crate::arrays::{Operand, dtype};

pub fn promote(first: i32, second: i32) -> Result<i32> {
    Ok(dtype(first)?.promote(dtype(second)?) as i32)
}

/// The type of a step between an array of that type and an operand.
pub fn promote_with(own: i32, kind: i64, value: i64) -> Result<i32> {
    Ok(match Operand::of(&[kind, value])? {
        Operand::Array(array) => array.dtype().promote(dtype(own)?),
        Operand::Number(number) => number.beside(dtype(own)?),
    } as i32)
}

pub fn broadcast(first: Vec<i64>, second: Vec<i64>) -> Result<Vec<i64>> {
    Ok(ferrogpu_array::broadcast_shapes(&first, &second)?.into_vec())
}
