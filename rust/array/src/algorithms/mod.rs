//! The operations that run kernels. Each file sizes the launches of its kernels in `../kernels`.

mod fft;
mod histogram;
mod indexing;
mod map;
mod matmul;
mod order;
mod random;
mod reduce;
mod scan;
mod scatter;
mod sort;

pub use fft::Transform;
pub use random::Distribution;
pub use reduce::Reduction;

use crate::Hardware;
use crate::fusion::Fusion;

impl Hardware {
    /// The elements in one load: 16 bytes of floats on a GPU, and a wide vector register on a processor.
    fn lanes(&self) -> i64 {
        if self.is_cpu { 16 } else { 4 }
    }

    /// How many loads an item has on their way at once. A processor looks ahead by itself.
    fn rounds(&self) -> i64 {
        if self.is_cpu { 1 } else { 4 }
    }

    /// Long steps hide memory's latency by themselves, and each further copy of them would add to the compile time.
    fn rounds_for(&self, fusion: &Fusion) -> i64 {
        if fusion.is_long() { 1 } else { self.rounds() }
    }

    /// The fewest elements that are worth an item of their own, where items must then combine their results.
    fn least_share(&self) -> i64 {
        if self.is_cpu { 1 << 14 } else { 32 }
    }
}
