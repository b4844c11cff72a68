//! Fills at any address, with patterns of up to eight bytes.

use ferrogpu_device::Result;
use ferrogpu_device::runtime::doublings;

use crate::Driver;
use crate::sys::CUstream;

/// The driver has no fill for 64-bit values. This many bytes are set as two strided ones, and then copied on.
const STRIDED_FILL_BYTES: usize = 256 << 10;

/// # Safety
/// The bytes must be device memory of the current context, which `stream` belongs to.
pub unsafe fn fill(driver: &Driver, stream: CUstream, start: u64, bytes: usize, pattern: &[u8]) -> Result<()> {
    let byte = |at: usize| pattern[at % pattern.len()];
    let repeats = |period: usize| (0..8).all(|at| byte(at) == byte(at + period));
    // The driver's wider fills need an aligned start, so single bytes lead up to one and finish the range.
    let width = [4, 2, 1].into_iter().find(|&width| repeats(width) && (start as usize | bytes).is_multiple_of(width));
    let width = width.unwrap_or(if repeats(4) { 4 } else { 8 });
    let head = ((start as usize).wrapping_neg() % width.min(4)).min(bytes);
    let (first, body) = (start + head as u64, (bytes - head) / width * width);
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| byte(head + at + index)));
    // SAFETY: each step stays within the range.
    unsafe {
        for at in (0..head).chain(head + body..bytes) {
            driver.cuMemsetD8Async(start + at as u64, byte(at), 1, stream).check()?;
        }
        match width {
            _ if body == 0 => Ok(()),
            1 => driver.cuMemsetD8Async(first, word(0) as u8, body, stream).check(),
            2 => driver.cuMemsetD16Async(first, word(0) as u16, body / 2, stream).check(),
            4 => driver.cuMemsetD32Async(first, word(0), body / 4, stream).check(),
            _ => {
                let done = body.min(STRIDED_FILL_BYTES);
                driver.cuMemsetD2D32Async(first, 8, word(0), 1, done / 8, stream).check()?;
                driver.cuMemsetD2D32Async(first + 4, 8, word(4), 1, done / 8, stream).check()?;
                doublings(done, body)
                    .try_for_each(|(at, step)| driver.cuMemcpyDtoDAsync(first + at as u64, first, step, stream).check())
            }
        }
    }
}
