//! Gathers the calls of each of the two APIs.

use std::path::Path;

use anyhow::{Context, Result};

use super::declared::runtime::{IN_CONTEXT, TWINS, WITHOUT_CONTEXT};
use super::declared::{constants, runtime_constants};
use super::rows::{self, Notes, Row, Target};
use super::sources;

pub struct Api {
    /// The class that programs call.
    pub class: &'static str,
    /// The class of its `native` methods.
    pub natives: &'static str,
    /// The class of its result codes.
    pub codes: &'static str,
    /// The module of `ferrogpu-jcuda` that holds its logic.
    pub module: &'static str,
    /// The class without the generated members.
    pub template: &'static str,
    pub constants: &'static [(&'static str, i32)],
    /// Sorted by name.
    pub rows: Vec<Row>,
}

pub fn read(root: &Path) -> Result<[Api; 2]> {
    let table = rows::read(root).context("reading the CUDA function table")?;
    let (mut driver, mut runtime) = (sources::functions(root, "driver")?, sources::functions(root, "runtime")?);
    for (lines, prepare) in [(IN_CONTEXT, "enter"), (WITHOUT_CONTEXT, "initialized")] {
        for (name, function) in lines {
            let row = table.iter().find(|row| row.name == *function);
            runtime.push(renamed(row.with_context(|| format!("{name} needs a row for {function}"))?, name, prepare));
        }
    }
    for row in table {
        if !driver.iter().any(|written| written.name == row.name) {
            driver.push(row);
        }
    }
    for rows in [&mut driver, &mut runtime] {
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        rows.iter().try_for_each(|row| row.check_types().with_context(|| format!("in {}", row.name)))?;
    }
    Ok([
        Api {
            class: "JCudaDriver",
            natives: "DriverNatives",
            codes: "CUresult",
            module: "driver",
            template: include_str!("JCudaDriver.java.in"),
            constants: constants::LOOSE,
            rows: driver,
        },
        Api {
            class: "JCuda",
            natives: "RuntimeNatives",
            codes: "cudaError",
            module: "runtime",
            template: include_str!("JCuda.java.in"),
            constants: runtime_constants::LOOSE,
            rows: runtime,
        },
    ])
}

/// A driver function under the runtime API's names.
fn renamed(row: &Row, name: &str, prepare: &'static str) -> Row {
    let mut params = row.params.clone();
    for param in &mut params {
        if let Some((_, twin)) = TWINS.iter().find(|(driver, _)| *driver == param.base) {
            param.base = (*twin).to_owned();
        }
    }
    let obsolete = row.notes.has("obsolete") || name.starts_with("cudaThread");
    Row {
        name: name.to_owned(),
        notes: Notes::default().with_if(obsolete, "obsolete", ""),
        params,
        target: Target::Renamed { function: row.name.clone(), prepare },
        since: row.since.clone(),
    }
}
