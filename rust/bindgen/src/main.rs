use std::path::PathBuf;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [root, out] = arguments.as_slice() else {
        bail!("usage: ferrogpu-bindgen <repository root> <output folder>");
    };
    ferrogpu_bindgen::write_java(root, out)
}
