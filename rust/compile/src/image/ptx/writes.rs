//! Finds the pointer parameters that a kernel may write through.
//!
//! A `const` in the source promises nothing, since a cast removes it. This follows values through
//! the compiled code instead, without regard to the order of instructions. A value *escapes* when it
//! is an operand of anything but a load or plain arithmetic: a store (as address or as data), an
//! atomic, a call, or an instruction that is not listed here. What an escaping value was computed
//! from escapes too. Each statement is visited once.

use std::collections::{HashMap, HashSet};

use super::outline::{Function, Outline};
use super::tokens::Token;
use crate::{ParamKind, Signature};

/// Instructions whose only effect is to compute their first operand from the others.
const ARITHMETIC: &[&str] = &[
    "abs", "add", "addc", "and", "bfe", "bfi", "cvt", "cvta", "div", "lop3", "mad", "madc", "max", "min", "mov", "mul",
    "neg", "not", "or", "prmt", "rem", "selp", "shf", "shfl", "shl", "shr", "slct", "sub", "subc", "xor",
];

/// Instructions that write no memory, and whose result can't be an address that they were given.
const READS: &[&str] = &["isspacep", "ld", "ldu", "prefetch", "prefetchu", "set", "setp"];

/// Leaves `constant` set only on the pointers that `ptx` shows to be never written through.
/// Kernels are matched by symbol. Where `ptx` lacks a kernel, or is not PTX, all its pointers count as written.
pub fn mark_written(kernels: &mut [Signature], ptx: &str) {
    let outline = Outline::of(ptx).unwrap_or_default();
    let entries = outline.functions.iter().filter(|function| function.is_kernel);
    let entries: HashMap<_, _> = entries.map(|function| (function.symbol, function)).collect();
    for kernel in kernels {
        if !kernel.params.iter().any(|param| matches!(param.kind, ParamKind::Pointer { constant: true, .. })) {
            continue;
        }
        let escapes = entries.get(&*kernel.symbol).map(|entry| escaping_params(&outline, entry));
        let escapes = escapes.filter(|escapes| escapes.len() == kernel.params.len());
        for (index, param) in kernel.params.iter_mut().enumerate() {
            if let ParamKind::Pointer { constant, .. } = &mut param.kind {
                *constant &= escapes.as_ref().is_some_and(|escapes| !escapes[index]);
            }
        }
    }
}

fn escaping_params(outline: &Outline, kernel: &Function) -> Vec<bool> {
    let declared: Vec<_> = outline.tokens(&kernel.params).collect();
    let params: Vec<_> = declared.split(|token| token.text == ",").filter_map(|param| names(param).last()).collect();
    let is_param: HashSet<_> = params.iter().copied().collect();

    let body: Vec<_> = outline.tokens(&kernel.body).collect();
    let mut escaping = Vec::new();
    // The inputs of each computation, and for each register the computations that set it.
    let (mut inputs, mut setters) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for statement in body.split(|token| token.text == ";") {
        let has = |directive| statement.iter().any(|token| token.text == directive);
        // Labels, guards and line numbers come before the opcode, and have no modifiers.
        let start = statement.iter().position(|token| token.is_name() && !token.is_operand());
        let (opcode, operands) = start.map_or(("", statement), |at| (statement[at].text, &statement[at + 1..]));
        let loads_param = opcode == "ld" && has(".param");
        if !loads_param {
            // Through a parameter's address, any load could fetch the pointer.
            escaping.extend(names(statement).filter(|name| is_param.contains(name)));
        }
        if loads_param || ARITHMETIC.contains(&opcode) {
            let (results, sources) = operands.split_at(first_operand(operands));
            names(results).for_each(|register| setters.entry(register).or_default().push(inputs.len()));
            inputs.push(sources);
        } else if !(READS.contains(&opcode) || (opcode.is_empty() && has(".reg"))) {
            escaping.extend(names(statement));
        }
    }

    let mut escaped = HashSet::new();
    while let Some(name) = escaping.pop() {
        escaped.insert(name);
        for computation in setters.remove(name).unwrap_or_default() {
            escaping.extend(names(std::mem::take(&mut inputs[computation])));
        }
    }
    params.iter().map(|param| escaped.contains(param)).collect()
}

fn names<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter(|token| token.is_name()).map(|token| token.text)
}

/// Where the first operand ends. It may be a vector, as in `{a, b}`.
fn first_operand(operands: &[Token]) -> usize {
    let mut depth = 0;
    let comma = operands.iter().position(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0 && token.text == ","
    });
    comma.unwrap_or(operands.len())
}
