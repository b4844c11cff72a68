//! Shapes and strides. Everything here counts elements, not bytes.

use ferrogpu_device::{Error, Result};
use ferrogpu_engine::Footprint;
use smallvec::{SmallVec, smallvec};

use crate::DType;

pub(crate) type Dims = SmallVec<[i64; 4]>;
pub(crate) type Axes = SmallVec<[usize; 4]>;

const MOST_AXES: usize = 32;
/// Far more than any memory, and small enough that no product of a size and a stride overflows.
const MOST_ELEMENTS: i64 = 1 << 48;

/// Where each element of a view lies among those of its node. An axis of length 1 has the stride 0.
#[derive(Debug, PartialEq, Hash)]
pub(crate) struct Layout {
    pub shape: Dims,
    pub strides: Dims,
    pub offset: i64,
}

/// A view of a node, in terms of the node's own axes.
struct Coordinates {
    /// Those of the view's first element.
    starts: Dims,
    /// For each axis of the view, the node's axis that it moves along and by how much. A step of 0 moves along none.
    steps: SmallVec<[(usize, i64); 4]>,
}

/// The part of a view that lies within a block.
pub(crate) struct Clipped {
    /// The view's coordinates at which the part starts.
    pub start: Dims,
    /// Where the part's elements lie in the block's source. It is empty if the view misses the block.
    pub layout: Layout,
}

/// Which positions a copy without gaps holds: from `first` on, the first `width` of each of so many periods.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct Packing {
    pub first: i64,
    pub periods: i64,
    pub period: i64,
    pub width: i64,
}

/// The number of elements, if the shape is one that an array can have.
pub(crate) fn checked_size(shape: &[i64]) -> Result<i64> {
    let room = shape.iter().try_fold(1_i64, |size, &length| size.checked_mul(length.max(1)));
    if shape.len() > MOST_AXES {
        Err(Error::argument(format!("an array has at most {MOST_AXES} axes, not {}", shape.len())))
    } else if shape.iter().any(|&length| length < 0) {
        Err(Error::argument(format!("the shape {shape:?} has a negative length")))
    } else if room.is_none_or(|size| size > MOST_ELEMENTS) {
        Err(Error::argument(format!("the shape {shape:?} has more than 2^48 elements")))
    } else {
        Ok(shape.iter().product())
    }
}

/// The shape that both broadcast to.
pub fn broadcast_shapes(a: &[i64], b: &[i64]) -> Result<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Dims::from_slice(long);
    for (length, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *length == 1 {
            *length = other;
        } else if other != 1 && other != *length {
            return Err(Error::argument(format!("the shapes {a:?} and {b:?} don't broadcast together")));
        }
    }
    checked_size(&shape).map(|_| shape)
}

/// An axis from 0, where a negative one counts from the end.
pub(crate) fn axis_in(axis: i32, rank: usize) -> Result<usize> {
    let from_start = if axis < 0 { axis + rank as i32 } else { axis };
    let found = usize::try_from(from_start).ok().filter(|&axis| axis < rank);
    found.ok_or_else(|| Error::argument(format!("axis {axis} is out of range for {rank} axes")))
}

pub(crate) fn axes_in(axes: &[i32], rank: usize) -> Result<Axes> {
    let found: Axes = axes.iter().map(|&axis| axis_in(axis, rank)).collect::<Result<_>>()?;
    if (1..found.len()).any(|at| found[..at].contains(&found[at])) {
        return Err(Error::argument(format!("the axes {axes:?} name one axis twice")));
    }
    Ok(found)
}

/// The same, or all axes if none are named.
pub(crate) fn axes_or_all(axes: &[i32], rank: usize) -> Result<Axes> {
    if axes.is_empty() { Ok((0..rank).collect()) } else { axes_in(axes, rank) }
}

pub(crate) fn ceil_div(count: i64, each: i64) -> i64 {
    (count + each - 1) / each
}

/// The least power of two that is no less than `count`.
pub(crate) fn power_of_two(count: i64) -> i64 {
    (count.max(1) as u64).next_power_of_two() as i64
}

/// A copy of some lengths or strides. Each step makes several, and `SmallVec`'s own ways take twice as long.
#[inline]
pub(crate) fn dims(values: &[i64]) -> Dims {
    match values.len() {
        count @ ..=4 => Dims::from_buf_and_len(std::array::from_fn(|at| values.get(at).copied().unwrap_or(0)), count),
        _ => Dims::from_slice(values),
    }
}

