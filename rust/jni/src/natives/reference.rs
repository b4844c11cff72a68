//! Texture and surface references, each known by its module and an index.

use ferrogpu_device::Result;
use ferrogpu_device::imaging::Sampler;
use ferrogpu_engine::Program;

use crate::handles::{Handle, Held};
use crate::wire;

pub fn find(program: Held<Program>, name: String, surface: bool) -> Result<usize> {
    program.find_reference(&name, surface)
}

pub fn raw(program: Held<Program>, index: usize) -> Result<i64> {
    program.raw_reference(index).map(|raw| raw as i64)
}

pub fn bind(program: Held<Program>, index: usize, holder: Handle, texels: Vec<i64>) -> Result<()> {
    program.bind(index, wire::texels(holder, &texels)?)
}

pub fn unbind(program: Held<Program>, index: usize) -> Result<()> {
    program.unbind(index)
}

pub fn is_bound(program: Held<Program>, index: usize) -> Result<bool> {
    program.is_bound(index)
}

/// The format, flags and three handles; empty if nothing is bound.
pub fn binding(program: Held<Program>, index: usize) -> Result<Vec<i64>> {
    let Some(binding) = program.binding(index)? else { return Ok(Vec::new()) };
    let handles = binding.handles.map(|handle| handle as i64);
    Ok(binding.format.encode().into_iter().chain([binding.flags.into()]).chain(handles).collect())
}

pub fn declared_format(program: Held<Program>, index: usize) -> Result<Vec<i64>> {
    Ok(program.declared_format(index)?.encode().into())
}

pub fn sampler(program: Held<Program>, index: usize) -> Result<Vec<i64>> {
    Ok(program.sampler(index)?.encode())
}

pub fn set_sampler(program: Held<Program>, index: usize, sampler: Vec<i64>) -> Result<()> {
    program.set_sampler(index, Sampler::decode(&sampler)?)
}
