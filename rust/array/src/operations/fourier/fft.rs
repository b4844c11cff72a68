//! Fourier transforms of any length, scaled as NumPy scales them: the inverse divides by the length.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ferrogpu_device::libraries::{Fourier, FourierKind, FourierPlan};
use ferrogpu_device::{Error, Result};
use smallvec::smallvec;

use crate::graph::{Algorithm, Outputs};
use crate::layout::{Axes, Dims, Layout, axes_in, ceil_div, checked_size, power_of_two};
use crate::schedule::{Fusion, Launch, Scheduler, template};
use crate::{DType, Graph, Hardware, Number, Op, Value};

/// Up to this length, a product with the transform's matrix takes less time than a convolution.
const LONGEST_PRODUCT: i64 = 32;

/// A vendor's plan takes up to so many axes at once.
const MOST_AXES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transform {
    Forward,
    Inverse,
    /// Of real numbers. Along the last of the axes, only the frequencies that are not negative are kept.
    Real,
    /// Its inverse, which gives so many numbers along that axis.
    InverseReal(i64),
}

/// Transforms its one input with a vendor's plan, into so many elements of a type.
struct VendorTransform {
    plan: Arc<dyn FourierPlan>,
    is_inverse: bool,
    dtype: DType,
    length: i64,
}

impl Hash for VendorTransform {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.plan).addr(), self.is_inverse, self.dtype, self.length).hash(state);
    }
}

/// Transforms each row of its one input, whose length is a power of two.
#[derive(Hash)]
struct RowTransform {
    is_inverse: bool,
    /// Whether the rows are real, and only the frequencies that are not negative are kept. Half a row must fit a tile.
    is_real: bool,
}

