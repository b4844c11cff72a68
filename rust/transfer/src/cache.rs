//! Copies that keep staging memory out of the cores' caches.
//!
//! A device's DMA runs at less than half its rate over lines that a core holds, whether it reads or writes them.

/// Like `copy_nonoverlapping`, but writes past the caches. [`publish`] must follow before anyone reads `to`.
///
/// # Safety
/// As for `copy_nonoverlapping`.
pub unsafe fn stream(to: *mut u8, from: *const u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    if bytes >= 512 && is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX, and the two ranges are valid and apart.
        return unsafe { x86::stream(to, from, bytes) };
    }
    // SAFETY: the two ranges are valid and apart.
    unsafe { to.copy_from_nonoverlapping(from, bytes) }
}

/// Orders this thread's streamed writes before its later ones.
pub fn publish() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence()
    }
}

/// Whether [`evict`] does anything here.
pub fn can_evict() -> bool {
    #[cfg(target_arch = "x86_64")]
    return *x86::HAS_CLDEMOTE;
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Moves these bytes from this core's caches to the shared one, from which a device reads faster than from memory.
///
/// # Safety
/// They must be mapped.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub unsafe fn evict(address: *const u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..bytes).step_by(x86::LINE) {
        // SAFETY: changes no data. Processors without this instruction take it for a no-op.
        unsafe {
            std::arch::asm!("cldemote [{}]", in(reg) address.add(line), options(nostack, preserves_flags, readonly))
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        __cpuid, __cpuid_count, _MM_HINT_T0, _mm_prefetch, _mm256_loadu_si256, _mm256_stream_si256,
    };
    use std::sync::LazyLock;

    /// Asking takes microseconds in a virtual machine.
    pub static HAS_CLDEMOTE: LazyLock<bool> =
        LazyLock::new(|| __cpuid(0).eax >= 7 && __cpuid_count(7, 0).ecx & (1 << 25) != 0);

    pub const LINE: usize = 64;
    const PAGE: usize = 4096;
    /// The hardware prefetches within a page, so reading several at once keeps more loads in flight.
    const PAGES: usize = 4;

    #[target_feature(enable = "avx")]
    pub unsafe fn stream(to: *mut u8, from: *const u8, bytes: usize) {
        // SAFETY: every access lies within `bytes`, each streamed line is aligned, and a prefetch can't fault.
        unsafe {
            let line = |at: usize| {
                for at in [at, at + LINE / 2] {
                    _mm256_stream_si256(to.add(at).cast(), _mm256_loadu_si256(from.add(at).cast()));
                }
            };
            let mut at = ((to as usize).wrapping_neg() % LINE).min(bytes);
            to.copy_from_nonoverlapping(from, at);
            while bytes - at >= PAGES * PAGE {
                for column in (at..at + PAGE).step_by(2 * LINE) {
                    for page in 0..PAGES {
                        for at in [column + page * PAGE, column + page * PAGE + LINE] {
                            _mm_prefetch::<_MM_HINT_T0>(from.wrapping_add(at + 4 * LINE).cast());
                            line(at);
                        }
                    }
                }
                at += PAGES * PAGE;
            }
            while bytes - at >= LINE {
                line(at);
                at += LINE;
            }
            to.add(at).copy_from_nonoverlapping(from.add(at), bytes - at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_copies_exactly_its_bytes_at_any_alignment() {
        let from: Vec<u8> = (0..40_000u32).map(|i| (i % 251 + 1) as u8).collect();
        for bytes in [0, 1, 511, 512, 575, 16_383, 16_384, 16_449, 39_000] {
            for offset in 0..65 {
                let mut to = vec![0; from.len()];
                // SAFETY: both ranges lie within their vectors.
                unsafe {
                    stream(to.as_mut_ptr().add(offset), from.as_ptr().add(3), bytes);
                    publish();
                    evict(to.as_ptr().add(offset), bytes);
                }
                assert_eq!(to[offset..offset + bytes], from[3..3 + bytes]);
                assert_eq!(to.iter().filter(|&&byte| byte != 0).count(), bytes);
            }
        }
    }
}
