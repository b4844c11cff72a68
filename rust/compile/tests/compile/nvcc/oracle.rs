//! Compiles a case with nvcc and with NVRTC, and reads what its kernel stores.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::Command;

use ferrogpu_compile::cuda::{self, CudaTarget};
use ferrogpu_compile::nvrtc::Nvrtc;
use ferrogpu_device::Result;

use super::files::{ABSENT_HEADERS, Case};
use crate::support::*;

pub struct Nvcc(PathBuf);

impl Nvcc {
    pub fn find() -> Option<Self> {
        let path = std::env::var_os("FERROGPU_TEST_NVCC");
        if path.is_none() {
            skip("FERROGPU_TEST_NVCC names no nvcc");
        }
        path.map(|path| Self(path.into()))
    }

    /// nvcc has the headers that NVRTC is not given.
    fn run(&self, text: &str, arguments: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        ABSENT_HEADERS.iter().for_each(|(name, text)| write(folder.path(), name, text));
        write(folder.path(), "case.cu", text);
        let mut command = Command::new(&self.0);
        let run =
            command.args(["-w", "-I.", "case.cu", "-o", "out"]).args(arguments).current_dir(&folder).output().unwrap();
        assert!(run.status.success(), "nvcc: {}\n{text}", String::from_utf8_lossy(&run.stderr));
        std::fs::read_to_string(folder.path().join("out")).unwrap()
    }

    pub fn values(&self, case: &Case) -> Vec<i64> {
        let fixed = ["-ptx", "-arch=sm_80", "--expt-relaxed-constexpr"];
        stored(&self.run(&case.text(), &[&fixed[..], &case.options].concat()))
    }

    pub fn kernel_symbols(&self, text: &str) -> BTreeSet<String> {
        let ptx = self.run(text, &["-ptx", "-arch=sm_80"]);
        ptx.split(".entry ").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0.into())).collect()
    }

    /// The name and the text of each macro that an empty file has.
    pub fn macros(&self) -> Vec<(String, String)> {
        let listing = self.run("", &["-E", "-arch=sm_80", "-Xcompiler", "-dM"]);
        let definitions = listing.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once([' ', '(']));
        let macros = definitions.filter(|(name, _)| !name.starts_with("__CUDA_ARCH"));
        macros.map(|(name, text)| (name.into(), text.into())).collect()
    }
}

pub fn ours(nvrtc: &Nvrtc, case: &Case) -> Result<Vec<i64>> {
    let mut source = cuda(&case.text());
    source.options = case.options.iter().map(|option| option.to_string()).chain(["-arch=compute_80".into()]).collect();
    // A card that is newer than NVRTC gets PTX.
    let binary = cuda::compile_with(nvrtc, &source, &CudaTarget { capability: (20, 0), ..TARGET }, None)?;
    Ok(stored(&String::from_utf8_lossy(&binary.image)))
}

/// The operands of the volatile stores, in their order. Each is a constant, or a register that was set to one.
fn stored(ptx: &str) -> Vec<i64> {
    let (mut registers, mut values) = (HashMap::new(), Vec::new());
    for line in ptx.lines() {
        let words: Vec<_> = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["mov.u64" | "mov.b64", register, value] => _ = registers.insert(register, value),
            [opcode, _, value] if opcode.starts_with("st.volatile") => {
                let value = registers.get(value).unwrap_or(&value);
                values.push(
                    value.parse().unwrap_or_else(|_| panic!("store {} is not of a constant: {line}", values.len())),
                );
            }
            _ => {}
        }
    }
    values
}
