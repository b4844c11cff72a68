//! Writes each row's JNI export and `native` method. Pointers and handles cross as `long`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::api::{self, Api};
use super::handles::is_handle;
use super::rows::{Form, Param, Passing, Row, Target};
use super::structs::{hosts_of, is_struct};
use super::{declared, join};

/// A Java primitive.
#[derive(Clone, Copy, PartialEq)]
pub struct Primitive {
    pub java: &'static str,
    /// As in `Frame.getInt`.
    pub title: &'static str,
    pub bytes: usize,
}

pub const BYTE: Primitive = Primitive { java: "byte", title: "Byte", bytes: 1 };
pub const SHORT: Primitive = Primitive { java: "short", title: "Short", bytes: 2 };
pub const INT: Primitive = Primitive { java: "int", title: "Int", bytes: 4 };
pub const LONG: Primitive = Primitive { java: "long", title: "Long", bytes: 8 };
pub const FLOAT: Primitive = Primitive { java: "float", title: "Float", bytes: 4 };

/// The Java type of a number in the table.
pub fn number(rust: &str) -> Option<Primitive> {
    match rust {
        "u8" | "c_char" => Some(BYTE),
        "u16" => Some(SHORT),
        "i32" | "u32" => Some(INT),
        "u64" | "usize" => Some(LONG),
        "f32" => Some(FLOAT),
        _ => None,
    }
}

/// The primitive that holds a number or handle.
pub fn stored_as(rust: &str) -> Option<Primitive> {
    match rust {
        "CUdevice" => Some(INT),
        _ if is_handle(rust) => Some(LONG),
        _ => number(rust),
    }
}

pub fn is_callback(rust: &str) -> bool {
    ["CUhostFn", "CUstreamCallback", "CUoccupancyB2DSize"].contains(&rust)
}

/// What crosses for one `Pointer` that may point into Java memory, in the order of `jni::jcuda::Pointer::new`.
const POINTER_PARTS: [(&str, &str); 6] = [
    ("Memory", "Object"),
    ("Direct", "boolean"),
    ("ReadOnly", "boolean"),
    ("Base", "long"),
    ("Offset", "long"),
    ("Capacity", "long"),
];

/// The calls that may need device memory, and that have done nothing when they don't get it: allocations, loads,
/// creates, instantiations and launches. No other is repeated, since its code may report earlier work, or it may have
/// half run.
#[rustfmt::skip]
const REPEATABLE: &[&str] = &[
    "cuMemAlloc", "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemAllocManaged", "cuMemAllocPitch", "cuMemCreate",
    "cuArrayCreate", "cuArray3DCreate", "cuMipmappedArrayCreate",
    "cudaMalloc", "cudaMalloc3D", "cudaMallocManaged", "cudaMallocPitch",
    "cudaMallocArray", "cudaMalloc3DArray", "cudaMallocMipmappedArray",
    "cuModuleLoad", "cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary",
    "cuLibraryLoadData", "cuLibraryLoadFromFile",
    // The driver loads code lazily, when one of these first asks for it.
    "cuModuleGetFunction", "cuModuleGetGlobal", "cuFuncLoad", "cuKernelGetFunction", "cuLibraryGetModule",
    "cuCtxCreate", "cuGLCtxCreate", "cuDevicePrimaryCtxRetain", "cudaInitDevice", "cudaSetDevice",
    "cuStreamCreate", "cuStreamCreateWithPriority", "cuEventCreate", "cuTexObjectCreate", "cuSurfObjectCreate",
    "cudaStreamCreate", "cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority", "cudaEventCreate",
    "cudaEventCreateWithFlags", "cudaCreateTextureObject", "cudaCreateSurfaceObject",
    "cuGraphInstantiate", "cuGraphInstantiateWithLog",
    "cuLaunch", "cuLaunchGrid", "cuLaunchGridAsync", "cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel",
    "cuGraphLaunch", "cuGraphUpload",
];

impl Param {
    /// The primitive that carries the value or its address. `None` for a type that this generator doesn't know.
    fn carrier(&self) -> Option<Primitive> {
        let base = self.base.as_str();
        if self.passing != Passing::Value || is_callback(base) || is_struct(base) || base == "CUuserObject" {
            return Some(LONG);
        }
        stored_as(base)
    }