impl Graph<'_> {
    /// The Fourier transform along axes of any length, or along the last.
    pub fn fft(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.transform(Transform::Forward, array, axes)
    }

    /// The inverse of `fft`, which divides by the number of points.
    pub fn ifft(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.transform(Transform::Inverse, array, axes)
    }

    /// The `fft` of real numbers, of which the last of the axes keeps `n / 2 + 1`.
    pub fn rfft(&self, array: &Value, axes: &[i32]) -> Result<Value> {
        self.transform(Transform::Real, array, axes)
    }

    /// The inverse of `rfft`, which gives `length` numbers along the last of the axes. Note that the length comes first:
    /// `x.rfft(1).irfft(n, 1)` is `x`, if its axis 1 has the length `n`.
    pub fn irfft(&self, array: &Value, length: i64, axes: &[i32]) -> Result<Value> {
        if length < 1 {
            return Err(Error::argument(format!(
                "irfft takes the result's length first and then axes, and {length} is no length"
            )));
        }
        self.transform(Transform::InverseReal(length), array, axes)
    }

    pub(super) fn transform(&self, transform: Transform, array: &Value, axes: &[i32]) -> Result<Value> {
        let axes = if axes.is_empty() { &[-1] } else { axes };
        if let Some(axis) = axes.iter().find(|&&axis| axis > array.rank() as i32) {
            let (rank, advice) =
                (array.rank(), "a transform that takes a length is written as fft(length, axis, norm)");
            return Err(Error::argument(format!("axis {axis} is out of range for {rank} axes; {advice}")));
        }
        let axes = axes_in(axes, array.rank())?;
        if let (Transform::InverseReal(_), &[ref others @ .., last], 2..) = (transform, &axes[..], axes.len()) {
            // Vendors' libraries need input that is exactly symmetric, which along one axis is easy to ensure.
            let others: Vec<_> = others.iter().map(|&axis| axis as i32).collect();
            return self.transform(transform, &self.ifft(array, &others)?, &[last as i32]);
        }
        if axes.len() > MOST_AXES {
            let axes: Vec<_> = axes.iter().map(|&axis| axis as i32).collect();
            let (others, last) = axes.split_at(axes.len() - MOST_AXES);
            let rest = if transform == Transform::Real { Transform::Forward } else { transform };
            return self.transform(rest, &self.transform(transform, array, last)?, others);
        }
        let complex = self.mean_type(array.dtype()).complex();
        let order: Axes = (0..array.rank()).filter(|axis| !axes.contains(axis)).chain(axes.iter().copied()).collect();
        let (input, last) = (array.permuted(&order), array.rank() - 1);
        let mut lengths = Dims::from_slice(&input.shape()[array.rank() - axes.len()..]);
        let input = match transform {
            Transform::Real if array.dtype().is_complex() => {
                return Err(Error::argument(format!("a real FFT takes real numbers, not {}", array.dtype())));
            }
            Transform::Real => self.with_type(&input, complex.real())?,
            Transform::InverseReal(length) => {
                lengths[axes.len() - 1] = length;
                self.resized(&self.with_type(&input, complex)?, last, length.max(0) / 2 + 1)?
            }
            _ => self.with_type(&input, complex)?,
        };
        if lengths.iter().any(|&length| length < 1) {
            return Err(Error::argument(format!("an FFT takes axes that are not empty, not the lengths {lengths:?}")));
        }
        let mut shape = Dims::from_slice(input.shape());
        let dtype = if matches!(transform, Transform::InverseReal(_)) { complex.real() } else { complex };
        shape[last] = if transform == Transform::Real { shape[last] / 2 + 1 } else { lengths[axes.len() - 1] };
        let is_short = |length: i64| {
            length == power_of_two(length) && (4..=2 * tile_length(self.hardware, dtype)).contains(&length)
        };
        let result = match checked_size(&shape)? {
            0 => self.full(Number::Integer(0), dtype, &shape)?,
            // Unlike a vendor's, our own kernel takes the steps that make its rows, such as a spectrogram's windows.
            _ if transform == Transform::Real && axes.len() == 1 && is_short(lengths[0]) => {
                self.output(RowTransform { is_inverse: false, is_real: true }, [input], dtype, &shape)?
            }
            _ => match self.fft_by_vendor(transform, &input, &lengths, dtype, &shape)? {
                Some(result) => result,
                None => self.fft_by_axes(transform, input, axes.len())?,
            },
        };
        let back: Axes = (0..order.len()).filter_map(|axis| order.iter().position(|&moved| moved == axis)).collect();
        self.row_major(result.permuted(&back))
    }

    /// Cut off, or padded with zeros, to a length along an axis. That must not be negative.
    pub(super) fn resized(&self, array: &Value, axis: usize, length: i64) -> Result<Value> {
        let mut shape = Dims::from_slice(array.shape());
        if length <= shape[axis] {
            return Ok(array.along(axis, 0, length, 1));
        }
        shape[axis] = length - shape[axis];
        self.concat(axis as i32, &[array.clone(), self.zeros(array.dtype(), &shape)?])
    }

    fn fft_by_vendor(
        &self,
        transform: Transform,
        input: &Value,
        lengths: &[i64],
        dtype: DType,
        shape: &[i64],
    ) -> Result<Option<Value>> {
        let Some(library) = self.libraries.filter(|_| !lengths.contains(&1)) else { return Ok(None) };
        let (kind, is_inverse) = match transform {
            Transform::Forward => (FourierKind::Complex, false),
            Transform::Inverse => (FourierKind::Complex, true),
            Transform::Real => (FourierKind::RealToComplex, false),
            Transform::InverseReal(_) => (FourierKind::ComplexToReal, true),
        };
        let batch = shape[..shape.len() - lengths.len()].iter().product();
        let fourier = Fourier { kind, is_double: dtype.real() == DType::F64, lengths: lengths.into(), batch };
        let Some(plan) = library.plan_fourier(&fourier)? else { return Ok(None) };
        // A complex-to-real transform overwrites its input, which is then a new array.
        let input =
            if kind == FourierKind::ComplexToReal { self.with_real_ends(input, lengths[0])? } else { input.clone() };
        let result = self.output(
            VendorTransform { plan, is_inverse, dtype, length: shape.iter().product() },
            [input],
            dtype,
            shape,
        )?;
        if is_inverse {
            self.binary(Op::Multiply, &result, 1.0 / lengths.iter().product::<i64>() as f64)
        } else {
            Ok(result)
        }
        .map(Some)
    }

    /// The spectrum of `length` real numbers is real at the frequencies 0 and `length / 2`. NumPy ignores the rest there.
    fn with_real_ends(&self, spectrum: &Value, length: i64) -> Result<Value> {
        let twice = self.positions(Layout::of([(length / 2 + 1, 2)], 0).broadcast(spectrum.shape())?)?;
        let is_end =
            self.binary(Op::Or, &self.binary(Op::Equal, &twice, 0)?, &self.binary(Op::Equal, &twice, length)?)?;
        self.choose(&is_end, &self.unary(Op::Real, spectrum)?, spectrum)
    }

    fn fft_by_axes(&self, transform: Transform, mut array: Value, axes: usize) -> Result<Value> {
        let (last, is_inverse) =
            (array.rank() - 1, matches!(transform, Transform::Inverse | Transform::InverseReal(_)));
        if transform == Transform::Real {
            array = self.fft_rows(&array, false)?.along(last, 0, array.shape()[last] / 2 + 1, 1);
        }
        for axis in last + 1 - axes..last {
            array = self.fft_rows(&array.move_axis(axis, last), is_inverse)?.move_axis(last, axis);
        }
        match transform {
            Transform::Real => Ok(array),
            Transform::Forward | Transform::Inverse => self.fft_rows(&array, is_inverse),
            Transform::InverseReal(length) => {
                // The negative frequencies of real numbers are the conjugates of the positive ones.
                array.will_reread();
                let mirrored = array.along(last, (length - 1) / 2, (length - 1) / 2, -1);
                let whole = self.concat(-1, &[array, self.unary(Op::Conjugate, &mirrored)?])?;
                self.unary(Op::Real, &self.fft_rows(&whole, true)?)
            }
        }
    }

    fn fft_rows(&self, array: &Value, is_inverse: bool) -> Result<Value> {
        let (dtype, length) = (array.dtype().complex(), array.shape()[array.rank() - 1]);
        if length == 1 {
            return self.cast(array, dtype);
        }
        if length == power_of_two(length) {
            self.output(RowTransform { is_inverse, is_real: false }, [array.clone()], dtype, array.shape())
        } else if length <= LONGEST_PRODUCT {
            self.fft_by_product(array, is_inverse)
        } else {
            self.fft_by_convolution(array, is_inverse)
        }
    }

    /// The unit numbers that lie `steps / per_half_turn` half turns anticlockwise. A negative divisor turns clockwise.
    fn turns(&self, steps: &Value, per_half_turn: i64, dtype: DType) -> Result<Value> {
        // Whole turns are taken off while the steps are still exact.
        let steps = self.binary(Op::Remainder, steps, 2 * per_half_turn.abs())?;
        let angle = self.binary(Op::Divide, &steps, per_half_turn as f64)?;
        self.step(Op::Turn, [dtype.real(), dtype], angle.shape().into(), [angle.operand(dtype.real())])
    }

    /// The transform as it is defined: each row times the matrix of the powers of a root of unity.
    fn fft_by_product(&self, array: &Value, is_inverse: bool) -> Result<Value> {
        let (dtype, length) = (array.dtype().complex(), array.shape()[array.rank() - 1]);
        let [twice_row, column] = [[2, 0], [0, 1]].map(|strides| Layout::of(strides.map(|stride| (length, stride)), 0));
        let steps = self.binary(Op::Multiply, &self.positions(twice_row)?, &self.positions(column)?)?;
        let powers = self.turns(&steps, if is_inverse { length } else { -length }, dtype)?;
        let powers = if is_inverse { self.binary(Op::Multiply, &powers, 1.0 / length as f64)? } else { powers };
        let rows = self.with_type(&self.reshaped(array, &[array.size() / length, length])?, dtype)?;
        self.reshaped(&self.matmul(&rows, &powers)?, array.shape())
    }

    /// Bluestein's method: since 2jk = j² + k² - (k - j)², a transform is a convolution with a chirp, which transforms of
    /// a longer power of two can do.
    fn fft_by_convolution(&self, array: &Value, is_inverse: bool) -> Result<Value> {
        let (dtype, last) = (array.dtype().complex(), array.rank() - 1);
        let (length, padded) = (array.shape()[last], power_of_two(2 * array.shape()[last] - 1));
        if length > 1 << 31 {
            return Err(Error::argument(format!(
                "an FFT of {length} elements, which is over 2^31, needs a power of two"
            )));
        }
        let chirp = |k: &Value, sign: i64| self.turns(&self.unary(Op::Square, k)?, sign * length, dtype);
        let sign = if is_inverse { 1 } else { -1 };
        let (outer, k) =
            (chirp(&self.positions(Layout::dense(&[length]))?, sign)?, self.positions(Layout::dense(&[padded]))?);
        outer.will_reread();
        let distance = self.binary(Op::Minimum, &k, &self.binary(Op::Subtract, padded, &k)?)?;
        let filter = self.choose(&self.binary(Op::Less, &distance, length)?, &chirp(&distance, -sign)?, 0)?;
        // Stored by itself, its sines stay out of the transform's kernel, which would take long to compile with them.
        filter.will_reread();
        let signal = self.resized(&self.binary(Op::Multiply, array, &outer)?, last, padded)?;
        let product = self.binary(Op::Multiply, &self.fft_rows(&signal, false)?, &self.fft_rows(&filter, false)?)?;
        let result = self.binary(Op::Multiply, &self.fft_rows(&product, true)?.along(last, 0, length, 1), &outer)?;
        if is_inverse { self.binary(Op::Multiply, &result, 1.0 / length as f64) } else { Ok(result) }
    }
}

