//! Writes a struct class, which lays itself out in a frame and reads itself back.

use anyhow::{Result, ensure};

use super::natives::{BYTE, INT, LONG, Primitive};
use super::{Class, declared, join};

pub struct Struct {
    pub class: &'static str,
    pub size: usize,
    pub fields: Vec<Field>,
    /// Whether there is also a constructor that takes every field.
    pub constructor: bool,
}

pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub offset: usize,
    /// The size of cudarc's field.
    pub size: usize,
    /// For a member of a union: a field, or `selector` from outside, and the values that choose this member.
    pub when: Option<(&'static str, Vec<u32>)>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Primitive),
    /// An `int` from this constant class.
    Named(&'static str),
    Numbers(Primitive, usize),
    /// A C string in this many bytes.
    Text(usize),
    /// Bytes that programs don't see.
    Hidden(usize),
    Handle(&'static str),
    /// A `Pointer` whose address stays valid after the call.
    Address,
    /// The host side of a copy. What it points to crosses beside the struct.
    Host,
    /// The same, but reading it changes the field's `Pointer`, which programs hold on to.
    Held,
    /// A struct by value.
    Nested(&'static str),
    /// A union by value, and the field that chooses its member.
    Union(&'static str, &'static str),
    /// A pointer to structs, and the field that counts them.
    List(&'static str, &'static str),
    /// The arguments of the kernel in this field.
    ArgumentsOf(&'static str),
    PackedArguments,
    /// A field of this Java type, which hand-written code writes at `<name>Offset` if a call takes it.
    Java(&'static str),
}

fn find(class: &str) -> Option<&'static Struct> {
    declared::structs::all().iter().find(|declared| declared.class == class)
}

pub fn is_struct(class: &str) -> bool {
    find(class).is_some()
}

/// The path of each field in a struct that may point into Java memory.
pub fn hosts_of(class: &str) -> Vec<String> {
    let paths = |field: &Field| match field.kind {
        Kind::Host | Kind::Held => vec![field.name.to_owned()],
        Kind::Nested(nested) => hosts_of(nested).iter().map(|path| format!("{}.{path}", field.name)).collect(),
        _ => Vec::new(),
    };
    find(class).into_iter().flat_map(|declared| &declared.fields).flat_map(paths).collect()
}

impl Field {
    fn java(&self) -> String {
        match self.kind {
            Kind::Number(primitive) => primitive.java.to_owned(),
            Kind::Named(_) => "int".to_owned(),
            Kind::Numbers(primitive, _) => format!("{}[]", primitive.java),
            Kind::Text(_) | Kind::Hidden(_) => "byte[]".to_owned(),
            Kind::Handle(class) | Kind::Nested(class) | Kind::Union(class, _) | Kind::Java(class) => class.to_owned(),
            Kind::Address | Kind::Host | Kind::Held | Kind::ArgumentsOf(_) | Kind::PackedArguments => {
                "Pointer".to_owned()
            }
            Kind::List(class, _) => format!("{class}[]"),
        }
    }

    /// The length of an array that lies within the struct.
    fn length(&self) -> Option<(Primitive, usize)> {
        match self.kind {
            Kind::Numbers(primitive, length) => Some((primitive, length)),
            Kind::Text(length) | Kind::Hidden(length) => Some((BYTE, length)),
            _ => None,
        }
    }

    /// The bytes that Java reads and writes.
    fn java_size(&self) -> usize {
        match (self.kind, self.length()) {
            (_, Some((primitive, length))) => primitive.bytes * length,
            (Kind::Number(primitive), _) => primitive.bytes,
            (Kind::Named(_), _) => INT.bytes,
            (Kind::Nested(class) | Kind::Union(class, _), _) => find(class).map_or(0, |nested| nested.size),
            _ => LONG.bytes,
        }
    }

    fn declaration(&self) -> String {
        let (name, java) = (self.name, self.java());
        let initial = match (self.kind, self.length()) {
            (_, Some((primitive, length))) => format!(" = new {}[{length}]", primitive.java),
            (Kind::Handle(_) | Kind::Nested(_) | Kind::Union(..) | Kind::Host | Kind::Held, _) => {
                format!(" = new {java}()")
            }
            _ => String::new(),
        };
        let (access, doc) = match self.kind {
            Kind::Hidden(_) => ("", String::new()),
            Kind::Named(class) => ("public ", format!(", a {{@link {class}}}")),
            _ => ("public ", String::new()),
        };
        let offset = match self.kind {
            Kind::Java(_) => format!("  static final int {name}Offset = {};\n", self.offset),
            _ => String::new(),
        };
        format!("  /** CUDA's {{@code {name}}}{doc}. */\n  {access}{java} {name}{initial};\n{offset}\n")
    }

    /// The statements that write the field and that read it. Either may be empty.
    fn transfers(&self) -> (String, String) {
        let (name, at) = (self.name, format!("at + {}", self.offset));
        let number = |Primitive { title, .. }| {
            (format!("frame.put{title}({at}, {name});"), format!("{name} = frame.get{title}({at});"))
        };
        // A new object, since the old one may be a handle that the program still uses.
        let read_handle = format!("{name} = PointerAccess.of(new {}(), frame.getLong({at}));", self.java());
        let address = |value: String| (format!("frame.putLong({at}, {value});"), read_handle.clone());
        let nested = |class, selector| {
            let write = format!("if ({name} != null) {name}.write(frame, {at}, {selector});");
            (write, format!("if ({name} == null) {name} = new {class}(); {name}.read(frame, {at}, {selector});"))
        };
        let (write, read) = match self.kind {
            Kind::Number(primitive) => number(primitive),
            Kind::Named(_) => number(INT),
            Kind::Numbers(..) | Kind::Text(_) | Kind::Hidden(_) => {
                let length = self.length().map_or(0, |(_, length)| length);
                let array = format!("Checks.holds({name}, {length}, \"{name}\")");
                (
                    format!("Lists.writeNumbers(frame, {at}, {array}, {length});"),
                    format!("Lists.readNumbers(frame, {at}, {array}, {length});"),
                )
            }
            Kind::Handle(_) => address(format!("PointerAccess.value({name})")),
            Kind::Address => address(format!("{name} == null ? 0 : HostPointers.fixed(frame, {name}, \"{name}\")")),
            Kind::Host => (String::new(), read_handle),
            Kind::Held => (
                format!("frame.putLong({at}, PointerAccess.value({name}));"),
                format!("{name} = PointerAccess.of({name} == null ? new Pointer() : {name}, frame.getLong({at}));"),
            ),
            Kind::Nested(class) => nested(class, "0"),
            Kind::Union(class, selector) => nested(class, selector),
            Kind::List(class, count) => {
                let list = format!("Lists.structs(frame, {name}, {count}, \"{name}\", {class}.SIZE, {class}::write)");
                (address(list).0, String::new())
            }
            Kind::ArgumentsOf(kernel) => address(format!("KernelArguments.list(frame, {kernel}, {name})")),
            Kind::PackedArguments => address(format!("KernelArguments.packed(frame, {name})")),
            Kind::Java(_) => (String::new(), String::new()),
        };
        let line = |statement: String| match &self.when {
            _ if statement.is_empty() => statement,
            None => format!("    {statement}\n"),
            Some((selector, values)) => {
                let chosen = join(values, " || ", |value| format!("{selector} == {value}"));
                format!("    if ({chosen}) {{ {statement} }}\n")
            }
        };
        (line(write), line(read))
    }

    fn shown(&self) -> Option<String> {
        let name = self.name;
        let value = match self.kind {
            Kind::Hidden(_) => return None,
            Kind::Named(class) => format!("{class}.stringFor({name})"),
            Kind::Text(_) => format!("Texts.of({name})"),
            Kind::Numbers(BYTE, _) => {
                return Some(format!("({name} == null ? \"null\" : java.util.HexFormat.of().formatHex({name}))"));
            }
            Kind::Numbers(..) | Kind::List(..) => format!("java.util.Arrays.toString({name})"),
            _ => name.to_owned(),
        };
        Some(format!("\"{name}=\" + {value}"))
    }
}

impl Struct {
    pub(super) fn class(&self) -> Result<Class> {
        let Self { class: name, size, ref fields, .. } = *self;
        for field in fields {
            let bytes = field.java_size();
            ensure!(bytes == field.size, "{name}.{} has {bytes} bytes, but {} in cudarc", field.name, field.size);
        }
        let declarations = join(fields, "", Field::declaration);
        let constructor = match self.constructor {
            true => format!(
                "  /** Sets every field. */\n  public {name}({}) {{\n{}  }}\n\n",
                join(fields, ", ", |field| format!("{} {}", field.java(), field.name)),
                join(fields, "", |field| format!("    this.{0} = {0};\n", field.name)),
            ),
            false => String::new(),
        };
        let (writes, reads): (String, String) = fields.iter().map(Field::transfers).unzip();
        let shown = join(fields.iter().filter_map(Field::shown), "", |shown| format!(", {shown}"));
        let text = format!(
            r#"/** CUDA's struct {{@code {name}}}. Sizes and offsets are in the units that CUDA gives them. */
@org.jspecify.annotations.NullUnmarked
public class {name} {{
  static final int SIZE = {size};

{declarations}  /** Makes one whose numbers are zero and whose handles are null handles. */
  public {name}() {{}}

{constructor}  long place(Frame frame, int selector) {{
    long at = frame.allocate(SIZE);
    write(frame, at, selector);
    return at;
  }}

  void write(Frame frame, long at, int selector) {{
{writes}  }}

  void read(Frame frame, long at, int selector) {{
{reads}  }}

  @Override
  public String toString() {{
    return "{name}[" + joinFields(",") + "]";
  }}

  /** Returns the fields, one on each line. */
  public String toFormattedString() {{
    return "{name}:\n    " + joinFields("\n    ");
  }}

  private String joinFields(String separator) {{
    return String.join(separator{shown});
  }}
}}
"#
        );
        Ok(Class { name, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_another_size_than_cudarcs_is_refused() {
        let field = Field { name: "width", kind: Kind::Number(INT), offset: 0, size: 8, when: None };
        let declared = Struct { class: "Shape", size: 8, fields: vec![field], constructor: false };
        assert_eq!(declared.class().err().unwrap().to_string(), "Shape.width has 4 bytes, but 8 in cudarc");
    }

    #[test]
    fn only_members_of_a_union_overlap() {
        for declared in declared::structs::all() {
            let mut plain: Vec<_> = declared.fields.iter().filter(|field| field.when.is_none()).collect();
            plain.sort_by_key(|field| field.offset);
            for pair in plain.windows(2) {
                assert!(pair[0].offset + pair[0].size <= pair[1].offset, "{}.{}", declared.class, pair[1].name);
            }
        }
    }
}
