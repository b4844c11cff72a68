//! Operations on arrays. `id` is the handle of the array whose method was called, and a result is a new one's.

use std::path::Path;

use ferrogpu_array::{Formula, Number, Op, Pressure, Reduction, Transform};
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::arrays::{self, Operands, derive, find, keep, with};
use crate::convert::{Longs, Object};
use crate::env::Env;
use crate::formats::{ArrayPressure, ArrayReduction, ArrayTransform, CopySides, garbled};
use crate::handles::{Handle, Held};

pub fn pressure() -> i32 {
    (match ferrogpu_array::pressure() {
        Pressure::None => ArrayPressure::None,
        Pressure::Some => ArrayPressure::Some,
        Pressure::High => ArrayPressure::High,
    }) as i32
}

/// Closes arrays that Java has lost. If `are_all`, a full collection has just found them.
pub fn close_forgotten(ids: Vec<i64>, are_all: bool) {
    ids.into_iter().for_each(|id| Handle(id).close());
    if are_all {
        ferrogpu_array::collected();
    }
}

pub fn dtype(id: i64) -> Result<i32> {
    Ok(find(id)?.array.dtype() as i32)
}

pub fn shape(id: i64) -> Result<Vec<i64>> {
    Ok(find(id)?.array.shape().into())
}

pub fn preview(env: &Env, id: i64) -> Result<String> {
    with(env, id, |arrays, array| arrays.preview(array))
}

pub fn evaluate(env: &Env, id: i64) -> Result<()> {
    with(env, id, |arrays, array| arrays.evaluate(array))
}

/// A new handle of the memory that holds the elements. It passes to the Gpu if it outlives the array.
pub fn memory(env: &Env, id: i64) -> Result<Handle> {
    Handle(id).adopt(with(env, id, |arrays, array| arrays.memory(array))?.0)
}

/// The byte of that memory at which they start.
pub fn memory_offset(env: &Env, id: i64) -> Result<usize> {
    Ok(with(env, id, |arrays, array| arrays.memory(array))?.1.start)
}

fn real_item(env: &Env, id: i64) -> Result<Number> {
    match with(env, id, |arrays, array| arrays.item(array))? {
        Number::Complex(..) => Err(Error::argument("the number is complex; take real(), imag() or abs() first")),
        number => Ok(number),
    }
}

pub fn to_double(env: &Env, id: i64) -> Result<f64> {
    real_item(env, id).map(Number::real)
}

pub fn to_long(env: &Env, id: i64) -> Result<i64> {
    real_item(env, id)
        .map(|number| if let Number::Float(value) = number { value as i64 } else { number.integer() as i64 })
}

/// # Safety
/// `sides` must give the kind and size of `host`, as `HostRange.java` takes them from the object itself.
pub unsafe fn download(env: &Env, id: i64, dtype: i32, sides: Vec<i64>, host: Object) -> Result<()> {
    let (sides, dtype) = (CopySides::from_words(&sides)?, arrays::dtype(dtype)?);
    // SAFETY: the words describe this object.
    unsafe { sides.with_host(env, host, |to| with(env, id, |arrays, array| arrays.download(array, dtype, to))) }
}

pub fn save(env: &Env, id: i64, path: String) -> Result<()> {
    with(env, id, |arrays, array| arrays.save(array, Path::new(&path)))
}

/// The number of the element-wise operation that has this name in NumPy.
pub fn operation(name: String) -> Result<i32> {
    Op::named(&name).map(|op| op as i32).ok_or_else(garbled)
}

pub fn apply(env: &Env, id: i64, operation: i32, operands: Longs, count: i32) -> Result<i64> {
    let (op, mut words) = (Op::numbered(operation as usize).ok_or_else(garbled)?, SmallVec::<[i64; 8]>::new());
    operands.read(env, count, &mut words)?;
    derive(env, id, |arrays, _| arrays.apply(op, &Operands::read(&words)?.inputs()))
}

pub fn apply_formula(env: &Env, id: i64, formula: Held<Formula>, operands: Vec<i64>) -> Result<i64> {
    derive(env, id, |arrays, _| arrays.apply_formula(&formula, &Operands::read(&operands)?.inputs()))
}

pub fn cast(env: &Env, id: i64, dtype: i32) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.cast(array, arrays::dtype(dtype)?))
}

pub fn assign(env: &Env, id: i64, source: Vec<i64>) -> Result<()> {
    with(env, id, |arrays, array| arrays.assign(array, Operands::read(&source)?.only()?))
}

pub fn index(env: &Env, id: i64, indices: Vec<i64>) -> Result<i64> {
    derive(env, id, |_, array| array.index(&arrays::indices(&indices)?))
}

