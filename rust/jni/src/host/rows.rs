//! The rows of a nested Java array as one stretch of host memory.

use std::ptr::null_mut;

use ferrogpu_device::Result;
use ferrogpu_transfer::{Block, HostMemory, Run};
use jni::sys::{jobject, jsize};
use smallvec::SmallVec;

use super::regions::Element;
use super::sections::{self, MOST_ARRAYS};
use super::shared::SharedObject;
use crate::convert::Object;
use crate::env::{Env, jni};

pub struct JavaRows<'a> {
    rows: SharedObject<'a>,
    row_bytes: usize,
    bytes: usize,
}

impl<'a> JavaRows<'a> {
    /// # Safety
    /// `rows` must be an array that nothing changes, of primitive arrays of one type and length, with `bytes` in all.
    pub unsafe fn new(env: &'a Env, rows: Object, bytes: usize) -> Result<Self> {
        super::prepare(env)?;
        // SAFETY: the reference is a live array.
        let count = unsafe { jni!(env, GetArrayLength, rows.0) } as usize;
        Ok(Self { rows: SharedObject::new(env, rows), row_bytes: bytes / count.max(1), bytes })
    }

    /// Cuts a run where rows end. Gives each piece with its row, from whose start its offset then counts.
    fn pieces(&self, mut run: Run) -> impl Iterator<Item = (usize, Run)> {
        std::iter::from_fn(move || {
            let (row, offset) = (run.bytes > 0).then(|| (run.offset / self.row_bytes, run.offset % self.row_bytes))?;
            let piece = Run { offset, packed: run.packed, bytes: run.bytes.min(self.row_bytes - offset) };
            let done = piece.bytes;
            run = Run { offset: run.offset + done, packed: run.packed.wrapping_add(done), bytes: run.bytes - done };
            Some((row, piece))
        })
    }
}

impl HostMemory for JavaRows<'_> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn fixed_address(&self) -> Option<*mut u8> {
        None
    }

    fn share(&self) -> Result<()> {
        self.rows.share()
    }

    unsafe fn copy(&self, block: &Block) -> Result<()> {
        let (env, rows) = self.rows.get()?;
        let mut pieces = block.runs().flat_map(|run| self.pieces(run)).peekable();
        while pieces.peek().is_some() {
            // SAFETY: the block fits this memory, so each row exists and each piece fits its row.
            env.frame(|| unsafe {
                let row = |index: usize| jni!(env, GetObjectArrayElement, rows, index as jsize);
                let (arrays, runs): (SmallVec<[jobject; MOST_ARRAYS]>, SmallVec<[Run; MOST_ARRAYS]>) =
                    pieces.by_ref().take(MOST_ARRAYS).map(|(index, run)| (row(index), run)).unzip();
                let element = || Element::of(&env, arrays[0]);
                let is_split = || element().map(|element| runs.iter().any(|run| element.is_split_by(run)));
                let copied = sections::visit(&env, &arrays, block.direction(), is_split, |starts| {
                    block.copy_runs(starts.iter().zip(&runs).map(|(start, &run)| (start.add(run.offset), run)));
                })?;
                if !copied {
                    let element = element()?;
                    for (&array, &run) in arrays.iter().zip(&runs) {
                        element.copy(&env, array, block.direction(), run)?;
                    }
                }
                Ok(null_mut())
            })?;
        }
        Ok(())
    }
}
