//! What makes NVRTC read a file as nvcc does, where that can be checked without an nvcc.

use ferrogpu_compile::nvrtc::{Job, Nvrtc};
use ferrogpu_compile::{Source, cuda};

use crate::support::*;

const KERNEL: &str = "extern \"C\" __global__ void k(float *out) { *out = 1; }\n";

fn with_options(text: &str, options: &[&str]) -> Source {
    let mut source = cuda(text);
    source.options = options.iter().map(|option| option.to_string()).collect();
    source
}

fn holds(condition: &str) -> String {
    format!("#if !({condition})\n#error false\n#endif\n")
}

#[test]
fn a_64_bit_parameter_is_mangled_as_on_this_platform_unless_nvcc_is_undefined() {
    let text = "#include <stdint.h>\n#include <cuda_pipeline_primitives.h>\n__global__ void k(int64_t n) {}";
    for nvrtc in compilers() {
        let symbol = |options| compile(nvrtc, &with_options(text, options)).kernels.remove(0).symbol;
        assert_eq!(symbol(&[]), if cfg!(windows) { "_Z1kx" } else { "_Z1kl" });
        assert_eq!(symbol(&["-U__NVCC__"]), "_Z1kx");
    }
}

#[test]
fn source_that_was_written_for_nvrtc_keeps_its_own_names() {
    let text = "typedef unsigned long long uint64_t; const float M_PI = 3; enum { EOF, linux };
                __global__ void pow(float *x, uint64_t n) { *x = pow(*x, M_PI) + EOF + linux; }";
    for nvrtc in compilers() {
        assert_eq!(compile(nvrtc, &cuda(text)).kernels[0].name, "pow");
    }
}

#[test]
fn source_that_needs_long_long_gets_it() {
    let adds = "#include <stdint.h>\n#ifdef __linux__\nstatic_assert(sizeof(int_fast16_t) == 8, \"\");\n#endif\n\
                __global__ void k(uint64_t *sum) { atomicAdd(sum, 1); }";
    let declares = "typedef unsigned long long uint64_t;\n#include <cuda_pipeline_primitives.h>\n__global__ void k(uint64_t *sum) {}";
    for (nvrtc, text) in compilers().into_iter().flat_map(|nvrtc| [(nvrtc, adds), (nvrtc, declares)]) {
        assert_eq!(compile(nvrtc, &cuda(text)).kernels[0].symbol, "_Z1kPy");
        let job = Job { name: "k.cu".into(), text: text.into(), ..Job::default() };
        assert!(cuda::translate(nvrtc, &job).unwrap().ptx.contains("_Z1kPy"));
        assert_fails(try_compile(nvrtc, &cuda(&text.replace("*sum) {", "*sum) { slip;"))), "slip");
    }
}

#[test]
fn pow_stays_a_plain_name_to_the_preprocessor() {
    let text = "#define JOIN_NOW(a, b) a##b\n#define JOIN(a, b) JOIN_NOW(a, b)\n#ifdef pow\n#error a macro\n#endif
                extern \"C\" __global__ void JOIN(vector_, pow)(float *x) { *x = JOIN(pow, f)(*x, 2) + pow(*x, 0.5); }";
    compilers().into_iter().for_each(|nvrtc| assert_eq!(compile(nvrtc, &cuda(text)).kernels[0].name, "vector_pow"));
}

#[test]
fn an_old_libcudacxx_reaches_its_own_headers_by_bare_names() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "cuda/std/detail/libcxx/include/atomic", "#include \"cfloat\"\nOwn own();\n");
    write(folder.path(), "cuda/std/detail/libcxx/include/cfloat", "#define Own __device__ int\n");
    write(folder.path(), "cuda/old", "#include \"std/detail/libcxx/include/atomic\"\n");
    let mut source =
        cuda(&format!("#include <cuda/old>\n#include <cfloat>\n{}{KERNEL}", holds("FLT_DIG == 6 && defined(Own)")));
    source.include_folders.push(folder.path().into());
    // The newer toolkits have a libcu++ of their own, which must not mix with this one.
    let lacks_libcudacxx = |nvrtc: &&Nvrtc| nvrtc.include_folders().iter().all(|it| !it.join("cuda/std").exists());
    let Some(nvrtc) = compilers().into_iter().find(lacks_libcudacxx) else { return skip("each NVRTC has a libcu++") };
    compile(nvrtc, &source);
}

