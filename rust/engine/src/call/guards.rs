//! Checked mode. The kernel works on a copy of each slice that lies between two guard zones, and a write to either
//! zone is reported.

use std::ops::Range;
use std::slice;

use ferrogpu_device::wait::Waiter;
use ferrogpu_device::{ErrorKind, Result};
use ferrogpu_transfer::FixedMemory;

use super::Planned;
use super::relocation::Relocation;
use crate::order::Reservation;
use crate::{Host, Memory, Region, Stream};

pub(super) const GUARD_BYTES: usize = 64 << 10;

/// The four bytes that fill the zones of one slice. Each slice has its own, so that a copy from one overrun to another
/// shows. As floats and as doubles they are all near 1, so that a sum of two shows too.
fn pattern(index: usize) -> [u8; 4] {
    let vary = |base: u8| base.wrapping_add((index as u8).wrapping_mul(14)) | 1;
    [vary(0xA7), vary(0x5D), vary(0x3B) | 0x80, 0x3F]
}

/// Fills all of `copy`, whose size is a multiple of 8.
pub(super) fn paint(copy: &Memory, index: usize, stream: &Stream, command: &Reservation) -> Result<()> {
    copy.plan_fill(0..copy.bytes(), u32::from_le_bytes(pattern(index)).into(), 4)?.map_or(Ok(()), |fill| {
        // SAFETY: `copy` is the fill's memory, and the queue is the stream's.
        command.submit(&stream.open, slice::from_ref(&fill.access), |commands| unsafe {
            fill.queue(&stream.gpu, commands.raw())
        })
    })
}

fn counted(elements: usize) -> String {
    format!("{elements} element{}", if elements == 1 { "" } else { "s" })
}

impl Planned<'_> {
    /// Waits for the kernel, and fails if it wrote to `copy` outside `inner`.
    pub(super) fn inspect_guards(
        &self,
        relocation: &Relocation,
        index: usize,
        copy: &Memory,
        inner: &Range<usize>,
        stream: &Stream,
        waiter: &Waiter,
    ) -> Result<()> {
        let written = |zone: Range<usize>| {
            let mut bytes = vec![0; zone.len()];
            let host = FixedMemory::of(&mut bytes);
            stream.transfer(&Region::of_range(copy, zone.clone())?, Host::Pageable(&host, 0), false, waiter)?;
            let changed = |&at: &usize| bytes[at - zone.start] != pattern(index)[at % 4];
            Result::<_>::Ok(zone.clone().find(changed).zip(zone.clone().rfind(changed)))
        };
        let (side, edge, bytes) = match (written(inner.end..copy.bytes())?, written(0..inner.start)?) {
            (Some((_, last)), _) => ("past", "end", last + 1 - inner.end),
            (None, Some((first, _))) => ("before", "start", inner.start - first),
            (None, None) => return Ok(()),
        };
        let (signature, slice) = (self.program.kernel(self.kernel)?.0, self.slice(relocation));
        let (param, size) = (&signature.params[relocation.params[0]], slice.element.size());
        let (elements, reach) = (bytes.div_ceil(size), if bytes + 8 > GUARD_BYTES { "at least" } else { "up to" });
        let name = param.name.as_ref().map_or(String::new(), |name| format!(" '{name}'"));
        Err(ErrorKind::Kernel(format!(
            "{} wrote {reach} {} ({} bytes) {side} the {edge} of argument {}{name}, which has {}",
            signature.name,
            counted(elements),
            elements * size,
            relocation.argument,
            counted(slice.range.len() / size),
        ))
        .into())
    }
}
