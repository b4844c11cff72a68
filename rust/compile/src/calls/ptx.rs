//! The calls in PTX. NVIDIA's driver checks the frames itself.

use std::collections::HashMap;

use super::{CallGraph, Function};
use crate::image::ptx::Outline;

pub fn read(ptx: &str) -> Option<CallGraph> {
    let outline = Outline::of(ptx).ok()?;
    let indices: HashMap<_, _> = outline.functions.iter().map(|function| function.symbol).zip(0..).collect();
    let functions = outline.functions.iter().map(|function| {
        let mut in_call = false;
        let callees = outline.tokens(&function.body).filter(|token| {
            in_call = token.text == "call" || (in_call && token.text != ";");
            in_call
        });
        let calls = callees.filter_map(|token| indices.get(token.text).copied()).collect();
        Function { symbol: function.symbol.into(), is_kernel: function.is_kernel, frame: 0, calls }
    });
    let zeroed =
        outline.variables.iter().filter(|variable| variable.space == ".const" && variable.initializer.is_empty());
    let zeroed = zeroed.map(|variable| variable.symbol.into()).collect();
    Some(CallGraph { functions: functions.collect(), zeroed, ..CallGraph::default() })
}
