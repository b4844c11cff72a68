//! Arrays in the handle table, and the words in which Java names operands.
//!
//! A program makes arrays far more often than anything else, so Java holds their handles as plain numbers, and `garbage`
//! closes the forgotten ones in batches.

use std::slice;
use std::sync::Arc;

use ferrogpu_array::{Array, Arrays, Context, DType, Device, Index, Input, Loop, Number, Results, Source, Value};
use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Stream;
use jni::sys::jlong;
use smallvec::SmallVec;

use crate::convert::{FromJava, Longs};
use crate::env::Env;
use crate::formats::{ArrayIndex, ArrayIndexKind, ArrayOperand, ArrayOperandKind, garbled};
use crate::handles::Handle;
use crate::waits::Resume;

include!(concat!(env!("OUT_DIR"), "/operations.rs"));

/// What Java says about where a call is made. `GpuArrays.caller` packs it into one word: the handle of the stream, with a
/// sign bit that is set within a block. In the step of a loop, where no stream is needed, it has the loop's handle and
/// [`IN_STEP`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Caller(i64);

/// No handle has this bit, since there are never so many slots.
const IN_STEP: i64 = 1 << 31;

impl Caller {
    pub fn from_word(word: i64) -> Self {
        Self(word)
    }

    /// Every call that Java makes on arrays gets its `Arrays` here.
    #[inline]
    pub fn enter<T>(self, device: &Arc<Device>, waiter: &Waiter, call: impl FnOnce(Arrays) -> Result<T>) -> Result<T> {
        let (handle, arrays) = (Handle(self.0 & i64::MAX & !IN_STEP), Arrays::new(device, waiter));
        if self.0 & IN_STEP != 0 {
            return call(arrays.within(Context::Step(&*handle.get::<Loop>()?)));
        }
        let closed = |_| Error::state("the array's stream is closed; on(stream) gives the array another");
        let stream = (handle.0 != 0).then(|| handle.get::<Stream>().map_err(closed)).transpose()?;
        let arrays = arrays.within(if self.0 < 0 { Context::Block } else { Context::Plain });
        call(stream.as_ref().map_or(Ok(arrays), |stream| arrays.on(stream))?)
    }

    /// The same, with the waiter of the calling thread.
    #[inline]
    pub fn run<T>(
        self,
        env: &Env,
        resume: Resume,
        device: &Arc<Device>,
        call: impl FnOnce(Arrays) -> Result<T>,
    ) -> Result<T> {
        resume.waiting(env, |waiter| self.enter(device, waiter, call))
    }

    /// Runs a call on an array.
    pub fn with<T>(
        self,
        env: &Env,
        resume: Resume,
        id: i64,
        call: impl FnOnce(Arrays, &Array) -> Result<T>,
    ) -> Result<T> {
        let array = find(id)?;
        self.run(env, resume, array.device(), |arrays| call(arrays, &array))
    }

    /// Makes an array of a Gpu or scope from no other array.
    pub fn create(
        self,
        env: &Env,
        resume: Resume,
        gpu: Handle,
        device: &Arc<Device>,
        make: impl FnOnce(Arrays) -> Result<Value>,
    ) -> Result<i64> {
        keep(gpu, self.run(env, resume, device, |arrays| arrays.call_for_one(&[], |_| make(arrays)))?)
    }
}

impl FromJava for Caller {
    type Raw = jlong;
    #[inline]
    unsafe fn from_java(_: &Env, raw: jlong) -> Result<Self> {
        Ok(Self::from_word(raw))
    }
}

#[inline]
pub fn find(id: i64) -> Result<Arc<Array>> {
    Handle(id).get().map_err(|_| Error::state("the array has been released, or its Gpu or scope is closed"))
}

/// Gives an array a handle that ends with a Gpu or scope.
#[inline]
pub fn keep(gpu: Handle, array: Array) -> Result<i64> {
    gpu.adopt(Arc::new(array)).map(|handle| handle.0)
}

/// The type that has this place in Java's `DType`.
pub fn dtype(ordinal: i32) -> Result<DType> {
    DType::all().nth(ordinal as usize).ok_or_else(garbled)
}

