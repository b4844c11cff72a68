//! What lies beyond the ends of an axis.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::layout::{Dims, ceil_div, checked_size};
use crate::{Graph, Number, Op, Value};

/// How the elements `a b c` of an axis go on beyond its ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Edge {
    /// `0 0 | a b c | 0 0`, or another number that the call gives.
    Constant,
    /// `a a | a b c | c c`, which NumPy calls `edge`.
    Nearest,
    /// `b a | a b c | c b`, which SciPy's `ndimage` calls `reflect`.
    Symmetric,
    /// `c b | a b c | b a`, which NumPy calls `reflect`.
    Mirror,
    /// `b c | a b c | a b`.
    Wrap,
}

impl Edge {
    /// The number that lies beyond a constant edge.
    pub(super) fn fill(self, given: Option<Number>) -> Result<Number> {
        match given {
            Some(number) if self != Self::Constant => {
                Err(Error::argument(format!("only a CONSTANT edge is filled with a number, such as {number}")))
            }
            _ => Ok(given.unwrap_or(Number::Integer(0))),
        }
    }

    /// After how many elements an axis of that length repeats, unless only one value lies beyond each end.
    fn period(self, length: i64) -> Option<i64> {
        match self {
            Self::Symmetric if length > 1 => Some(2 * length),
            Self::Mirror if length > 1 => Some(2 * length - 2),
            Self::Wrap if length > 1 => Some(length),
            _ => None,
        }
    }
}

impl Graph<'_> {
    /// The array with so many more elements at both ends of each axis, which are zeros unless an edge is given.
    #[doc(alias = "pad")]
    pub fn pad_evenly(&self, array: &Value, width: i64, edge: Option<Edge>, fill: Option<Number>) -> Result<Value> {
        self.pad(array, &vec![width; 2 * array.rank()], Some(edge.unwrap_or(Edge::Constant)), fill)
    }

    /// The array with more elements, which are zeros unless an edge is given. Each axis has two widths in turn: one for its
    /// start and one for its end.
    pub fn pad(&self, array: &Value, widths: &[i64], edge: Option<Edge>, fill: Option<Number>) -> Result<Value> {
        let (own, edge) = (array.shape(), edge.unwrap_or(Edge::Constant));
        if widths.len() != 2 * own.len() || widths.iter().any(|&width| width < 0) {
            return Err(Error::argument(format!(
                "padding the shape {own:?} takes two widths of 0 or more for each axis, not {widths:?}"
            )));
        }
        let longer = |(&length, widths): (&i64, &[i64])| length.saturating_add(widths[0]).saturating_add(widths[1]);
        let (shape, fill): (Dims, _) = (own.iter().zip(widths.chunks(2)).map(longer).collect(), edge.fill(fill)?);
        let filling = self.full(fill, array.dtype(), &shape)?;
        if filling.size() == 0 || array.size() == 0 && edge == Edge::Constant {
            Ok(filling)
        } else if array.size() == 0 {
            Err(Error::argument(format!("the shape {own:?} has no elements to repeat, so only a constant can pad it")))
        } else if edge == Edge::Constant {
            let inside = (widths.iter().step_by(2).copied().collect(), array.clone());
            self.pieces(array.dtype(), &shape, vec![inside, (smallvec![0; shape.len()], filling)])
        } else {
            let mut wider = widths.chunks(2).enumerate().filter(|(_, widths)| widths != &[0, 0]);
            wider.try_fold(array.clone(), |array, (axis, widths)| {
                self.pad_axis(&array, axis, [widths[0], widths[1]], edge)
            })
        }
    }

    /// Joins views of the array, so that the result fuses with the steps before and after it.
    fn pad_axis(&self, array: &Value, axis: usize, [before, after]: [i64; 2], edge: Edge) -> Result<Value> {
        let length = array.shape()[axis];
        let run = |first, count, step| array.along(axis, first, count, step);
        let joined = |start, end| self.concat(axis as i32, &[start, array.clone(), end]);
        let Some(period) = edge.period(length) else {
            return joined(run(0, before, 0), run(length - 1, after, 0));
        };
        let skipped = i64::from(edge == Edge::Mirror);
        match edge {
            _ if before.max(after) > length - skipped => {
                let (first, mut shape) = ((-before).rem_euclid(period), Dims::from_slice(array.shape()));
                let (count, one) = (before + length + after, self.pad_axis(array, axis, [0, period - length], edge)?);
                let periods = one.with_new_axis(axis).along(axis, 0, ceil_div(first + count, period), 0);
                shape[axis] = periods.shape()[axis] * period;
                checked_size(&shape)?;
                self.row_major(self.reshaped(&periods, &shape)?.along(axis, first, count, 1))
            }
            Edge::Wrap => joined(run(length - before, before, 1), run(0, after, 1)),
            _ => joined(run(before - 1 + skipped, before, -1), run(length - 1 - skipped, after, -1)),
        }
    }

    /// For any indices along an axis of that length, those within it that have the same elements. At a constant edge they
    /// are the nearest.
    pub(super) fn folded(&self, indices: &Value, length: i64, edge: Edge) -> Result<Value> {
        let Some(period) = edge.period(length) else { return self.clip(indices, 0.into(), (length - 1).into()) };
        let phase = self.binary(Op::Remainder, indices, period)?;
        let backwards = self.binary(Op::Subtract, period - i64::from(edge == Edge::Symmetric), &phase)?;
        self.choose(&self.binary(Op::Less, &phase, length)?, &phase, &backwards)
    }
}
