//! Calls on arrays. `id` is the handle of the array whose method was called, and a result is a new one's.

use std::path::Path;

use ferrogpu_array::{Formula, Number, Op};
use ferrogpu_device::{Error, Result};

use crate::arrays::{self, Operands, dispatch, find, keep, view, with};
use crate::convert::{Longs, Object};
use crate::env::Env;
use crate::formats::{CopySides, garbled};
use crate::handles::{Handle, Held};
use crate::waits::Resume;

/// The element-wise step in that row of the table.
pub fn apply(env: &Env, row: i32, operands: Longs, count: i32, resume: Resume) -> Result<i64> {
    let (op, operands) = (Op::numbered(row as usize).ok_or_else(garbled)?, Operands::read(env, &operands, count)?);
    Ok(operands.derive(env, resume, |arrays| operands.call(arrays, |it| arrays.apply(op, &it.inputs()?)))?[0])
}

/// The operation that the generator has given that number.
pub fn call(env: &Env, operation: i32, operands: Longs, count: i32, resume: Resume) -> Result<i64> {
    let operands = Operands::read(env, &operands, count)?;
    Ok(operands.derive(env, resume, |arrays| dispatch(arrays, operation, &operands))?[0])
}

pub fn call_for_several(env: &Env, operation: i32, operands: Vec<i64>, resume: Resume) -> Result<Vec<i64>> {
    let operands = Operands::of(&operands)?;
    Ok(operands.derive(env, resume, |arrays| dispatch(arrays, operation, &operands))?.into_vec())
}

pub fn apply_formula(env: &Env, formula: Held<Formula>, operands: Vec<i64>, resume: Resume) -> Result<i64> {
    let operands = Operands::of(&operands)?;
    Ok(operands
        .derive(env, resume, |arrays| operands.call(arrays, |it| arrays.apply_formula(&formula, &it.inputs()?)))?[0])
}

pub fn complex(env: &Env, parts: Vec<i64>, resume: Resume) -> Result<i64> {
    let parts = Operands::of(&parts)?;
    Ok(parts.derive(env, resume, |arrays| parts.call(arrays, |it| arrays.apply(Op::Complex, &it.inputs()?)))?[0])
}

pub fn join(env: &Env, parts: Vec<i64>, axis: i32, is_new_axis: bool, resume: Resume) -> Result<i64> {
    let parts = Operands::of(&parts)?;
    let joined = parts.derive(env, resume, |arrays| {
        parts.call(
            arrays,
            |it| if is_new_axis { arrays.stack(it.values(), axis) } else { arrays.concat(it.values(), axis) },
        )
    });
    Ok(joined?[0])
}

pub fn assign(env: &Env, id: i64, source: Vec<i64>, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| arrays.assign(array, Operands::of(&source)?.source()?))
}

pub fn set(env: &Env, id: i64, selector: i64, source: Vec<i64>, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| arrays.set(array, &find(selector)?.array, Operands::of(&source)?.source()?))
}

pub fn scatter(env: &Env, id: i64, indices: i64, source: Vec<i64>, adding: bool, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| {
        arrays.scatter(array, &find(indices)?.array, Operands::of(&source)?.source()?, adding)
    })
}

pub fn index(id: i64, indices: Vec<i64>) -> Result<i64> {
    view(id, |array| array.index(&arrays::indices(&indices)?))
}

pub fn reshape(env: &Env, id: i64, shape: Vec<i64>, resume: Resume) -> Result<i64> {
    keep(find(id)?.owner, with(env, resume, id, |arrays, array| arrays.reshape(array, &shape))?)
}

pub fn transpose(id: i64, axes: Vec<i64>) -> Result<i64> {
    view(id, |array| array.transpose(&axes.iter().map(|&axis| axis as i32).collect::<Vec<_>>()))
}

pub fn expand(id: i64, axis: i32) -> Result<i64> {
    view(id, |array| array.expand(axis))
}

pub fn broadcast(id: i64, shape: Vec<i64>) -> Result<i64> {
    view(id, |array| array.broadcast(&shape))
}

pub fn dtype(id: i64) -> Result<i32> {
    Ok(find(id)?.array.dtype() as i32)
}

pub fn shape(id: i64) -> Result<Vec<i64>> {
    Ok(find(id)?.array.shape().into())
}

pub fn evaluate(env: &Env, id: i64, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| arrays.evaluate(array))
}

pub fn evaluate_unless_part(env: &Env, id: i64, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| arrays.evaluate_unless_part(array))
}

/// A new handle of the memory that holds the elements, which ends with the array's.
pub fn memory(env: &Env, id: i64, resume: Resume) -> Result<Handle> {
    Handle(id).adopt(with(env, resume, id, |arrays, array| arrays.memory(array))?.0)
}

/// The byte of that memory at which they start.
pub fn memory_offset(env: &Env, id: i64, resume: Resume) -> Result<usize> {
    Ok(with(env, resume, id, |arrays, array| arrays.memory(array))?.1.start)
}

/// Ends these arrays, and the memory that they have lent.
pub fn release_all(ids: Vec<i64>) {
    ids.into_iter().for_each(|id| Handle(id).close_with_children());
}

pub fn preview(env: &Env, id: i64, resume: Resume) -> Result<String> {
    with(env, resume, id, |arrays, array| arrays.preview(array))
}

fn real_item(env: &Env, id: i64, resume: Resume) -> Result<Number> {
    match with(env, resume, id, |arrays, array| arrays.item(array))? {
        Number::Complex(..) => Err(Error::argument("the number is complex; take real(), imag() or abs() first")),
        number => Ok(number),
    }
}

pub fn to_double(env: &Env, id: i64, resume: Resume) -> Result<f64> {
    real_item(env, id, resume).map(Number::real)
}

pub fn to_long(env: &Env, id: i64, resume: Resume) -> Result<i64> {
    real_item(env, id, resume)
        .map(|number| if let Number::Float(value) = number { value as i64 } else { number.integer() as i64 })
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn download(env: &Env, id: i64, dtype: i32, sides: Vec<i64>, host: Object, resume: Resume) -> Result<()> {
    let (sides, dtype) = (CopySides::from_words(&sides)?, arrays::dtype(dtype)?);
    // SAFETY: the words describe this object.
    unsafe { sides.with_host(env, host, |to| with(env, resume, id, |arrays, array| arrays.download(array, dtype, to))) }
}

pub fn save(env: &Env, id: i64, path: String, resume: Resume) -> Result<()> {
    with(env, resume, id, |arrays, array| arrays.save(array, Path::new(&path)))
}

pub fn is_view(id: i64) -> bool {
    find(id).is_ok_and(|found| found.array.is_view())
}
