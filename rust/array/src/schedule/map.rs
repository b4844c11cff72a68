//! The kernels that store element-wise results.

use super::{Fusion, Launch, Scheduler, template};
use crate::layout::ceil_div;

impl Scheduler<'_> {
    /// Writes a fusion's elements to its target.
    pub fn map(&mut self, mut fusion: Fusion) {
        let (hardware, size) = (self.hardware, fusion.size());
        let group = hardware.group(256);
        if let Some(columns) = fusion.arrange_for_tiles() {
            let (rows, across, rounds) = (size / columns, ceil_div(columns, 64), fusion.rounds(hardware));
            let mut launch =
                Launch::fused(template!("map_tiles"), [ceil_div(rows, 64) * across, group], fusion, 4, columns);
            launch.define("ROUNDS", rounds).index("rows", rows).index("columns", columns).index("tiles_across", across);
            return self.launch(launch);
        }
        let lanes = hardware.lanes().max(16 / fusion.widest_element().max(2) as i64);
        let rounds = match hardware.is_cpu {
            true => 1024,
            // Where nothing is read, as for random numbers, starting an item is a good part of its work.
            false if fusion.is_generated() && size > 1 << 22 => 8,
            false => 1,
        };
        let mut launch =
            Launch::fused(template!("map"), [ceil_div(size, group * rounds * lanes), group], fusion, lanes, size);
        launch.define("ROUNDS", rounds).index("size", size);
        self.launch(launch);
    }
}