impl Algorithm for VendorTransform {
    fn stores_input(&self, _: usize) -> bool {
        true
    }

    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let mut input = scheduler.contiguous(&inputs[0]);
        // The library reads real numbers in aligned pairs.
        if !input.is_aligned || input.start * input.dtype.bytes() as i64 % 16 != 0 {
            input = scheduler.copy(&inputs[0], input.dtype);
        }
        let (output, work) =
            (scheduler.allocate(self.dtype, self.length), scheduler.allocate(DType::U8, self.plan.work_bytes() as i64));
        // A cached schedule must not keep the plan's memory. It runs only for work that has the plan itself.
        let (plan, is_inverse) = (Arc::downgrade(&self.plan), self.is_inverse);
        let plan = move || plan.upgrade().ok_or_else(|| Error::state("the transform's plan is gone"));
        // SAFETY: the three slots have the sizes that the plan was made for, and a schedule's call gets a live queue and
        // the addresses of live slots.
        let call = move |queue, addresses| unsafe { plan()?.run(queue, addresses, is_inverse) };
        scheduler.call_library("vendor FFT", [input, output, work], Box::new(call));
        smallvec![output]
    }
}

/// How many complex numbers a group transforms.
fn tile_length(hardware: &Hardware, dtype: DType) -> i64 {
    hardware.tile_bytes() / dtype.bytes() as i64
}

