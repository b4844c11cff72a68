//! Copies between arrays and the host.

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Host;
use ferrogpu_transfer::FixedMemory;

use crate::buffer::Buffer;
use crate::layout::checked_size;
use crate::{Array, Arrays, DType, Number};

impl Arrays<'_> {
    /// Copies between `bytes` and as many of a buffer's, from element `first`.
    pub(crate) fn exchange(&self, buffer: &Buffer, first: i64, bytes: &mut [u8], upload: bool) -> Result<()> {
        let region = buffer.region(first, (bytes.len() / buffer.dtype.bytes()) as i64)?;
        self.device.stream.transfer(&region, Host::Pageable(&FixedMemory::of(bytes), 0), upload, self.waiter)
    }

    pub fn upload(&self, from: Host, dtype: DType, shape: &[i64]) -> Result<Array> {
        let buffer = self.allocate(dtype, checked_size(shape)?)?;
        self.device.stream.transfer(&buffer.region(0, buffer.length)?, from, true, self.waiter)?;
        Ok(self.result(buffer, shape))
    }

    /// Copies the elements in row-major order, converted to `dtype`.
    pub fn download(&self, array: &Array, dtype: DType, to: Host) -> Result<()> {
        let own = array.dtype();
        let same_bits = own.is_integer() && dtype.is_integer() && own.bytes() == dtype.bytes();
        // A kernel may have written any byte as a bool, and the host knows only 0 and 1.
        let converted =
            if same_bits || own == dtype && own != DType::Bool { array.clone() } else { self.cast(array, dtype)? };
        let (buffer, first) = self.contiguous(&converted)?;
        self.device.stream.transfer(&buffer.region(first, array.size())?, to, false, self.waiter)
    }

    /// The elements of a small array, in row-major order.
    pub(crate) fn numbers(&self, array: &Array) -> Result<Vec<Number>> {
        let dtype = if array.dtype() == DType::F16 { DType::F32 } else { array.dtype() };
        let (buffer, first) = self.contiguous(&self.with_type(array, dtype)?)?;
        let mut bytes = vec![0; array.size() as usize * dtype.bytes()];
        self.exchange(&buffer, first, &mut bytes, false)?;
        Ok(bytes.chunks(dtype.bytes()).map(|element| Number::decode(dtype, element)).collect())
    }

    /// The one element of an array.
    pub fn item(&self, array: &Array) -> Result<Number> {
        if array.size() != 1 {
            return Err(Error::argument(format!("an array of shape {:?} is not one number", array.shape())));
        }
        Ok(self.numbers(array)?[0])
    }

    /// One element of a buffer of integers.
    pub(crate) fn integer_at(&self, buffer: &Buffer, at: i64) -> Result<i64> {
        let bytes = &mut [0; 8][..buffer.dtype.bytes()];
        self.exchange(buffer, at, bytes, false)?;
        Ok(Number::decode(buffer.dtype, bytes).integer() as i64)
    }
}
