//! Matching arguments to a kernel's signature, and packing them for the driver.

use std::sync::Arc;

use ferrogpu_compile::{Param, ParamKind, Signature};
use ferrogpu_device::runtime::{Kind, Raw, Slot};
use ferrogpu_device::{Error, Result};

use super::relocation::is_aligned;
use super::{Binding, Plan};
use crate::argument::{expectation, same_layout, scalar_for, takes_image, takes_texture};
use crate::{Argument, Grid, Program, Slice};

/// Where each part of CUDA's one block of shared memory starts.
const LOCAL_ALIGNMENT: usize = 16;
const TEXTURE_ADVICE: &str = "; pass image.texture(Sampler.NEAREST), or another sampler's";

fn describe(signature: &Signature) -> String {
    format!("{}({})", signature.name, signature.params.iter().map(Param::to_string).collect::<Vec<_>>().join(", "))
}

/// How many parameters an argument fills: on OpenCL, a texture is an image and a sampler.
#[inline]
fn width(argument: &Argument, params: &[Param]) -> usize {
    match (argument, params) {
        (Argument::Texture(_), [_, Param { kind: ParamKind::Sampler, .. }, ..]) => 2,
        _ => 1,
    }
}

/// The first image that leaves the OpenCL sampler after it unfilled.
fn image_without_sampler(arguments: &[Argument], params: &[Param]) -> Option<usize> {
    let mut rest = params;
    (0..arguments.len()).find(|&index| {
        let lacks =
            matches!(rest, [Param { kind: ParamKind::Image { .. }, .. }, Param { kind: ParamKind::Sampler, .. }, ..])
                && matches!(arguments[index], Argument::Image(..))
                && !matches!(arguments.get(index + 1), Some(Argument::Sampler(_)));
        rest = rest.get(width(&arguments[index], rest)..).unwrap_or(&[]);
        lacks
    })
}

