//! The Kotlin side: extensions that call the Java methods.
//!
//! Kotlin can't name the arguments of a Java method, so a call that names some goes to the extension of the same name.
//! That passes them on by position, which always finds the Java method first.

use std::collections::HashSet;

use heck::ToLowerCamelCase;

use super::declarations::{Composite, Declarations, Named, Operation, Param, Returns, Role, Row};
use crate::natives::list;

/// The element-wise methods that Kotlin writes as operators or between their operands, and not as functions.
const OPERATORS: &str = "plus minus times div rem unaryMinus not and or xor shl shr reverseMinus reverseDiv reverseRem \
    reversePow";

/// A method that takes the `shape` or the `axes` that it works on may be given none.
const MAY_BE_EMPTY: [&str; 2] = ["axes", "shape"];

/// One parameter of a Kotlin function.
#[derive(Clone)]
struct Parameter {
    name: String,
    kotlin: String,
    default: Option<String>,
    /// The expression that Java gets, in which `$` is the parameter.
    pass: String,
}

/// Each file with its source.
pub fn files(all: &Declarations) -> Vec<(&'static str, String)> {
    let operations = || all.operations.iter().filter(|it| !it.is_hidden);
    let is_function = |name: &str| !OPERATORS.split_whitespace().any(|operator| operator == name);

    // The form with one `axis` comes last, so that it gives way to a declared method of the same types.
    let declared = operations().flat_map(|it| forms(it).into_iter().map(move |form| (it, form)));
    let along_one_axis = declared.clone().filter_map(|(it, form)| Some((it, with_one_axis(&form)?)));
    let mut taken = HashSet::new();
    let methods: Vec<_> = declared
        .chain(along_one_axis)
        .filter(|(it, form)| taken.insert((receiver(it), &it.java_name, list(form, |it| erased(&it.kotlin)))))
        .collect();
    let extensions = methods.iter().filter(|(_, form)| !form.is_empty()).map(|(it, form)| extension(it, form));

    let steps = all.rows.iter().filter(|row| !row.method.doc.is_empty() && is_function(&row.method.name)).map(step);
    let compositions = methods
        .iter()
        .filter(|(it, _)| it.topic == "elementwise" && it.role == Role::Method && is_function(&it.java_name))
        .map(|(it, form)| function(&it.function.doc, &it.java_name, form, &returns(it)));

    let head = "// Generated from rust/array/src/operations.\n@file:Suppress(\"EXTENSION_SHADOWED_BY_MEMBER\")\n\n\
        package dev.ferrogpu.kotlin\n\nimport dev.ferrogpu.array.*\n";
    let files = [
        ("NamedArguments", extensions.collect::<String>()),
        ("Functions", steps.chain(compositions).collect()),
        ("Components", all.records.iter().map(components).collect()),
    ];
    files.into_iter().map(|(name, text)| (name, format!("{head}{text}"))).collect()
}

/// The parameter lists of an operation. A parameter with a default needs no list that ends before it.
fn forms(operation: &Operation) -> Vec<Vec<Parameter>> {
    let params = &operation.params;
    let ends = (0..=params.len()).filter(|&at| params.get(at).is_none_or(|it| it.is_optional && it.default.is_none()));
    let mut forms = Vec::new();
    for end in ends {
        let form: Vec<_> = params[..end].iter().enumerate().map(|(at, it)| parameter(it, at + 1 == end)).collect();
        // Kotlin doesn't widen an Int to a Long.
        if form.iter().any(|it| it.kotlin == "Long") {
            let narrow = |it: &Parameter| match it.kotlin.as_str() {
                "Long" => Parameter { kotlin: "Int".into(), pass: "$.toLong()".into(), ..it.clone() },
                _ => it.clone(),
            };
            forms.push(form.iter().map(narrow).collect());
        }
        forms.push(form);
    }
    forms
}

