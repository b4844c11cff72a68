//! NVIDIA's libraries of GPU algorithms: cuBLAS and its kin.
//!
//! Each is found at run time where NVRTC is, in a version that the installed driver can run. [`Cublas`], [`Cufft`]
//! and [`Cusolver`] have the functions that ferrogpu calls itself.

mod cublas;
mod cufft;
mod cusolver;

use std::path::Path;
use std::sync::OnceLock;

pub use cublas::*;
pub use cufft::*;
pub use cusolver::*;
use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::search::cuda_installations;
use ferrogpu_dylib::{Library, Search};

/// How to find and load one of the libraries.
pub struct Package {
    /// NVIDIA's name for it.
    pub name: &'static str,
    /// The stem of its file, its packages and its variable.
    pub stem: &'static str,
    /// The version in its file name under CUDA 12, and under CUDA 13.
    versions: [u32; 2],
    /// A function that every version has.
    probe: &'static str,
    /// The files that it needs on Windows, each after those that it needs itself. On Linux it finds them unaided.
    companions: &'static [&'static str],
    loaded: OnceLock<Library>,
}

const JIT_LINK: &str = "nvJitLink_*.dll";

pub static CUBLAS: Package = Package::new("cuBLAS", "cublas", [12, 13], "cublasCreate_v2", &[]);
pub static CUFFT: Package = Package::new("cuFFT", "cufft", [11, 12], "cufftCreate", &[JIT_LINK]);
pub static CURAND: Package = Package::new("cuRAND", "curand", [10, 10], "curandCreateGenerator", &[]);
pub static CUSPARSE: Package = Package::new("cuSPARSE", "cusparse", [12, 12], "cusparseCreate", &[JIT_LINK]);
pub static CUSOLVER: Package = Package::new(
    "cuSOLVER",
    "cusolver",
    [11, 12],
    "cusolverDnCreate",
    &[JIT_LINK, "cusparse64_*.dll", "cublas64_*.dll"],
);
pub static CUDNN: Package =
    Package::new("cuDNN", "cudnn", [9, 9], "cudnnCreate", &["cublasLt64_*.dll", "cudnn_*64_9.dll"]);

impl Package {
    const fn new(
        name: &'static str,
        stem: &'static str,
        versions: [u32; 2],
        probe: &'static str,
        companions: &'static [&'static str],
    ) -> Self {
        Self { name, stem, versions, probe, companions, loaded: OnceLock::new() }
    }

    /// The package with this stem.
    pub fn named(stem: &str) -> Result<&'static Self> {
        let known =
            [&CUBLAS, &CUFFT, &CURAND, &CUSPARSE, &CUSOLVER, &CUDNN].into_iter().find(|known| known.stem == stem);
        known.ok_or_else(|| Error::argument(format!("no library is called {stem}")))
    }

    /// The library, loaded on first use. A failure is not kept, so a long-lived process finds what is installed later.
    pub fn library(&self) -> Result<&Library> {
        match self.loaded.get() {
            Some(library) => Ok(library),
            None => self.find().map(|library| self.loaded.get_or_init(|| library)),
        }
    }

    /// The environment variable that names the library, its folder or its installation.
    pub fn variable(&self) -> String {
        format!("FERROGPU_{}", self.stem.to_uppercase())
    }

    fn find(&self) -> Result<Library> {
        // Without a driver, any version serves for the calls that need no device.
        let driver = crate::driver().and_then(|driver| driver.version()).ok();
        let cuda = driver.map_or(13, |version| version / 1000);
        let mut versions = self.versions[..if cuda < 13 { 1 } else { 2 }].to_vec();
        versions.dedup();
        let file = |version: String| match cfg!(windows) {
            true => format!("{}64_{version}.dll", self.stem),
            false => format!("lib{}.so.{version}", self.stem),
        };
        let names: Vec<_> = versions.iter().rev().map(|version| file(version.to_string())).collect();
        let files = match versions[..] {
            [older, newer] => file(format!("{}[{}{}]", older / 10, older % 10, newer % 10)),
            _ => names[0].clone(),
        };
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        if self.stem == "cudnn" {
            // cuDNN loads NVRTC by name when it fuses operations. If ours is loaded by then, it gets that one, which
            // the signal shield keeps from the JVM's handlers.
            let _ = ferrogpu_compile::nvrtc::find(driver.map(|version| version as u32));
        }
        let search = Search { variable: &self.variable(), files: &files, names: &names, places: cuda_installations };
        search.first(|path| self.open(path)).map_err(|tried| {
            let (name, advice, tried) = (self.name, self.advice(cuda.clamp(12, 13)), tried.join("\n  "));
            Error::unavailable(format!("{name} was not found. {advice}. Tried:\n  {tried}"))
        })
    }

    fn open(&self, path: &Path) -> Result<Library> {
        // SAFETY: the initializers of NVIDIA's libraries have no preconditions, and the probe is only an address.
        unsafe {
            if cfg!(windows) {
                self.companions.iter().for_each(|files| Library::open_companions(path, files));
            }
            let library = Library::open(path)?;
            match library.function::<*const ()>(&[self.probe]) {
                Some(_) => Ok(library),
                None => Err(Error::unavailable(format!("it is not {}, as it has no {}", self.name, self.probe))),
            }
        }
    }

    /// What to install under a driver for this major version of CUDA.
    fn advice(&self, cuda: i32) -> String {
        let (stem, variable) = (self.stem, self.variable());
        // From CUDA 13 on, the toolkit's wheels have the version in their number and not in their name.
        let wheel = match cuda < 13 || stem == "cudnn" {
            true => format!("nvidia-{stem}-cu{cuda}"),
            false => format!("\"nvidia-{stem}=={}.*\"", self.versions[1]),
        };
        format!(
            "Install it for CUDA {cuda} with `pip install {wheel}`, with `conda install -c conda-forge lib{stem} \
             cuda-version={cuda}` or with NVIDIA's installer, or set {variable} to the library or its folder"
        )
    }

    /// The error for a function that the loaded library lacks.
    pub fn lacks(&self, function: &str) -> Error {
        let place = self.loaded.get().map_or(String::new(), |library| format!(" in {}", library.path().display()));
        let (name, variable) = (self.name, self.variable());
        Error::unsupported(format!(
            "the {name}{place} has no {function}. Install a version that has it, and set {variable} to its folder"
        ))
    }
}
