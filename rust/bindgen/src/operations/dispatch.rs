//! The Rust that reads an operation's arguments and calls it.

use super::declarations::{Declarations, Operation, Param, Returns, Role};
use crate::natives::list;

pub fn source(declarations: &Declarations) -> String {
    let arms = |are_views: bool| -> String {
        let numbered = declarations.operations.iter().enumerate();
        let wanted = numbered.filter(|(_, operation)| (operation.role == Role::View) == are_views);
        wanted.map(|(number, operation)| format!("        {number} => {},\n", call(operation))).collect()
    };
    let function = |signature: &str, arms: String| {
        format!("pub fn {signature} {{\n    match number {{\n{arms}        _ => Err(garbled()),\n    }}\n}}\n")
    };
    function("dispatch(arrays: Arrays, number: i32, operands: &Operands) -> Result<SmallVec<[Array; 1]>>", arms(false))
        + &function("dispatch_view(array: &Array, number: i32, arguments: &mut Arguments) -> Result<Array>", arms(true))
}

fn call(operation: &Operation) -> String {
    let (function, arguments) = (&operation.function.name, list(&operation.params, argument));
    let values = match &operation.returns {
        Returns::Record(record) => format!(".map(|it| [{}])", list(&record.members, |it| format!("it.{}", it.name))),
        Returns::One | Returns::List => String::new(),
    };
    match operation.role {
        Role::View => format!("array.{function}({arguments})"),
        Role::Function => format!("operands.call(arrays, |arguments| arrays.{function}({arguments}){values})"),
        Role::Method => {
            let comma = if arguments.is_empty() { "" } else { ", " };
            format!(
                "operands.call(arrays, |arguments| arrays.{function}(arguments.value()?{comma}{arguments}){values})"
            )
        }
    }
}

fn argument(param: &Param) -> String {
    let read = &param.kind.read;
    match read.strip_prefix('&') {
        _ if !param.is_optional => read.clone(),
        Some(owned) => format!("(if arguments.is_empty() {{ None }} else {{ Some({owned}) }}).as_deref()"),
        None => format!("if arguments.is_empty() {{ None }} else {{ Some({read}) }}"),
    }
}
