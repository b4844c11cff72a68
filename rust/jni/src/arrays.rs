//! Arrays in the handle table, and the words in which Java names operands.
//!
//! A program makes arrays far more often than anything else, so Java holds their handles as plain numbers, and `garbage`
//! closes the forgotten ones in batches.

use std::slice;
use std::sync::Arc;

use ferrogpu_array::{Array, Arrays, DType, Device, Index, Input, Number, Results, Source, Value};
use ferrogpu_device::{Error, Result};
use smallvec::SmallVec;

use crate::convert::Longs;
use crate::env::Env;
use crate::formats::{ArrayIndex, ArrayIndexKind, ArrayOperand, ArrayOperandKind, garbled};
use crate::handles::Handle;
use crate::waits::Resume;

include!(concat!(env!("OUT_DIR"), "/operations.rs"));

/// An array, and the Gpu or scope that it and all that is derived from it belong to.
pub struct OwnedArray {
    pub array: Array,
    pub owner: Handle,
}

pub fn find(id: i64) -> Result<Arc<OwnedArray>> {
    Handle(id).get().map_err(|_| Error::state("the array has been released, or its Gpu or scope is closed"))
}

pub fn keep(owner: Handle, array: Array) -> Result<i64> {
    owner.adopt(Arc::new(OwnedArray { array, owner })).map(|handle| handle.0)
}

/// Runs a call on an array.
pub fn with<T>(env: &Env, resume: Resume, id: i64, call: impl FnOnce(Arrays, &Array) -> Result<T>) -> Result<T> {
    let OwnedArray { array, .. } = &*find(id)?;
    resume.waiting(env, |waiter| call(Arrays::new(array.device(), waiter), array))
}

/// Makes a view of an array.
pub fn view(id: i64, view: impl FnOnce(&Array) -> Result<Array>) -> Result<i64> {
    let OwnedArray { array, owner } = &*find(id)?;
    keep(*owner, view(array)?)
}

/// Makes an array of a Gpu or scope from no other array.
pub fn create(
    env: &Env,
    resume: Resume,
    gpu: Handle,
    device: &Arc<Device>,
    make: impl FnOnce(Arrays) -> Result<Value>,
) -> Result<i64> {
    keep(
        gpu,
        resume.waiting(env, |waiter| {
            let arrays = Arrays::new(device, waiter);
            arrays.call_for_one(&[], |_| make(arrays))
        })?,
    )
}

/// The type that has this place in Java's `DType`.
pub fn dtype(ordinal: i32) -> Result<DType> {
    DType::all().nth(ordinal as usize).ok_or_else(garbled)
}

enum Operand {
    Array(Arc<OwnedArray>),
    Number(Number),
}

/// Arrays and numbers, with the arrays held open.
pub struct Operands(SmallVec<[Operand; 3]>);

/// The operands of a call, with the values of its arrays.
pub struct Arguments<'a> {
    operands: slice::Iter<'a, Operand>,
    values: slice::Iter<'a, Value>,
}

impl Operands {
    pub fn read(env: &Env, words: &Longs, count: i32) -> Result<Self> {
        let mut read = SmallVec::<[i64; 8]>::new();
        words.read(env, count, &mut read)?;
        Self::of(&read)
    }

    pub fn of(words: &[i64]) -> Result<Self> {
        let mut operands = SmallVec::new();
        for words in words.chunks(ArrayOperand::WORDS) {
            let ArrayOperand { kind, value } = ArrayOperand::from_words(words)?;
            operands.push(match kind {
                ArrayOperandKind::Array => Operand::Array(find(value)?),
                ArrayOperandKind::Boolean => Operand::Number(Number::Bool(value != 0)),
                ArrayOperandKind::Integer => Operand::Number(Number::Integer(value.into())),
                ArrayOperandKind::Float => Operand::Number(Number::Float(f64::from_bits(value as u64))),
            });
        }
        Ok(Self(operands))
    }

    fn arrays(&self) -> impl Iterator<Item = &OwnedArray> {
        self.0.iter().filter_map(|operand| if let Operand::Array(owned) = operand { Some(&**owned) } else { None })
    }

    /// Runs a call on the device of the first array. The results belong to that array's Gpu or scope.
    pub fn derive(
        &self,
        env: &Env,
        resume: Resume,
        call: impl FnOnce(Arrays) -> Result<SmallVec<[Array; 1]>>,
    ) -> Result<SmallVec<[i64; 1]>> {
        let OwnedArray { array, owner } = self.arrays().next().ok_or_else(garbled)?;
        let results = resume.waiting(env, |waiter| call(Arrays::new(array.device(), waiter)))?;
        results.into_iter().map(|result| keep(*owner, result)).collect()
    }

    /// Runs an operation on the values of these.
    pub fn call<R: Results>(
        &self,
        arrays: Arrays,
        operation: impl FnOnce(&mut Arguments) -> Result<R>,
    ) -> Result<SmallVec<[Array; 1]>> {
        let inputs: SmallVec<[_; 3]> = self.arrays().map(|owned| &owned.array).collect();
        arrays.call(&inputs, |values| operation(&mut Arguments { operands: self.0.iter(), values: values.iter() }))
    }

    /// The one operand, as what a write takes its elements from.
    pub fn source(&self) -> Result<Source<'_>> {
        match &self.0[..] {
            [Operand::Array(owned)] => Ok(Source::Array(&owned.array)),
            [Operand::Number(number)] => Ok(Source::Number(*number)),
            _ => Err(garbled()),
        }
    }

    pub fn numbers<const N: usize>(&self) -> Result<[Number; N]> {
        let numbers = Arguments { operands: self.0.iter(), values: [].iter() }.rest(|number| number)?;
        numbers[..].try_into().map_err(|_| garbled())
    }
}

impl<'a> Arguments<'a> {
    fn input(&mut self) -> Result<Input<'a>> {
        match self.operands.next().ok_or_else(garbled)? {
            Operand::Array(_) => self.values.next().map(Input::Value).ok_or_else(garbled),
            Operand::Number(number) => Ok(Input::Number(*number)),
        }
    }

    fn value(&mut self) -> Result<&'a Value> {
        if let Input::Value(value) = self.input()? { Ok(value) } else { Err(garbled()) }
    }

    fn number(&mut self) -> Result<Number> {
        if let Input::Number(number) = self.input()? { Ok(number) } else { Err(garbled()) }
    }

    fn dtype(&mut self) -> Result<DType> {
        dtype(self.number()?.integer() as i32)
    }

    /// All that are left, which are numbers.
    fn rest<T>(&mut self, convert: impl Fn(Number) -> T) -> Result<SmallVec<[T; 4]>> {
        (0..self.operands.len()).map(|_| self.number().map(&convert)).collect()
    }

    /// All that are left.
    pub fn inputs(&mut self) -> Result<SmallVec<[Input<'a>; 3]>> {
        (0..self.operands.len()).map(|_| self.input()).collect()
    }

    /// Those of the arrays that are left.
    pub fn values(&self) -> &'a [Value] {
        self.values.as_slice()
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
