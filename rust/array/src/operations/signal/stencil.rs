//! The weighted sums of neighbours that all linear filters come down to: tile by tile, or by Fourier transforms.

use std::hash::{Hash, Hasher};

use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use super::Edge;
use crate::graph::{Algorithm, Outputs};
use crate::layout::{Dims, Layout, ceil_div, checked_size, power_of_two};
use crate::schedule::{Launch, Scheduler, template};
use crate::{DType, Graph, Number, Op, Value};

/// No kernel goes through more neighbours for one result, since even a small array would then hold the device for minutes.
pub(super) const MOST_TAPS: i64 = 1 << 16;
/// With more taps than these, Fourier transforms take less time than the sums do.
const MOST_SUMMED: i64 = 256;
/// A smaller array than this takes more taps, up to four times as many, since the transforms are many launches and compiles.
const LARGE: i64 = 1 << 20;

/// How far the weights reach along one axis.
#[derive(Clone, Copy, Hash)]
pub(super) struct Reach {
    pub taps: i64,
    /// How many elements beyond each end they meet.
    pub before: i64,
    pub after: i64,
}

/// The weight `(a + b d + c d²) exp(e d²)` at the distance `d` from the middle tap. A kernel works that out for itself, so no
/// table has to be computed or uploaded first.
#[derive(Clone, Copy)]
pub(super) struct Curve(pub [f64; 4]);

pub(super) enum Weights {
    /// It has the array's axes and the type of the sums. It is taken in reverse order if this says true.
    Table(Value, bool),
    /// A weight is the product of one of these for each axis.
    Curves(Vec<Curve>),
}

#[derive(Clone, Copy, Hash)]
struct Axis {
    length: i64,
    reach: Reach,
    curve: Curve,
}

/// Filters its first input. A second has the weights, in place of the axes' curves.
#[derive(Hash)]
struct Stencil {
    /// Neighbouring axes that have one tap count as one. So there are seven at most.
    axes: Vec<Axis>,
    is_reversed: bool,
    edge: Edge,
    /// The bits of the fill as an integer and as a float64.
    fill: (i64, u64),
    dtype: DType,
}

/// The results that a group takes along one axis, and how many taps it goes through with each load of its tile.
#[derive(Clone, Copy)]
struct Span {
    results: i64,
    taps: i64,
}

/// The names of a parameter that each axis has.
macro_rules! for_axes {
    ($($name:literal),*) => {
        [$([concat!($name, 0), concat!($name, 1), concat!($name, 2), concat!($name, 3), concat!($name, 4), concat!($name, 5), concat!($name, 6)]),*]
    };
}

impl Reach {
    /// One result for each element. Of an even number of taps, the later of the two in the middle meets that element.
    pub fn centred(taps: i64) -> Self {
        Self { taps, before: taps / 2, after: (taps - 1) / 2 }
    }

    pub fn outputs(self, length: i64) -> i64 {
        if length == 0 { 0 } else { self.before + length + self.after - self.taps + 1 }
    }
}

impl Curve {
    pub const ONE: Self = Self([1.0, 0.0, 0.0, 0.0]);
}

impl Hash for Curve {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.map(f64::to_bits).hash(state);
    }
}

impl Span {
    fn cells(self) -> i64 {
        self.results + self.taps - 1
    }
}

