//! Puts a value in words for the report: sizes in units, bit fields by name.

use ferrogpu_cuda::version_text;
use ferrogpu_properties::opencl_device::{DOUBLE_FP_CONFIG, EXTENSIONS, HALF_FP_CONFIG};
use ferrogpu_properties::{Row, Unit};

use crate::{Described, Value};

/// The value that `subject` gave for `row`.
pub fn property(subject: &dyn Described, row: &Row, value: &Value) -> String {
    // Some drivers have a precision's extension, and leave its configuration empty.
    let is_precision = [HALF_FP_CONFIG, DOUBLE_FP_CONFIG].iter().any(|it| (it.id, it.label) == (row.id, row.label));
    if is_precision
        && value.number() == 0
        && subject.text(&EXTENSIONS).split_whitespace().any(|name| row.extensions.contains(&name))
    {
        return "supported; the driver gives no details".to_owned();
    }
    describe(value, row.unit)
}

pub fn describe(value: &Value, unit: Unit) -> String {
    let joined =
        |parts: Vec<String>, separator| if parts.is_empty() { "none".to_owned() } else { parts.join(separator) };
    match value {
        Value::Bool(flag) => number((*flag).into(), Unit::YesNo),
        Value::Number(value) => number(*value, unit),
        Value::Text(text) => joined(printable(text).split_whitespace().map(str::to_owned).collect(), " "),
        Value::Numbers(values) => joined(
            values.iter().map(|&value| number(value, unit)).collect(),
            if unit == Unit::Extent { " x " } else { ", " },
        ),
        Value::NamedVersions(entries) => joined(
            entries
                .iter()
                .map(|(name, version)| format!("{} {}", printable(name), number(*version, Unit::Version)))
                .collect(),
            ", ",
        ),
    }
}

/// A driver's text on one line, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// A size in the largest binary unit that it fills.
pub fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10) as usize;
    format!(
        "{} {}",
        decimal(bytes as f64 / 1024_f64.powi(power as i32), 2),
        ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power]
    )
}

fn number(value: i64, unit: Unit) -> String {
    match unit {
        Unit::Plain | Unit::Extent => value.to_string(),
        Unit::Bytes if (0..1024).contains(&value) => size(value as u64),
        Unit::Bytes => format!("{} ({} bytes)", size(value as u64), value as u64),
        Unit::Kibibytes => size((value as u64).saturating_mul(1024)),
        Unit::Bits => format!("{value} bits"),
        Unit::Kilohertz => format!("{} MHz", decimal(value as f64 / 1000.0, 3)),
        Unit::Megahertz => format!("{value} MHz"),
        Unit::Nanoseconds => format!("{value} ns"),
        Unit::Pixels => format!("{value} pixels"),
        Unit::Hex => {
            format!("{:#x}", if value < 0 && value >= i32::MIN.into() { (value as u32).into() } else { value })
        }
        Unit::YesNo => if value != 0 { "yes" } else { "no" }.to_owned(),
        Unit::Version => format!("{}.{}.{}", value >> 22, (value >> 12) & 0x3ff, value & 0xfff),
        Unit::CudaVersion => version_text(value as i32),
        Unit::Choice(names) => names
            .iter()
            .find(|name| name.0 == value)
            .map_or_else(|| format!("unknown ({value:#x})"), |name| name.1.to_owned()),
        Unit::Flags(_) if value == 0 => "none".to_owned(),
        Unit::Flags(names) => {
            let name = |bit: usize| {
                names
                    .get(bit)
                    .filter(|name| !name.is_empty())
                    .map_or_else(|| format!("bit {bit}"), |&name| name.to_owned())
            };
            (0..64).filter(|bit| (value >> bit) & 1 != 0).map(name).collect::<Vec<_>>().join(", ")
        }
    }
}

fn decimal(value: f64, places: usize) -> String {
    format!("{value:.places$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_carry_their_units() {
        for (value, unit, words) in [
            (0, Unit::Bytes, "0 bytes"),
            (100, Unit::Bytes, "100 bytes"),
            (49152, Unit::Bytes, "48 KiB (49152 bytes)"),
            (85_017_493_504, Unit::Bytes, "79.18 GiB (85017493504 bytes)"),
            (-1, Unit::Bytes, "16 EiB (18446744073709551615 bytes)"),
            (1_980_000, Unit::Kilohertz, "1980 MHz"),
            (0xc0_1002, Unit::Version, "3.1.2"),
            (-2, Unit::Hex, "0xfffffffe"),
            (0b1101, Unit::Flags(&["a", "b", ""]), "a, bit 2, bit 3"),
            (0, Unit::Flags(&["a"]), "none"),
            (7, Unit::Choice(&[(0, "none")]), "unknown (0x7)"),
        ] {
            assert_eq!(describe(&Value::Number(value), unit), words);
        }
    }

    #[test]
    fn text_cannot_steer_a_terminal() {
        assert_eq!(describe(&Value::Text(" a\x1b[2J\n  b ".into()), Unit::Plain), "a [2J b");
    }
}
