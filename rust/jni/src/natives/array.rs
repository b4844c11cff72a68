//! Calls on arrays. `id` is the handle of the array whose method was called. A result is the handle of a new one, which
//! belongs to `gpu`, a Gpu or a scope. `kind` and `value` are the words of an `ArrayOperand`.

#![expect(clippy::too_many_arguments, reason = "each is a parameter of the Java method")]

use std::sync::Arc;

use ferrogpu_array::{Array, Device, Formula, Input, Number, Op};
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::arrays::{self, Caller, Operand, Operands, dispatch, dispatch_view, find, keep, with_indices};
use crate::convert::{Longs, Object};
use crate::env::Env;
use crate::formats::{CopySides, garbled};
use crate::garbage;
use crate::handles::{Handle, Held};
use crate::waits::Resume;

/// The element-wise step in that row of the table. The result is negated if the step has taken device memory, which most
/// steps don't. So Java needs no second call to learn that no collection is due.
pub fn apply_unary(env: &Env, gpu: Handle, caller: Caller, row: i32, id: i64, resume: Resume) -> Result<i64> {
    step(env, gpu, caller, row, id, None, resume)
}

/// The same with a second operand.
pub fn apply_binary(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    row: i32,
    id: i64,
    kind: i64,
    value: i64,
    resume: Resume,
) -> Result<i64> {
    step(env, gpu, caller, row, id, Some(&Operand::of(&[kind, value])?), resume)
}

fn step(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    row: i32,
    id: i64,
    other: Option<&Operand>,
    resume: Resume,
) -> Result<i64> {
    let (op, memory_before) = (Op::numbered(row as usize).ok_or_else(garbled)?, garbage::device_memory());
    let result = caller.with(env, resume, id, |arrays, array| {
        let both = [array, if let Some(Operand::Array(other)) = other { other } else { array }];
        let count = if let Some(Operand::Array(_)) = other { 2 } else { 1 };
        let results = arrays.call(&both[..count], |values| match other {
            None => arrays.apply(op, &[Input::Value(&values[0])]),
            Some(Operand::Array(_)) => arrays.apply(op, &[Input::Value(&values[0]), Input::Value(&values[1])]),
            Some(Operand::Number(number)) => arrays.apply(op, &[Input::Value(&values[0]), Input::Number(*number)]),
        });
        keep(gpu, results?.pop().ok_or_else(garbled)?)
    })?;
    Ok(if garbage::device_memory() == memory_before { result } else { -result })
}

/// The operation that the generator has given that number.
pub fn call(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    operation: i32,
    operands: Longs,
    count: i32,
    resume: Resume,
) -> Result<i64> {
    let operands = Operands::read(env, &operands, count)?;
    Ok(operands.derive(env, resume, gpu, caller, |arrays| dispatch(arrays, operation, &operands))?[0])
}

/// The same for an operation that has several results, or may have no array among its operands.
pub fn call_for_several(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    device: Held<Device>,
    operation: i32,
    operands: Vec<i64>,
    resume: Resume,
) -> Result<Vec<i64>> {
    let operands = Operands::of(&operands)?;
    let results = caller.run(env, resume, &device, |arrays| dispatch(arrays, operation, &operands))?;
    results.into_iter().map(|result| keep(gpu, result)).collect()
}

pub fn view(env: &Env, gpu: Handle, id: i64, operation: i32, numbers: Longs, count: i32) -> Result<i64> {
    keep(gpu, dispatch_view(&*find(id)?, operation, &mut Operands::read(env, &numbers, count)?.numbers())?)
}

pub fn apply_formula(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    formula: Held<Formula>,
    operands: Vec<i64>,
    resume: Resume,
) -> Result<i64> {
    let operands = Operands::of(&operands)?;
    let results = operands.derive(env, resume, gpu, caller, |arrays| {
        operands.call(arrays, |it| arrays.apply_formula(&formula, &it.inputs()?))
    });
    Ok(results?[0])
}

/// Sets the elements that the indices select, or adds to them.
pub fn set(
    env: &Env,
    caller: Caller,
    id: i64,
    indices: Longs,
    count: i32,
    kind: i64,
    value: i64,
    adding: bool,
    resume: Resume,
) -> Result<()> {
    let (words, source) = (read(env, &indices, count)?, Operand::of(&[kind, value])?);
    caller.with(env, resume, id, |arrays, array| {
        with_indices(&words, |indices| arrays.set(array, indices, source.source(), adding))
    })
}

