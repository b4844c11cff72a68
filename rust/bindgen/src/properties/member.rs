//! One row as a member of a Java class.

use ferrogpu_properties::{Kind, Row, Table};

pub struct Member<'a> {
    row: &'a Row,
    pub name: String,
    pub java: &'static str,
    /// The expression that takes the value from `snapshot`.
    pub value: String,
    /// The value is copied to a field, which makes its accessor a single load.
    pub is_field: bool,
}

impl<'a> Member<'a> {
    pub fn of(index: usize, row: &'a Row) -> Self {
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
        // Each caller gets an array of its own.
        Self { row, name: row.accessor(), java, value, is_field: !row.live && !java.ends_with("[]") }
    }

    pub fn method(&self, table: &Table) -> String {
        let Self { name, java, .. } = self;
        let (doc, result) = (super::javadoc::of(table, self.row), if self.is_field { name } else { &self.value });
        format!("\n  /** {doc} */\n  public {java} {name}() {{\n    return {result};\n  }}\n")
    }
}
