//! Writes `JCudaDriver`.

use anyhow::{Context, Result, bail};

use super::declared::constants::LOOSE;
use super::handles::is_handle;
use super::irregular::Irregular;
use super::natives::{FLOAT, INT, Primitive, number, stored_as};
use super::rows::{Param, Passing, Row};
use super::structs::is_struct;
use super::{Class, constants, join};

/// JCuda returns these calls' failures as codes even with exceptions enabled, and programs read a JIT log after one.
const NEVER_THROW: [&str; 2] = ["cuMemcpyPeer", "cuModuleLoadDataJIT"];

pub(super) fn class(rows: &[Row], irregular: &[Irregular]) -> Result<Class> {
    let mut methods = Vec::new();
    for row in rows.iter().filter(|row| !row.notes.has("internal")) {
        if !irregular.iter().any(|call| call.name == row.name) {
            methods.push((row.name.as_str(), regular(row).with_context(|| format!("in the row of {}", row.name))?));
        }
    }
    for call in irregular {
        methods.push((&call.name, passed_on(call, rows.iter().find(|row| row.name == call.name))));
    }
    methods.sort();
    let members = constants::fields(LOOSE) + &join(methods, "", |(_, text)| text);
    Ok(Class { name: "JCudaDriver", text: include_str!("JCudaDriver.java.in").replace("  // MEMBERS\n", &members) })
}

fn summary(row: &Row) -> String {
    format!("Calls the driver's {{@code {}}}, which came with CUDA {}.", row.name, row.since)
}

fn reported(name: &str, code: &str) -> String {
    let report = if NEVER_THROW.contains(&name) { "note" } else { "check" };
    format!("return Results.{report}(\"{name}\", {code});")
}

fn passed_on(call: &Irregular, row: Option<&Row>) -> String {
    let Irregular { class, name, params, .. } = call;
    let javadoc = match row {
        Some(row) if call.javadoc.is_empty() => format!("/** {} */", summary(row)),
        _ => call.javadoc.clone(),
    };
    let arguments = join(params, ", ", |(_, name)| name.clone());
    format!(
        "\n  {javadoc}\n  public static int {name}({}) {{\n    {}\n  }}\n",
        join(params, ", ", |(java, name)| format!("{java} {name}")),
        reported(name, &format!("{class}.{name}({arguments})")),
    )
}

fn regular(row: &Row) -> Result<String> {
    let name = &row.name;
    let bindings = row.params.iter().map(|param| bind(row, param)).collect::<Result<Vec<_>>>()?;
    let arguments = join(bindings.iter().filter_map(|binding| binding.argument.clone()), ", ", |argument| argument);
    let mut lines: Vec<String> = bindings.iter().filter_map(|binding| binding.before.clone()).collect();
    lines.push(match row.packed() {
        Some(_) => format!("long packed = DriverNatives.{name}({arguments}); int code = (int) packed;"),
        None => format!("int code = DriverNatives.{name}({arguments});"),
    });
    lines.extend(bindings.iter().filter_map(|binding| binding.after.clone()));
    lines.push(reported(name, "code"));
    let mut body = join(&lines, "", |line| format!("      {line}\n"));
    if body.contains("frame") {
        body = format!("    try (Frame frame = Frame.open()) {{\n{body}    }}\n");
    }
    let both = || row.params.iter().zip(&bindings);
    let docs = join(both(), "", |(param, binding)| {
        let or_null = if is_nullable(param) { "; may be null" } else { "" };
        format!("   * @param {} {}{or_null}\n", param.name, binding.doc)
    });
    let params = join(both(), ", ", |(param, binding)| {
        let optional = is_nullable(param) || (param.notes.has("len") && is_object(param));
        let java = match binding.java.strip_suffix("[]") {
            _ if !optional => binding.java.clone(),
            Some(element) => format!("{element} @Nullable []"),
            None => format!("@Nullable {}", binding.java),
        };
        format!("{java} {}", param.name)
    });
    let (tag, annotation) = match row.notes.has("obsolete") {
        true => ("   * @deprecated CUDA keeps this function for old programs only.\n", "  @Deprecated\n"),
        false => ("", ""),
    };
    Ok(format!(
        "\n  /**\n   * {}\n   *\n{docs}   * @return a {{@link CUresult}}\n{tag}   */\n{annotation}  \
         public static int {name}({params}) {{\n{body}  }}\n",
        summary(row)
    ))
}

