use ferrogpu_compile::Source;
use ferrogpu_device::Result;
use ferrogpu_engine::{Gpu, Program};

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
