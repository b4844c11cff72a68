//! Copies between arrays and the host.

use std::sync::Arc;

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::{Host, Memory};
use ferrogpu_transfer::FixedMemory;

use crate::array::{Contents, snapshots};
use crate::buffer::Buffer;
use crate::layout::checked_size;
use crate::{Array, Arrays, DType, Number, Value};

impl Arrays<'_> {
    /// Copies between `bytes` and as many of a buffer's, from element `first`.
    pub(crate) fn exchange(&self, buffer: &Buffer, first: i64, bytes: &mut [u8], upload: bool) -> Result<()> {
        self.check_outside_step()?;
        let region = buffer.region(first, (bytes.len() / buffer.dtype.bytes()) as i64)?;
        self.stream.transfer(&region, Host::Pageable(&FixedMemory::of(bytes), 0), upload, self.waiter)
    }

    pub fn upload(&self, from: Host, dtype: DType, shape: &[i64]) -> Result<Value> {
        self.check_outside_step()?;
        let buffer = self.waiter.once(|| self.allocate(dtype, checked_size(shape)?, false))?;
        self.stream.transfer(&buffer.region(0, buffer.length)?, from, true, self.waiter)?;
        Ok(Value::of(buffer, shape))
    }

    /// Memory for so many elements, all of which the caller writes before it calls [`of_reserved`](Self::of_reserved).
    pub fn reserve(&self, dtype: DType, length: i64) -> Result<Arc<Memory>> {
        self.check_outside_step()?;
        Ok(self.allocate(dtype, checked_size(&[length])?, false)?.memory)
    }

    /// The elements of reserved memory, which nothing else may use from now on.
    pub fn of_reserved(
        &self,
        memory: Arc<Memory>,
        dtype: DType,
        shape: &[i64],
        is_column_major: bool,
    ) -> Result<Value> {
        let buffer = Buffer::over(memory, dtype);
        if buffer.length != checked_size(shape)? {
            return Err(Error::argument(format!("{} elements don't fit the shape {shape:?}", buffer.length)));
        }
        if !is_column_major {
            return Ok(Value::of(buffer, shape));
        }
        let (axes, reversed): (Vec<_>, Vec<i64>) = shape.iter().copied().enumerate().rev().unzip();
        self.row_major(Value::of(buffer, &reversed).permuted(&axes))
    }

    /// Copies the elements in row-major order, converted to `dtype`.
    pub fn download(&self, array: &Array, dtype: DType, to: Host) -> Result<()> {
        self.check_outside_step()?;
        let own = array.dtype();
        // The host has float64 even where the device doesn't.
        if self.available(dtype) != dtype && own.is_complex() == dtype.is_complex() {
            let bits = self.waiter.once(|| self.buffer_of(&self.double_bits(&snapshots(&[array])[0])?))?;
            return self.stream.transfer(&bits.region(0, bits.length)?, to, false, self.waiter);
        }
        let same_bits = own.is_integer() && dtype.is_integer() && own.bytes() == dtype.bytes();
        // A kernel may have written any byte as a bool, and the host knows only 0 and 1.
        let (buffer, first) = self.locate(array, dtype, same_bits || own == dtype && own != DType::Bool)?;
        self.stream.transfer(&buffer.region(first, array.size())?, to, false, self.waiter)
    }

    /// The elements of a small array, in row-major order.
    pub(crate) fn elements(&self, array: &Array) -> Result<Vec<Number>> {
        let dtype = array.dtype().computed();
        let (buffer, first) = self.locate(array, dtype, dtype == array.dtype())?;
        self.read(&buffer, first, array.size())
    }

    /// The one element of an array.
    pub fn item(&self, array: &Array) -> Result<Number> {
        if array.size() != 1 {
            return Err(Error::argument(format!("an array of shape {:?} is not one number", array.shape())));
        }
        Ok(self.elements(array)?[0])
    }

    /// A buffer that holds the array's elements without gaps, and the element of it at which they start. That is the
    /// array's own where it can be, if those `have_the_bits` of `dtype`.
    fn locate(&self, array: &Array, dtype: DType, have_the_bits: bool) -> Result<(Buffer, i64)> {
        self.waiter.once(|| {
            // A part of a pending value is computed by itself.
            let is_part = matches!(array.contents(), Contents::Constant { node, .. } if array.size() < node.length && !node.is_stored());
            match have_the_bits && array.layout.is_dense() && !is_part {
                true => Ok((self.buffer(array)?, array.layout.offset)),
                false => Ok((self.buffer_of(&self.cast(&snapshots(&[array])[0], dtype)?)?, 0)),
            }
        })
    }

    /// Computes a contiguous value that this call has made, of any type but a float of 16 bits, and waits for its elements.
    pub(crate) fn numbers(&self, value: &Value) -> Result<Vec<Number>> {
        let (buffer, first, count) =
            self.waiter.once(|| Ok((self.buffer_of(value)?, value.layout.offset, value.size())))?;
        self.read(&buffer, first, count)
    }

    /// Computes values that this call has made, in one schedule. A repeated call builds equal values anew, so it must go on
    /// with those that this gives.
    pub(crate) fn computed<const N: usize>(&self, values: [Value; N]) -> Result<[Value; N]> {
        self.waiter.once(|| self.store(&values.each_ref().map(|value| &value.node)).map(|()| values.clone()))
    }

    fn read(&self, buffer: &Buffer, first: i64, count: i64) -> Result<Vec<Number>> {
        self.waiter.once(|| {
            let mut bytes = vec![0; count as usize * buffer.dtype.bytes()];
            self.exchange(buffer, first, &mut bytes, false)?;
            Ok(bytes.chunks(buffer.dtype.bytes()).map(|element| Number::decode(buffer.dtype, element)).collect())
        })
    }
}
