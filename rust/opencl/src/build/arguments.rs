//! Kernel signatures from OpenCL's argument information.

use cl3::kernel as cl;
use ferrogpu_compile::{Param, ParamKind, Signature, types};
use ferrogpu_device::{Error, ErrorKind, Result};
use opencl3::kernel::Kernel;

use super::compiler::Compiler;
use super::program::Program;
use crate::status::Check;

/// Which pointers count as constant.
#[derive(Clone, Copy, PartialEq)]
pub enum Constness {
    /// Those to `const` too.
    Declared,
    /// Only those into `__constant` memory, which no cast can leave.
    AddressSpace,
}

/// PoCL's macros rename all that shares a name with a built-in function, such as a kernel `step` or a parameter `length`.
fn as_written(name: &str) -> String {
    name.strip_prefix("_cl_").unwrap_or(name).into()
}

/// The signatures as far as the type names tell them. See `typedefs` for the rest.
pub fn signatures(program: &Program, constness: Constness) -> Result<Vec<Signature>> {
    let signature = |kernel: &Kernel| {
        let symbol = kernel.function_name().map_err(|error| error.0).check("clGetKernelInfo")?;
        let count = kernel.num_args().map_err(|error| error.0).check("clGetKernelInfo")?;
        // Drivers before OpenCL 1.2 tell only the count.
        let params = (0..count).map(|index| param(kernel, index, constness).unwrap_or(Param::untyped(None)));
        Ok(Signature { name: as_written(&symbol), params: params.collect(), ..Signature::untyped(&symbol, []) })
    };
    program.map_kernels(signature)?.into_iter().collect()
}

/// NVIDIA's compiler writes invalid PTX for the argument information of a kernel without parameters.
pub fn is_empty_list_fault(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Compile { log, .. } if log.contains("ptxas") && log.contains("near '}'"))
}

/// The signatures of `plain`, which was built without argument information. They come from a second
/// program, in which a macro gives each such kernel a parameter.
pub fn signatures_around_empty_lists(
    compiler: &Compiler,
    plain: &Program,
    text: &str,
    options: &str,
    constness: Constness,
) -> Result<Vec<Signature>> {
    let mut kernels = signatures(plain, constness)?;
    let empty = kernels.iter().filter(|kernel| kernel.params.is_empty());
    let macros: String =
        empty.map(|kernel| format!("#define {0}(nothing) {0}(int ferrogpu_unused)\n", kernel.name)).collect();
    let twin = Program::of_text(compiler, &(macros + text))?;
    if twin.build(options).is_ok() {
        for typed in signatures(&twin, constness)? {
            if let Some(kernel) =
                kernels.iter_mut().find(|kernel| kernel.name == typed.name && !kernel.params.is_empty())
            {
                *kernel = typed;
            }
        }
    }
    Ok(kernels)
}

fn param(kernel: &Kernel, index: u32, constness: Constness) -> Option<Param> {
    let type_name = kernel.get_arg_type_name(index).ok()?.trim().to_owned();
    let space = kernel.get_arg_address_qualifier(index).ok()?;
    let access = kernel.get_arg_access_qualifier(index).ok()?;
    let qualifiers = kernel.get_arg_type_qualifier(index).unwrap_or(0);
    let name = kernel.get_arg_name(index).ok().map(|name| as_written(&name));
    let mut param = Param { name, type_name, ..Param::untyped(None) };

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
        let is_const = constness == Constness::Declared && qualifiers & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST) != 0;
        let constant = is_const || space == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT;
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