#[test]
fn the_drop_in_keeps_nvrtcs_macros_for_source_that_nvrtc_takes() {
    let job =
        Job { name: "k.cu".into(), text: "#ifndef __NVCC__\n".to_owned() + KERNEL + "#endif\n", ..Job::default() };
    compilers().into_iter().for_each(|nvrtc| assert!(cuda::translate(nvrtc, &job).unwrap().ptx.contains(".entry k")));
}

#[test]
fn the_toolkits_headers_do_not_see_the_host_compiler() {
    let check = holds("defined(__NVCC__) && (__GNUC__ || _MSC_VER) && (__linux__ || _WIN32)");
    let text = format!("{check}#include <cuda_fp16.h>\n#include <cooperative_groups.h>\n{check}{KERNEL}");
    compilers().into_iter().for_each(|nvrtc| assert_eq!(compile(nvrtc, &cuda(&text)).log, ""));
}

#[test]
fn headers_that_options_or_macros_name_have_the_macros_too() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        "first.h",
        holds("__NVCC__ && INT_MAX") + "#include <string>\nstd::string name;\n#define FIRST\n",
    );
    write(folder.path(), "named.h", holds("__NVCC__ && INT_MAX"));
    let path = format!("-Xcompiler=-I{}", folder.path().display());
    for nvrtc in compilers() {
        compile(nvrtc, &with_options(&(holds("defined FIRST") + KERNEL), &[&path, "-include", "first.h"]));
        compile(nvrtc, &with_options(&format!("#define NAME \"named.h\"\n#include NAME\n{KERNEL}"), &[&path]));
    }
}

#[test]
fn options_of_the_host_compiler_count_or_are_refused() {
    let Some(nvrtc) = compilers().pop() else { return };
    let text = holds("N == 2 && !defined(M) && __CUDACC_EXTENDED_LAMBDA__") + KERNEL;
    compile(nvrtc, &with_options(&text, &["-Xcompiler", "\"-fPIC -D N=2,-UM,-march=native\"", "--extended-lambda"]));
    compile(nvrtc, &with_options(&(holds("IS_NVCC") + KERNEL), &["-D", "IS_NVCC=__NVCC__"]));
    let text = format!("#ifdef __AVX2__\n__device__ int lanes = 8;\n#endif\n{KERNEL}");
    assert_fails(try_compile(nvrtc, &with_options(&text, &["-Xcompiler=-march=native"])), "this tests __AVX2__");
    assert_fails(try_compile(nvrtc, &with_options(KERNEL, &["-Xcompiler=-fpack-struct"])), "changes types or layouts");
    assert_fails(try_compile(nvrtc, &with_options(KERNEL, &["-Xcompiler=-D"])), "needs its value");
}

#[test]
fn ndebug_from_a_define_turns_assert_off_with_or_without_its_header() {
    for (nvrtc, include) in compilers().into_iter().flat_map(|nvrtc| [(nvrtc, ""), (nvrtc, "#include <cassert>\n")]) {
        let mut source = cuda(&format!("{include}__global__ void k() {{ assert(only_when_debugging); }}"));
        assert_fails(try_compile(nvrtc, &source), "only_when_debugging");
        source.defines.push(("NDEBUG".into(), "1".into()));
        compile(nvrtc, &source);
    }
}

#[test]
fn what_only_resembles_a_hazard_compiles() {
    let members = "#include <limits>\n#include <string>\n#define TEMPLATE template <class T>
        template <class T> struct A { std::string string(); T x; };
        TEMPLATE struct B { void print(std::string); T x; };
        __global__ void k(A<int> *a, B<int> *b) { a->x = b->x; }\nint main() { std::string s; }";
    let leading = format!("#define DECLARE(name) __align__(16) struct name {{ char a; }};\nDECLARE(S)\n{KERNEL}");
    let mut own_macro = cuda("__global__ void k(int *out) {\n#ifdef _DOUBLE\n*out = 8;\n#endif\n}");
    own_macro.options.push("-Xcompiler=-fno-common".into());
    for source in [cuda(members), cuda(&leading), own_macro] {
        compilers().into_iter().for_each(|nvrtc| _ = compile(nvrtc, &source));
    }
}

#[test]
fn a_u8_literal_holds_the_bytes_of_a_plain_one() {
    let check = r#"static_assert(sizeof(u8"ü") == 3 && u8"ü"[1] == "ü"[1] && sizeof(u8R"(€)") == 4, "");"#;
    compilers().into_iter().for_each(|nvrtc| _ = compile(nvrtc, &cuda(&format!("{check}\n{KERNEL}"))));
}

