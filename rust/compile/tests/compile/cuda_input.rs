//! Source as people save it, the headers that they include, and input past the limits.

use ferrogpu_compile::{Language, Source, cuda};

use crate::support::*;

const KERNEL: &str = "extern \"C\" __global__ void k(float *out) {\n  *out = 1;\n}\n";

#[test]
fn marks_line_ends_and_accents_change_nothing() {
    let variants = [
        format!("\u{feff}{KERNEL}"),
        KERNEL.replace('\n', "\r\n"),
        format!("// a\n{KERNEL}").replace('\n', "\r"),
        format!("// größe \u{fffd} 日本語\n{KERNEL}// no line end"),
    ];
    for nvrtc in compilers() {
        let clean = compile(nvrtc, &cuda(KERNEL));
        variants.iter().for_each(|variant| assert!(compile(nvrtc, &cuda(variant)) == clean, "{variant:?}"));
    }
}

#[test]
fn own_headers_are_found_in_awkward_folders() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("mes données");
    write(&home, "beside.h", "\u{feff}// é\r\n#include \"sub/inner.h\"\r\n");
    write(&home, "sub/inner.h", b"// Latin-1 \xe9\n#define BESIDE 1\n");
    write(&home, "other dir/math.h", "#define OWN_MATH 2\n");
    let text = "#include \"beside.h\"\n#include <math.h>\n#include \"memory/held.h\"\n\
                static_assert(BESIDE + OWN_MATH + HELD + TWICE(4) == 15, WORDS);\ntexture<float> t;";
    let mut source = Source::new(Language::Cuda, home.join("é.cu").to_str().unwrap(), &format!("{text}{KERNEL}"));
    source.include_folders.push(home.join("other dir"));
    source.headers.push(("memory/held.h".into(), "#define HELD 4".into()));
    source.defines = vec![("TWICE(x)".into(), "(2 * (x))".into()), ("WORDS".into(), "\"a, b = 'c'\"".into())];
    source.options.push("-lineinfo".into());
    for nvrtc in compilers() {
        assert!(compile(nvrtc, &source).image.is_ascii());
    }
}

#[test]
fn the_usual_headers_work() {
    let headers = "stdint.h cstdint stddef.h stdio.h stdlib.h string.h assert.h math.h cmath float.h limits.h cuda.h \
                   cuda_runtime.h device_launch_parameters.h cuda_fp16.h cuda_bf16.h cuComplex.h math_constants.h";
    let includes: String = headers.split_whitespace().map(|name| format!("#include <{name}>\n")).collect();
    let source = cuda(&format!(
        "{includes}
         static_assert(sizeof(std::int64_t) == 8 && UINT64_MAX == ~0ull && INT32_MIN == INT_MIN && LONG_MAX > 0, \"\");
         static_assert(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / 2 == 1 && 1 + DBL_EPSILON / 2 == 1, \"\");
         static_assert(offsetof(float4, z) == 8 && INFINITY > FLT_MAX, \"\");
         __global__ void k(float *a) {{ assert(a); a[0] = std::sqrt(a[1]) + M_PI + CUDART_PI_F + cuCabsf({{}}); a[1] = a[2] ? NAN : INFINITY; }}"
    ));
    for nvrtc in compilers() {
        assert_eq!(compile(nvrtc, &source).log, "");
    }
}

#[test]
fn the_toolkits_cpp_headers_work_beside_the_usual_ones() {
    let source = cuda(
        "#include <stdint.h>\n#include <math.h>\n#include <limits.h>\n#include <cuda/std/cstdint>\n#include <cooperative_groups.h>\n
         __global__ void k(cuda::std::int64_t *a) { *a = cooperative_groups::this_thread_block().size(); }",
    );
    for nvrtc in compilers().into_iter().filter(|nvrtc| nvrtc.version().0 >= 12) {
        assert_eq!(compile(nvrtc, &source).kernels.len(), 1);
    }
}

#[test]
fn naming_the_toolkits_folder_as_for_nvcc_does_no_harm() {
    for nvrtc in compilers() {
        let mut source =
            cuda(&format!("#include <cuda.h>\n#include <cuda_runtime.h>\n#include <cuda_fp16.h>\n{KERNEL}"));
        source.options.push(format!("-I{}", nvrtc.include_folders()[0].display()));
        assert_eq!(compile(nvrtc, &source).log, "");
    }
}

#[test]
fn brackets_that_only_seem_open_are_within_the_limit() {
    let text = "f(1'000, '(', u8'(', \"\\\"(\"); // (\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n";
    ferrogpu_compile::limits::check_source(&cuda(&text.repeat(300))).unwrap();
}

#[test]
fn errors_name_their_cause() {
    for nvrtc in compilers() {
        assert_fails(try_compile(nvrtc, &cuda("\n\nint oops oops;")), "kernel.cu(3): error");
        assert_fails(try_compile(nvrtc, &cuda("#include <absent.h>")), "Source.include");
        let with = |change: fn(&mut Source)| {
            let mut source = cuda(KERNEL);
            change(&mut source);
            try_compile(nvrtc, &source)
        };
        assert_fails(with(|source| source.options.push("--nonsense".into())), "--nonsense");
        assert_fails(with(|source| source.options.push("-\0".into())), "NUL");
        assert_fails(with(|source| source.instances.push("absent<int>".into())), "absent");
        assert_fails(with(|source| source.options.push("-dlto".into())), "no PTX");
    }
}

#[test]
fn input_past_a_limit_is_refused_before_any_compiler_runs() {
    let refusals = [
        (" ".repeat((16 << 20) + 1), "limit of 16 MiB"),
        (format!("\nint a = {};", "(".repeat(257)), "line 2: brackets nest"),
        (format!("int a = {}1;", "!".repeat(20_001)), "operators"),
        (format!("void f() {{ a{}; }}", ", a".repeat(20_001)), "operators"),
        (format!("void f() {{ if (a) {{}}{} }}", " else if (a) { if (b); }".repeat(20_001)), "else-if chain"),
        ("i\0n\0t\0".into(), "UTF-16"),
    ];
    for (text, message) in refusals {
        assert_fails(cuda::compile(&cuda(&text), &TARGET), message);
    }
    assert_fails(cuda::compile(&Source::new(Language::OpenCl, "a.cl", ""), &TARGET), "is OpenCL C");
}

#[test]
fn input_at_the_limits_compiles() {
    let deep = format!("{}{}*a{}", "(".repeat(250), "~".repeat(19_700), ")".repeat(250));
    let table = "-1.5, ".repeat(30_000);
    let source = cuda(&format!(
        "__device__ float table[] = {{{table}}}; // {}\n__global__ void k(int *a) {{ *a = {deep}; }}",
        "(".repeat(300)
    ));
    for nvrtc in compilers() {
        assert_eq!(compile(nvrtc, &source).kernels.len(), 1);
    }
}

#[test]
fn a_card_newer_than_nvrtc_gets_ptx() {
    for nvrtc in compilers() {
        let target = cuda::CudaTarget { capability: (20, 0), ..TARGET };
        let image = cuda::compile_with(nvrtc, &cuda(KERNEL), &target, None).unwrap().image;
        let newest = nvrtc.architectures().last().unwrap();
        assert!(String::from_utf8(image).unwrap().contains(&format!(".target sm_{newest}")));
    }
}
