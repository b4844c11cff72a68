use ferrogpu_compile::Source;
use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Grid, Program};

use crate::env::Env;
use crate::handles::{Handle, Held};

pub fn compile(env: &Env, gpu: Held<Gpu>, source: Vec<String>) -> Result<Handle> {
    gpu.adopt(env.waiting(|waiter| Program::compile(&gpu, &Source::decode(&source)?, waiter))?)
}

pub fn log(program: Held<Program>) -> String {
    program.log().to_owned()
}

pub fn kernel_names(program: Held<Program>) -> Vec<String> {
    program.kernel_names()
}

pub fn kernel(program: Held<Program>, name: String) -> Result<usize> {
    program.find(&name)
}

pub fn parameters(program: Held<Program>, kernel: usize) -> Result<Vec<String>> {
    Ok(program.kernel(kernel)?.0.params.iter().map(ToString::to_string).collect())
}

pub fn max_group_size(program: Held<Program>, kernel: usize) -> Result<usize> {
    Ok(program.kernel(kernel)?.1.limits().group_items)
}

pub fn raw_kernel(program: Held<Program>, kernel: usize) -> Result<i64> {
    Ok(program.kernel(kernel)?.1.raw() as i64)
}

/// Negative where the driver doesn't tell.
pub fn registers(program: Held<Program>, kernel: usize) -> Result<i64> {
    Ok(program.kernel(kernel)?.1.footprint()?.registers.map_or(-1, |registers| registers as i64))
}

pub fn local_bytes(program: Held<Program>, kernel: usize) -> Result<usize> {
    Ok(program.kernel(kernel)?.1.footprint()?.local_bytes)
}

pub fn private_bytes(program: Held<Program>, kernel: usize) -> Result<usize> {
    Ok(program.kernel(kernel)?.1.footprint()?.private_bytes)
}

/// Negative where the driver doesn't tell.
pub fn occupancy(program: Held<Program>, kernel: usize, grid: Vec<i64>) -> Result<f64> {
    Ok(program.occupancy(kernel, Grid::decode(&grid)?)?.unwrap_or(-1.0))
}
