//! The calls in the SPIR-V that Mesa's binaries hold.

use std::collections::HashMap;

use super::{CallGraph, Function};

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_NAME: u32 = 5;
const OP_LINE: u32 = 8;
const OP_ENTRY_POINT: u32 = 15;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_END: u32 = 56;
const OP_FUNCTION_CALL: u32 = 57;

pub fn read(binary: &[u8]) -> Option<CallGraph> {
    let start = binary.windows(4).take(256).position(|word| word == MAGIC.to_le_bytes())?;
    let words: Vec<_> = binary[start..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut rest = words.get(HEADER_WORDS..)?;
    let (mut names, mut kernels, mut bodies) = (HashMap::new(), Vec::new(), Vec::new());
    let mut between_functions = false;
    while let Some(([first, operands @ ..], after)) =
        rest.first().and_then(|first| rest.split_at_checked(*first as usize >> 16))
    {
        match (first & 0xffff, operands) {
            (OP_NAME, [id, name @ ..]) => _ = names.insert(*id, name),
            (OP_ENTRY_POINT, [_, id, ..]) => kernels.push(*id),
            (OP_FUNCTION, [_, id, ..]) => bodies.push((*id, Vec::new())),
            (OP_LINE, _) => {}
            // The driver's own data follows the last function.
            _ if between_functions => break,
            (OP_FUNCTION_CALL, [_, _, callee, ..]) => bodies.last_mut()?.1.push(*callee),
            _ => {}
        }
        between_functions = first & 0xffff == OP_FUNCTION_END || (between_functions && first & 0xffff == OP_LINE);
        rest = after;
    }
    let indices: HashMap<_, _> = bodies.iter().map(|body| body.0).zip(0..).collect();
    let functions = bodies.iter().map(|(id, callees)| {
        let name = names.get(id).into_iter().flat_map(|name| name.iter().flat_map(|word| word.to_le_bytes()));
        Function {
            symbol: String::from_utf8_lossy(&name.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into(),
            is_kernel: kernels.contains(id),
            frame: 0,
            calls: callees.iter().filter_map(|callee| indices.get(callee).copied()).collect(),
        }
    });
    Some(CallGraph { functions: functions.collect(), ..CallGraph::default() })
}