impl Algorithm for RowTransform {
    fn schedule(&self, scheduler: &mut Scheduler, inputs: &[Value]) -> Outputs {
        let (hardware, rows) = (scheduler.hardware, &inputs[0]);
        // Two real numbers at a time pass for a complex one.
        let (dtype, lanes, last) = (rows.dtype().complex(), 1 + i64::from(self.is_real), rows.rank() - 1);
        let (tile, size, length) = (tile_length(hardware, dtype), rows.size() / lanes, rows.shape()[last] / lanes);
        let (taken, results) = if self.is_real { (dtype.real(), size + size / length) } else { (dtype, size) };
        let (group, bits) = (hardware.group(tile / 16), i64::from(length.ilog2()));
        // Where a row takes several passes, a tile must still be 8 butterflies wide, to use memory well.
        let passes = if length <= tile { 1 } else { ceil_div(bits, (tile / 8).ilog2().into()) };
        let (is_double, mut done) = (dtype == DType::C128, 0);
        // A copy reads rows with gaps in tiles, which the passes can't.
        let mut stored = (rows.layout.strides[last].abs() > 1).then(|| scheduler.copy(rows, taken));
        for pass in 0..passes {
            let fusion = stored
                .map_or_else(|| scheduler.fuse(rows.shape(), &[rows.operand(taken)]), |slot| Fusion::reading(&[slot]));
            let (own, output) = (ceil_div(bits - done, passes - pass), scheduler.allocate(dtype, results));
            let mut launch = Launch::fused(template!("fft"), [ceil_div(size, tile), group], fusion, lanes, lanes);
            launch.define_type("T", dtype).define_type("PART", dtype.real()).define("TILE", tile).define("BITS", own);
            launch.define_text("LITERAL(x)", if is_double { "x" } else { "(float)(x)" });
            launch.define_text("SINCOSPI", if is_double { "sincospi" } else { "sincospif" });
            launch.define_operation("ADD", Op::Add, dtype).define_operation("SUBTRACT", Op::Subtract, dtype);
            launch.define_operation("MULTIPLY", Op::Multiply, dtype);
            launch.define("IS_FIRST", pass == 0).define("IS_WHOLE", passes == 1).define("IS_REAL", self.is_real);
            launch
                .index("butterflies", size >> own)
                .int("length_bits", bits)
                .int("done_bits", done)
                .int("inverse", self.is_inverse);
            launch.float("scale", if self.is_inverse { 1.0 / (1 << own) as f64 } else { 1.0 }, dtype.real());
            launch.output("output", output);
            scheduler.launch(launch);
            (stored, done) = (Some(output), done + own);
        }
        stored.into_iter().collect()
    }
}
