//! Arrays in the handle table, and the words in which Java names operands.
//!
//! A program makes arrays far more often than anything else, so Java holds their handles as plain numbers, and closes
//! the forgotten ones in batches.

use std::sync::Arc;

use ferrogpu_array::{Array, Arrays, DType, Device, Index, Input, Number};
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::env::Env;
use crate::formats::{ArrayIndex, ArrayIndexKind, ArrayOperand, ArrayOperandKind, garbled};
use crate::handles::Handle;

/// An array, and the Gpu or scope that it and all that is derived from it belong to.
pub struct OwnedArray {
    pub array: Array,
    pub owner: Handle,
}

pub fn find(id: i64) -> Result<Arc<OwnedArray>> {
    Handle(id).get().map_err(|_| Error::state("the array has been released, or its Gpu is closed"))
}

pub fn keep(owner: Handle, array: Array) -> Result<i64> {
    owner.adopt(Arc::new(OwnedArray { array, owner })).map(|handle| handle.0)
}

/// Runs an operation on an array.
pub fn with<T>(env: &Env, id: i64, operation: impl FnOnce(Arrays, &Array) -> Result<T>) -> Result<T> {
    let OwnedArray { array, .. } = &*find(id)?;
    env.waiting(|waiter| operation(Arrays::new(array.device(), waiter), array))
}

/// The same, for one that gives an array.
pub fn derive(env: &Env, id: i64, operation: impl FnOnce(Arrays, &Array) -> Result<Array>) -> Result<i64> {
    let OwnedArray { array, owner } = &*find(id)?;
    keep(*owner, env.waiting(|waiter| operation(Arrays::new(array.device(), waiter), array))?)
}

pub fn create(env: &Env, gpu: Handle, device: &Arc<Device>, make: impl FnOnce(Arrays) -> Result<Array>) -> Result<i64> {
    keep(gpu, env.waiting(|waiter| make(Arrays::new(device, waiter)))?)
}

/// The type that has this place in Java's `DType`.
pub fn dtype(ordinal: i32) -> Result<DType> {
    DType::all().nth(ordinal as usize).ok_or_else(garbled)
}

/// Arrays and numbers, with the arrays held open.
pub struct Operands(SmallVec<[Result<Arc<OwnedArray>, Number>; 3]>);

impl Operands {
    pub fn read(words: &[i64]) -> Result<Self> {
        let operand = |words| {
            let ArrayOperand { kind, value } = ArrayOperand::from_words(words)?;
            Ok(match kind {
                ArrayOperandKind::Array => Ok(find(value)?),
                ArrayOperandKind::Boolean => Err(Number::Bool(value != 0)),
                ArrayOperandKind::Integer => Err(Number::Integer(value.into())),
                ArrayOperandKind::Float => Err(Number::Float(f64::from_bits(value as u64))),
            })
        };
        words.chunks(ArrayOperand::WORDS).map(operand).collect::<Result<_>>().map(Self)
    }

    pub fn inputs(&self) -> SmallVec<[Input<'_>; 3]> {
        self.0
            .iter()
            .map(|operand| operand.as_ref().map_or_else(|&number| Input::Number(number), |it| Input::Array(&it.array)))
            .collect()
    }

    pub fn only(&self) -> Result<Input<'_>> {
        self.inputs().first().copied().ok_or_else(garbled)
    }

    pub fn numbers<const N: usize>(&self) -> Result<[Number; N]> {
        let numbers: Vec<_> = self.0.iter().filter_map(|operand| operand.as_ref().err().copied()).collect();
        numbers.try_into().map_err(|_| garbled())
    }

    pub fn arrays(&self) -> Vec<Array> {
        self.0.iter().flatten().map(|owned| owned.array.clone()).collect()
    }
}

pub fn indices(words: &[i64]) -> Result<SmallVec<[Index; 4]>> {
    let index = |words| {
        let ArrayIndex { kind, start, stop, step } = ArrayIndex::from_words(words)?;
        let given = |end| (end != i64::MIN).then_some(end);
        Ok(match kind {
            ArrayIndexKind::At => Index::At(start),
            ArrayIndexKind::Slice => Index::Slice { start: given(start), stop: given(stop), step },
            ArrayIndexKind::NewAxis => Index::NewAxis,
            ArrayIndexKind::Rest => Index::Rest,
        })
    };
    words.chunks(ArrayIndex::WORDS).map(index).collect()
}
