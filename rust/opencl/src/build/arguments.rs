//! Kernel signatures from OpenCL's argument information.

use cl3::kernel as cl;
use cl3::types::cl_kernel;
use ferrogpu_compile::{Param, ParamKind, Signature, types};
use ferrogpu_device::{Error, ErrorKind, Result};

use super::program::{Program, Target};
use crate::status::Check;

/// The kernels of a program, released when this is dropped.
pub struct Kernels(pub Vec<cl_kernel>);

impl Kernels {
    pub fn of(program: &Program) -> Result<Self> {
        match cl::create_kernels_in_program(program.raw) {
            // Some drivers refuse to fill an empty list.
            Err(cl3::error_codes::CL_INVALID_VALUE) => Ok(Self(Vec::new())),
            kernels => kernels.map(Self).check("clCreateKernelsInProgram"),
        }
    }
}

impl Drop for Kernels {
    fn drop(&mut self) {
        for &kernel in &self.0 {
            // SAFETY: this object holds the only reference.
            let _ = unsafe { cl::release_kernel(kernel) };
        }
    }
}

pub fn name(kernel: cl_kernel) -> Result<String> {
    Ok(cl::get_kernel_info(kernel, cl::CL_KERNEL_FUNCTION_NAME).check("clGetKernelInfo")?.into())
}

/// The signatures as far as the type names tell them. See `typedefs` for the rest.
pub fn signatures(program: &Program) -> Result<Vec<Signature>> {
    let signature = |&kernel: &cl_kernel| {
        let name = name(kernel)?;
        let count = cl::get_kernel_info(kernel, cl::CL_KERNEL_NUM_ARGS).check("clGetKernelInfo")?;
        // Drivers before OpenCL 1.2 tell only the count.
        let params = (0..count.to_uint()).map(|index| param(kernel, index).unwrap_or(Param::untyped(None)));
        Ok(Signature { symbol: name.clone(), name, aliases: vec![], params: params.collect(), references: vec![] })
    };
    Kernels::of(program)?.0.iter().map(signature).collect()
}

/// NVIDIA's compiler writes invalid PTX for the argument information of a kernel without parameters.
pub fn is_empty_list_fault(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Compile { log, .. } if log.contains("ptxas") && log.contains("near '}'"))
}

/// The signatures of `plain`, which was built without argument information. They come from a second
/// program, in which a macro gives each such kernel a parameter.
pub fn signatures_around_empty_lists(
    target: Target,
    plain: &Program,
    text: &str,
    options: &str,
) -> Result<Vec<Signature>> {
    let mut kernels = signatures(plain)?;
    let empty = kernels.iter().filter(|kernel| kernel.params.is_empty());
    let macros: String =
        empty.map(|kernel| format!("#define {0}(nothing) {0}(int ferrogpu_unused)\n", kernel.name)).collect();
    let twin = Program::of_text(target, &(macros + text))?;
    if twin.build(options).is_ok() {
        for typed in signatures(&twin)? {
            if let Some(kernel) =
                kernels.iter_mut().find(|kernel| kernel.name == typed.name && !kernel.params.is_empty())
            {
                *kernel = typed;
            }
        }
    }
    Ok(kernels)
}

fn param(kernel: cl_kernel, index: u32) -> Option<Param> {
    let ask = |what| cl::get_kernel_arg_info(kernel, index, what).ok();
    let type_name = String::from(ask(cl::CL_KERNEL_ARG_TYPE_NAME)?).trim().to_owned();
    let space = ask(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?.to_uint();
    let access = ask(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER)?.to_uint();
    let qualifiers = ask(cl::CL_KERNEL_ARG_TYPE_QUALIFIER).map_or(0, |bits| bits.to_ulong());
    let mut param = Param { name: ask(cl::CL_KERNEL_ARG_NAME).map(String::from), type_name, ..Param::untyped(None) };

    let dims = image_dims(&param.type_name);
    let has_access = access != cl::CL_KERNEL_ARG_ACCESS_NONE && !param.type_name.ends_with('*');
    if dims.is_some() || (has_access && space == cl::CL_KERNEL_ARG_ADDRESS_GLOBAL) {
        param.kind =
            ParamKind::Image { dims: dims.unwrap_or(0), writable: access != cl::CL_KERNEL_ARG_ACCESS_READ_ONLY };
    } else if param.type_name == "sampler_t" {
        param.kind = ParamKind::Sampler;
    } else if space == cl::CL_KERNEL_ARG_ADDRESS_LOCAL {
        param.kind = ParamKind::Local;
    } else if space != cl::CL_KERNEL_ARG_ADDRESS_PRIVATE {
        let element = param.type_name.strip_suffix('*').and_then(|pointee| types::opencl(pointee.trim()));
        let constant =
            space == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT || qualifiers & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST) != 0;
        param.kind = ParamKind::Pointer { element: element.map(|number| number.0), constant, alignment: None };
    } else if let Some((scalar, lanes)) = types::opencl(&param.type_name) {
        param.kind = ParamKind::number(scalar, lanes);
        param.size = Some(scalar.size() * usize::from(lanes.next_power_of_two()));
    }
    Some(param)
}

fn image_dims(type_name: &str) -> Option<u8> {
    let (digit, rest) = type_name.rsplit(' ').next()?.strip_prefix("image")?.split_at_checked(1)?;
    digit.parse().ok().filter(|_| rest.starts_with("d_") && rest.ends_with("_t"))
}
