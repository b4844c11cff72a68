//! The Java side: a class for each topic, the records and enums, and the methods of `GpuArrays`.

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};

use super::declarations::{Composite, Declarations, Named, Operation, Param, Returns, Role, Row};
use crate::natives::list;

/// The written classes between which the topics stand, each extending the one before.
const ENDS: [&str; 2] = ["ArrayCalls", "WriteMethods"];

/// Each class with its source.
pub fn classes(all: &Declarations) -> Vec<(String, String)> {
    let methods = |wanted: &dyn Fn(&Operation) -> bool| -> String {
        all.operations
            .iter()
            .enumerate()
            .filter(|(_, it)| wanted(it))
            .map(|(number, it)| overloads(it, number))
            .collect()
    };
    let body = |topic: &Named| {
        let rows = all.rows.iter().enumerate().filter(|_| topic.name == "elementwise");
        rows.map(|(number, row)| step(row, number)).collect::<String>()
            + &methods(&|it| it.topic == topic.name && it.role != Role::Function)
    };
    let mut topics: Vec<_> = all.topics.iter().map(|it| (it, body(it))).filter(|it| !it.1.is_empty()).collect();
    // `WriteMethods` names the last of them, so that must not change when a topic is added.
    topics.sort_by_key(|(topic, _)| topic.name == "shape");
    let names = topics.iter().map(|(topic, _)| topic.name.to_upper_camel_case() + "Methods");
    let chain: Vec<_> = [ENDS[0].into()].into_iter().chain(names).chain([ENDS[1].into()]).collect();
    let links = topics.iter().zip(chain.windows(3)).map(|((topic, body), names)| class(names, &topic.doc, body));

    let names = ["FunctionCalls", "ArrayFunctions", "GpuArrays"].map(String::from);
    let doc = "The methods of `GpuArrays` that make arrays from numbers, or from several other arrays.";
    let functions = class(&names, doc, &methods(&|it| it.role == Role::Function));
    let classes = links.chain([functions]).chain(all.records.iter().map(record)).chain(all.enums.iter().map(choices));
    let head = "// Generated from rust/array/src/operations.\npackage dev.ferrogpu.array;\n\n";
    classes.map(|(name, text)| (name, format!("{head}{text}"))).collect()
}

/// `names` are those of its parent, its own and its child's.
fn class(names: &[String], doc: &str, body: &str) -> (String, String) {
    let (parent, name, child, doc) = (&names[0], &names[1], &names[2], javadoc(doc));
    let head = format!("public abstract sealed class {name} extends {parent} permits {child}");
    (name.clone(), format!("/** {doc} */\n@SuppressWarnings(\"EnumOrdinal\")\n{head} {{\n  {name}() {{}}\n{body}}}\n"))
}

fn record(record: &Composite) -> (String, String) {
    let (Named { name, doc }, field) = (&record.own, |it: &Named| it.name.to_lower_camel_case());
    let tags: String =
        record.members.iter().map(|it| format!(" * @param {} {}\n", field(it), javadoc(&it.doc))).collect();
    let fields = list(&record.members, |it| format!("GpuArray {}", field(it)));
    (name.clone(), format!("/**\n * {}\n *\n{tags} */\npublic record {name}({fields}) {{}}\n", javadoc(doc)))
}

fn choices(choices: &Composite) -> (String, String) {
    let constant = |it: &Named| format!("  /** {} */\n  {},\n", javadoc(&it.doc), it.name.to_shouty_snake_case());
    let (Named { name, doc }, constants) = (&choices.own, choices.members.iter().map(constant).collect::<String>());
    (name.clone(), format!("/** {} */\npublic enum {name} {{\n{constants}}}\n", javadoc(doc)))
}

fn step(Row { method: Named { name, doc }, arity }: &Row, number: usize) -> String {
    let taking = |doc: &str, param: &str, other: &str| {
        method(doc, &format!("public final GpuArray {name}({param})"), &format!("return apply({number}{other});"))
    };
    match arity {
        _ if doc.is_empty() => String::new(),
        1 => taking(&javadoc(doc), "", ""),
        _ => {
            taking(&javadoc(doc), "GpuArray other", ", other")
                + &taking(&format!("As {{@link #{name}(GpuArray)}}."), "Number other", ", other")
        }
    }
}

fn overloads(operation: &Operation, number: usize) -> String {
    let required = operation.params.iter().filter(|param| !param.is_optional).count();
    let overload = |count: usize| {
        let params = &operation.params[..count];
        let (returns, body) = results(operation, number, params);
        let mut declared = list(params, |param| format!("{} {}", param.kind.java, param.name));
        if let Some(at) = declared.rfind("[]").filter(|&at| !declared[at..].contains(',')) {
            declared.replace_range(at..at + 2, "...");
        }
        let access = if operation.is_hidden { "" } else { "public " };
        let with = |declared: &str| {
            let signature = format!("{access}final {returns} {}({declared})", operation.java_name);
            method(&javadoc(&operation.function.doc), &signature, &body)
        };
        // Kotlin doesn't widen an Int to a Long, nor does Java an int[] to a long[].
        let narrow = ["long ", "long[", "long."]
            .iter()
            .fold(declared.clone(), |text, long| text.replace(long, &long.replace("long", "int")));
        if narrow == declared { with(&declared) } else { with(&declared) + &with(&narrow) }
    };
    (required..=operation.params.len()).map(overload).collect()
}

/// The type that a method returns, and its body.
fn results(operation: &Operation, number: usize, params: &[Param]) -> (String, String) {
    let own = (operation.role == Role::Method).then(|| "this".to_owned());
    let passed: Vec<_> = own.into_iter().chain(params.iter().map(|it| it.kind.pass.replace('$', &it.name))).collect();
    let arguments = match passed.join(", ") {
        passed if params.iter().any(|param| param.kind.is_list()) => format!("{number}, Words.flat({passed})"),
        passed => format!("{number}, new Object[] {{{passed}}}"),
    };
    match &operation.returns {
        Returns::One if operation.role == Role::View => ("GpuArray".into(), format!("return view({arguments});")),
        Returns::One => ("GpuArray".into(), format!("return call({arguments});")),
        Returns::List => {
            ("java.util.List<GpuArray>".into(), format!("return java.util.List.of(callForSeveral({arguments}));"))
        }
        Returns::Record(Composite { own: Named { name, .. }, members, .. }) => {
            let results = list(&(0..members.len()).collect::<Vec<_>>(), |at| format!("results[{at}]"));
            (
                name.clone(),
                format!("GpuArray[] results = callForSeveral({arguments});\n    return new {name}({results});"),
            )
        }
    }
}

fn method(doc: &str, signature: &str, body: &str) -> String {
    format!("\n  /** {doc} */\n  {signature} {{\n    {body}\n  }}\n")
}

/// A doc comment as Javadoc's text, in which backticks become code and all else stays text.
fn javadoc(text: &str) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("@", "&#64;"), ("*/", "*&#47;"), ("\\", "&#92;")];
    let text = escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped));
    text.split('`')
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { format!("<code>{part}</code>") } else { part.into() })
        .collect()
}
