//! Staging holds a copy's rows end to end. This maps a range of those packed bytes back to the copy's shape.

use std::ops::Range;

use ferrogpu_device::backend::{Extent, Pitch};

/// Bytes, rows and slices from the copy's first byte to the packed byte `at`.
fn position(extent: Extent, at: usize) -> [usize; 3] {
    let row = at / extent.row_bytes;
    [at % extent.row_bytes, row % extent.rows, row / extent.rows]
}

/// Whether `pitch` leaves no gaps between the rows of `extent`.
pub fn is_packed(extent: Extent, pitch: Pitch) -> bool {
    extent.span(pitch) == Some(extent.bytes()) && (extent.rows == 1 || pitch.row == extent.row_bytes)
}

/// A box within a copy.
#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    /// Where it starts among the packed bytes.
    pub at: usize,
    pub origin: [usize; 3],
    pub extent: Extent,
}

/// Covers `range` with at most five boxes, in order.
pub fn boxes(whole: Extent, range: Range<usize>) -> impl Iterator<Item = Part> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let left = range.end.checked_sub(at).filter(|&left| left > 0)?;
        let origin @ [column, row, _] = position(whole, at);
        let rows = left / whole.row_bytes;
        let extent = if column > 0 || rows == 0 {
            Extent::flat(left.min(whole.row_bytes - column))
        } else if row > 0 || rows < whole.rows {
            Extent { rows: rows.min(whole.rows - row), slices: 1, ..whole }
        } else {
            Extent { slices: rows / whole.rows, ..whole }
        };
        let part = Part { at, origin, extent };
        at += extent.bytes();
        Some(part)
    })
}

/// Bytes that are contiguous both when packed and when laid out by a pitch.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub packed: usize,
    pub pitched: usize,
    pub bytes: usize,
}

/// Covers `range` with runs, in order.
pub fn runs(extent: Extent, pitch: Pitch, range: Range<usize>) -> impl Iterator<Item = Run> {
    let extent = if is_packed(extent, pitch) { Extent::flat(extent.bytes()) } else { extent };
    let mut packed = range.start;
    let [mut column, mut row, mut slice] = position(extent, packed);
    std::iter::from_fn(move || {
        let left = range.end.checked_sub(packed).filter(|&left| left > 0)?;
        let bytes = left.min(extent.row_bytes - column);
        let run = Run { packed, pitched: slice * pitch.slice + row * pitch.row + column, bytes };
        packed += bytes;
        (column, row, slice) = if row + 1 < extent.rows { (0, row + 1, slice) } else { (0, 0, slice + 1) };
        Some(run)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXTENT: Extent = Extent { row_bytes: 4, rows: 3, slices: 4 };

    fn every_range() -> impl Iterator<Item = Range<usize>> {
        (0..EXTENT.bytes()).flat_map(|start| (start..=EXTENT.bytes()).map(move |end| start..end))
    }

    #[test]
    fn boxes_cover_each_byte_once_and_in_order() {
        for range in every_range() {
            let mut covered = Vec::new();
            for Part { at, origin: [x, y, z], extent } in boxes(EXTENT, range.clone()) {
                assert_eq!(at, range.start + covered.len());
                assert!(x + extent.row_bytes <= 4 && y + extent.rows <= 3 && z + extent.slices <= 4);
                for (slice, row) in (z..z + extent.slices).flat_map(|z| (y..y + extent.rows).map(move |y| (z, y))) {
                    covered.extend((x..x + extent.row_bytes).map(|x| slice * 12 + row * 4 + x));
                }
            }
            assert!(boxes(EXTENT, range.clone()).count() <= 5);
            assert_eq!(covered, range.collect::<Vec<_>>());
        }
    }

    #[test]
    fn runs_skip_the_gaps() {
        let pitch = Pitch { row: 7, slice: 35 };
        for range in every_range() {
            let found = runs(EXTENT, pitch, range.clone())
                .flat_map(|run| (0..run.bytes).map(move |i| (run.packed + i, run.pitched + i)));
            assert!(found.eq(range.map(|at| (at, at / 12 * 35 + at / 4 % 3 * 7 + at % 4))));
        }
    }

    #[test]
    fn packed_rows_make_one_run() {
        let found: Vec<_> = runs(EXTENT, EXTENT.packed(), 3..40).collect();
        assert_eq!(found, [Run { packed: 3, pitched: 3, bytes: 37 }]);
    }
}