impl Plan {
    #[inline]
    pub(super) fn check(&mut self, program: &Program, kernel: usize, grid: Grid, arguments: &[Argument]) -> Result<()> {
        let (signature, function) = program.kernel(kernel)?;
        let (params, limits, gpu) = (&signature.params[..], function.limits(), &program.gpu);
        let refusal = |problem: String| Error::argument(format!("{} {problem}", describe(signature)));
        let filled = arguments.iter().fold(0, |at, argument| at + width(argument, params.get(at..).unwrap_or(&[])));
        if filled != params.len() {
            if let Some(index) = image_without_sampler(arguments, params) {
                return Err(refusal(format!(
                    "needs a Texture as argument {index}, but was given an Image{TEXTURE_ADVICE}"
                )));
            }
            let (given, wanted) = (arguments.len(), (arguments.len() + params.len()).saturating_sub(filled));
            return Err(refusal(format!("takes {wanted} arguments, but was given {given}")));
        }
        if grid.local_bytes > 0 && !limits.one_local_block {
            return Err(refusal("can't use Grid.sharedBytes, which is CUDA's; pass LocalMemory".to_owned()));
        }
        let (packed, objects, mut local_bytes) = (&mut self.packed, &mut self.objects, grid.local_bytes);
        let (accesses, mut by_address) = (&mut self.accesses, !gpu.has_guards());
        let mut keep = |raw: Raw| {
            if raw.kind != Kind::Unowned {
                objects.push(Arc::new(gpu.own(raw)));
            }
            raw.value
        };
        for (index, argument) in arguments.iter().enumerate() {
            let at = packed.slots.len();
            let param = &params[at];
            let mut binding = Binding { param: at as u16, write: false };
            let named = || {
                let name = param.name.as_ref().map_or(String::new(), |name| format!(" '{name}'"));
                format!("argument {index}{name} of {}", describe(signature))
            };
            let mismatch = || {
                let sampled = matches!(argument, Argument::Image(..)) && param.kind == ParamKind::Texture;
                let advice = if sampled && !param.is_surface() { TEXTURE_ADVICE } else { "" };
                Error::argument(format!("{} needs {}, but was given {argument}{advice}", named(), expectation(param)))
            };
            let owned =
                |owner| gpu.check_owns(owner, "").map_err(|_| Error::argument(named() + " belongs to another Gpu"));
            let handle_sized = param.size == Some(8) && param.kind == ParamKind::Untyped;
            match (argument, &param.kind) {
                (&Argument::Scalar(given, value), _) => {
                    let (bits, bytes) = scalar_for(param, given, value).ok_or_else(mismatch)?;
                    packed.push(&[bits], bytes);
                }
                (Argument::Memory(slice @ Slice { memory, element: given, range }), kind) => {
                    binding.write = match *kind {
                        ParamKind::Pointer { element, constant, .. }
                            if element.is_none_or(|it| same_layout(*given, it)) =>
                        {
                            !constant
                        }
                        _ if handle_sized => true,
                        _ => return Err(mismatch()),
                    };
                    owned(&memory.gpu)?;
                    memory.range(range.start, range.len())?;
                    if range.is_empty() {
                        packed.push(&[0], 8);
                    } else {
                        by_address &= if gpu.has_addresses { is_aligned(slice, param) } else { range.start == 0 };
                        let offset = if gpu.has_addresses { range.start as u64 } else { 0 };
                        packed.push(&[memory.buffer.0 + offset], 8);
                        accesses.push(memory.access(range.clone(), binding.write));
                    }
                }
                (&Argument::Value(given, bytes, ref words), kind) => {
                    let size = param.size.unwrap_or(bytes);
                    let fits = match *kind {
                        ParamKind::Vector(lane, lanes) => {
                            same_layout(given, lane) && bytes == lane.size() * lanes as usize
                        }
                        ParamKind::Bytes | ParamKind::Untyped => bytes == size && bytes > 0,
                        _ => false,
                    };
                    if !fits {
                        return Err(mismatch());
                    }
                    // OpenCL pads three lanes to four.
                    let mut words = words.to_vec();
                    words.resize(size.div_ceil(8), 0);
                    packed.push(&words, size);
                }
                (Argument::Image(image, level), _) if handle_sized || takes_image(param, image.shape.kind) => {
                    owned(&image.gpu)?;
                    binding.write = !matches!(param.kind, ParamKind::Image { writable: false, .. });
                    accesses.push(image.resource.whole(binding.write));
                    let (surface, format) = (image.surface(*level)?, image.shape.format);
                    let is_output = program.portable && matches!(param.kind, ParamKind::Image { writable: true, .. });
                    if is_output && format.channel.reads_as_integer() {
                        let problem = format!("is written as floats, which texels of {format} are not");
                        return Err(Error::argument(format!("{} {problem}", named())));
                    }
                    match param.size {
                        Some(16) => packed.push(&[surface, format.channel.one()], 16),
                        _ => packed.push(&[surface], 8),
                    }
                }
                (Argument::Texture(texture), _) if program.portable && texture.texels.raw.reads_integers => {
                    let format = texture.texels.raw.format;
                    return Err(Error::argument(format!(
                        "{} is read as floats, which texels of {format} are not",
                        named()
                    )));
                }
                (Argument::Texture(texture), _) if width(argument, &params[at..]) == 2 => {
                    let readable = matches!(param.kind, ParamKind::Image { writable: false, .. });
                    let image = texture.texels.image().filter(|_| readable && takes_image(param, texture.texels.kind));
                    owned(texture.texels.gpu())?;
                    accesses.push(texture.texels.access(false));
                    packed.push(&[image.ok_or_else(mismatch)?.0 as u64], 8);
                    packed.push(&[texture.raw()], 8);
                }
                (Argument::Texture(texture), _) if handle_sized || takes_texture(param, texture.texels.kind) => {
                    owned(texture.texels.gpu())?;
                    accesses.push(texture.texels.access(false));
                    packed.push(&[texture.raw()], 8);
                }
                (Argument::Sampler(sampler), ParamKind::Sampler) => {
                    packed.push(&[keep(gpu.runtime.sampler(sampler)?)], 8)
                }
                (&Argument::Local(bytes), ParamKind::Local) => {
                    let start = local_bytes.min(u32::MAX as usize).next_multiple_of(LOCAL_ALIGNMENT);
                    local_bytes = start.saturating_add(bytes);
                    match limits.one_local_block {
                        true => packed.push(&[start as u64], param.size.unwrap_or(4)),
                        false => packed.slots.push(Slot { at: None, bytes: bytes as u32 }),
                    }
                }
                _ => return Err(mismatch()),
            }
            self.bindings.push(binding);
        }
        if limits.runs_alone {
            accesses.push(program.exclusive_access(kernel));
        }
        accesses.push(program.access());
        self.shape = grid.shape(limits, local_bytes).map_err(refusal)?;
        if by_address { Ok(()) } else { self.place_slices(gpu, signature, arguments) }
    }
}
