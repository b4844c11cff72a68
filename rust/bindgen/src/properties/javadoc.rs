//! Words an accessor's Javadoc from its row.

use ferrogpu_properties::{Kind, Row, Table, Unit};

pub fn of(table: &Table, row: &Row) -> String {
    let mut doc = format!("{}{} ({{@code {}}}).", row.label, meaning(row), table.key(row));
    doc += &match row.unit {
        Unit::Flags(names) if row.record.is_none() => {
            let named = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
            format!(" The bits are {}.", legend(named.map(|(bit, &name)| (1 << bit, name))))
        }
        Unit::Choice(names) => format!(" The values are {}.", legend(names.iter().copied())),
        _ => String::new(),
    };
    if let Some(requirement) = row.requirement() {
        doc += &format!(" Needs {requirement}.");
    }
    if row.live {
        doc += " Each call asks the driver.";
    }
    doc
}

fn meaning(row: &Row) -> &'static str {
    match (row.kind, row.unit) {
        (Kind::Opaque, _) => ", in hexadecimal digits",
        (Kind::PciBusInfo | Kind::PciTopology, _) => ", as in {@code 0000:3b:00.0}",
        (_, Unit::Bytes) => ", in bytes",
        (_, Unit::Kibibytes) => ", in KiB",
        (_, Unit::Bits) => ", in bits",
        (_, Unit::Kilohertz) => ", in kHz",
        (_, Unit::Megahertz) => ", in MHz",
        (_, Unit::Nanoseconds) => ", in nanoseconds",
        (_, Unit::Pixels) => ", in pixels",
        (_, Unit::YesNo) => ": 1 for yes and 0 for no",
        (_, Unit::Version) => ", with the major version from bit 22, the minor from bit 12 and the patch below",
        (_, Unit::CudaVersion) => ", as in 12040 for 12.4",
        _ => "",
    }
}

fn legend<'a>(entries: impl Iterator<Item = (i64, &'a str)>) -> String {
    let entry = |(value, name)| if value < 256 { format!("{value} ({name})") } else { format!("{value:#x} ({name})") };
    entries.map(entry).collect::<Vec<_>>().join(", ")
}
