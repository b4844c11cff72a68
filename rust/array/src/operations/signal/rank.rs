//! The filters that choose an element of a box by its rank: the median, the greatest and the least.

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use super::Edge;
use super::filters::check_box;
use super::stencil::{MOST_TAPS, Reach};
use crate::dtype::Kind;
use crate::graph::{Algorithm, Outputs};
use crate::layout::{Layout, ceil_div, checked_size};
use crate::schedule::{Launch, Scheduler, template};
use crate::{DType, Graph, Number, Op, Value};

/// A box whose keys take up to so many words of 32 bits is put in order in an item's registers.
const MOST_IN_REGISTERS: i64 = 81;

/// Its inputs are a padded array, the position in it of each box's first element, and the offsets of a box's elements.
#[derive(Hash)]
struct Median;

impl Graph<'_> {
    /// The median of a box of that size along all axes around each element, or the greater of the two in the middle. The
    /// edge is `SYMMETRIC` unless one is given.
    #[doc(alias = "medianFilter")]
    pub fn median_filter_evenly(
        &self,
        array: &Value,
        size: i64,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.median_filter(array, &vec![size; array.rank()], Some(edge.unwrap_or(Edge::Symmetric)), fill)
    }

    /// The same with a size for each axis, where 1 leaves an axis alone.
    pub fn median_filter(
        &self,
        array: &Value,
        sizes: &[i64],
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        check_box(array, sizes)?;
        if !checked_size(sizes).is_ok_and(|count| count <= MOST_TAPS) {
            return Err(Error::argument(format!(
                "a median takes at most {MOST_TAPS} elements, not a box of {sizes:?}"
            )));
        }
        let padded = self.padded_for_boxes(array, sizes, edge.unwrap_or(Edge::Symmetric), fill)?;
        if array.size() == 0 {
            return Ok(padded);
        }
        let strides = Layout::dense(padded.shape()).strides;
        let block = |shape: &[i64]| self.positions(Layout::of(shape.iter().copied().zip(strides.iter().copied()), 0));
        self.output(Median, [padded, block(array.shape())?, block(sizes)?], array.dtype(), array.shape())
    }

    /// The greatest element of a box of that size along all axes around each element: a dilation. The edge is
    /// `SYMMETRIC` unless one is given.
    #[doc(alias = "maximumFilter")]
    pub fn maximum_filter_evenly(
        &self,
        array: &Value,
        size: i64,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.extremes(Op::Maximum, array, &vec![size; array.rank()], edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The same with a size for each axis, where 1 leaves an axis alone.
    pub fn maximum_filter(
        &self,
        array: &Value,
        sizes: &[i64],
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.extremes(Op::Maximum, array, sizes, edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The least element of a box of that size along all axes around each element: an erosion. The edge is
    /// `SYMMETRIC` unless one is given.
    #[doc(alias = "minimumFilter")]
    pub fn minimum_filter_evenly(
        &self,
        array: &Value,
        size: i64,
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.extremes(Op::Minimum, array, &vec![size; array.rank()], edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The same with a size for each axis, where 1 leaves an axis alone.
    pub fn minimum_filter(
        &self,
        array: &Value,
        sizes: &[i64],
        edge: Option<Edge>,
        fill: Option<Number>,
    ) -> Result<Value> {
        self.extremes(Op::Minimum, array, sizes, edge.unwrap_or(Edge::Symmetric), fill)
    }

    /// The extreme of a run is that of shorter runs that cover it, so each pass makes the runs eight times as long.
    fn extremes(&self, op: Op, array: &Value, sizes: &[i64], edge: Edge, fill: Option<Number>) -> Result<Value> {
        // A longer box meets no other elements, whatever the edge.
        let longest = |axis: usize| array.shape().get(axis).map_or(i64::MAX, |length| 2 * length + 1);
        let sizes: Vec<_> = sizes.iter().enumerate().map(|(axis, &size)| size.min(longest(axis))).collect();
        let mut result = self.padded_for_boxes(array, &sizes, edge, fill)?;
        for (axis, &size) in sizes.iter().enumerate().filter(|_| array.size() > 0) {
            let mut covered = 1;
            while covered < size {
                let longer = size.min(8 * covered);
                let count = result.shape()[axis] - (longer - covered);
                let run = |at: i64| result.along(axis, (at * covered).min(longer - covered), count, 1);
                let joined =
                    (1..ceil_div(longer, covered)).try_fold(run(0), |most, at| self.binary(op, &most, &run(at)));
                (result, covered) = (joined?, longer);
            }
        }
        Ok(result)
    }

    /// An empty array stays as it is.
    fn padded_for_boxes(&self, array: &Value, sizes: &[i64], edge: Edge, fill: Option<Number>) -> Result<Value> {
        check_box(array, sizes)?;
        array.check_ordered()?;
        let (reaches, fill) = (Vec::from_iter(sizes.iter().map(|&size| Reach::centred(size))), edge.fill(fill)?);
        if array.size() == 0 { Ok(array.clone()) } else { self.padded_for(array, &reaches, (edge, fill)) }
    }
}

impl Algorithm for Median {
    fn stores_input(&self, place: usize) -> bool {
        place != 1
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (padded, offsets) = (scheduler.contiguous(&inputs[0]), scheduler.contiguous(&inputs[2]));
        let (dtype, size, group) = (padded.dtype, inputs[1].size(), scheduler.hardware.group(256));
        let fusion = scheduler.fuse(inputs[1].shape(), &[inputs[1].operand(DType::I64)]);
        let (output, rounds) = (scheduler.allocate(dtype, size), if scheduler.hardware.is_cpu { 1024 } else { 1 });
        let is_float = dtype.kind() == Kind::Float;
        let bits = if is_float { DType::of(Kind::Signed, dtype.bytes()).unwrap_or(dtype) } else { dtype };
        let mut launch = Launch::fused(template!("median"), [ceil_div(size, group * rounds), group], fusion, 1, 1);
        launch.define_type("BITS", bits).define_type("K", if bits.bytes() < 4 { DType::I32 } else { bits });
        launch.define("FLIPPED", if is_float { bits.range().1 as i64 } else { 0 }).define("ROUNDS", rounds);
        let words = offsets.length * ceil_div(dtype.bytes() as i64, 4);
        launch.define("HELD", if words <= MOST_IN_REGISTERS { offsets.length } else { 0 });
        launch.index("size", size).int("count", offsets.length).input("offsets", offsets);
        launch.input("padded", padded).long("padded_start", padded.start).output("output", output);
        scheduler.launch(launch);
        smallvec![output]
    }
}