/// An array, which is held open, or a number.
pub enum Operand {
    Array(Arc<Array>),
    Number(Number),
}

impl Operand {
    /// Reads the two words of an `ArrayOperand`.
    #[inline]
    pub fn of(words: &[i64]) -> Result<Self> {
        let ArrayOperand { kind, value } = ArrayOperand::from_words(words)?;
        Ok(match kind {
            ArrayOperandKind::Array => Self::Array(find(value)?),
            ArrayOperandKind::Boolean => Self::Number(Number::Bool(value != 0)),
            ArrayOperandKind::Integer => Self::Number(Number::Integer(value.into())),
            ArrayOperandKind::Float => Self::Number(Number::Float(f64::from_bits(value as u64))),
        })
    }

    /// This operand as what a write takes its elements from.
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Array(array) => Source::Array(array),
            Self::Number(number) => Source::Number(*number),
        }
    }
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
            operands.push(Operand::of(words)?);
        }
        Ok(Self(operands))
    }

    fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.0.iter().filter_map(|operand| if let Operand::Array(array) = operand { Some(&**array) } else { None })
    }

    /// Runs a call on the device of the first array. The results belong to `gpu`, which may be a scope.
    pub fn derive(
        &self,
        env: &Env,
        resume: Resume,
        gpu: Handle,
        caller: Caller,
        call: impl FnOnce(Arrays) -> Result<SmallVec<[Array; 1]>>,
    ) -> Result<SmallVec<[i64; 1]>> {
        let device = self.arrays().next().ok_or_else(garbled)?.device();
        caller.run(env, resume, device, call)?.into_iter().map(|result| keep(gpu, result)).collect()
    }

    /// Runs an operation on the values of these.
    pub fn call<R: Results>(
        &self,
        arrays: Arrays,
        operation: impl FnOnce(&mut Arguments) -> Result<R>,
    ) -> Result<SmallVec<[Array; 1]>> {
        let inputs: SmallVec<[_; 3]> = self.arrays().collect();
        arrays.call(&inputs, |values| operation(&mut Arguments { operands: self.0.iter(), values: values.iter() }))
    }

    /// These as the arguments of an operation that takes no arrays.
    pub fn numbers(&self) -> Arguments<'_> {
        Arguments { operands: self.0.iter(), values: [].iter() }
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

    fn choice<T, const N: usize>(&mut self, variants: [T; N]) -> Result<T> {
        variants.into_iter().nth(self.number()?.integer() as usize).ok_or_else(garbled)
    }

    /// A list starts with its length.
    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        (0..self.number()?.integer()).map(|_| read(self)).collect()
    }

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf16_lossy(&self.list(|it| Ok(it.number()?.integer() as u16))?))
    }

    fn is_empty(&self) -> bool {
        self.operands.len() == 0
    }

    /// All that are left.
    pub fn inputs(&mut self) -> Result<SmallVec<[Input<'a>; 3]>> {
        (0..self.operands.len()).map(|_| self.input()).collect()
    }
}

/// Runs a call with the entries between square brackets that the words name, and holds their arrays open meanwhile.
pub fn with_indices<T>(words: &[i64], call: impl FnOnce(&[Index]) -> Result<T>) -> Result<T> {
    let (mut entries, mut arrays) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 2]>::new());
    for words in words.chunks(ArrayIndex::WORDS) {
        let entry = ArrayIndex::from_words(words)?;
        if entry.kind == ArrayIndexKind::Array {
            arrays.push(find(entry.start)?);
        }
        entries.push(entry);
    }
    let (mut arrays, mut indices) = (arrays.iter(), SmallVec::<[_; 4]>::new());
    for ArrayIndex { kind, start, stop, step } in entries {
        let given = |end| (end != i64::MIN).then_some(end);
        indices.push(match kind {
            ArrayIndexKind::At => Index::At(start),
            ArrayIndexKind::Slice => Index::Slice { start: given(start), stop: given(stop), step },
            ArrayIndexKind::NewAxis => Index::NewAxis,
            ArrayIndexKind::Rest => Index::Rest,
            ArrayIndexKind::Array => Index::Array(arrays.next().ok_or_else(garbled)?),
        });
    }
    call(&indices)
}
