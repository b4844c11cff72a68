//! An array as text, in the manner of NumPy.

use ferrogpu_device::Result;

use crate::layout::Layout;
use crate::{Array, Arrays, DType, Number};

/// A larger array shows only the ends of each long axis.
const MOST_IN_FULL: i64 = 1000;
const EDGE: i64 = 3;
/// An array of very many axes has too many ends.
const MOST_SHOWN: i64 = 10_000;
const LINE_WIDTH: usize = 75;
const OPENING: &str = "array(";

impl Arrays<'_> {
    pub fn preview(&self, array: &Array) -> Result<String> {
        let is_cut = |length: i64| array.size() > MOST_IN_FULL && length > 2 * EDGE;
        let ends = |(length, stride)| match is_cut(length) {
            true => [(2, (length - EDGE) * stride), (EDGE, stride)],
            false => [(1, 0), (length, stride)],
        };
        let shown = Layout::of(array.layout.axes().flat_map(ends), array.layout.offset);
        let mut text = String::from(OPENING);
        match shown.size() {
            0 => text += "[]",
            1..=MOST_SHOWN => {
                let cells = cells(&self.elements(&array.view(shown))?, array.dtype());
                let axes: Vec<_> = array
                    .shape()
                    .iter()
                    .map(|&length| (if is_cut(length) { 2 * EDGE } else { length }, is_cut(length)))
                    .collect();
                nest(&mut text, &cells, &axes, OPENING.len() + 1);
            }
            _ => text += "...",
        }
        if !(1..=MOST_IN_FULL).contains(&array.size()) {
            let lengths: Vec<_> = array.shape().iter().map(i64::to_string).collect();
            text += &format!(", shape=({}{})", lengths.join(", "), if array.shape().len() == 1 { "," } else { "" });
        }
        Ok(format!("{text}, dtype={})", array.dtype()))
    }
}

/// The elements as texts of one width.
fn cells(numbers: &[Number], dtype: DType) -> Vec<String> {
    let parts = |number: &Number| [number.real(), number.imaginary()];
    let sizes = || numbers.iter().flat_map(parts).map(f64::abs).filter(|size| size.is_normal());
    let is_scientific = sizes().any(|size| !(1e-4..1e8).contains(&size));
    let write = |value: f64, decimals: usize| match value {
        _ if !value.is_finite() => value.to_string().to_lowercase(),
        _ if is_scientific => format!("{value:.decimals$e}"),
        _ => format!("{value:.decimals$}"),
    };
    // The fewest decimals that show every element to the precision of its type.
    let tolerance = match dtype.real() {
        DType::F16 => 5e-4,
        DType::BF16 => 4e-3,
        DType::F32 => 6e-8,
        _ => 1e-15,
    };
    let suffices = |decimals, size: f64| {
        write(size, decimals).parse().is_ok_and(|read: f64| (read - size).abs() <= size * tolerance)
    };
    let decimals = (1..8).find(|&decimals| sizes().all(|size| suffices(decimals, size))).unwrap_or(8);
    let text = |number: &Number| match *number {
        Number::Float(value) => write(value, decimals),
        Number::Complex(real, imaginary) => {
            format!(
                "{}{}{}j",
                write(real, decimals),
                if imaginary < 0.0 { '-' } else { '+' },
                write(imaginary.abs(), decimals)
            )
        }
        exact => exact.to_string(),
    };
    let texts: Vec<_> = numbers.iter().map(text).collect();
    let width = texts.iter().map(String::len).max().unwrap_or(0);
    texts.iter().map(|text| format!("{text:>width$}")).collect()
}

/// Each axis has the number of entries shown, and whether some between them are left out.
fn nest(text: &mut String, cells: &[String], axes: &[(i64, bool)], indent: usize) {
    let Some((&(count, is_cut), inner)) = axes.split_first() else { return *text += &cells[0] };
    let separate = |text: &mut String| {
        let column = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
        let breaks = inner.len().max(usize::from(column + cells[0].len() + 3 > LINE_WIDTH));
        *text += &format!(",{}{}", "\n".repeat(breaks), " ".repeat(if breaks > 0 { indent } else { 1 }));
    };
    text.push('[');
    for (at, part) in (0..).zip(cells.chunks(cells.len() / count as usize)) {
        if at > 0 {
            separate(text);
        }
        if is_cut && at == EDGE {
            *text += "...";
            separate(text);
        }
        nest(text, part, inner, indent + 1);
    }
    text.push(']');
}