impl Clone for Layout {
    #[inline]
    fn clone(&self) -> Self {
        Self { shape: dims(&self.shape), strides: dims(&self.strides), offset: self.offset }
    }
}

impl Layout {
    /// Row-major, without gaps.
    pub fn dense(shape: &[i64]) -> Self {
        let (mut strides, mut stride) = (dims(shape), 1);
        for slot in strides.iter_mut().rev() {
            (*slot, stride) = if *slot > 1 { (stride, stride * *slot) } else { (0, stride) };
        }
        Self { shape: dims(shape), strides, offset: 0 }
    }

    /// From the length and the stride of each axis.
    pub fn of(axes: impl IntoIterator<Item = (i64, i64)>, offset: i64) -> Self {
        let mut layout = Self { shape: Dims::new(), strides: Dims::new(), offset };
        for (length, stride) in axes {
            layout.shape.push(length);
            layout.strides.push(if length > 1 { stride } else { 0 });
        }
        layout
    }

    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> + Clone {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    pub fn size(&self) -> i64 {
        self.shape.iter().product()
    }

    pub fn is_dense(&self) -> bool {
        let mut expected = 1;
        let follows = |(length, stride)| {
            let fits = length == 1 || stride == expected;
            expected *= length;
            fits
        };
        self.axes().rev().all(follows) || self.size() == 0
    }

    /// Whether some element may appear more than once, since an axis steps no further than the finer ones reach.
    pub fn repeats(&self) -> bool {
        let axes = || self.axes().map(|(length, stride)| (length, stride.abs())).enumerate().filter(|it| it.1.0 > 1);
        axes().any(|(at, (_, own))| {
            let finer = axes().filter(|&(other, (_, stride))| other != at && stride <= own);
            own <= finer.map(|(_, (length, stride))| (length - 1) * stride).sum() && self.size() > 0
        })
    }

    /// The number of elements, without those that a stride of 0 repeats.
    pub fn distinct_size(&self) -> i64 {
        self.axes().map(|(length, stride)| if stride == 0 { length.min(1) } else { length }).product()
    }

    /// With a length of 1 along each axis that repeats its elements.
    pub fn without_repeats(&self) -> Self {
        Self::of(
            self.axes().map(|(length, stride)| (if stride == 0 { length.min(1) } else { length }, stride)),
            self.offset,
        )
    }

    /// The position of each element, in row-major order.
    pub fn positions(&self) -> Dims {
        self.axes().fold(smallvec![self.offset], |starts, (length, stride)| {
            starts.iter().flat_map(|start| (0..length).map(move |at| start + at * stride)).collect()
        })
    }

    /// The least position.
    pub fn first(&self) -> i64 {
        self.offset + self.axes().map(|(length, stride)| ((length - 1) * stride).min(0)).sum::<i64>()
    }

    /// One more than the greatest position.
    pub fn end(&self) -> i64 {
        self.offset + 1 + self.axes().map(|(length, stride)| ((length - 1) * stride).max(0)).sum::<i64>()
    }

    /// The bytes of a view that isn't empty, where position 0 lies `start` elements into a memory.
    pub fn footprint(&self, start: i64, dtype: DType) -> Footprint {
        let bytes = |elements: i64| elements as usize * dtype.bytes();
        let (first, end) = (self.first(), self.end());
        let mut best = Footprint::from(bytes(start + first)..bytes(start + end));
        if end - first <= self.size() && !self.repeats() {
            return best;
        }
        // An axis gives a period if it and all coarser ones step by multiples of it. The finer ones then give the width.
        for period in self.strides.iter().map(|stride| stride.abs()).filter(|&period| period > 1) {
            let finer = self.axes().filter(|(_, stride)| stride % period != 0);
            let width = 1 + finer.map(|(length, stride)| (length - 1) * stride.abs()).sum::<i64>();
            if (width as f64 / period as f64) < best.width as f64 / best.period as f64 {
                (best.period, best.width) = (bytes(period), bytes(width));
            }
        }
        best
    }

    /// `count` elements along an axis, from `first` in steps of `step`. All must lie within it.
    pub fn along(&self, axis: usize, first: i64, count: i64, step: i64) -> Self {
        let axes = self.axes().enumerate().map(|(at, own)| if at == axis { (count, own.1 * step) } else { own });
        Self::of(axes, self.offset + first * self.strides[axis])
    }

    /// In reverse along those axes.
    pub fn flipped(&self, axes: &[usize]) -> Self {
        let flip =
            |layout: Self, &axis: &usize| layout.along(axis, (self.shape[axis] - 1).max(0), self.shape[axis], -1);
        axes.iter().fold(self.clone(), flip)
    }

    pub fn with_new_axis(&self, axis: usize) -> Self {
        let mut layout = self.clone();
        layout.shape.insert(axis, 1);
        layout.strides.insert(axis, 0);
        layout
    }

    pub fn permuted(&self, order: &[usize]) -> Self {
        Self::of(order.iter().map(|&axis| (self.shape[axis], self.strides[axis])), self.offset)
    }

    pub fn broadcast(&self, shape: &[i64]) -> Result<Self> {
        if self.shape[..] == *shape {
            return Ok(self.clone());
        }
        let fits = |(&own, &wanted): (&i64, &i64)| own == wanted || own == 1;
        if self.shape.len() > shape.len() || !self.shape.iter().rev().zip(shape.iter().rev()).all(fits) {
            return Err(Error::argument(format!("the shape {:?} doesn't broadcast to {shape:?}", self.shape)));
        }
        let strides = std::iter::repeat_n(0, shape.len() - self.shape.len()).chain(self.strides.iter().copied());
        Ok(Self::of(shape.iter().copied().zip(strides), self.offset))
    }

    /// The same elements in a shape of the same size, if strides can express that.
    pub fn reshaped(&self, shape: &[i64]) -> Option<Self> {
        let mut reshaped = Self { offset: self.offset, ..Self::dense(shape) };
        if self.is_dense() {
            return Some(reshaped);
        }
        let mut axes = self.axes().rev().filter(|&(length, _)| length > 1);
        // What is left of a run of evenly spaced elements, and their spacing.
        let (mut left, mut stride) = (1, 0);
        for (slot, &length) in reshaped.strides.iter_mut().zip(shape).rev().filter(|(_, length)| **length > 1) {
            while left % length != 0 {
                let (more, spacing) = axes.next()?;
                if left == 1 {
                    stride = spacing;
                } else if spacing != left * stride {
                    return None;
                }
                left *= more;
            }
            *slot = stride;
            (left, stride) = (left / length, stride * length);
        }
        Some(reshaped)
    }

    /// Where the elements of this view of a node lie in one of the node's operands, whose layout is `inner`.
    /// `None` if strides can't express that, as when the view joins axes that the operand broadcasts along.
    pub fn through(&self, inner: &Self) -> Option<Self> {
        if inner.is_dense() {
            return Some(Self { offset: self.offset + inner.offset, ..self.clone() });
        }
        if inner.strides.iter().all(|&stride| stride == 0) {
            return Some(Self::of(self.shape.iter().map(|&length| (length, 0)), inner.offset));
        }
        Some(self.coordinates(&inner.shape)?.within(&self.shape, inner))
    }

    /// The part of this view of a node of that shape which lies in a block. The block begins at `start`, and has its shape
    /// and elements from `source`. `None` if that part is no block of the view.
    pub fn clipped(&self, shape: &[i64], start: &[i64], source: &Self) -> Option<Clipped> {
        let mut own = self.coordinates(shape)?;
        let (mut firsts, mut lengths): (Dims, _) = (smallvec![0; self.shape.len()], self.shape.clone());
        for (axis, &length) in source.shape.iter().enumerate() {
            own.starts[axis] -= start[axis];
            let mut moving = own.steps.iter().enumerate().filter(|(_, step)| step.0 == axis && step.1 != 0);
            match (moving.next(), moving.next()) {
                _ if length == shape[axis] => {}
                (None, _) if (0..length).contains(&own.starts[axis]) => {}
                (None, _) => return Some(Clipped { start: firsts, layout: Self::dense(&[0]) }),
                (Some((along, &(_, step))), None) => {
                    let at = own.starts[axis];
                    let (to_near, to_far) = if step > 0 { (-at, length - at) } else { (at - length + 1, at + 1) };
                    let steps = |distance: i64| ceil_div(distance.max(0), step.abs()).min(self.shape[along]);
                    (firsts[along], lengths[along]) = (steps(to_near), steps(to_far) - steps(to_near));
                    own.starts[axis] += firsts[along] * step;
                }
                _ => return None,
            }
        }
        Some(Clipped { start: firsts, layout: own.within(&lengths, source) })
    }

    /// If this view fills a block of a node of that shape: the block's start, and `source`, which has the view's shape, with
    /// the block's axes.
    pub fn as_block(&self, shape: &[i64], source: &Self) -> Option<(Dims, Self)> {
        let Coordinates { mut starts, steps } = self.coordinates(shape)?;
        let mut block = Self::of(shape.iter().map(|_| (1, 0)), source.offset);
        for ((axis, step), (length, stride)) in steps.into_iter().zip(source.axes()).filter(|it| it.1.0 > 1) {
            if step.abs() != 1 || block.shape[axis] > 1 {
                return None;
            }
            (block.shape[axis], block.strides[axis]) = (length, step * stride);
            if step < 0 {
                starts[axis] -= length - 1;
                block.offset += (length - 1) * stride;
            }
        }
        Some((starts, block))
    }

    /// A shape of so many elements that has each of this view's strides, if there is one.
    pub fn enclosing_shape(&self, size: i64) -> Option<Dims> {
        let mut units: Dims = self.strides.iter().map(|stride| stride.abs()).filter(|&unit| unit > 0).collect();
        units.extend([size, 1]);
        units.sort_unstable();
        units.dedup();
        units.windows(2).rev().map(|pair| (pair[1] % pair[0] == 0).then(|| pair[1] / pair[0])).collect()
    }

    /// `None` if some axis of the view runs across several of a node of that shape.
    fn coordinates(&self, shape: &[i64]) -> Option<Coordinates> {
        let units = Self::dense(shape).strides;
        let start = |(&unit, &length): (&i64, &i64)| self.offset.checked_div(unit).unwrap_or(0) % length;
        let starts: Dims = units.iter().zip(shape).map(start).collect();
        // The least and the greatest coordinate that the view reaches along each axis of the node.
        let (mut least, mut greatest, mut steps) = (starts.clone(), starts.clone(), SmallVec::new());
        for (length, stride) in self.axes() {
            if stride == 0 {
                steps.push((0, 0));
                continue;
            }
            let axis = units.iter().position(|&unit| unit != 0 && unit <= stride.abs())?;
            let step = stride / units[axis];
            (if step < 0 { &mut least } else { &mut greatest })[axis] += step * (length - 1);
            if stride % units[axis] != 0 || least[axis] < 0 || greatest[axis] >= shape[axis] {
                return None;
            }
            steps.push((axis, step));
        }
        Some(Coordinates { starts, steps })
    }

    /// Without its axes of length 1.
    pub fn squeezed(&self) -> Self {
        Self::of(self.axes().filter(|&(length, _)| length != 1), self.offset)
    }
}

impl Coordinates {
    /// Where the elements of the view, which has that shape, lie in a layout that has the node's axes.
    fn within(&self, shape: &[i64], inner: &Layout) -> Layout {
        let offset = self.starts.iter().zip(&inner.strides).map(|(start, stride)| start * stride).sum::<i64>();
        let stride = |&(axis, step): &(usize, i64)| if step == 0 { 0 } else { step * inner.strides[axis] };
        Layout::of(shape.iter().copied().zip(self.steps.iter().map(stride)), inner.offset + offset)
    }
}

impl Packing {
    /// For a footprint that consists of whole elements of `dtype`, where position 0 lies `start` elements into the memory.
    pub fn of(footprint: &Footprint, start: i64, dtype: DType) -> Self {
        let elements = |bytes: usize| (bytes / dtype.bytes()) as i64;
        let Footprint { ref range, period, width } = *footprint;
        let (periods, period, width) = match width == period {
            true => (1, elements(range.len()), elements(range.len())),
            false => (footprint.periods() as i64, elements(period), elements(width)),
        };
        Self { first: elements(range.start) - start, periods, period, width }
    }

