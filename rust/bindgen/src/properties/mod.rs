//! Writes, for each table of device properties, a class of accessors and an enum of its rows.

mod javadoc;

use std::path::Path;

use anyhow::Result;
use ferrogpu_properties::{Kind, Row, Table, Unit, cuda, hip, opencl_device, opencl_platform};

/// Where a table's Java goes.
struct Target {
    table: &'static Table,
    package: &'static str,
    /// The hand-written class that inherits the accessors.
    class: &'static str,
    accessors: &'static str,
    keys: &'static str,
}

const TARGETS: [Target; 4] = [
    Target {
        table: &opencl_device::TABLE,
        package: "opencl",
        class: "Device",
        accessors: "DeviceProperties",
        keys: "DeviceQuery",
    },
    Target {
        table: &opencl_platform::TABLE,
        package: "opencl",
        class: "Platform",
        accessors: "PlatformProperties",
        keys: "PlatformQuery",
    },
    Target {
        table: &cuda::TABLE,
        package: "cuda",
        class: "CudaDevice",
        accessors: "CudaDeviceProperties",
        keys: "CudaAttribute",
    },
    Target {
        table: &hip::TABLE,
        package: "hip",
        class: "HipDeviceProp",
        accessors: "HipDeviceFields",
        keys: "HipField",
    },
];

pub fn write_java(out: &Path) -> Result<()> {
    for target in &TARGETS {
        let package = target.package;
        let write = |class: &str, text: String| {
            let text = format!("// Generated from rust/properties.\npackage dev.ferrogpu.{package};\n\n{text}");
            crate::write(&out.join(format!("dev/ferrogpu/{package}/{class}.java")), &text)
        };
        write(target.accessors, target.accessors_class())?;
        write(target.keys, target.keys_enum())?;
        for row in target.table.rows {
            if let (Some(record), Unit::Flags(flags)) = (row.record, row.unit) {
                write(record, flags_record(record, row.label, flags))?;
            }
        }
    }
    Ok(())
}

impl Target {
    fn accessors_class(&self) -> String {
        let Self { class, accessors, keys, .. } = self;
        let methods: String =
            self.table.rows.iter().enumerate().map(|(index, row)| self.accessor(index, row)).collect();
        format!(
            "import dev.ferrogpu.Property;
import dev.ferrogpu.internal.Snapshot;
import java.util.List;

/**
 * The accessors of {{@link {class}}}. Where a property is missing they give zero, false or an empty
 * value, and {{@link #has}} tells the two apart. None of them throws.
 */
public abstract sealed class {accessors} permits {class} {{
  Snapshot snapshot;

  {accessors}(Snapshot snapshot) {{
    this.snapshot = snapshot;
  }}

  /** Returns whether the driver gave a value for {{@code key}}. */
  public boolean has({keys} key) {{
    return property(key).status() == Property.Status.PRESENT;
  }}

  /** Returns one property with its name and wording, or with the reason that it is missing. */
  public Property property({keys} key) {{
    return snapshot.get(key.ordinal()).property();
  }}

  /** Returns every property, missing ones too, in the order of the report. */
  public List<Property> properties() {{
    return snapshot.properties();
  }}
{methods}}}
"
        )
    }

    fn accessor(&self, index: usize, row: &Row) -> String {
        let (java, conversion) = match row.kind {
            Kind::Bool => ("boolean", "asBoolean"),
            Kind::Int => ("int", "asInt"),
            Kind::Long => ("long", "asLong"),
            Kind::Text | Kind::Opaque | Kind::PciBusInfo | Kind::PciTopology => ("String", "asString"),
            Kind::Ints => ("int[]", "asInts"),
            Kind::Sizes => ("long[]", "asLongs"),
            Kind::NamedVersions => ("List<dev.ferrogpu.opencl.NamedVersion>", "asNamedVersions"),
            Kind::Uuid => ("java.util.UUID", "asUuid"),
        };
        let value = format!("snapshot.get({index}).{conversion}()");
        let (java, value) =
            row.record.map_or((java, value.clone()), |record| (record, format!("new {record}({value})")));
        let (doc, name) = (javadoc::of(self.table, row), row.accessor());
        format!("\n  /** {doc} */\n  public {java} {name}() {{\n    return {value};\n  }}\n")
    }

    fn keys_enum(&self) -> String {
        let Self { class, keys, .. } = self;
        let constant =
            |row: &Row| format!("  /** Read by {{@link {class}#{}()}}. */\n  {},\n", row.accessor(), row.name);
        let constants: String = self.table.rows.iter().map(constant).collect();
        format!(
            "/** The properties of a {{@link {class}}}, for {{@link {class}#has}}. */\npublic enum {keys} {{\n{constants}}}\n"
        )
    }
}

fn flags_record(record: &str, label: &str, flags: &[&str]) -> String {
    let method = |(bit, flag)| {
        format!(
            "\n  /** Returns bit {bit}. */\n  public boolean {flag}() {{\n    return (bits & (1 << {bit})) != 0;\n  }}\n"
        )
    };
    let methods: String = flags.iter().enumerate().map(method).collect();
    format!(
        "/**\n * {label}.\n *\n * @param bits the flags as C packs them\n */\npublic record {record}(int bits) {{{methods}}}\n"
    )
}