pub fn reshape(env: &Env, id: i64, shape: Vec<i64>) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.reshape(array, &shape))
}

pub fn transpose(env: &Env, id: i64, axes: Vec<i64>) -> Result<i64> {
    derive(env, id, |_, array| array.transpose(&axes))
}

pub fn expand(env: &Env, id: i64, axis: i64) -> Result<i64> {
    derive(env, id, |_, array| array.expand(axis))
}

pub fn broadcast(env: &Env, id: i64, shape: Vec<i64>) -> Result<i64> {
    derive(env, id, |_, array| array.broadcast(&shape))
}

pub fn join(env: &Env, id: i64, parts: Vec<i64>, axis: i64, is_new_axis: bool) -> Result<i64> {
    let parts = Operands::read(&parts)?.arrays();
    derive(env, id, |arrays, _| if is_new_axis { arrays.stack(&parts, axis) } else { arrays.concat(&parts, axis) })
}

pub fn reduce(env: &Env, id: i64, reduction: i32, axes: Vec<i64>) -> Result<i64> {
    let reduction = match ArrayReduction::from_code(reduction.into())? {
        ArrayReduction::Sum => Reduction::Sum,
        ArrayReduction::Mean => Reduction::Mean,
        ArrayReduction::Product => Reduction::Product,
        ArrayReduction::Min => Reduction::Min,
        ArrayReduction::Max => Reduction::Max,
        ArrayReduction::ArgMin => Reduction::ArgMin,
        ArrayReduction::ArgMax => Reduction::ArgMax,
        ArrayReduction::Any => Reduction::Any,
        ArrayReduction::All => Reduction::All,
    };
    derive(env, id, |arrays, array| arrays.reduce(reduction, array, &axes))
}

pub fn variance(env: &Env, id: i64, axes: Vec<i64>, correction: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.variance(array, &axes, correction))
}

pub fn cumulative_sum(env: &Env, id: i64, axis: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.cumulative_sum(array, axis))
}

pub fn filter(env: &Env, id: i64, mask: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.filter(array, &find(mask)?.array))
}

pub fn nonzero(env: &Env, id: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.nonzero(array))
}

pub fn take(env: &Env, id: i64, indices: i64, axis: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.take(array, &find(indices)?.array, axis))
}

pub fn scatter(env: &Env, id: i64, indices: i64, values: Vec<i64>, adding: bool) -> Result<()> {
    with(env, id, |arrays, array| {
        arrays.scatter(array, &find(indices)?.array, Operands::read(&values)?.only()?, adding)
    })
}

/// `weights` is 0 for none.
pub fn bincount(env: &Env, id: i64, weights: i64, least: i64) -> Result<i64> {
    let weights = (weights != 0).then(|| find(weights)).transpose()?;
    derive(env, id, |arrays, array| arrays.bincount(array, weights.as_ref().map(|owned| &owned.array), least))
}

/// The counts and the edges.
pub fn histogram(env: &Env, id: i64, bins: i64, has_range: bool, low: f64, high: f64) -> Result<Vec<i64>> {
    let owner = find(id)?.owner;
    let both = with(env, id, |arrays, array| arrays.histogram(array, bins, has_range.then_some([low, high])))?;
    both.into_iter().map(|array| keep(owner, array)).collect()
}

pub fn sort(env: &Env, id: i64, axis: i64, positions: bool) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.sort(array, axis, positions))
}

pub fn unique(env: &Env, id: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.unique(array))
}

pub fn search_sorted(env: &Env, id: i64, values: i64, after_equals: bool) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.search_sorted(array, &find(values)?.array, after_equals))
}

/// `levels` are the bits of doubles.
pub fn quantiles(env: &Env, id: i64, levels: Vec<i64>, axis: i64) -> Result<i64> {
    let levels: Vec<_> = levels.into_iter().map(|bits| f64::from_bits(bits as u64)).collect();
    derive(env, id, |arrays, array| arrays.quantiles(array, &levels, axis))
}

pub fn matmul(env: &Env, id: i64, other: i64) -> Result<i64> {
    derive(env, id, |arrays, array| arrays.matmul(array, &find(other)?.array))
}

/// Only the inverse of a real transform has a `length`.
pub fn fft(env: &Env, id: i64, transform: i32, length: i64, axes: Vec<i64>) -> Result<i64> {
    let transform = match ArrayTransform::from_code(transform.into())? {
        ArrayTransform::Forward => Transform::Forward,
        ArrayTransform::Inverse => Transform::Inverse,
        ArrayTransform::Real => Transform::Real,
        ArrayTransform::InverseReal => Transform::InverseReal(length),
    };
    derive(env, id, |arrays, array| arrays.fft(transform, array, &axes))
}
