//! One NVRTC compilation that also takes `texture<>` and `surface<>` source.

use super::debug_info::{self, Declarations};
use super::{headers, references};
use crate::compile::nvrtc::{COMPILATION_FAILED, Job, Nvrtc, Output};
use crate::compile::{limits, names};
use crate::{ErrorKind, Result};

/// Compiles as NVRTC does. Only source that NVRTC refuses for its `texture<>` or `surface<>` is
/// treated specially, and that gives PTX alone.
pub fn translate(nvrtc: &Nvrtc, job: &Job) -> Result<Output> {
    limits::check(&job.name, &job.text)?;
    let plain = limits::on_deep_stack(|| nvrtc.run(job))?;
    if lacks_references(&plain) { Ok(restore_references(nvrtc, job)?.0) } else { Ok(plain) }
}

/// The same, with the declarations where the compiler gives them.
pub(super) fn translate_typed(nvrtc: &Nvrtc, job: &Job) -> Result<(Output, Option<Declarations>)> {
    let plain = run_typed(nvrtc, job)?;
    if lacks_references(&plain.0) {
        return restore_references(nvrtc, job);
    }
    // NVRTC 11 compiles references itself, but does not tell their types.
    if nvrtc.version().0 < 12 && [".texref", ".surfref"].iter().any(|kind| plain.0.ptx.contains(kind)) {
        return Ok(Some(restore_references(nvrtc, job)?).filter(|(output, _)| output.code == 0).unwrap_or(plain));
    }
    Ok(plain)
}

fn lacks_references(output: &Output) -> bool {
    let complaints = |word| [format!(" {word} is not a template"), format!("global scope has no \"{word}\"")];
    let mut complaints = ["texture", "surface"].into_iter().flat_map(complaints);
    output.code == COMPILATION_FAILED && complaints.any(|complaint| output.log.contains(&complaint))
}

/// Compiles twice at once: as asked, and with debug information to learn the types.
fn run_typed(nvrtc: &Nvrtc, job: &Job) -> Result<(Output, Option<Declarations>)> {
    let declarations = |extra: &[&str]| -> Result<_> {
        let mut job = for_ptx(job);
        job.options.retain(|option| !is_about_optimising(option));
        job.options.extend(extra.iter().map(|&option| option.into()));
        Ok(Some(nvrtc.run(&job)?).filter(|debug| debug.code == 0).and_then(|debug| debug_info::read(&debug.ptx)))
    };
    let (output, declared) = std::thread::scope(|scope| {
        let debug = limits::start(scope, || declarations(&["-G"]));
        (limits::start(scope, || nvrtc.run(job)).finish(), debug.finish())
    });
    match (output?, declared?) {
        // Some inline assembly compiles only once its operands are folded to constants.
        (output, None) if output.code == 0 => {
            Ok((output, limits::on_deep_stack(|| declarations(&["-G", "-dopt=on"]))?))
        }
        both => Ok(both),
    }
}

fn is_about_optimising(option: &str) -> bool {
    let name = option.trim_start_matches([' ', '-']).split([' ', '=']).next().unwrap_or_default();
    let names = ["G", "device-debug", "lineinfo", "generate-line-info", "dopt", "Ofc", "Ofast-compile"];
    names.contains(&name)
}

pub(super) fn is_architecture(option: &str) -> bool {
    ["-arch", "--gpu-architecture"].iter().any(|name| option.trim_start().starts_with(name))
}

/// The job with a virtual architecture, so that NVRTC stops at PTX.
fn for_ptx(job: &Job) -> Job {
    let mut job = job.clone();
    for option in &mut job.options {
        if is_architecture(option) || option.starts_with("sm_") {
            *option = option.replace("sm_", "compute_");
        }
    }
    job
}

fn restore_references(nvrtc: &Nvrtc, job: &Job) -> Result<(Output, Option<Declarations>)> {
    let mut job = for_ptx(job);
    let header = format!("#define FERROGPU_UNRESOLVED {}ull\n{}", references::UNRESOLVED, headers::REFERENCES);
    job.headers.push(("ferrogpu_references.h".into(), header));
    // A reference is declared without `__device__`, and NVRTC has no host variables.
    job.options.splice(0..0, ["--pre-include=ferrogpu_references.h".into()]);
    if !job.options.iter().any(|option| option.ends_with("default-device") || option.ends_with("execution-space")) {
        job.options.push("-default-device".into());
    }
    let (mut output, declared) = run_typed(nvrtc, &job)?;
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
        return Err("error: texture and surface references need options that give PTX, also with -G".into());
    };
    let ptx = references::rewrite(&output.ptx, &declared.variables).map_err(|error| match error.kind() {
        ErrorKind::Compile { log, .. } if !log.is_empty() => log.clone(),
        _ => format!("error: {error}"),
    })?;
    for kernel in crate::compile::inspect(ptx.as_bytes()).map_err(|error| error.to_string())?.kernels {
        if declared.take_references.contains(&names::full_name(&kernel.symbol)) {
            let name = kernel.name;
            return Err(format!(
                "error: the kernel {name} takes a texture or surface reference, which no launch can pass. Use the variable by name, or a cudaTextureObject_t"
            ));
        }
    }
    Ok(ptx)
}