    /// The pointers that cross beside the parameter or in its place: a name for each one's parts, and one for messages.
    pub fn pointers(&self) -> Vec<(String, String)> {
        match self.form {
            Form::Memory => vec![(self.name.clone(), self.name.clone())],
            Form::Hosts => hosts_of(&self.base).into_iter().map(|path| (path.replace('.', "_"), path)).collect(),
            _ => Vec::new(),
        }
    }
}

impl Row {
    pub fn check_types(&self) -> Result<()> {
        self.params.iter().try_for_each(|param| {
            let Param { name, base, .. } = param;
            ensure!(param.form == Form::Memory || param.carrier().is_some(), "{name}: {base} can't cross JNI");
            ensure!(param.form != Form::Hosts || param.pointers().len() == 2, "{base} has no two host pointers");
            Ok(())
        })
    }

    /// The only result, if it has 32 bits: it then returns in the high half of a `long` whose low half is the code,
    /// which spares the most frequent queries a frame.
    pub fn packed(&self) -> Option<&Param> {
        let mut results = self.params.iter().filter(|param| param.passing == Passing::Out);
        let only = results.next().filter(|_| results.next().is_none())?;
        (stored_as(&only.base)?.bytes == 4 && !only.notes.has("len") && !only.notes.has("in_out")).then_some(only)
    }

    pub fn is_packed(&self, param: &Param) -> bool {
        self.packed().is_some_and(|packed| packed.name == param.name)
    }

    /// The name and Java type of each parameter of the `native` method.
    fn crossing(&self) -> Vec<(String, &'static str)> {
        let mut crossing = Vec::new();
        for param in self.params.iter().filter(|param| !self.is_packed(param)) {
            crossing.extend(param.carrier().map(|primitive| (param.name.clone(), primitive.java)));
            for (pointer, _) in param.pointers() {
                crossing.extend(POINTER_PARTS.map(|(part, java)| (format!("{pointer}{part}"), java)));
            }
        }
        crossing
    }

    fn returns(&self) -> &'static str {
        if self.packed().is_some() { "long" } else { "int" }
    }

    fn argument(&self, param: &Param) -> String {
        let name = if self.is_packed(param) { "(&raw mut packed as usize)" } else { &param.name };
        let memories: Vec<_> = (param.pointers().iter())
            .map(|(pointer, shown)| {
                let parts = join(POINTER_PARTS, ", ", |(part, _)| format!("{pointer}{part}"));
                format!("crate::jcuda::Pointer::new(_env, {shown:?}, {parts})?.memory()")
            })
            .collect();
        let optional = param.notes.has("nullable") && matches!(self.target, Target::Function { .. });
        let access = if param.passing == Passing::Out { "mut " } else { "" };
        match (param.form, param.passing) {
            (Form::Memory, _) => memories.concat(),
            (Form::Hosts, _) => {
                format!(
                    "ferrogpu_jcuda::Hosts {{ description: {name} as _, from: {}, to: {} }}",
                    memories[0], memories[1]
                )
            }
            (Form::Slice, _) => {
                format!("crate::jcuda::slice({name}, {} as usize)", param.notes.get("len").unwrap_or("0"))
            }
            (Form::Reference, _) if optional => format!("({name} != 0).then(|| &{access}*({name} as *mut _))"),
            (Form::Reference, _) => format!("&{access}*({name} as *mut _)"),
            (Form::Value, Passing::Value) if optional => format!("({name} != 0).then_some({name} as _)"),
            (Form::Value, Passing::Value) if is_callback(&param.base) => format!("std::mem::transmute({name})"),
            (Form::Value, Passing::Value) if is_struct(&param.base) => format!("std::ptr::read({name} as *const _)"),
            (Form::Value, _) => format!("{name} as _"),
        }
    }

    /// The Rust condition on which a call that has run out of memory is worth repeating.
    fn room_may_help(&self) -> String {
        let named = |names: &'static [&str]| self.params.iter().filter(move |param| names.contains(&&param.name[..]));
        // The driver overwrites some of the compiler's options, such as the size of the log.
        if let Some(count) = named(&["numOptions", "numJitOptions"]).next() {
            return format!("{} == 0", count.name);
        }
        let lengths = named(&["bytesize", "size", "WidthInBytes", "Height", "width", "height"]);
        format!("crate::jcuda::shortage::could_fit(&[{}])", join(lengths, ", ", |length| length.name.clone()))
    }

    fn export(&self, api: &Api) -> String {
        let params = join(self.crossing(), "", |(name, java)| format!(", {name}: j{}", java.to_lowercase()));
        let (name, arguments) = (&self.name, join(&self.params, ", ", |param| self.argument(param)));
        let module = format!("ferrogpu_jcuda::{}", api.module);
        let attempt = match &self.target {
            Target::Driver => format!("{module}::call(|driver| driver.{name}({arguments}))"),
            Target::Function { file } => format!("{module}::{file}::{name}({arguments})"),
            Target::Renamed { function, prepare } => {
                format!("{module}::{prepare}().and_then(|d| {module}::check(d.{function}({arguments})))")
            }
        };
        let mut call = if self.notes.has("ends_context") {
            format!("ferrogpu_jcuda::ending_context(|| {attempt})")
        } else if REPEATABLE.contains(&name.as_str()) {
            format!("crate::jcuda::shortage::repeat_if_short(_env, || {}, || Ok({attempt}))?", self.room_may_help())
        } else {
            attempt
        };
        if !matches!(self.target, Target::Driver) {
            call = format!("{module}::finish({call})?");
        }
        let body = match self.packed() {
            Some(_) => {
                format!("let mut packed = 0u32; let code = {call}; Ok((packed as i64) << 32 | code as u32 as i64)")
            }
            None => format!("Ok({call})"),
        };
        format!(
            "#[unsafe(no_mangle)]\nunsafe extern \"system\" fn Java_dev_ferrogpu_internal_{}_{}\
             (env: *mut JNIEnv, _: jclass{params}) -> j{} {{\n    unsafe {{ boundary(env, |_env| {{ {body} }}) }}\n}}\n",
            api.natives,
            name.replace('_', "_1"),
            self.returns(),
        )
    }
}

