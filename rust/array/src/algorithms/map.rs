//! Storing element-wise results.

use std::sync::Arc;

use ferrogpu_device::Result;

use crate::fusion::Fusion;
use crate::graph::Expression;
use crate::launch::{Launch, template};
use crate::layout::ceil_div;
use crate::{Array, Arrays, Input};

impl Arrays<'_> {
    /// Writes a fusion's elements to its target.
    pub(crate) fn map(&self, mut fusion: Fusion) -> Result<()> {
        let (hardware, size) = (self.hardware(), fusion.size());
        let group = hardware.group(256);
        if let Some(columns) = fusion.arrange_for_tiles() {
            let (rows, across) = (size / columns, ceil_div(columns, 64));
            let rounds = hardware.rounds_for(&fusion);
            let mut launch = Launch::fused(template!("map_tiles"), group, fusion, 4, columns);
            launch.define("ROUNDS", rounds);
            return launch.integers(&[rows, columns, across]).run(self, ceil_div(rows, 64) * across);
        }
        let lanes = hardware.lanes().max(16 / fusion.widest_element().max(2) as i64);
        let rounds = match hardware.is_cpu {
            true => 1024,
            // Where nothing is read, as for random numbers, starting an item is a good part of its work.
            false if fusion.is_generated() && size > 1 << 22 => 8,
            false => 1,
        };
        let mut launch = Launch::fused(template!("map"), group, fusion, lanes, size);
        launch.define("ROUNDS", rounds).integers(&[size]).run(self, ceil_div(size, group * rounds * lanes))
    }

    /// Compiles a kernel for a pending array, and runs nothing.
    pub(crate) fn check_compiles(&self, array: &Array) -> Result<()> {
        let fusion = self.fuse(array.shape(), &[array.operand(array.dtype())])?;
        let nowhere = self.allocate(array.dtype(), 0)?;
        let mut launch = Launch::fused(template!("map"), 1, fusion.writing(&nowhere, array.layout.clone()), 1, 1);
        launch.define("ROUNDS", 1).program(self).map(drop)
    }

    /// Sets each element of `target`, which its views and its memory see too.
    pub fn assign(&self, target: &Array, source: Input) -> Result<()> {
        let dtype = target.dtype();
        source.array().map_or(Ok(()), |source| self.check_converts(source, dtype))?;
        let mut operand = [source.operand(dtype, target.shape())?];
        if target.size() == 0 {
            return Ok(());
        }
        let buffer = self.writable(target)?;
        let mut fusion = self.fuse(target.shape(), &operand)?;
        if let Some(source) = source.array().filter(|_| fusion.reads(&buffer)) {
            // One item could otherwise read what another has already written.
            drop(fusion);
            // A source that is still pending gets memory of its own anyway, and then no longer needs the old target.
            let is_whole = |pending: Arc<Expression>| pending.shape.iter().product::<i64>() == source.size();
            let copy = if source.node().pending().is_some_and(is_whole) { source.clone() } else { self.copy(source)? };
            self.evaluate(&copy)?;
            operand = [Input::Array(&copy).operand(dtype, target.shape())?];
            fusion = self.fuse(target.shape(), &operand)?;
        }
        if buffer.memory.has_deferred_reads() {
            // Only a thread that holds no buffer may wait for other threads' reads of the target.
            drop(fusion);
            buffer.memory.run_deferred_reads(self.waiter)?;
            fusion = self.fuse(target.shape(), &operand)?;
        }
        self.map(fusion.writing(&buffer, target.layout.clone()))
    }
}