impl Graph<'_> {
    /// The sums as `dtype`. At most three axes may have several taps.
    pub(super) fn stencil(
        &self,
        array: &Value,
        reaches: &[Reach],
        weights: Weights,
        (edge, fill): (Edge, Number),
        dtype: DType,
    ) -> Result<Value> {
        let shape: Dims = reaches.iter().zip(array.shape()).map(|(reach, &length)| reach.outputs(length)).collect();
        let taps: i64 = reaches.iter().map(|reach| reach.taps).product();
        fill.check_fits(dtype.real())?;
        if checked_size(&shape)? == 0 {
            return self.zeros(dtype, &shape);
        }
        if taps > MOST_SUMMED * LARGE / array.size().clamp(LARGE / 4, LARGE) && dtype.is_inexact() {
            let padded = self.padded_for(&self.with_type(array, dtype.computed())?, reaches, (edge, fill))?;
            let reversed = self.reversed_table(weights, reaches, dtype.computed())?;
            return self.with_type(&self.convolve_by_fft(&padded, &reversed)?, dtype);
        }
        if taps > MOST_TAPS {
            return Err(Error::argument(format!(
                "{taps} weights are too many for {dtype}, which takes {MOST_TAPS}; make them floats"
            )));
        }
        let (table, is_reversed, curves) = match weights {
            Weights::Table(table, is_reversed) => (Some(table), is_reversed, vec![Curve::ONE; reaches.len()]),
            Weights::Curves(curves) => (None, false, curves),
        };
        let mut axes = Vec::<Axis>::new();
        for ((&length, &reach), curve) in array.shape().iter().zip(reaches).zip(curves) {
            match axes.last_mut() {
                Some(last) if last.reach.taps == 1 && reach.taps == 1 => last.length *= length,
                _ => axes.push(Axis { length, reach, curve }),
            }
        }
        axes.extend(axes.is_empty().then_some(Axis { length: 1, reach: Reach::centred(1), curve: Curve::ONE }));
        let stencil = Stencil { axes, is_reversed, edge, fill: (fill.integer() as i64, fill.real().to_bits()), dtype };
        self.output(stencil, [array.clone()].into_iter().chain(table), dtype, &shape)
    }

    /// The array with all that the taps meet beyond its ends.
    pub(super) fn padded_for(&self, array: &Value, reaches: &[Reach], (edge, fill): (Edge, Number)) -> Result<Value> {
        let widths: Dims = reaches.iter().flat_map(|reach| [reach.before, reach.after]).collect();
        let padded = self.pad(array, &widths, Some(edge), (edge == Edge::Constant).then_some(fill))?;
        if padded.size() > 8 * array.size() && padded.node.bytes() > self.hardware.spare_bytes() {
            let (taps, shape) = (Vec::from_iter(reaches.iter().map(|reach| reach.taps)), array.shape());
            return Err(Error::argument(format!(
                "a filter of size {taps:?} reaches so far beyond the shape {shape:?} that the device has no room for it"
            )));
        }
        Ok(padded)
    }

    /// The weights in the order of a convolution.
    fn reversed_table(&self, weights: Weights, reaches: &[Reach], dtype: DType) -> Result<Value> {
        let table = match weights {
            Weights::Table(table, true) => return Ok(table),
            Weights::Table(table, false) => table,
            // Curves of so many taps have one axis, and neither of the middle terms.
            Weights::Curves(curves) => {
                let axis = reaches.iter().position(|reach| reach.taps > 1).unwrap_or(0);
                let ([height, _, _, decay], before) = (curves[axis].0, reaches[axis].before);
                let places = self.positions(Layout::dense(&Dims::from_iter(reaches.iter().map(|reach| reach.taps))))?;
                let distances = self.cast(&self.binary(Op::Subtract, &places, before)?, dtype.real())?;
                let exponents = self.binary(Op::Multiply, &self.unary(Op::Square, &distances)?, decay)?;
                self.binary(Op::Multiply, &self.unary(Op::Exp, &exponents)?, height)?
            }
        };
        Ok(table.view(table.layout.flipped(&Vec::from_iter(0..table.rank()))))
    }

    /// The valid part of a convolution, which is the part that a circular one doesn't wrap around.
    fn convolve_by_fft(&self, array: &Value, weights: &Value) -> Result<Value> {
        let axes: Vec<_> = (0..weights.rank()).filter(|&axis| weights.shape()[axis] > 1).collect();
        let (named, is_complex) = (Vec::from_iter(axes.iter().map(|&it| it as i32)), array.dtype().is_complex());
        // A vendor's library is quick at any product of small primes, and our own kernel only at powers of two.
        let sixteenths: &[i64] = if self.libraries.is_some() { &[9, 10, 12, 14, 15, 16] } else { &[16] };
        let quick_length = |axis: usize| {
            let (least, unit) = (array.shape()[axis], power_of_two(array.shape()[axis]) / 16);
            sixteenths.iter().map(|count| count * unit).find(|&length| length >= least).unwrap_or(power_of_two(least))
        };
        let spectrum = |value: &Value| {
            let mut widths = vec![0; 2 * value.rank()];
            axes.iter().for_each(|&axis| widths[2 * axis + 1] = quick_length(axis) - value.shape()[axis]);
            let padded = self.pad(value, &widths, None, None)?;
            if is_complex { self.fft(&padded, &named) } else { self.rfft(&padded, &named) }
        };
        let product = self.binary(Op::Multiply, &spectrum(array)?, &spectrum(weights)?)?;
        let circular = match is_complex {
            true => self.ifft(&product, &named)?,
            false => self.irfft(&product, quick_length(axes[axes.len() - 1]), &named)?,
        };
        self.row_major(axes.iter().fold(circular, |sums, &axis| {
            let first = weights.shape()[axis] - 1;
            sums.along(axis, first, array.shape()[axis] - first, 1)
        }))
    }
}