/// The Rust source of all exports, and of the proof that Java lays the runtime's structs out as Rust does.
pub fn exports(root: &Path) -> Result<String> {
    let exports = join(&api::read(root)?, "", |api| join(&api.rows, "", |row| row.export(api)));
    let layouts = join(declared::runtime::own_structs(), "", |(file, declared)| {
        let rust = format!("ferrogpu_jcuda::runtime::{file}::{}", declared.class);
        let offsets = join(&declared.fields, "", |field| {
            format!(" && std::mem::offset_of!({rust}, r#{}) == {}", field.name, field.offset)
        });
        format!("const _: () = assert!(size_of::<{rust}>() == {}{offsets});\n", declared.size)
    });
    Ok(exports + &layouts)
}

pub fn java(api: &Api) -> String {
    let methods = join(&api.rows, "", |row| {
        let params = join(row.crossing(), ", ", |(name, java)| {
            let nullable = if java == "Object" { "@org.jspecify.annotations.Nullable " } else { "" };
            format!("{nullable}{java} {name}")
        });
        format!("  public static native {} {}({params});\n", row.returns(), row.name)
    });
    let class = api.natives;
    format!(
        "package dev.ferrogpu.internal;\n\n/** Generated by ferrogpu-bindgen. */\npublic final class {class} {{\n  \
         private {class}() {{}}\n  static {{ NativeLibrary.load(); }}\n{methods}}}\n"
    )
}

#[cfg(test)]
mod tests {
    use crate::jcuda::rows::parse;

    #[test]
    fn each_repeatable_call_exists() {
        let apis = super::api::read(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).unwrap();
        for name in super::REPEATABLE {
            assert!(apis.iter().flat_map(|api| &api.rows).any(|row| row.name == *name), "{name}");
        }
    }

    #[test]
    fn a_value_of_an_unknown_type_is_refused() {
        let rows = parse("functions! { topic: #[internal] cuScale(by: f64), since 2.0; }").unwrap();
        assert_eq!(rows[0].check_types().unwrap_err().to_string(), "by: f64 can't cross JNI");
    }
}
