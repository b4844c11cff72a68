//! What a program's functions call, read from a compiler's output.
//!
//! Drivers accept programs that they can't run, and then crash in the JVM's process or give wrong values: one that
//! recurses, names a variable that nothing defines, or needs more stack than a thread has.

mod bitcode;
mod ptx;
mod spirv;

use std::collections::{HashMap, HashSet};

use ferrogpu_device::Result;

use crate::{Source, names, scan};

#[derive(Default)]
pub struct CallGraph {
    functions: Vec<Function>,
    /// Variables that are declared and used, but not defined.
    undefined: Vec<String>,
    /// Constants of zeros, which is also what NVIDIA's compilers make of an undefined one.
    zeroed: Vec<String>,
}

#[derive(Default)]
struct Function {
    symbol: String,
    is_kernel: bool,
    /// The bytes of its variables that registers can't hold.
    frame: u64,
    /// The function at each call, as an index.
    calls: Vec<usize>,
}

impl CallGraph {
    /// Reads PTX, SPIR-V, or LLVM bitcode, bare or in PoCL's wrapping. Any other binary gives no functions.
    pub fn of(binary: &[u8]) -> Self {
        bitcode::read(binary)
            .or_else(|| spirv::read(binary))
            .or_else(|| ptx::read(str::from_utf8(binary).ok()?))
            .unwrap_or_default()
    }

    /// Refuses what can't run, and gives each kernel's private memory in bytes for one item. Each call counts, since
    /// inlining copies a function's variables.
    pub fn check(&self, source: &Source) -> Result<HashMap<String, u64>> {
        let refuse = |what: String| Err(source.failure(format!("{}: error: {what}", source.name)));
        if let Some(variable) = self.undefined.first().or_else(|| self.only_declared(source)) {
            return refuse(format!("'{variable}' is declared, but never defined"));
        }
        let totals = self.totals();
        let mut kernels = HashMap::new();
        for (index, kernel) in self.functions.iter().enumerate().filter(|(_, function)| function.is_kernel) {
            let Some(total) = totals[index] else {
                let cycle = self.cycle_from(index, &totals).join(" -> ");
                return refuse(format!("recursion ({cycle}), which OpenCL C and portable source forbid. Use a loop"));
            };
            kernels.insert(kernel.symbol.clone(), total);
        }
        Ok(kernels)
    }

    /// A constant of zeros that the source declares `extern`, and gives no value.
    fn only_declared(&self, source: &Source) -> Option<&String> {
        let texts = source.headers.iter().map(|header| &header.1).chain([&source.text]);
        let texts: Vec<_> = texts.filter(|_| !self.zeroed.is_empty()).map(|text| scan::mask(text)).collect();
        let (mut declared, mut defined) = (HashSet::new(), HashSet::new());
        for statement in texts.iter().flat_map(|text| text.split(';')) {
            match statement.split_once('=') {
                // A constant can't be assigned, so a name in the last declarator before an `=` is being defined.
                Some((target, _)) => defined.extend(target.rsplit(['{', '}']).take(1).flat_map(scan::tokens)),
                None => declared.extend(scan::tokens(statement).skip_while(|&token| token != "extern")),
            }
        }
        self.zeroed.iter().find(|name| declared.contains(name.as_str()) && !defined.contains(name.as_str()))
    }

    /// Adds up the frames from the leaves. A function that reaches a cycle never gets its turn.
    fn totals(&self) -> Vec<Option<u64>> {
        let mut callers = vec![Vec::new(); self.functions.len()];
        for (caller, function) in self.functions.iter().enumerate() {
            function.calls.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let mut open: Vec<_> = self.functions.iter().map(|function| function.calls.len()).collect();
        let mut ready: Vec<_> = (0..open.len()).filter(|&index| open[index] == 0).collect();
        let mut totals = vec![None; open.len()];
        while let Some(index) = ready.pop() {
            let Function { frame, calls, .. } = &self.functions[index];
            totals[index] = Some(calls.iter().filter_map(|&callee| totals[callee]).fold(*frame, u64::saturating_add));
            for &caller in &callers[index] {
                open[caller] -= 1;
                ready.extend((open[caller] == 0).then_some(caller));
            }
        }
        totals
    }

    /// The names along a cycle that `start` reaches, with the first again at the end.
    fn cycle_from(&self, start: usize, totals: &[Option<u64>]) -> Vec<String> {
        let next = |index: usize| self.functions[index].calls.iter().copied().find(|&callee| totals[callee].is_none());
        let walk = |from| std::iter::successors(Some(from), |&index| next(index));
        let mut seen = vec![false; totals.len()];
        let first = walk(start).find(|&index| std::mem::replace(&mut seen[index], true)).unwrap_or(start);
        let cycle = [first].into_iter().chain(walk(first).skip(1).take_while(|&index| index != first)).chain([first]);
        cycle.map(|index| names::source_name(&self.functions[index].symbol)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    #[test]
    fn a_constant_of_zeros_is_refused_only_if_the_source_gives_it_no_value() {
        let graph = CallGraph::of(b".version 9.0\n.const .align 4 .b8 t[16];\n.entry k() { ret; }");
        let check = |more: &str| {
            let text = format!("extern constant int t[4]; {more} kernel void k(global int *x) {{ *x = t[*x]; }}");
            graph.check(&Source::new(Language::OpenCl, "k.cl", &text))
        };
        assert!(check("").is_err());
        assert!(check("\n#define AT(i) t[i]\n").is_err());
        assert!(check("constant int t[4] = {0};").is_ok());
    }
}