impl Stencil {
    /// The shape of a tile of so many results that loads the fewest elements in all. It has room for four times as many
    /// elements, and for half as many taps.
    fn spans(&self, results: i64, least_width: i64) -> Vec<Span> {
        let last = self.axes.len() - 1;
        let mut spans: Vec<_> = self.axes.iter().map(|axis| Span { results: 1, taps: axis.reach.taps }).collect();
        spans[last].results = least_width;
        for _ in least_width.ilog2()..results.ilog2() {
            let saving = |at: usize| {
                let (span, outputs) = (spans[at], self.axes[at].reach.outputs(self.axes[at].length));
                // Memory moves in lines, so each row of a tile costs about as much as some more elements would.
                let more = span.taps - 1 + if at == last && span.results < outputs { 16 } else { 0 };
                let loads = |results: i64| (ceil_div(outputs, results) * (results + more)) as f64;
                if span.results < outputs { loads(span.results) / loads(2 * span.results) } else { 0.0 }
            };
            let best = (0..=last).max_by(|&a, &b| saving(a).total_cmp(&saving(b))).unwrap_or(last);
            spans[best].results *= 2;
        }
        while spans.iter().map(|span| span.cells()).product::<i64>() > 4 * results
            || spans.iter().map(|span| span.taps).product::<i64>() > results / 2
        {
            let widest = spans.iter_mut().max_by_key(|span| (span.taps - 1) * results / span.results);
            widest.into_iter().for_each(|span| span.taps = ceil_div(span.taps, 2));
        }
        spans
    }
}

impl Algorithm for Stencil {
    fn stores_input(&self, place: usize) -> bool {
        place == 1
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (hardware, sum) = (scheduler.hardware, self.dtype.computed());
        let table = inputs.get(1).map(|weights| scheduler.contiguous(weights));
        let fusion = scheduler.fuse(inputs[0].shape(), &[inputs[0].operand(sum)]);
        let outputs: Dims = self.axes.iter().map(|axis| axis.reach.outputs(axis.length)).collect();
        let output = scheduler.allocate(self.dtype, outputs.iter().product());
        let results = hardware.tile_bytes() / sum.bytes().max(4) as i64 / 4;
        // A processor adds up a vector of neighbouring results at a time.
        let run = if hardware.is_cpu && outputs[outputs.len() - 1] >= 8 { hardware.lanes() } else { 1 };
        // Items that run together must read neighbours in local memory, or they would wait for each other's banks.
        let width = if hardware.is_cpu { run } else { power_of_two(outputs[outputs.len() - 1]).min(32) };
        let (spans, rounds) = (self.spans(results, width), fusion.rounds(hardware));
        let tiles = outputs.iter().zip(&spans).map(|(&count, span)| ceil_div(count, span.results)).product();

        let mut launch = Launch::fused(template!("stencil"), [tiles, hardware.group(256)], fusion, 1, 1);
        launch.define("RANK", self.axes.len() as i64).define("RESULTS", results).define("RUN", run);
        launch.define("ROUNDS", rounds).define("HAS_TABLE", table.is_some()).define_type("R", self.dtype);
        launch.define_sums_of_products(sum).define_type("PART", sum.real());
        let batches = self.axes.iter().zip(&spans).map(|(axis, span)| ceil_div(axis.reach.taps, span.taps));
        launch.int("batches", batches.product::<i64>());
        let counts = for_axes!("elements", "outputs", "taps", "before");
        let [span_bits, span_taps] = for_axes!("span_bits", "span_taps");
        for (at, (Axis { length, reach, curve }, span)) in self.axes.iter().zip(spans).enumerate() {
            for (names, count) in counts.iter().zip([*length, outputs[at], reach.taps, reach.before]) {
                launch.index(names[at], count);
            }
            launch.int(span_bits[at], span.results.ilog2()).int(span_taps[at], span.taps);
            for (names, term) in for_axes!("height", "slope", "bend", "decay").iter().zip(curve.0) {
                table.is_none().then(|| launch.float(names[at], term, sum));
            }
        }
        match sum.is_inexact() {
            true => launch.float("fill", f64::from_bits(self.fill.1), sum),
            false => launch.long("fill", self.fill.0),
        };
        if let Some(table) = table {
            launch.input("weights", table).int("is_reversed", self.is_reversed);
            launch.long("weights_start", table.start + if self.is_reversed { table.length - 1 } else { 0 });
        }
        launch.int("edge", self.edge as i64).output("output", output);
        scheduler.launch(launch);
        smallvec![output]
    }
}
