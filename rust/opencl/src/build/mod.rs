//! Builds OpenCL and portable source with the device's own compiler.

mod arguments;
mod program;
mod typedefs;

use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use cl3::types::{cl_context, cl_device_id, cl_program};
use cl3::{device, platform};
use ferrogpu_compile::cache::{Cache, Key};
use ferrogpu_compile::opencl::text::{Staged, Text};
use ferrogpu_compile::{Language, Signature, Source, limits};
use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::signals;
use program::{Program, Target};
use serde::{Deserialize, Serialize};

use crate::status;

pub struct OpenClBinary {
    /// Built for the device. The caller releases it.
    pub program: cl_program,
    pub kernels: Vec<Signature>,
    /// The compiler's warnings.
    pub log: String,
}

/// What the cache keeps. A program that is made from a binary has no argument information.
#[derive(Serialize, Deserialize)]
struct Built {
    #[serde(with = "serde_bytes")]
    binary: Vec<u8>,
    kernels: Vec<Signature>,
    log: String,
}

/// Builds for one device, through the disk cache.
///
/// # Safety
/// `context` is a live context, and `device` is one of its devices.
pub unsafe fn build(context: cl_context, device: cl_device_id, source: &Source) -> Result<OpenClBinary> {
    // SAFETY: by the contract above.
    unsafe { build_with(context, device, source, Cache::configured().as_ref()) }
}

/// `build` with the cache given.
///
/// # Safety
/// As for `build`.
pub unsafe fn build_with(
    context: cl_context,
    device: cl_device_id,
    source: &Source,
    cache: Option<&Cache>,
) -> Result<OpenClBinary> {
    if source.language == Language::Cuda {
        return Err(Error::unsupported(format!(
            "{} is CUDA C++, which an OpenCL device can't compile. Open a CUDA device, or use Source.portable",
            source.name
        )));
    }
    if !source.instances.is_empty() {
        return Err(Error::unsupported("OpenCL C has no templates to instantiate"));
    }
    limits::check_source(source)?;
    let target = Target { context, device };
    let (program, built) = signals::guard(|| limits::on_deep_stack(move || build_cached(target, source, cache)))?;
    Ok(OpenClBinary { program: program.into_raw(), kernels: built.kernels, log: built.log })
}

fn build_cached(target: Target, source: &Source, cache: Option<&Cache>) -> Result<(Program, Built)> {
    let mut text = Text::of(source)?;
    let identity = identity(target.device);
    let [version, extensions, ..] = &identity;
    if source.language == Language::Portable {
        fit_to_device(&mut text, target.device);
    }
    let options = text.options.join(" ");
    let slot = cache.zip(Key::of(&(&identity, &text))).filter(|_| text.complete);
    let cached = slot.and_then(|(cache, key)| cache.load::<Built>(key)).and_then(|built| {
        let program = Program::of_binary(target, &built.binary)?;
        program.build(&options).is_ok().then_some((program, built))
    });
    if let Some(cached) = cached {
        return Ok(cached);
    }

    let text = text.stage()?;
    let options = text.options.clone();
    let has_argument_info = !["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old));
    let described = if has_argument_info { format!("{options} -cl-kernel-arg-info") } else { options.clone() };
    let (program, mut kernels) = match compile(target, source, &text, &described) {
        Err(error) if arguments::is_empty_list_fault(&error) => {
            let program = compile(target, source, &text, &options)?;
            let kernels = arguments::signatures_around_empty_lists(target, &program, &text.text, &described)?;
            (program, kernels)
        }
        program => {
            let program = program?;
            let kernels = arguments::signatures(&program)?;
            (program, kernels)
        }
    };
    typedefs::resolve(target, extensions, &text.text, &options, &mut kernels);
    let mut built = Built { binary: Vec::new(), kernels, log: text.tidy_log(&program.log()) };
    if let Some(((cache, key), binary)) = slot.and_then(|slot| Some((slot, program.binary()?))) {
        built.binary = binary;
        cache.store(key, &built);
    }
    Ok((program, built))
}

fn compile(target: Target, source: &Source, text: &Staged, options: &str) -> Result<Program> {
    let program = Program::of_text(target, &text.text)?;
    match program.build(options) {
        Ok(()) => Ok(program),
        Err(CL_INVALID_BUILD_OPTIONS) => {
            Err(source.failure(format!("the driver refused the options {:?}\n{}", source.options, program.log())))
        }
        Err(CL_BUILD_PROGRAM_FAILURE) => Err(source.failure(text.tidy_log(&program.log()))),
        Err(code) => Err(status::error("clBuildProgram", code)),
    }
}

/// The device's OpenCL version and extensions, then all else that tells one compiler from another.
fn identity(id: cl_device_id) -> [String; 5] {
    use device::{CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME, CL_DEVICE_PLATFORM, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    let ask = |fact| device::get_device_info(id, fact);
    let platform = ask(CL_DEVICE_PLATFORM)
        .and_then(|platform| platform::get_platform_info(platform.to_ptr() as _, platform::CL_PLATFORM_VERSION));
    [ask(CL_DEVICE_VERSION), ask(CL_DEVICE_EXTENSIONS), ask(CL_DEVICE_NAME), ask(CL_DRIVER_VERSION), platform]
        .map(|fact| fact.map(String::from).unwrap_or_default())
}

/// Adds to portable source what only the host can know of the device.
fn fit_to_device(text: &mut Text, id: cl_device_id) {
    let largest =
        device::get_device_info(id, device::CL_DEVICE_MAX_WORK_GROUP_SIZE).map_or(1024, |size| size.to_size());
    text.words.insert_str(0, &format!("#define FERROGPU_LARGEST_GROUP {largest}\n"));
    // Unasked, NVIDIA's compiler makes 33 / 33 less than 1.
    let abilities = device::get_device_info(id, device::CL_DEVICE_SINGLE_FP_CONFIG);
    if abilities.is_ok_and(|bits| bits.to_ulong() & device::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0) {
        text.options.push("-cl-fp32-correctly-rounded-divide-sqrt".into());
    }
}
