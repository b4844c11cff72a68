//! From the size that a launch asks for to whole groups, in the same way on every back end.

use ferrogpu_device::runtime::{Limits, Shape};
use ferrogpu_device::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct Grid {
    dimensions: usize,
    items: [usize; 3],
    /// `None` leaves the choice to [`Grid::shape`].
    group: Option<[usize; 3]>,
    pub(crate) local_bytes: usize,
}

const DEFAULT_GROUPS: [[usize; 3]; 3] = [[256, 1, 1], [16, 16, 1], [8, 8, 4]];

impl Grid {
    /// How many words Java's `Grid.encode` writes.
    pub const WORDS: usize = 8;

    #[inline]
    pub fn decode(words: &[i64]) -> Result<Self> {
        match *words {
            [dimensions @ 1..=3, x, y, z, gx, gy, gz, local_bytes] if words.iter().all(|&word| word >= 0) => Ok(Self {
                dimensions: dimensions as usize,
                items: [x, y, z].map(|n| n as usize),
                group: (gx.min(gy).min(gz) > 0).then(|| [gx, gy, gz].map(|n| n as usize)),
                local_bytes: local_bytes as usize,
            }),
            _ => Err(Error::argument(format!("{words:?} is not a grid"))),
        }
    }

    /// So many items along each of one to three axes, in groups of that size or of a default one.
    pub fn of(items: &[usize], group: Option<[usize; 3]>) -> Self {
        let (dimensions, group) = (items.len().clamp(1, 3), group.filter(|group| !group.contains(&0)));
        Self {
            dimensions,
            items: std::array::from_fn(|axis| items.get(axis).copied().unwrap_or(1)),
            group,
            local_bytes: 0,
        }
    }

    /// `local_bytes` is all the local memory that the launch needs. The error has no subject.
    #[inline]
    pub(crate) fn shape(&self, limits: &Limits, local_bytes: usize) -> Result<Shape, String> {
        let group = self.group.or(limits.required_group).unwrap_or_else(|| self.default_group(limits));
        let groups: [usize; 3] = std::array::from_fn(|axis| self.items[axis].div_ceil(group[axis]));
        let exceeds = |size: [usize; 3], limit: [usize; 3]| (0..3).any(|axis| size[axis] > limit[axis]);
        if let Some(required) = limits.required_group.filter(|&required| required != group) {
            Err(format!("needs groups of {required:?}, not {group:?}"))
        } else if exceeds(group, limits.group) || group.iter().product::<usize>() > limits.group_items {
            let (items, axes) = (limits.group_items, limits.group);
            Err(format!("can't run groups of {group:?}: the limit is {items} items, and {axes:?} along the axes"))
        } else if exceeds(groups, limits.groups) {
            Err(format!("can't run {groups:?} groups of {group:?}: the limit is {:?} groups", limits.groups))
        } else if local_bytes > limits.local_bytes {
            Err(format!("can't have {local_bytes} bytes of local memory: {} are free", limits.local_bytes))
        } else {
            let dimensions = self.dimensions.max(group.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1));
            Ok(Shape { dimensions, groups, group, local_bytes })
        }
    }

    /// Powers of two, no larger than the grid needs or the kernel allows.
    fn default_group(&self, limits: &Limits) -> [usize; 3] {
        let mut group = DEFAULT_GROUPS[self.dimensions - 1];
        for (axis, size) in group.iter_mut().enumerate() {
            while *size > 1 && (*size / 2 >= self.items[axis] || *size > limits.group[axis]) {
                *size /= 2;
            }
        }
        while group.iter().product::<usize>() > limits.group_items.max(1) {
            let longest = (0..3).max_by_key(|&axis| group[axis]).unwrap_or(0);
            group[longest] /= 2;
        }
        group
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(words: [i64; 8], group_items: usize) -> Result<Shape, String> {
        let limits = Limits {
            group_items,
            group: [1024, 1024, 64],
            groups: [1 << 31, 65535, 65535],
            required_group: None,
            local_bytes: 100,
            one_local_block: true,
            runs_alone: false,
        };
        Grid::decode(&words).unwrap().shape(&limits, words[7] as usize)
    }

    #[test]
    fn the_default_group_shrinks_to_the_grid_and_to_the_kernel() {
        let sizes = |words, limit| shape(words, limit).map(|shape| (shape.groups, shape.group)).unwrap();
        assert_eq!(sizes([1, 1000, 1, 1, 0, 0, 0, 0], 1024), ([4, 1, 1], [256, 1, 1]));
        assert_eq!(sizes([1, 1, 1, 1, 0, 0, 0, 0], 1024), ([1, 1, 1], [1, 1, 1]));
        assert_eq!(sizes([1, 1000, 1, 1, 0, 0, 0, 0], 96), ([16, 1, 1], [64, 1, 1]));
        assert_eq!(sizes([2, 100, 3, 1, 0, 0, 0, 0], 1024), ([7, 1, 1], [16, 4, 1]));
        assert_eq!(sizes([3, 9, 9, 9, 0, 0, 0, 0], 128), ([2, 3, 3], [8, 4, 4]));
    }

    #[test]
    fn each_limit_is_named() {
        assert!(shape([2, 64, 64, 1, 64, 32, 1, 0], 1024).unwrap_err().contains("1024 items"));
        assert!(shape([2, 1, 70000, 1, 1, 1, 1, 0], 1024).unwrap_err().contains("65535"));
        assert!(shape([1, 1, 1, 1, 0, 0, 0, 101], 1024).unwrap_err().contains("100 are free"));
    }
}
