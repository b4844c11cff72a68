//! One NVRTC compilation that also takes `texture<>` and `surface<>` source.

use ferrogpu_device::{ErrorKind, Result};

use super::debug_info::Declarations;
use super::{declarations, headers, references};
use crate::nvrtc::{COMPILATION_FAILED, Job, Nvrtc, Output};
use crate::{limits, names, types};

/// Compiles as NVRTC does. Only source that NVRTC refuses for its `texture<>` or `surface<>` is
/// treated specially, and that gives PTX alone.
pub fn translate(nvrtc: &Nvrtc, job: &Job) -> Result<Output> {
    limits::check(&job.name, &job.text)?;
    let plain = limits::on_deep_stack(|| nvrtc.run(job))?;
    if !lacks_references(&plain) {
        return Ok(plain);
    }
    let (restored, _) = restore_references(nvrtc, job)?;
    Ok(if meant_no_template(&restored) { plain } else { restored })
}

/// The same, with the declarations where the compiler gives them.
pub(super) fn translate_typed(nvrtc: &Nvrtc, job: &Job) -> Result<(Output, Option<Declarations>)> {
    let plain = declarations::run(nvrtc, job)?;
    // NVRTC 11 has references of its own, but does not tell their types.
    let has_own = nvrtc.version().0 < 12
        && ([".texref", ".surfref"].iter().any(|kind| plain.0.ptx.contains(kind))
            || types::mentions_reference(&plain.0.log));
    if !has_own && !lacks_references(&plain.0) {
        return Ok(plain);
    }
    let restored = restore_references(nvrtc, job)?;
    Ok(if meant_no_template(&restored.0) { plain } else { restored })
}

fn lacks_references(output: &Output) -> bool {
    complains(output, &[" _ is not a template", "identifier \"_\" is undefined", "global scope has no \"_\""])
}

/// Whether the missing name was a plain mistake, which the first log explains better.
fn meant_no_template(output: &Output) -> bool {
    complains(output, &["argument list for class template \"_\" is missing"])
}

/// Whether a failure's log has one of these lines, with `texture` or `surface` for the `_`.
fn complains(output: &Output, patterns: &[&str]) -> bool {
    let mut lines = patterns.iter().flat_map(|pattern| ["texture", "surface"].map(|word| pattern.replace('_', word)));
    output.code == COMPILATION_FAILED && lines.any(|line| output.log.contains(&line))
}

fn restore_references(nvrtc: &Nvrtc, job: &Job) -> Result<(Output, Option<Declarations>)> {
    let mut job = job.for_ptx();
    job.require_modern_cpp(nvrtc);
    headers::prepend(&mut job, "references.h", headers::references());
    // A reference is declared without `__device__`, and NVRTC has no host variables.
    if !job.has_option(&["default-device", "device-as-default-execution-space"]) {
        job.options.push("-default-device".into());
    }
    let (mut output, declared) = declarations::run(nvrtc, &job)?;
    if output.code != 0 {
        return Ok((output, None));
    }
    match finish(&output, declared.as_ref()) {
        Ok(ptx) => output.ptx = ptx,
        Err(why) => {
            output = Output { code: COMPILATION_FAILED, log: format!("{}: {why}\n", job.name), ..Output::default() }
        }
    }
    Ok((output, declared))
}

/// The rewritten PTX, or a line for the log.
fn finish(output: &Output, declared: Option<&Declarations>) -> Result<String, String> {
    let Some(declared) = declared.filter(|_| !output.ptx.is_empty()) else {
        return Err("error: texture and surface references need options that give PTX".into());
    };
    let ptx = references::rewrite(&output.ptx, &declared.variables).map_err(|error| match error.kind() {
        ErrorKind::Compile { log, .. } if !log.is_empty() => log.clone(),
        _ => format!("error: {error}"),
    })?;
    for kernel in crate::inspect(ptx.as_bytes()).map_err(|error| error.to_string())?.kernels {
        let full_name = names::full_name(&kernel.symbol);
        if types::mentions_reference(&full_name) || declared.take_references.contains(&full_name) {
            let name = kernel.name;
            return Err(format!(
                "error: the kernel {name} takes a texture or surface reference, which no launch can pass. Use the variable by name, or a cudaTextureObject_t"
            ));
        }
    }
    Ok(ptx)
}
