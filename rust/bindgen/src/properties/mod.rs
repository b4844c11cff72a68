//! Writes, for each table of device properties, a class of accessors and an enum of its rows.

mod javadoc;
mod member;

use std::path::Path;

use anyhow::Result;
use ferrogpu_properties::{Row, Table, Unit, cuda, hip, opencl_device, opencl_platform};
use member::Member;

/// Where a table's Java goes.
struct Target {
    table: &'static Table,
    package: &'static str,
    /// The hand-written class that inherits the accessors.
    class: &'static str,
    accessors: &'static str,
    keys: &'static str,
    /// An object can be made to describe another device, as OpenCV's can.
    reassignable: bool,
}

const TARGETS: [Target; 4] = [
    Target {
        table: &opencl_device::TABLE,
        package: "opencl",
        class: "Device",
        accessors: "DeviceProperties",
        keys: "DeviceQuery",
        reassignable: true,
    },
    Target {
        table: &opencl_platform::TABLE,
        package: "opencl",
        class: "Platform",
        accessors: "PlatformProperties",
        keys: "PlatformQuery",
        reassignable: false,
    },
    Target {
        table: &cuda::TABLE,
        package: "cuda",
        class: "CudaDevice",
        accessors: "CudaDeviceProperties",
        keys: "CudaAttribute",
        reassignable: false,
    },
    Target {
        table: &hip::TABLE,
        package: "hip",
        class: "HipDeviceProp",
        accessors: "HipDeviceFields",
        keys: "HipField",
        reassignable: false,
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
        let members: Vec<_> = self.table.rows.iter().enumerate().map(|(index, row)| Member::of(index, row)).collect();
        let methods: String = members.iter().map(|member| member.method(self.table)).collect();
        let state = self.state(&members);
        format!(
            "import dev.ferrogpu.Property;
import dev.ferrogpu.internal.Snapshot;
import java.util.List;

/**
 * The accessors of {{@link {class}}}. Where a property is missing they give zero, false or an empty
 * value, and {{@link #has}} tells the two apart. None of them throws.
 */
public abstract sealed class {accessors} permits {class} {{
{state}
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

    /// The fields and the constructor.
    fn state(&self, members: &[Member]) -> String {
        let held = || members.iter().filter(|member| member.is_field);
        let modifier = if self.reassignable { "" } else { "final " };
        let fields: String = held().map(|it| format!("  private {modifier}{} {};\n", it.java, it.name)).collect();
        let fill: String = held().map(|it| format!("    {} = {};\n", it.name, it.value)).collect();
        let body = format!("(Snapshot snapshot) {{\n    this.snapshot = snapshot;\n{fill}  }}\n");
        let forward = if self.reassignable {
            "(Snapshot snapshot) {\n    describe(snapshot);\n  }\n\n  final void describe"
        } else {
            ""
        };
        format!("  {modifier}Snapshot snapshot;\n{fields}\n  {}{forward}{body}", self.accessors)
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