    /// The position of each element of the copy.
    pub fn layout(&self) -> Layout {
        Layout::of([(self.periods, self.period), (self.width, 1)], self.first)
    }

    /// Where the elements of a view that isn't empty lie in the copy. `None` if strides can't express that.
    pub fn locate(&self, view: &Layout) -> Option<Layout> {
        let split = |position: i64| {
            let from_first = position - self.first;
            (from_first.div_euclid(self.period), from_first.rem_euclid(self.period))
        };
        let (period, phase) = split(view.offset);
        let (mut located, mut phases) = (view.clone(), view.clone());
        (located.offset, phases.offset) = (period * self.width + phase, phase);
        for (axis, &stride) in view.strides.iter().enumerate() {
            let (next_period, next_phase) = split(view.offset + stride);
            phases.strides[axis] = next_phase - phase;
            located.strides[axis] = (next_period - period) * self.width + next_phase - phase;
        }
        let lies_within = |layout: &Layout, length| layout.first() >= 0 && layout.end() <= length;
        (lies_within(&phases, self.width) && lies_within(&located, self.periods * self.width)).then_some(located)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(layout: &Layout) -> Vec<i64> {
        layout.positions().into_vec()
    }

    /// Views of 24 elements: transposed, reversed, stepped, broadcast and regrouped.
    fn views() -> Vec<Layout> {
        let mut views = Vec::new();
        for dense in [&[2, 3, 4][..], &[6, 4], &[24], &[4, 1, 6], &[2, 3, 2, 2]].map(Layout::dense) {
            let (length, stride) = (dense.shape[0], dense.strides[0]);
            let first = |axis, offset| Layout::of([axis].into_iter().chain(dense.axes().skip(1)), offset);
            views.extend([first((length, -stride), (length - 1) * stride), first((length / 2, 2 * stride), stride)]);
            views.extend([first((length, 0), stride), Layout::of(dense.axes().rev(), 0), dense.clone()]);
        }
        views
    }

    #[test]
    fn a_view_through_an_operand_names_the_same_elements() {
        let mut found = 0;
        for inner in views().iter().filter(|inner| inner.size() == 24) {
            for (outer, through) in views().iter().filter_map(|outer| Some((outer, outer.through(inner)?))) {
                let expected: Vec<_> = positions(outer).iter().map(|&at| positions(inner)[at as usize]).collect();
                assert_eq!(positions(&through), expected, "{outer:?} through {inner:?}");
                found += 1;
            }
            assert_eq!(Layout::dense(&inner.shape).through(inner).as_ref(), Some(inner));
        }
        assert!(found > 200);
    }

    #[test]
    fn a_write_to_a_block_is_found_by_each_view_of_its_node() {
        let mut found = 0;
        for written in views().iter().filter(|view| !view.repeats()) {
            let source = Layout { offset: 100, ..Layout::dense(&written.shape) };
            let Some(shape) = written.enclosing_shape(24) else { continue };
            let Some((start, block)) = written.as_block(&shape, &source) else { continue };
            let source_of = |at: i64| positions(written).iter().position(|&it| it == at).map(|it| 100 + it as i64);
            for view in views() {
                let Some(Clipped { start, layout }) = view.clipped(&shape, &start, &block) else { continue };
                let expected: Vec<_> = positions(&view).into_iter().filter_map(source_of).collect();
                assert_eq!(positions(&layout), expected, "{view:?} after a write to {written:?}");
                let first = view.offset + start.iter().zip(&view.strides).map(|(at, stride)| at * stride).sum::<i64>();
                assert!(expected.is_empty() || source_of(first) == Some(expected[0]));
                found += 1;
            }
        }
        assert!(found > 200, "{found}");
    }

    #[test]
    fn a_footprint_holds_each_element_and_tells_columns_apart() {
        for view in views() {
            let Footprint { range, period, width } = view.footprint(5, DType::I16);
            for byte in positions(&view).into_iter().flat_map(|at| [0, 1].map(|half| 2 * (at as usize + 5) + half)) {
                assert!(range.contains(&byte) && (byte - range.start) % period < width, "byte {byte} of {view:?}");
            }
        }
        let column = |at| Layout::dense(&[6, 4]).along(1, at, 1, 1).footprint(0, DType::F32);
        assert!(column(1).may_overlap(&column(1)) && !column(1).may_overlap(&column(2)));
    }

    #[test]
    fn a_view_is_found_in_a_packed_copy_or_refused() {
        for owner in views() {
            let packing = Packing::of(&owner.footprint(5, DType::I16), 5, DType::I16);
            let held = positions(&packing.layout());
            for (view, located) in views().iter().filter_map(|view| Some((view, packing.locate(view)?))) {
                let found: Vec<_> = positions(&located).iter().map(|&at| held[at as usize]).collect();
                assert_eq!(found, positions(view), "{view:?} in {packing:?}");
            }
            assert!(packing.locate(&owner).is_some(), "{owner:?}");
        }
    }

    #[test]
    fn a_reshape_keeps_the_order_or_is_refused() {
        for view in views().iter().filter(|view| view.size() == 24) {
            for reshaped in [&[24][..], &[2, 12], &[3, 8], &[2, 2, 1, 6]].iter().filter_map(|to| view.reshaped(to)) {
                assert_eq!(positions(&reshaped), positions(view), "{view:?} as {reshaped:?}");
            }
            assert_eq!(view.reshaped(&view.shape).as_ref(), Some(view));
        }
    }
}