#[test]
fn a_launch_with_a_lambda_says_what_to_write() {
    let Some(nvrtc) = compilers().pop() else { return };
    let text =
        "template <class F> __global__ void each(F f) { f(); }\nint main() { each<<<1, 1>>>([] __device__ () {}); }";
    let log = compile(nvrtc, &cuda(text)).log;
    assert!(log.contains("Use a struct with a __device__ operator()"), "{log}");
}

#[test]
fn a_pair_and_an_array_have_the_members_of_the_hosts() {
    let text = "#include <array>\n#include <tuple>\n#include <utility>
        constexpr std::array<int, 3> A = {1, 2, 3}, B = {1, 3, 0};
        static_assert(A < B && A != B && A.back() == 3 && *A.rbegin() == 3 && A.at(1) == 2 && A.end() - A.begin() == 3);
        __global__ void k(std::array<int, 2> a, std::pair<long, double> p, std::array<int, 0> none) {
          auto [first, second] = a; const auto &[whole, part] = p; std::array b{1, 2};
          b.fill(first); b.swap(a); p = {1, 2}; p = std::make_pair(whole, second); std::tie(first, second) = p;
          using std::make_pair; p = make_pair(make_pair(p, *a.crbegin()), make_pair(1, p)).first.first;
          for (int &x : none) x = std::apply([](int x, int y) { return x + y; }, a) + (p < p);
        }";
    let has_libcudacxx = |nvrtc: &&Nvrtc| nvrtc.include_folders().iter().any(|it| it.join("cuda/std/array").exists());
    let Some(nvrtc) = compilers().into_iter().find(has_libcudacxx) else { return skip("no NVRTC has a libcu++") };
    compile(nvrtc, &cuda(text));
}

#[test]
fn a_macro_whose_text_is_unknown_can_be_tested_but_not_used() {
    let Some(nvrtc) = compilers().pop() else { return };
    compile(nvrtc, &cuda(&(holds("defined CLOCKS_PER_SEC") + KERNEL)));
    assert_fails(
        try_compile(nvrtc, &cuda(&format!("#if CLOCKS_PER_SEC > 1\n#endif\n{KERNEL}"))),
        "kernel.cu(1): error",
    );
}

#[test]
fn an_attribute_that_can_not_be_moved_is_an_error() {
    let text = "struct S { char a; int b; }\n#if 1\n__attribute__((packed))\n#endif\n;\n\
                typedef struct { char a; int b; }\n#if 1\n__attribute__((packed))\n#endif\nT;";
    let in_macro = "#define END } __attribute__((packed))\ntypedef struct { char a; int b; END U;";
    for nvrtc in compilers() {
        for (text, name) in [(text, "S"), (text, "T"), (in_macro, "U")] {
            let source = cuda(&format!("{text}\n__device__ int size = sizeof({name});"));
            assert_fails(try_compile(nvrtc, &source), "straight_after_the_word_struct");
        }
    }
}

#[test]
fn the_settings_of_a_reference_may_describe_its_channels() {
    let text = "texture<float, 2> a(0, cudaFilterModePoint, cudaAddressModeBorder, cudaCreateChannelDescHalf());
                texture<float, 2> b(0, cudaFilterModePoint, cudaAddressModeClamp, cudaCreateChannelDesc<float>());
                extern \"C\"__global__ void k(float *out) { *out = tex2D(a, 0.f, 0.f) + tex2D(b, 0.f, 0.f); }";
    compilers().into_iter().for_each(|nvrtc| assert_eq!(reached(&compile(nvrtc, &cuda(text)), "k"), ["a", "b"]));
}

#[test]
fn thousands_of_conditions_are_checked_from_several_threads() {
    let Some(nvrtc) = compilers().pop() else { return };
    let conditions = String::from_iter(
        (0..3000).map(|at| format!("#ifndef HAS{at}\n#define HAS{at}\ntypedef int T{at};\n#endif\n")),
    );
    let text = |used| format!("#include \"absent.h\"\n{conditions}__device__ {used} x;\nint main() {{}}\n");
    std::thread::scope(|scope| {
        scope.spawn(|| compile(nvrtc, &cuda(&text("int"))));
        scope.spawn(|| assert_fails(try_compile(nvrtc, &cuda(&text("T2999"))), "this tests HAS2999"));
    });
}
