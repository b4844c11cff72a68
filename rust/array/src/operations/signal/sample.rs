//! The values between an array's elements. All of this is steps and lookups, which fuse with what uses the result.

use ferrogpu_device::{Error, Result};

use super::Edge;
use crate::layout::{Layout, checked_size};
use crate::{DType, Graph, Number, Op, Value};

/// Each further axis that is blended doubles the lookups of a kernel.
const MOST_BLENDED_AXES: usize = 3;
/// Coordinates are kept within this distance, so that the indices beside them fit int64.
const FARTHEST: f64 = (1_i64 << 62) as f64;

/// How the values between elements are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// The nearest element, or the later of two. It keeps its type.
    Nearest,
    /// A blend of the two neighbours along each axis. Integers become floats.
    Linear,
}

/// Where the samples lie along one axis. Each value broadcasts to the result's shape.
struct Neighbours {
    /// For one or two elements, their offsets in the array's node, and whether they exist if they may not.
    elements: Vec<(Value, Option<Value>)>,
    /// Present if there are two: how much of the later one a sample has.
    share: Option<Value>,
}

impl Graph<'_> {
    /// The array stretched to another shape with as many axes, as `ndimage.zoom` does it: the first and the last element
    /// of each axis stay at its ends. It is `LINEAR` unless told otherwise.
    pub fn resize(&self, array: &Value, shape: &[i64], interpolation: Option<Interpolation>) -> Result<Value> {
        let (own, is_linear) = (array.shape(), interpolation.unwrap_or(Interpolation::Linear) == Interpolation::Linear);
        let dtype = if is_linear { self.filtered_type(array.dtype()) } else { array.dtype() };
        let fits = own.len() == shape.len() && own.iter().zip(shape).all(|(&from, &to)| from.checked_mul(to).is_some());
        if checked_size(shape)? > 0 && array.size() == 0 || !fits {
            return Err(Error::argument(format!(
                "the shape {own:?} can't be resized to {shape:?}: that takes elements, and one length for each axis"
            )));
        }
        if shape.contains(&0) {
            return self.zeros(dtype, shape);
        }
        let mut result = array.clone();
        for axes in Vec::from_iter((0..own.len()).filter(|&axis| own[axis] != shape[axis])).chunks(MOST_BLENDED_AXES) {
            let (mut starts, mut all) = (result.layout.clone(), Vec::new());
            for &axis in axes {
                // Counting in whole parts of an element keeps the places exact, even without float64.
                let (last, parts) = (own[axis] - 1, (shape[axis] - 1).max(1));
                let counted =
                    self.positions(Layout::dense(&[shape[axis]]))?.repeated_along(&vec![1; own.len() - axis - 1]);
                let places = self.binary(Op::Multiply, &counted, last)?;
                let places = if is_linear { places } else { self.binary(Op::Add, &places, parts / 2)? };
                let index = self.binary(Op::FloorDivide, &places, parts)?;
                let rest = self.binary(Op::Subtract, &places, &self.binary(Op::Multiply, &index, parts)?)?;
                let share = self.binary(Op::Divide, &self.cast(&rest, dtype.computed().real())?, parts)?;
                all.push(self.neighbours(&result, axis, &index, is_linear.then_some(share), Edge::Nearest)?);
                starts = starts.along(axis, 0, shape[axis], 0);
            }
            checked_size(&starts.shape)?;
            result = self.blend(&result, &self.positions(starts)?, &all, Number::Integer(0))?;
        }
        self.with_type(&result, dtype)
    }

    /// The values at places whose coordinates may have fractions, as `ndimage.map_coordinates` gives them. The first axis of
    /// the coordinates goes through the array's first one to three axes, and their other axes take the place of those. It is
    /// `LINEAR` with zeros beyond the edges unless told otherwise.
    pub fn sample(
        &self,
        array: &Value,
        coordinates: &Value,
        interpolation: Option<Interpolation>,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        let (own, given, edge) = (array.shape(), coordinates.shape(), edge.unwrap_or(Edge::Constant));
        let count = given.first().map_or(0, |&count| count as usize);
        if !(1..=own.len().min(MOST_BLENDED_AXES)).contains(&count) || own[..count].contains(&0) {
            return Err(Error::argument(format!(
                "coordinates of shape {given:?} can't sample the shape {own:?}: they need the shape [k, ...], with one row \
                for each of its first k axes, which are one to three and not empty. For [..., k], use moveAxis(-1, 0)"
            )));
        }
        let is_linear = interpolation.unwrap_or(Interpolation::Linear) == Interpolation::Linear;
        let (dtype, fill) =
            (if is_linear { self.filtered_type(array.dtype()) } else { array.dtype() }, edge.fill(fill)?);
        let coordinates = self.with_type(coordinates, self.filtered_type(coordinates.dtype()).computed().real())?;
        let along = |axis: usize| {
            let offset = coordinates.layout.along(0, axis as i64, 1, 1).offset;
            let places = coordinates.view(Layout::of(coordinates.layout.axes().skip(1), offset));
            let places = places.repeated_along(&vec![1; own.len() - count]);
            let below = self.unary(Op::Floor, &places)?;
            let share = self.binary(Op::Subtract, &places, &below)?;
            let index = self.cast(&self.clip(&below, (-FARTHEST).into(), FARTHEST.into())?, DType::I64)?;
            if is_linear {
                return self.neighbours(
                    array,
                    axis,
                    &index,
                    Some(self.with_type(&share, dtype.computed().real())?),
                    edge,
                );
            }
            let nearest = self.binary(Op::Add, &index, &self.binary(Op::GreaterEqual, &share, 0.5)?)?;
            self.neighbours(array, axis, &nearest, None, edge)
        };
        let samples = given[1..].iter().map(|&length| (length, 0));
        let starts = Layout::of(samples.chain(array.layout.axes().skip(count)), array.layout.offset);
        checked_size(&starts.shape)?;
        let all = (0..count).map(along).collect::<Result<Vec<_>>>()?;
        self.with_type(&self.blend(array, &self.positions(starts)?, &all, fill)?, dtype)
    }

    /// For each element, the height of the line through some points, as `np.interp` gives it. The points are in ascending
    /// order of `xs`, and the line is level before the first and after the last.
    pub fn interp(&self, array: &Value, xs: &Value, ys: &Value) -> Result<Value> {
        if xs.rank() != 1 || xs.shape() != ys.shape() || xs.size() == 0 {
            let (xs, ys) = (xs.shape(), ys.shape());
            return Err(Error::argument(format!(
                "interp takes some points along one axis, not xs {xs:?} and ys {ys:?}"
            )));
        }
        let dtype = self.available(self.filtered_type(array.dtype().promote(xs.dtype())).promote(ys.dtype()));
        let (real, last) = (dtype.computed().real(), xs.size() - 1);
        let (x, xs) = (self.with_type(array, real)?, self.with_type(xs, real)?);
        let after = self.search_sorted_right(&xs, &x)?;
        let sides = [
            self.binary(Op::Maximum, &self.binary(Op::Subtract, &after, 1)?, 0)?,
            self.binary(Op::Minimum, &after, last)?,
        ];
        let at_sides = |table: &Value| -> Result<_> {
            let first =
                self.with_type(&self.gather_along(table, &sides[0], 0)?, self.available(table.dtype().promote(real)))?;
            Ok((self.binary(Op::Subtract, &self.gather_along(table, &sides[1], 0)?, &first)?, first))
        };
        let ((run, left), (rise, height)) = (at_sides(&xs)?, at_sides(ys)?);
        let share = self.binary(Op::Divide, &self.binary(Op::Subtract, &x, &left)?, &run)?;
        let between = self.binary(Op::Add, &height, &self.binary(Op::Multiply, &share, &rise)?)?;
        // A NaN is neither of these, and so stays one.
        let is_outside =
            self.binary(Op::And, &self.binary(Op::Equal, &sides[0], &sides[1])?, &self.binary(Op::Equal, &x, &x)?)?;
        let is_level = self.binary(Op::Or, &is_outside, &self.binary(Op::Equal, &x, &left)?)?;
        self.reshaped(&self.with_type(&self.choose(&is_level, &height, &between)?, dtype)?, array.shape())
    }

    /// The elements at an index along an axis, and at the next if they are to be blended.
    fn neighbours(
        &self,
        array: &Value,
        axis: usize,
        index: &Value,
        share: Option<Value>,
        edge: Edge,
    ) -> Result<Neighbours> {
        let (length, stride) = (array.shape()[axis], array.layout.strides[axis]);
        let element = |further: i64| {
            let index = if further == 0 { index.clone() } else { self.binary(Op::Add, index, further)? };
            let within = self.folded(&index, length, edge)?;
            let exists = (edge == Edge::Constant).then(|| self.binary(Op::Equal, &within, &index)).transpose()?;
            Ok((self.binary(Op::Multiply, &within, stride)?, exists))
        };
        Ok(Neighbours { elements: (0..=i64::from(share.is_some())).map(element).collect::<Result<_>>()?, share })
    }

    /// The samples that lie beside those positions in the array's node.
    fn blend(&self, array: &Value, starts: &Value, axes: &[Neighbours], fill: Number) -> Result<Value> {
        let Some((own, others)) = axes.split_first() else { return self.gather(array, starts) };
        let value = |(offsets, exists): &(Value, Option<Value>)| {
            let found = self.blend(array, &self.binary(Op::Add, starts, offsets)?, others, fill)?;
            let dtype = own.share.as_ref().map_or(found.dtype(), |share| found.dtype().promote(share.dtype()));
            let found = self.with_type(&found, self.available(dtype))?;
            let Some(exists) = exists else { return Ok(found) };
            self.choose(exists, &found, &self.full(fill, found.dtype(), &[])?)
        };
        let first = value(&own.elements[0])?;
        let Some(share) = &own.share else { return Ok(first) };
        let earlier = self.binary(Op::Multiply, &first, &self.binary(Op::Subtract, 1, share)?)?;
        self.binary(Op::Add, &earlier, &self.binary(Op::Multiply, &value(&own.elements[1])?, share)?)
    }
}