/// How one parameter gets to the driver and back.
#[derive(Default)]
struct Binding {
    java: String,
    doc: String,
    before: Option<String>,
    argument: Option<String>,
    after: Option<String>,
}

impl Binding {
    fn direct(java: &str, doc: &str, argument: String) -> Self {
        Self { java: java.to_owned(), doc: doc.to_owned(), argument: Some(argument), ..Self::default() }
    }

    /// The driver gets the address that `place` returns, and `read` then takes a result from `<name>At`.
    fn result(param: &Param, java: &str, doc: &str, place: &str, read: String) -> Self {
        let name = &param.name;
        let before = Some(format!("long {name}At = {place};"));
        Self { before, after: Some(read), ..Self::direct(java, doc, format!("{name}At")) }
    }
}

fn is_nullable(param: &Param) -> bool {
    (param.passing == Passing::Value && param.base == "CUstream")
        || ["nullable", "arguments_of", "packed_arguments"].iter().any(|note| param.notes.has(note))
}

fn is_object(param: &Param) -> bool {
    is_handle(&param.base) || is_struct(java_class(param))
}

/// JCuda's classes have no version suffix.
fn java_class(param: &Param) -> &str {
    param.base.trim_end_matches("_v1")
}

fn bind(row: &Row, param: &Param) -> Result<Binding> {
    let (name, class) = (&param.name, java_class(param));
    let present = format!("Checks.present({name}, \"{name}\")");
    if let Some(kernel) = param.notes.get("arguments_of") {
        let argument = format!("KernelArguments.list(frame, {kernel}, {name})");
        return Ok(Binding::direct("Pointer", "points to one pointer for each argument", argument));
    }
    if param.notes.has("packed_arguments") {
        let argument = format!("KernelArguments.packed(frame, {name})");
        return Ok(Binding::direct("Pointer", "points to a list of {@code CU_LAUNCH_PARAM} settings", argument));
    }
    if let Some(length) = param.notes.get("len") {
        return bind_list(param, length);
    }
    let selector = param.notes.get("selector").unwrap_or("0");
    Ok(match (param.passing, class) {
        (Passing::Value, _) if number(class).is_some() => {
            Binding::direct(stored_as(class).java, "as in CUDA", name.clone())
        }
        (Passing::Value, _) if is_handle(class) => {
            let cast = if stored_as(class) == INT { "(int) " } else { "" };
            let object = if is_nullable(param) { name } else { &present };
            Binding::direct(class, "a handle", format!("{cast}PointerAccess.value({object})"))
        }
        (Passing::Value | Passing::In, _) if is_struct(class) => {
            let or_null = if is_nullable(param) { format!("{name} == null ? 0 : ") } else { String::new() };
            Binding::direct(class, "is read", format!("{or_null}{present}.place(frame, {selector})"))
        }
        (Passing::In, "c_char") => Binding::direct("String", "a text", format!("frame.text({name}, \"{name}\")")),
        (Passing::In | Passing::Out, "c_void") => {
            let argument = format!("HostPointers.fixed(frame, {name}, \"{name}\")");
            Binding::direct("Pointer", "points to native memory or a direct buffer", argument)
        }
        (Passing::Out, _) if is_struct(class) => {
            let read = format!("if (code == 0) {name}.read(frame, {name}At, {selector});");
            let mut binding =
                Binding::result(param, class, "is filled in", &format!("frame.allocate({class}.SIZE)"), read);
            binding.before = binding.before.map(|place| format!("{present}; {place}"));
            binding
        }
        (Passing::Out, "*mutc_void") => bind_result(row, param, "Pointer"),
        (Passing::Out, _) if is_handle(class) || number(class).is_some() => bind_result(row, param, class),
        _ => bail!("{name} has no Java form: give it an attribute, or write the call by hand"),
    })
}

