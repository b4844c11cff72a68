//! Building on the first OpenCL device, which in CI is PoCL.

#[macro_use]
extern crate ferrogpu_harness;

use cl3::types::{cl_context, cl_device_id};
use ferrogpu_compile::ParamKind::*;
use ferrogpu_compile::Scalar::*;
use ferrogpu_compile::cache::Cache;
use ferrogpu_compile::{Language, Signature, Source};
use ferrogpu_device::Result;
use ferrogpu_opencl::build as opencl;
use support::*;

#[path = "../../compile/tests/compile/support.rs"]
#[allow(dead_code, reason = "the helpers for NVRTC serve the other crate")]
mod support;

fn main() {
    ferrogpu_harness::run();
}

struct Device(cl_context, cl_device_id);

impl Device {
    fn first() -> Option<Self> {
        // Some drivers can't be started from two threads at once.
        static OPENING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = OPENING.lock();
        let open = || {
            let platform = *cl3::platform::get_platform_ids().ok()?.first()?;
            let device = *cl3::device::get_device_ids(platform, cl3::device::CL_DEVICE_TYPE_ALL).ok()?.first()?;
            let context = cl3::context::create_context(&[device], std::ptr::null(), None, std::ptr::null_mut());
            Some(Self(context.ok()?, device))
        };
        open().or_else(|| {
            skip("there is no OpenCL device");
            None
        })
    }

    fn build(&self, source: &Source, cache: Option<&Cache>) -> Result<Vec<Signature>> {
        // SAFETY: the context was made for this device, and the program is released once.
        unsafe {
            let built = opencl::build_with(self.0, self.1, source, cache)?;
            cl3::program::release_program(built.program).unwrap();
            Ok(built.kernels)
        }
    }
}

fn source(text: &str) -> Source {
    Source::new(Language::OpenCl, "kernel.cl", text)
}

#[test]
fn types_are_seen_through_typedefs_and_come_back_from_the_cache() {
    let Some(device) = Device::first() else { return };
    let pointer = |element, constant| Pointer { element, constant, alignment: None };
    let expected = [
        // The typedef of a pointer below could hide a cast, so this `const` is not relied on.
        ("global const float *", pointer(Some(F32), false), None),
        ("constant uchar4 *", pointer(Some(U8), true), None),
        ("global real *", pointer(Some(F32), false), None),
        ("global Pixel *", pointer(Some(U16), false), None),
        ("Counts", pointer(Some(I32), false), None),
        ("global Pair *", pointer(None, false), None),
        ("global void *", pointer(None, false), None),
        ("local real *", Local, None),
        ("unsigned", Scalar(U32), Some(4)),
        ("real", Scalar(F32), Some(4)),
        ("Pixel", Vector(U16, 3), Some(8)),
        ("float3", Vector(F32, 3), Some(16)),
        ("Pair", Bytes, Some(304)),
        ("struct Tag", Bytes, Some(2)),
        ("enum Mode", Scalar(U32), Some(4)),
        ("read_only image2d_t", Image { dims: 2, writable: false }, None),
        ("write_only image1d_t", Image { dims: 1, writable: true }, None),
        ("sampler_t", Sampler, None),
    ];
    let params: Vec<_> = expected.iter().enumerate().map(|(at, param)| format!("{} p{at}", param.0)).collect();
    let source = source(&format!(
        "typedef float real; typedef ushort3 Pixel; typedef global int *Counts; enum Mode {{ A }};
         typedef struct {{ int a; float b[75]; }} Pair; struct Tag {{ short s; }};
         kernel void k({}) {{}}",
        params.join(", ")
    ));
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path().join("cache"), 1 << 30);
    let kernels = device.build(&source, cache.as_ref()).unwrap();
    assert_eq!(kernels.len(), 1);
    for (at, (param, (declared, kind, size))) in kernels[0].params.iter().zip(expected).enumerate() {
        assert_eq!((param.kind, param.size, param.name.clone()), (kind, size, Some(format!("p{at}"))), "{declared}");
    }
    assert_eq!(std::fs::read_dir(folder.path().join("cache")).unwrap().count(), 1);
    assert_eq!(device.build(&source, cache.as_ref()).unwrap(), kernels);
}

#[test]
fn typedefs_of_samplers_and_images_are_not_mistaken_for_data() {
    let Some(device) = Device::first() else { return };
    let source = source("typedef sampler_t S; typedef read_only image3d_t Volume; kernel void k(S s, Volume v) {}");
    let kinds: Vec<_> = device.build(&source, None).unwrap()[0].params.iter().map(|param| param.kind).collect();
    assert_eq!(kinds, [Sampler, Image { dims: 3, writable: false }]);
}

