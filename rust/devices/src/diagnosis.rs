//! What was tried and found for each back end and for NVRTC, and what to install.

use std::path::PathBuf;

use ferrogpu_compile::nvrtc;
use ferrogpu_cuda as cuda;
use ferrogpu_device::Result;
use ferrogpu_dylib::Library;
use ferrogpu_hip as hip;
use ferrogpu_opencl::platforms;

use crate::list::platform_state;
use crate::wording::printable;
use crate::{Api, list};

pub struct Diagnosis {
    pub component: &'static str,
    pub tried: Vec<String>,
    pub found: Vec<String>,
    pub problem: Option<String>,
    pub advice: Option<String>,
}

pub fn all() -> [Diagnosis; 4] {
    [cuda(), nvrtc(), opencl(), hip()]
}

/// Adds the back end's devices to what was found, or else its problem and the advice.
fn backend(api: Api, tried: Vec<String>, mut found: Vec<String>, advice: &str) -> Diagnosis {
    let devices = list(api);
    found.extend(devices.iter().copied().flatten().map(ToString::to_string));
    let problem = devices.err().map(|reason| reason.to_string());
    Diagnosis { component: api.title(), tried, found, advice: problem.as_ref().map(|_| advice.to_owned()), problem }
}

/// The variables among `names` that are set, as `NAME=value`.
fn settings(names: &[&str]) -> Vec<String> {
    names.iter().filter_map(|name| Some(format!("{name}={}", std::env::var_os(name)?.display()))).collect()
}

fn cuda() -> Diagnosis {
    let mut tried = vec![cuda::library_name().display().to_string()];
    tried.extend(settings(&["CUDA_VISIBLE_DEVICES"]));
    let version: Result<i32> = cuda::driver().and_then(cuda::Driver::version);
    let advice = match version {
        Ok(_) => {
            "check that nvidia-smi lists the card and that CUDA_VISIBLE_DEVICES doesn't hide it; after a driver update, reboot"
        }
        Err(_) => {
            "for an NVIDIA card, install NVIDIA's driver, version 470 or newer; no toolkit is needed. Start a container with --gpus all"
        }
    };
    let found = version.iter().map(|&version| format!("a driver for CUDA {}", cuda::version_text(version)));
    backend(Api::Cuda, tried, found.collect(), advice)
}

fn nvrtc() -> Diagnosis {
    let driver = cuda::driver().and_then(cuda::Driver::version).ok().map(|version| version as u32);
    let nvrtc::Search { found, tried } = nvrtc::search(driver);
    let mut diagnosis = Diagnosis { component: "NVRTC", tried, found: Vec::new(), problem: None, advice: None };
    let Some(library) = found else {
        diagnosis.problem = Some("no suitable library was found, so CUDA devices run only PTX and cubin".to_owned());
        diagnosis.advice = Some(format!("only NVIDIA cards need it. {}", nvrtc::advice(driver)));
        return diagnosis;
    };
    let (major, minor) = library.version();
    diagnosis.found.push(format!("NVRTC {major}.{minor} in {}", library.path().display()));
    diagnosis.found.extend(library.include_folders().iter().map(|folder| format!("headers in {}", folder.display())));
    if library.include_folders().is_empty() {
        diagnosis.advice = Some(format!("CUDA's headers, such as cuda_fp16.h, are missing. {}", nvrtc::advice(driver)));
    }
    diagnosis
}

fn opencl() -> Diagnosis {
    let mut tried = settings(&["OPENCL_DYLIB_PATH", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS"]);
    tried.push("the system's OpenCL loader".to_owned());
    let found = platforms::all().unwrap_or_default().iter().map(platform_state).collect();
    tried.extend(registered_drivers());
    let advice = match cl3::is_opencl_runtime_available() {
        true => {
            "install an OpenCL driver: NVIDIA's comes with its graphics driver, Intel's is intel-opencl-icd, AMD's is rocm-opencl-icd or mesa-opencl-icd, and pocl-opencl-icd runs on any CPU"
        }
        false => {
            "install the loader (ocl-icd-libopencl1 on Debian and Ubuntu, ocl-icd on Fedora and conda-forge) and a driver, such as pocl-opencl-icd for any CPU"
        }
    };
    backend(Api::OpenCl, tried, found, advice)
}

/// The files that tell the loader of drivers. It skips a broken one without a word, so each is shown.
fn registered_drivers() -> Vec<String> {
    let folder = std::env::var_os("OCL_ICD_VENDORS").map_or_else(|| "/etc/OpenCL/vendors".into(), PathBuf::from);
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut drivers: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|extension| extension == "icd"))
        .map(|file| match std::fs::read_to_string(&file) {
            Ok(library) => format!("{}, which names {}", file.display(), driver_state(library.trim())),
            Err(error) => format!("{}, which can't be read: {error}", file.display()),
        })
        .collect();
    drivers.sort();
    drivers
}

/// Loads a driver as the loader did, to learn the reason if that failed.
fn driver_state(name: &str) -> String {
    // SAFETY: the library is registered to be loaded into every OpenCL program, and stays loaded.
    printable(&match unsafe { Library::open(name.as_ref()) } {
        Ok(_) => name.to_owned(),
        Err(error) => format!("{name}, which does not load ({error})"),
    })
}

fn hip() -> Diagnosis {
    let runtime = hip::runtime::get().ok();
    let mut tried = hip::runtime::candidates();
    if let Some(last) = tried.iter().position(|name| runtime.is_some_and(|runtime| runtime.library == *name)) {
        tried.truncate(last + 1);
    }
    let found = runtime
        .iter()
        .map(|runtime| format!("HIP {} in {}", runtime.version().unwrap_or_default(), runtime.library.display()));
    let advice = match runtime {
        Some(_) => "for an AMD card, check that /dev/kfd exists and that you are in the group render",
        None => "to describe an AMD card, install ROCm's HIP runtime (hip-runtime-amd); kernels don't need it",
    };
    backend(Api::Hip, tried.iter().map(|name| name.display().to_string()).collect(), found.collect(), advice)
}
