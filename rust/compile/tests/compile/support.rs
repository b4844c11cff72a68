//! The installed compilers, and shorthands for using them.

use std::path::Path;
use std::process::Command;

use ferrogpu_compile::cuda::{self, CudaTarget};
use ferrogpu_compile::nvrtc::{self, Nvrtc};
use ferrogpu_compile::{CudaBinary, Language, Signature, Source, find_kernel};
use ferrogpu_device::Result;
pub use ferrogpu_harness::skip;

pub const TARGET: CudaTarget = CudaTarget { capability: (8, 0), driver: 13_000 };

/// Each installation in `FERROGPU_TEST_NVRTCS`, or else the one that a user would get.
pub fn compilers() -> Vec<&'static Nvrtc> {
    match std::env::var_os("FERROGPU_TEST_NVRTCS") {
        Some(list) => std::env::split_paths(&list).map(|place| nvrtc::at(&place).unwrap()).collect(),
        None => Vec::from_iter(nvrtc::find(None).inspect_err(|_| skip("NVRTC is not installed")).ok()),
    }
}

pub fn cuda(text: &str) -> Source {
    Source::new(Language::Cuda, "kernel.cu", text)
}

pub fn try_compile(nvrtc: &Nvrtc, source: &Source) -> Result<CudaBinary> {
    cuda::compile_with(nvrtc, source, &TARGET, None)
}

#[track_caller]
pub fn compile(nvrtc: &Nvrtc, source: &Source) -> CudaBinary {
    try_compile(nvrtc, source)
        .unwrap_or_else(|error| panic!("NVRTC {:?}, {:.80}: {error}", nvrtc.version(), source.text))
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, but expected {expected:?}")).to_string();
    assert!(message.contains(expected), "expected {expected:?} in: {message}");
}

#[track_caller]
pub fn kernel<'a>(kernels: &'a [Signature], name: &str) -> &'a Signature {
    &kernels[find_kernel(kernels, name).unwrap()]
}

/// The names of the references that a kernel reaches, sorted.
pub fn reached<'a>(binary: &'a CudaBinary, name: &str) -> Vec<&'a str> {
    let indices = &kernel(&binary.kernels, name).references;
    let mut names: Vec<_> = indices.iter().map(|&index| &*binary.references[index].name).collect();
    names.sort_unstable();
    names
}

/// Runs a tool that was installed with `nvrtc` on `files`, and gives the file `out` that it wrote.
pub fn tool(nvrtc: &Nvrtc, name: &str, files: &[(&str, &[u8])], arguments: &[&str]) -> Option<Vec<u8>> {
    let program =
        nvrtc.path().ancestors().take(5).map(|root| root.join("bin").join(name)).find(|path| path.is_file())?;
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(file, bytes)| write(folder.path(), file, bytes));
    let run = Command::new(program).args(arguments).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{name}: {}", String::from_utf8_lossy(&run.stderr));
    Some(std::fs::read(folder.path().join("out")).unwrap())
}

pub fn assemble(nvrtc: &Nvrtc, ptx: &[u8], options: &[&str]) -> Option<Vec<u8>> {
    let ptx = ptx.strip_suffix(b"\0").unwrap_or(ptx);
    tool(nvrtc, "ptxas", &[("in.ptx", ptx)], &[&["in.ptx", "-o", "out"], options].concat())
}

pub fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