/// The view that indices without arrays give.
pub fn index(env: &Env, gpu: Handle, id: i64, indices: Longs, count: i32) -> Result<i64> {
    keep(gpu, with_indices(&read(env, &indices, count)?, |indices| find(id)?.index(indices))?)
}

/// The new array that any others give.
pub fn select(
    env: &Env,
    gpu: Handle,
    caller: Caller,
    id: i64,
    indices: Longs,
    count: i32,
    resume: Resume,
) -> Result<i64> {
    let words = read(env, &indices, count)?;
    keep(gpu, caller.with(env, resume, id, |arrays, array| with_indices(&words, |it| arrays.selected(array, it)))?)
}

fn read(env: &Env, longs: &Longs, count: i32) -> Result<SmallVec<[i64; 16]>> {
    let mut words = SmallVec::new();
    longs.read(env, count, &mut words).map(|()| words)
}

pub fn reshape(env: &Env, gpu: Handle, caller: Caller, id: i64, shape: Vec<i64>, resume: Resume) -> Result<i64> {
    keep(gpu, caller.with(env, resume, id, |arrays, array| arrays.reshape(array, &shape))?)
}

pub fn dtype(id: i64) -> Result<i32> {
    Ok(find(id)?.dtype() as i32)
}

pub fn shape(id: i64) -> Result<Vec<i64>> {
    Ok(find(id)?.shape().into())
}

pub fn size(id: i64) -> Result<i64> {
    Ok(find(id)?.size())
}

pub fn evaluate(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<()> {
    caller.with(env, resume, id, |arrays, array| arrays.evaluate(&[array]))
}

/// Evaluates the arrays that a block has returned, but for released ones. `kept` has a caller and a handle for each.
pub fn evaluate_kept(env: &Env, kept: Vec<i64>, resume: Resume) -> Result<()> {
    resume.waiting(env, |waiter| {
        let open = |words: &[i64]| Some((Caller::from_word(words[0]), find(words[1]).ok()?));
        let mut due = waiter.once(|| Ok(kept.chunks_exact(2).filter_map(open).collect::<Vec<_>>()))?;
        while let Some((caller, first)) = due.first().cloned() {
            let is_alike = |it: &mut (Caller, Arc<Array>)| it.0 == caller && Arc::ptr_eq(it.1.device(), first.device());
            let group: Vec<_> = due.extract_if(.., is_alike).collect();
            let group: SmallVec<[_; 4]> = group.iter().map(|(_, array)| &**array).collect();
            waiter.once(|| caller.enter(first.device(), waiter, |arrays| arrays.evaluate(&group)))?;
        }
        Ok(())
    })
}

/// A new handle of the memory that holds the elements, which ends with the array's.
pub fn memory(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<Handle> {
    Handle(id).adopt(caller.with(env, resume, id, |arrays, array| arrays.memory(array))?.0)
}

/// The byte of that memory at which they start.
pub fn memory_offset(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<usize> {
    Ok(caller.with(env, resume, id, |arrays, array| arrays.memory(array))?.1.start)
}

/// Ends these arrays, and the memory that they have lent.
pub fn release_all(env: &Env, ids: Longs, count: i32) -> Result<()> {
    Handle::close_each_with_children(&Handle::read(env, &ids, count)?);
    Ok(())
}

pub fn preview(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<String> {
    caller.with(env, resume, id, |arrays, array| arrays.preview(array))
}

fn real_item(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<Number> {
    match caller.with(env, resume, id, |arrays, array| arrays.item(array))? {
        Number::Complex(..) => Err(Error::argument("the number is complex; take real(), imag() or abs() first")),
        number => Ok(number),
    }
}

pub fn to_double(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<f64> {
    real_item(env, caller, id, resume).map(Number::real)
}

pub fn to_long(env: &Env, caller: Caller, id: i64, resume: Resume) -> Result<i64> {
    real_item(env, caller, id, resume)
        .map(|number| if let Number::Float(value) = number { value as i64 } else { number.integer() as i64 })
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn download(
    env: &Env,
    caller: Caller,
    id: i64,
    dtype: i32,
    sides: Vec<i64>,
    host: Object,
    resume: Resume,
) -> Result<()> {
    let (sides, dtype) = (CopySides::from_words(&sides)?, arrays::dtype(dtype)?);
    // SAFETY: the words describe this object.
    unsafe {
        sides.with_host(env, host, |to| caller.with(env, resume, id, |arrays, array| arrays.download(array, dtype, to)))
    }
}

pub fn is_view(id: i64) -> bool {
    find(id).is_ok_and(|found| found.is_view())
}