/// One number or handle that the driver writes.
fn bind_result(row: &Row, param: &Param, class: &str) -> Binding {
    let (name, stored) = (&param.name, stored_as(class));
    let value = match row.is_packed(param) {
        true if stored == FLOAT => "Float.intBitsToFloat((int) (packed >> 32))".to_owned(),
        true => "(int) (packed >> 32)".to_owned(),
        false => format!("frame.get{}({name}At)", stored.title),
    };
    let (java, doc, check, store) = match number(class) {
        Some(Primitive { java, .. }) => (
            format!("{java}[]"),
            "receives the result in its first element",
            format!("Checks.holds({name}, 1, \"{name}\");"),
            format!("{name}[0] = {value};"),
        ),
        None => (
            class.to_owned(),
            "receives the result",
            format!("Checks.present({name}, \"{name}\");"),
            format!("PointerAccess.set({name}, {value});"),
        ),
    };
    let guard = if is_nullable(param) { format!("if ({name} != null) ") } else { String::new() };
    let mut before = format!("{guard}{check}");
    if !row.is_packed(param) {
        before += &format!(" long {name}At = frame.allocate({});", stored.bytes);
    }
    if param.notes.has("in_out") {
        before += &format!(" frame.put{}({name}At, {name}[0]);", stored.title);
    }
    let argument = (!row.is_packed(param)).then(|| format!("{name}At"));
    Binding { java, doc: doc.to_owned(), before: Some(before), argument, after: Some(guard + &store) }
}

fn bind_list(param: &Param, length: &str) -> Result<Binding> {
    let (name, class) = (&param.name, java_class(param));
    let sized = format!("{name}, {length}, \"{name}\"");
    let (elements, bytes) =
        (format!("has at least {{@code {length}}} elements"), format!("has {{@code {length}}} bytes"));
    let array = format!("{}[]", number(class).map_or(class, |primitive| primitive.java));
    Ok(match (param.passing, class) {
        (Passing::In, "c_void") => Binding::direct("Pointer", &bytes, format!("HostPointers.source(frame, {sized})")),
        (Passing::Out, "c_void") => {
            let place = format!("HostPointers.destination(frame, {sized})");
            Binding::result(param, "Pointer", &bytes, &place, "if (code == 0) frame.deliver();".to_owned())
        }
        (Passing::In, _) if number(class).is_some() => {
            Binding::direct(&array, &elements, format!("Lists.numbers(frame, {sized})"))
        }
        (Passing::In, _) if is_handle(class) => {
            Binding::direct(&array, &elements, format!("Lists.handles(frame, {sized})"))
        }
        (Passing::In, _) if is_struct(class) => {
            Binding::direct(&array, &elements, format!("Lists.structs(frame, {sized}, {class}.SIZE, {class}::write)"))
        }
        (Passing::Out, _) if number(class).is_some() => {
            let place = format!("Lists.numbers(frame, {sized})");
            Binding::result(
                param,
                &array,
                &elements,
                &place,
                format!("Lists.readNumbers(frame, {name}At, {name}, {length});"),
            )
        }
        (Passing::Out, _) if is_handle(class) => {
            let read = format!("if (code == 0) Lists.readHandles(frame, {name}At, {name}, {length}, {class}::new);");
            Binding::result(param, &array, &elements, &format!("Lists.roomForHandles(frame, {sized})"), read)
        }
        _ => bail!("{name} can't be a list"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jcuda::rows::parse;

    fn method(row: &str) -> Result<String> {
        regular(&parse(&format!("functions! {{ topic: {row} }}"))?[0])
    }

    #[test]
    fn a_lone_int_result_needs_no_frame() {
        let java = method("cuGet(pi: *mut i32, dev: CUdevice) = cuGet_v2 | cuGet, since 3.2;").unwrap();
        assert!(java.contains("public static int cuGet(int[] pi, CUdevice dev)"), "{java}");
        assert!(java.contains("came with CUDA 3.2") && !java.contains("Frame"), "{java}");
    }

    #[test]
    fn a_row_that_fits_no_kind_is_refused_by_name() {
        let error = method("cuGet(text: *mut *const c_char), since 6.0;").unwrap_err();
        assert!(error.to_string().starts_with("text has no Java form"));
    }

    #[test]
    fn a_misspelt_attribute_is_refused() {
        assert!(method("cuGet(#[nulable] dev: CUdevice), since 2.0;").unwrap_err().to_string().contains("nulable"));
    }
}
