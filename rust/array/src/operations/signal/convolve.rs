//! Convolution and correlation with an array of weights.

use ferrogpu_device::{Error, Result};

use super::Edge;
use super::stencil::{Reach, Weights};
use crate::layout::axis_in;
use crate::{DType, Graph, Number, Op, Value};

/// Which results of a convolution are kept, where zeros lie beyond the array's ends.
#[derive(Clone, Copy)]
pub enum Extent {
    /// Those where any weight meets an element.
    Full,
    /// The middle ones of those, in the array's own shape.
    Same,
    /// Those where each weight meets an element.
    Valid,
}

impl Extent {
    fn reach(self, taps: i64) -> Reach {
        match self {
            Self::Full => Reach { taps, before: taps - 1, after: taps - 1 },
            Self::Same => Reach::centred(taps),
            Self::Valid => Reach { taps, before: 0, after: 0 },
        }
    }
}

impl Graph<'_> {
    /// The weighted sum around each element, as `ndimage.correlate` gives it. The weights lie along the last axes, and are
    /// longer than 1 along at most three. The edge is `SYMMETRIC` unless one is given.
    pub fn correlate(&self, array: &Value, weights: &Value, edge: Option<Edge>, fill: Option<Number>) -> Result<Value> {
        self.weighted_sums(array, weights, false, Reach::centred, (edge.unwrap_or(Edge::Symmetric), fill))
    }

    /// As `correlate`, with the weights in reverse order: `ndimage.convolve`.
    pub fn convolve(&self, array: &Value, weights: &Value, edge: Option<Edge>, fill: Option<Number>) -> Result<Value> {
        let reach = |taps| Reach { taps, before: (taps - 1) / 2, after: taps / 2 };
        self.weighted_sums(array, weights, true, reach, (edge.unwrap_or(Edge::Symmetric), fill))
    }

    /// The correlation along one axis, with weights that have one.
    #[doc(alias = "correlate")]
    pub fn correlate_along(
        &self,
        array: &Value,
        weights: &Value,
        axis: i32,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.correlate(array, &laid_along(array, weights, axis)?, Some(edge.unwrap_or(Edge::Symmetric)), fill)
    }

    /// The convolution along one axis, with weights that have one.
    #[doc(alias = "convolve")]
    pub fn convolve_along(
        &self,
        array: &Value,
        weights: &Value,
        axis: i32,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.convolve(array, &laid_along(array, weights, axis)?, Some(edge.unwrap_or(Edge::Symmetric)), fill)
    }

    /// The correlation along the last axes in one of NumPy's sizes, as `signal.correlate` gives it.
    #[doc(alias = "correlate")]
    pub fn correlate_to(&self, array: &Value, weights: &Value, extent: Extent) -> Result<Value> {
        self.weighted_sums(array, weights, false, |taps| extent.reach(taps), (Edge::Constant, None))
    }

    /// The convolution along the last axes in one of NumPy's sizes, as `signal.convolve` gives it.
    #[doc(alias = "convolve")]
    pub fn convolve_to(&self, array: &Value, weights: &Value, extent: Extent) -> Result<Value> {
        self.weighted_sums(array, weights, true, |taps| extent.reach(taps), (Edge::Constant, None))
    }

    fn weighted_sums(
        &self,
        array: &Value,
        weights: &Value,
        is_convolution: bool,
        reach: impl Fn(i64) -> Reach,
        (edge, fill): (Edge, Option<Number>),
    ) -> Result<Value> {
        let refusal = |why: &str| {
            Error::argument(format!("weights of shape {:?} for the shape {:?} {why}", weights.shape(), array.shape()))
        };
        let batch = array.rank().checked_sub(weights.rank()).ok_or_else(|| refusal("have too many axes"))?;
        if weights.size() == 0 {
            return Err(refusal("are empty"));
        }
        if weights.shape().iter().filter(|&&taps| taps > 1).count() > 3 {
            return Err(refusal("are longer than 1 along more than three axes"));
        }
        let weights = (0..batch).fold(weights.clone(), |weights, _| weights.with_new_axis(0));
        let reaches: Vec<_> = weights.shape().iter().map(|&taps| reach(taps)).collect();
        if reaches.iter().zip(array.shape()).any(|(reach, &length)| length > 0 && reach.outputs(length) < 1) {
            return Err(refusal("are too long to have a VALID result"));
        }
        let dtype = self.available(array.dtype().promote(weights.dtype()));
        let dtype = if dtype == DType::Bool { DType::I64 } else { dtype };
        let table = self.with_type(&weights, dtype.computed())?;
        let table = if dtype.is_complex() && !is_convolution { self.unary(Op::Conjugate, &table)? } else { table };
        self.stencil(array, &reaches, Weights::Table(table, is_convolution), (edge, edge.fill(fill)?), dtype)
    }
}

/// Weights of one axis, with the further axes that put them along that one of the array.
fn laid_along(array: &Value, weights: &Value, axis: i32) -> Result<Value> {
    let later = array.rank() - axis_in(axis, array.rank())? - 1;
    if weights.rank() != 1 {
        return Err(Error::argument(format!(
            "filtering along one axis takes a vector of weights, not the shape {:?}",
            weights.shape()
        )));
    }
    Ok(weights.repeated_along(&vec![1; later]))
}
