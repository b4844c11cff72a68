//! Learns the types of a source's kernels and variables, by compiling it a second time.

use ferrogpu_device::Result;

use super::debug_info::{self, Declarations};
use super::references::{PLACEHOLDER, holds_stand_in};
use super::{Compiled, headers};
use crate::image::ptx::Outline;
use crate::nvrtc::{self, Job, Nvrtc, Output};
use crate::{limits, names, scan, types};

/// Runs the job, and at the same time the one that gives its declarations.
pub fn run(nvrtc: &Nvrtc, job: &Job) -> Result<Compiled> {
    let (output, declared) = std::thread::scope(|scope| {
        let declared = limits::start(scope, || if breaks_debugging(nvrtc, job) { Ok(None) } else { read(nvrtc, job) });
        (limits::start(scope, || nvrtc.run(job)).finish(), declared.finish())
    });
    match (output?, declared?) {
        (output, None) if output.code == 0 => {
            let declared = limits::on_deep_stack(|| probe(nvrtc, job, &output.ptx))?;
            Ok(Compiled { output, declared })
        }
        (output, declared) => Ok(Compiled { output, declared }),
    }
}

fn read(nvrtc: &Nvrtc, job: &Job) -> Result<Option<Declarations>> {
    let optimising = ["G", "device-debug", "lineinfo", "generate-line-info", "dopt", "Ofc", "Ofast-compile"];
    let mut job = job.for_ptx();
    job.options.retain(|option| !optimising.contains(&nvrtc::option_name(option)));
    job.options.push("-G".into());
    let output = nvrtc.run(&job)?;
    Ok(if output.code == 0 { debug_info::read(&output.ptx) } else { None })
}

/// For code that does not compile with `-G`. The symbol of a template's instance spells the type
/// that it was given, though without typedefs or the names of parameters.
fn probe(nvrtc: &Nvrtc, job: &Job, ptx: &str) -> Result<Option<Declarations>> {
    let Ok(outline) = Outline::of(ptx) else { return Ok(None) };
    // A C++ kernel's own symbol does that already.
    let kernels = outline.functions.iter().filter(|function| function.is_kernel && !function.symbol.starts_with("_Z"));
    let kernels: Vec<_> = kernels.map(|kernel| kernel.symbol.to_owned()).collect();
    let is_sampled = ptx.contains(PLACEHOLDER);
    let variables = outline.variables.iter().filter(|variable| {
        (variable.space != ".shared" && is_sampled) || holds_stand_in(outline.tokens(&variable.initializer))
    });
    let variables =
        variables.filter(|variable| !["_ZZ", "__", "$"].iter().any(|start| variable.symbol.starts_with(start)));
    let variables: Vec<_> = variables.map(|variable| names::source_name(variable.symbol)).collect();

    // An `extern "C"` kernel in a namespace can't be named, and the variables are needed even so.
    for kernels in [&kernels[..], &[]] {
        let mut job = job.for_ptx();
        job.text += "\n\ntemplate <class> __global__ void ferrogpu_probe() {}\n";
        job.expressions =
            variables.iter().chain(kernels).map(|name| format!("ferrogpu_probe<decltype(::{name})>")).collect();
        let output = if job.expressions.is_empty() { Output::default() } else { nvrtc.run(&job)? };
        if output.code != 0 {
            continue;
        }
        let mut spelled = output.lowered.iter().map(|symbol| {
            let instance = names::source_name(symbol);
            instance
                .strip_prefix("ferrogpu_probe<")
                .and_then(|rest| rest.strip_suffix('>'))
                .unwrap_or_default()
                .trim()
                .to_owned()
        });
        let mut found = Declarations::default();
        for (name, type_name) in variables.iter().zip(&mut spelled) {
            if types::mentions_reference(&type_name) {
                found.variables.insert(name.clone(), type_name.trim_end_matches(" const").into());
            }
        }
        for (name, type_name) in kernels.iter().zip(spelled) {
            found.take_references.extend(types::mentions_reference(&type_name).then(|| name.clone()));
            found.functions.insert(name.clone(), types::demangled_params(type_name.trim_start_matches("void ")));
        }
        return Ok(Some(found));
    }
    Ok(None)
}

/// Under `-G`, NVRTC before 12.8 fails on a function whose head comes from a macro, and prints its
/// intermediate code to the process's standard error. This looks for `type name(` in a macro.
fn breaks_debugging(nvrtc: &Nvrtc, job: &Job) -> bool {
    let has_head = |definition: &str| {
        definition.replace(" ##", "##").replace("## ", "##").split('(').rev().skip(1).any(|before| {
            let mut words = before.trim_end().rsplit(|c| !scan::is_word(c) && c != '#' && c != ' ');
            words.next().is_some_and(|tail| tail.split_whitespace().count() > 1)
        })
    };
    nvrtc.version() < (12, 8)
        && headers::own_texts(job).any(|text| {
            let masked = scan::mask(text).replace("\\\n", " ");
            let mut definitions = masked.lines().filter_map(scan::directive).filter(|line| line.0 == "define");
            definitions.any(|(_, definition)| has_head(definition.trim_start_matches(scan::is_word)))
        })
}
