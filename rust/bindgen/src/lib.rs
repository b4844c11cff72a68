//! Writes JNI exports and Java declarations from ferrogpu's Rust declarations.

pub mod formats;
pub mod jcuda;
mod kinds;
pub mod natives;
pub mod operations;
mod properties;

use std::path::Path;

use anyhow::{Context, Result};

/// Writes all generated Java and Kotlin below `out`, one folder for each Gradle project.
pub fn write_java(root: &Path, out: &Path) -> Result<()> {
    properties::write_java(&out.join("core"))?;
    natives::write_java(root, &out.join("core"))?;
    operations::write_java(root, &out.join("core"))?;
    operations::write_kotlin(root, &out.join("kotlin"))?;
    jcuda::libraries::write_java(out)?;
    jcuda::write_java(root, out)
}

/// Writes one generated file, and the folders above it.
pub fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::create_dir_all(path.parent().context("a generated file needs a folder")?)?;
    std::fs::write(path, text).with_context(|| format!("writing {}", path.display()))
}
