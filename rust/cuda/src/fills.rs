//! Fills at any address, with patterns of up to eight bytes.

use std::ptr::null_mut;

use ferrogpu_device::Result;
use ferrogpu_device::runtime::doublings;

use crate::context::output;
use crate::sys::CUstream;
use crate::{CudaBackend, Driver};

/// The driver has no fill for 64-bit values. From this size on, a kernel of ours is worth loading.
const KERNEL_FILL_BYTES: usize = 16 << 20;
const KERNEL: &str = concat!(include_str!("fill.ptx"), "\0");
/// Without that, this many bytes are set as two strided ones, and then copied on.
const STRIDED_FILL_BYTES: usize = 256 << 10;

/// The handles of `fill.ptx`.
pub struct FillKernel {
    pub module: usize,
    function: usize,
}

pub fn suits_the_kernel(bytes: usize, pattern: &[u8]) -> bool {
    bytes >= KERNEL_FILL_BYTES && pattern.len() == 8 && pattern[..4] != pattern[4..]
}

impl CudaBackend {
    pub(crate) fn load_fill_kernel(&self) -> Result<FillKernel> {
        let driver = self.enter()?;
        // SAFETY: both texts are C strings, and each call writes one handle.
        unsafe {
            let module = output(|out| driver.cuModuleLoadData(out, KERNEL.as_ptr().cast()))?;
            output(|out| driver.cuModuleGetFunction(out, module, c"ferrogpu_fill".as_ptr()))
                .inspect_err(|_| _ = driver.cuModuleUnload(module))
                .map(|function| FillKernel { module: module as usize, function: function as usize })
        }
    }

    /// # Safety
    /// The bytes must be device memory of this context, which `stream` belongs to.
    pub(crate) unsafe fn queue_fill(&self, stream: CUstream, start: u64, bytes: usize, pattern: &[u8]) -> Result<()> {
        let driver = self.enter_to_queue()?;
        let kernel = self.fill_kernel.get().and_then(Option::as_ref);
        let value = pattern.try_into().map(u64::from_le_bytes).ok();
        // SAFETY: the kernel sets the aligned middle of the range, and the driver the words at its ends.
        unsafe {
            let Some((kernel, value)) =
                kernel.zip(value).filter(|_| suits_the_kernel(bytes, pattern) && start.is_multiple_of(8))
            else {
                return fill(&driver, stream, start, bytes, pattern);
            };
            let (first, end) = (start.next_multiple_of(16), start + bytes as u64);
            let (count, groups) = ((end - first) / 16, ((end - first) / 16).div_ceil(512) as u32);
            fill(&driver, stream, start, (first - start) as usize, pattern)?;
            fill(&driver, stream, first + 16 * count, (end % 16) as usize, pattern)?;
            let mut arguments = [&first, &count, &value].map(|it| std::ptr::from_ref(it).cast_mut().cast());
            driver
                .cuLaunchKernel(
                    kernel.function as _,
                    groups,
                    1,
                    1,
                    256,
                    1,
                    1,
                    0,
                    stream,
                    arguments.as_mut_ptr(),
                    null_mut(),
                )
                .check()
        }
    }
}

/// # Safety
/// The bytes must be device memory of the current context, which `stream` belongs to.
unsafe fn fill(driver: &Driver, stream: CUstream, start: u64, bytes: usize, pattern: &[u8]) -> Result<()> {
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