#[test]
fn headers_keep_their_guards_and_line_numbers() {
    let Some(device) = Device::first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("mes données");
    write(
        &home,
        "once.h",
        "\u{feff}#pragma once /* a\r\n b */\r\n#include \"sub/guarded.h\"\r\nstruct Once { int a; };",
    );
    write(&home, "sub/guarded.h", "#ifndef G\n#define G\n#include \"../once.h\"\nstruct Guarded { int a; };\n#endif\n");
    write(&home, "twice.h", "kernel void NAME(void) {}\n");
    let text = "#if 0\n#include \"once.h\"\n#include \"absent.h\"\n#endif\n/*\n#include \"twice.h\"\n*/\n\
                #include \"once.h\" /* a\nb */\n#include \"once.h\"\n#include \"held.h\"\n\
                #define NAME a\n#include \"twice.h\"\n#undef NAME\n#define NAME b\n#include \"twice.h\"\n\
                #if 0\n#include \"twice.h\"\n#endif /* 0 */\nkernel void c(global struct Once *o, global struct Guarded *g) { o->a = g->a + HELD; }";
    let mut source = Source::new(Language::OpenCl, home.join("k.cl").to_str().unwrap(), text);
    source.headers.push(("held.h".into(), "#define HELD VALUE".into()));
    source.defines.push(("VALUE".into(), "1 + 2".into()));
    let mut names: Vec<_> = device.build(&source, None).unwrap().into_iter().map(|kernel| kernel.name).collect();
    names.sort();
    assert_eq!(names, ["a", "b", "c"]);
    source.text += "\noops";
    assert_fails(device.build(&source, None), "k.cl:21:");
}

#[test]
fn a_log_gets_the_users_own_files_and_lines() {
    let mut source = Source::new(Language::Portable, "mine.c", "#include \"a.h\"\n\nsecond");
    source.headers.push(("a.h".into(), "\nfirst".into()));
    let text = ferrogpu_compile::opencl::text::Text::of(&source).unwrap();
    let staged = text.stage().unwrap();
    let line = 1 + staged.text.lines().position(|line| line == "second").unwrap();
    let header = staged.text.split("#include \"").nth(1).unwrap().split('"').next().unwrap();
    let log = format!("{header}:2:1: error: a\n<kernel>:{line}:7: note: b\n<kernel>:1:1: c\n");
    assert_eq!(staged.tidy_log(&log), "a.h:2:1: error: a\nmine.c:3:7: note: b\n<kernel>:1:1: c");
}

#[test]
fn errors_name_their_cause() {
    let Some(device) = Device::first() else { return };
    let portable = Source::new(Language::Portable, "kernel.c", "\nKERNEL void k(void) { nowhere; }");
    assert_fails(device.build(&portable, None), "kernel.c:2:");
    assert_fails(device.build(&cuda(""), None), "is CUDA C++");
    let mut source = source("");
    assert_eq!(device.build(&source, None).unwrap(), []);
    source.options.push("--nonsense".into());
    assert_fails(device.build(&source, None), "--nonsense");
    source.options.clear();
    source.text = "#include \"self.h\"".into();
    source.headers.push(("self.h".into(), source.text.clone()));
    assert_fails(device.build(&source, None), "nested too deeply");
}

#[test]
fn input_at_the_limits_builds() {
    let Some(device) = Device::first() else { return };
    let deep = format!("{}{}*a{}", "(".repeat(250), "~".repeat(19_700), ")".repeat(250));
    assert_eq!(
        device.build(&source(&format!("kernel void k(global int *a) {{ *a = {deep}; }}")), None).unwrap().len(),
        1
    );
}

#[test]
fn a_pointer_is_constant_only_if_the_kernel_cannot_write_through_it() {
    let Some(device) = Device::first() else { return };
    let is_constant = |before: &str, body: &str| {
        let text =
            format!("{before}\nkernel void k(global const int *in, global int *out, constant int *table) {{ {body} }}");
        let kernels = device.build(&source(&text), None).unwrap();
        assert!(matches!(kernels[0].params[2].kind, Pointer { constant: true, .. }));
        matches!(kernels[0].params[0].kind, Pointer { constant: true, .. })
    };
    assert!(is_constant("", "((global int4 *)out)[*table * 2] = *(global const int4 *)in * vload4(1, in);"));
    for (before, body) in [
        ("", "*(global int *)in = 1;"),
        ("void set(global int *p) { *p = 1; }", "set(in);"),
        ("", "*(global int *)((size_t)in + 4) = 1;"),
        ("typedef global int *P;", "*(P)(size_t)in = 1;"),
        ("#define P global int *", "*(P)(size_t)in = 1;"),
        ("#define AS(T, v) ((T)(v))", "*AS(global int *, (size_t)in) = 1;"),
        ("union U { global const int *a; global int *b; };", "union U u = {in}; *u.b = 1;"),
    ] {
        assert!(!is_constant(before, body), "{before} {body}");
    }
}

#[test]
fn the_cache_compiles_no_kernel_before_its_launch() {
    let Some(device) = Device::first() else { return };
    if !opencl3::device::Device::new(device.1).version().unwrap().to_lowercase().contains("pocl") {
        return skip("the first OpenCL device is not PoCL's");
    }
    let kernels = (0..300).map(|n| format!("kernel void k{n}(global int *x) {{ *x = {n}; }}\n"));
    let source = source(&kernels.collect::<String>());
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path().join("cache"), 1 << 30);
    assert_eq!(device.build(&source, cache.as_ref()).unwrap().len(), 300);
    let entry = std::fs::read_dir(folder.path().join("cache")).unwrap().next().unwrap().unwrap().path();
    assert!(!std::fs::read(entry).unwrap().windows(4).any(|bytes| bytes == b"\x7fELF"), "machine code was made");
}
