//! The filters whose weights are a product of one curve for each axis.

use ferrogpu_device::{Error, Result};

use super::Edge;
use super::stencil::{Curve, Reach, Weights};
use crate::layout::axis_in;
use crate::{DType, Graph, Number, Value};

/// Neighbouring axes share a pass if that has at most so many taps, which take about as long as moving the elements does.
const SHARED_TAPS: i64 = 27;
/// The most taps along an axis. The host adds up a bell of so many in a moment.
const GREATEST_SIZE: i64 = 1 << 24;

impl Graph<'_> {
    /// A blur along all axes with a bell of that standard deviation, cut off at four of those. The edge is `SYMMETRIC`
    /// unless one is given. Integers become floats.
    #[doc(alias = "gaussianFilter")]
    pub fn gaussian_filter_evenly(
        &self,
        array: &Value,
        sigma: f64,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.gaussian_filter(array, &vec![sigma; array.rank()], Some(edge.unwrap_or(Edge::Symmetric)), fill)
    }

    /// The same with a standard deviation for each axis, where 0 leaves an axis alone.
    pub fn gaussian_filter(
        &self,
        array: &Value,
        sigmas: &[f64],
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        let greatest = (GREATEST_SIZE / 8 - 1) as f64;
        if sigmas.len() != array.rank() || sigmas.iter().any(|sigma| !(0.0..=greatest).contains(sigma)) {
            return Err(Error::argument(format!(
                "blurring the shape {:?} takes a sigma from 0 to {greatest} for each axis, not {sigmas:?}",
                array.shape()
            )));
        }
        let bell = |&sigma: &f64| {
            let (radius, decay) = ((4.0 * sigma + 0.5) as i64, -0.5 / (sigma * sigma));
            let sum = 1.0 + 2.0 * (1..=radius).map(|at| (decay * (at * at) as f64).exp()).sum::<f64>();
            (2 * radius + 1, Curve([1.0 / sum, 0.0, 0.0, decay]))
        };
        self.separable(array, sigmas.iter().map(bell).collect(), edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The mean of a box of that size along all axes around each element. The edge is `SYMMETRIC` unless one is given.
    /// Integers become floats.
    #[doc(alias = "uniformFilter")]
    pub fn uniform_filter_evenly(
        &self,
        array: &Value,
        size: i64,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.uniform_filter(array, &vec![size; array.rank()], Some(edge.unwrap_or(Edge::Symmetric)), fill)
    }

    /// The same with a size for each axis, where 1 leaves an axis alone.
    pub fn uniform_filter(
        &self,
        array: &Value,
        sizes: &[i64],
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        check_box(array, sizes)?;
        let level = |&size: &i64| (size, Curve([1.0 / size as f64, 0.0, 0.0, 0.0]));
        self.separable(array, sizes.iter().map(level).collect(), edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The differences of each element's two neighbours along an axis, added with the weights 1, 2, 1 along each other
    /// axis. The edge is `SYMMETRIC` unless one is given. Integers become floats.
    pub fn sobel(&self, array: &Value, axis: i32, edge: Option<Edge>) -> Result<Value> {
        let mut curves = vec![(3, Curve([2.0, 0.0, -1.0, 0.0])); array.rank()];
        curves[axis_in(axis, array.rank())?].1 = Curve([0.0, 1.0, 0.0, 0.0]);
        self.separable(array, curves, edge.unwrap_or(Edge::Symmetric), None)
    }

    /// Each axis has its number of taps and its curve. One with a single tap is left alone.
    fn separable(&self, array: &Value, curves: Vec<(i64, Curve)>, edge: Edge, fill: Option<Number>) -> Result<Value> {
        let (beyond, dtype) = ((edge, edge.fill(fill)?), self.filtered_type(array.dtype()));
        let (mut result, mut due) = (array.clone(), (0..curves.len()).filter(|&axis| curves[axis].0 > 1).peekable());
        while due.peek().is_some() {
            let (mut reaches, mut own) = (vec![Reach::centred(1); curves.len()], vec![Curve::ONE; curves.len()]);
            let (mut taps, mut count) = (1, 0);
            while let Some(axis) = due.next_if(|&axis| count == 0 || count < 3 && taps * curves[axis].0 <= SHARED_TAPS)
            {
                (reaches[axis], own[axis]) = (Reach::centred(curves[axis].0), curves[axis].1);
                (taps, count) = (taps * curves[axis].0, count + 1);
            }
            let kept = if due.peek().is_some() { dtype.computed() } else { dtype };
            result = self.stencil(&result, &reaches, Weights::Curves(own), beyond, kept)?;
        }
        self.with_type(&result, dtype)
    }

    /// The type of weighted means of such elements. Integers of up to 16 bits take float32.
    pub(super) fn filtered_type(&self, dtype: DType) -> DType {
        if dtype.is_inexact() { dtype } else { self.available(dtype.promote(DType::F32)) }
    }
}

pub(super) fn check_box(array: &Value, sizes: &[i64]) -> Result<()> {
    if sizes.len() != array.rank() || sizes.iter().any(|size| !(1..=GREATEST_SIZE).contains(size)) {
        return Err(Error::argument(format!(
            "filtering the shape {:?} takes a size from 1 to {GREATEST_SIZE} for each axis, not {sizes:?}",
            array.shape()
        )));
    }
    Ok(())
}