fn parameter(param: &Param, is_last: bool) -> Parameter {
    let [kotlin, pass] = &param.kind.kotlin;
    let is_spread = is_last && param.kind.java.ends_with("[]");
    let may_be_empty = !param.is_optional && MAY_BE_EMPTY.contains(&param.name.as_str()) && kotlin.starts_with("List");
    Parameter {
        name: param.name.clone(),
        kotlin: kotlin.clone(),
        default: if may_be_empty { Some("emptyList()".into()) } else { param.default.clone() },
        pass: if is_spread { format!("*{pass}") } else { pass.clone() },
    }
}

/// The same parameters with `axis` in the place of `axes`, if they have that.
fn with_one_axis(form: &[Parameter]) -> Option<Vec<Parameter>> {
    let at = form.iter().position(|it| it.name == "axes" && it.kotlin == "List<Int>")?;
    let mut form = form.iter().all(|it| it.name != "axis").then(|| form.to_vec())?;
    let pass = form[at].pass.replace("$.toIntArray()", "intArrayOf($)");
    form[at] = Parameter { name: "axis".into(), kotlin: "Int".into(), default: None, pass };
    Some(form)
}

/// What the JVM keeps of a type.
fn erased(kotlin: &str) -> String {
    kotlin.split('<').take(1).collect()
}

fn receiver(operation: &Operation) -> &'static str {
    if operation.role == Role::Function { "GpuArrays" } else { "GpuArray" }
}

fn returns(operation: &Operation) -> String {
    match &operation.returns {
        Returns::One => "GpuArray".into(),
        Returns::List => "List<GpuArray>".into(),
        Returns::Record(record) => record.own.name.clone(),
    }
}

fn extension(operation: &Operation, form: &[Parameter]) -> String {
    let (name, receiver, returns) = (&operation.java_name, receiver(operation), returns(operation));
    let (mut declared, call) = (list(form, declaration), format!("`{name}`({})", list(form, argument)));
    let mut body = format!("this.{call}");
    if is_reduction(operation) {
        declared += ", keepDims: Boolean = false";
        body = format!("if (keepDims) this.keepDims().{call} else {body}");
    }
    documented(&operation.function.doc, &format!("fun {receiver}.`{name}`({declared}): {returns} = {body}"))
}

/// Java's `KeepDims` has each of these too.
fn is_reduction(operation: &Operation) -> bool {
    ["reduction", "ordering"].contains(&operation.topic.as_str())
        && operation.params.last().is_some_and(|it| it.name == "axes")
}

/// A method as a function, whose first parameter is the array.
fn function(doc: &str, name: &str, form: &[Parameter], returns: &str) -> String {
    let others: String = form.iter().map(|it| format!(", {}", declaration(it))).collect();
    documented(
        doc,
        &format!("fun `{name}`(array: GpuArray{others}): {returns} = array.`{name}`({})", list(form, argument)),
    )
}

fn step(Row { method, arity }: &Row) -> String {
    let other =
        |kotlin: &str| Parameter { name: "other".into(), kotlin: kotlin.into(), default: None, pass: "$".into() };
    let forms = if *arity == 1 { vec![vec![]] } else { vec![vec![other("GpuArray")], vec![other("Number")]] };
    forms.iter().map(|form| function(&method.doc, &method.name, form, "GpuArray")).collect()
}

/// What lets `val (counts, edges) = ...` take a record apart.
fn components(Composite { own, members, .. }: &Composite) -> String {
    let component = |(member, number): (&Named, usize)| {
        let (record, field) = (&own.name, member.name.to_lower_camel_case());
        documented(&member.doc, &format!("operator fun {record}.component{number}(): GpuArray = `{field}`()"))
    };
    members.iter().zip(1..).map(component).collect()
}

fn declaration(Parameter { name, kotlin, default, .. }: &Parameter) -> String {
    format!("`{name}`: {kotlin}{}", default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default())
}

fn argument(parameter: &Parameter) -> String {
    parameter.pass.replace('$', &format!("`{}`", parameter.name))
}

/// Kotlin's comments nest, so the text may neither open nor close one.
fn documented(doc: &str, declaration: &str) -> String {
    format!("\n/** {} */\npublic {declaration}\n", doc.replace("*/", "*&#47;").replace("/*", "&#47;*"))
}
