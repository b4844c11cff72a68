//! What must be known of an image, a kernel and its arguments before the driver may see them.

use ferrogpu_compile::{Signature, inspect};
use ferrogpu_cuda::sys::{CUfunction, CUresult};
use ferrogpu_device::ErrorKind;

use crate::copies::Traits;

/// What the driver says of a kernel's parameters.
pub enum Parameters {
    Sizes(Vec<usize>),
    /// This driver can't tell.
    Unknown,
    /// A failure that may pass, such as having no context yet.
    NotNow,
}

/// # Safety
/// `kernel` is null, or a kernel whose module is loaded.
pub unsafe fn parameters(kernel: CUfunction) -> Parameters {
    let Some(driver) = ferrogpu_cuda::driver().ok().filter(|_| !kernel.is_null()) else { return Parameters::NotNow };
    // SAFETY: the kernel's module is loaded.
    match unsafe { ferrogpu_cuda::parameter_sizes(driver, kernel) } {
        Ok(sizes) => Parameters::Sizes(sizes),
        Err(error) => match error.kind() {
            ErrorKind::Driver(failure) if failure.code != CUresult::CUDA_ERROR_NOT_SUPPORTED as i32 => {
                Parameters::NotNow
            }
            _ => Parameters::Unknown,
        },
    }
}

/// Each kernel's symbol and parameter sizes. An image that can't be read has none, since the driver has accepted it.
pub fn parameters_in(image: &[u8]) -> impl Iterator<Item = (String, Vec<usize>)> {
    let describe = |kernel: Signature| {
        let sizes = kernel.params.iter().map(|param| param.size).collect::<Option<_>>()?;
        Some((kernel.symbol, sizes))
    };
    inspect(image).into_iter().flat_map(|binary| binary.kernels).filter_map(describe)
}

/// The bytes of an image's header that [`declared_bytes`] needs.
pub const HEADER_BYTES: usize = 64;

/// The length that a cubin or fatbin claims, and that the driver would trust; 0 for anything else.
pub fn declared_bytes(header: &[u8; HEADER_BYTES]) -> u64 {
    let field = |at: usize, bytes: usize| header[at..at + bytes].iter().rfold(0, |n, &byte| n << 8 | u64::from(byte));
    let table_end = |start, entry| field(start, 8).saturating_add(field(entry, 2) * field(entry + 2, 2));
    match header {
        // A cubin ends with its tables of segments and of sections.
        [0x7f, b'E', b'L', b'F', ..] => table_end(32, 54).max(table_end(40, 58)).max(HEADER_BYTES as u64),
        [0x50, 0xed, 0x55, 0xba, ..] => field(6, 2).max(16).saturating_add(field(8, 8)),
        _ => 0,
    }
}

/// Whether the host can read an address. For one that the driver doesn't know, the answer is `otherwise`.
pub fn host_can_read(address: u64, otherwise: bool) -> bool {
    let traits = ferrogpu_cuda::driver().ok().and_then(|driver| Traits::of(driver, address).ok());
    traits.filter(Traits::known).map_or(otherwise, |traits| traits.on_host() || traits.managed())
}
