//! `texture<>` and `surface<>` source. `OldKernelsTest` runs the same files on a GPU.

use ferrogpu_compile::nvrtc::Job;
use ferrogpu_compile::{CudaBinary, ReadMode, ReferenceKind, Scalar, cuda, find_reference, inspect};
use ferrogpu_device::imaging::ImageKind;

use crate::support::*;

macro_rules! sample {
    ($name:literal) => {
        include_str!(concat!("../../../../java/core/src/test/resources/dev/ferrogpu/kernels/", $name))
    };
}
pub const DECLARATIONS: &str = sample!("declarations.cu");
pub const FETCHES: &str = sample!("fetches.cu");
pub const SURFACES: &str = sample!("surfaces.cu");

fn text(binary: &CudaBinary) -> String {
    String::from_utf8_lossy(&binary.image).into()
}

#[test]
fn each_way_of_declaring_gives_a_reference_that_its_kernel_alone_reaches() {
    for nvrtc in compilers() {
        for option in ["-lineinfo", "-G"] {
            let mut source = cuda(DECLARATIONS);
            source.options.push(option.into());
            let binary = compile(nvrtc, &source);
            assert_eq!((binary.kernels.len(), binary.references.len()), (23, 25));
            for kernel in &binary.kernels {
                let expected = match &*kernel.name {
                    "choose" => "left right tex".into(),
                    "untextured" => String::new(),
                    "nested" => "outer::inner::nested_texture".into(),
                    name => format!("{name}_texture"),
                };
                assert_eq!(reached(&binary, &kernel.name).join(" "), expected, "{option}");
            }
            for reference in &binary.references {
                let facts = (reference.dimension, reference.scalar, reference.channels, reference.read_mode);
                assert_eq!(facts, (Some(ImageKind::D2), Some(Scalar::F32), Some(1), Some(ReadMode::Element)));
            }
            if let Some(cubin) = assemble(nvrtc, &binary.image, &["-arch=sm_80"]) {
                assert_eq!(inspect(&cubin).unwrap().references.len(), 25);
            }
        }
    }
}

#[test]
fn each_dimension_is_reported_and_assembles() {
    use ImageKind::*;
    let names = ["line", "plane", "volume", "lines", "planes", "cube", "cubes"];
    for nvrtc in compilers() {
        for (source, kind) in [(FETCHES, ReferenceKind::Texture), (SURFACES, ReferenceKind::Surface)] {
            let binary = compile(nvrtc, &cuda(source));
            assert_eq!(binary.log, "");
            for (name, dimension) in names.iter().zip([D1, D2, D3, Layered1D, Layered2D, Cubemap, LayeredCubemap]) {
                let reference = &binary.references[find_reference(&binary.references, name).unwrap()];
                assert_eq!((reference.kind, reference.dimension), (kind, Some(dimension)));
            }
            if let Some(cubin) = assemble(nvrtc, &binary.image, &["-arch=sm_80"]) {
                let built = inspect(&cubin).unwrap();
                binary.kernels.iter().for_each(|k| assert_eq!(reached(&built, &k.name), reached(&binary, &k.name)));
            }
        }
    }
}

/// NVRTC 11 still has references of its own, so it tells which instructions are right.
#[test]
fn the_instructions_are_those_of_cuda_11() {
    let Some(oracle) = compilers().into_iter().find(|nvrtc| nvrtc.version().0 == 11) else {
        return skip("NVRTC 11 is not installed");
    };
    // The type of the result only names the registers' class.
    let fetches = |ptx: &str| {
        let opcodes = ptx.split_whitespace().filter(|word| word.starts_with("tex.") || word.starts_with("tld4."));
        opcodes.map(|opcode| opcode.replace("v4.u32", "v4.f32")).collect::<Vec<_>>()
    };
    let job = Job { name: "old.cu".into(), text: FETCHES.into(), ..Job::default() };
    let expected = fetches(&cuda::translate(oracle, &job).unwrap().ptx);
    assert_eq!(expected.len(), 25);
    for nvrtc in compilers() {
        assert_eq!(fetches(&text(&compile(nvrtc, &cuda(FETCHES)))), expected);
    }
}

#[test]
fn texel_types_and_read_modes_are_reported() {
    let source = cuda(
        "texture<char> a; texture<unsigned short, 1, cudaReadModeNormalizedFloat> b; texture<int2> c;
         texture<uchar4, 2, cudaReadModeNormalizedFloat> d; texture<signed char> e; texture<unsigned> f;",
    );
    use {ReadMode::*, Scalar::*};
    let expected = [
        (I8, 1, Element),
        (U16, 1, NormalizedFloat),
        (I32, 2, Element),
        (U8, 4, NormalizedFloat),
        (I8, 1, Element),
        (U32, 1, Element),
    ];
    for nvrtc in compilers() {
        let binary = compile(nvrtc, &source);
        let found = binary.references.iter().map(|r| (r.scalar.unwrap(), r.channels.unwrap(), r.read_mode.unwrap()));
        assert_eq!(found.collect::<Vec<_>>(), expected);
        assert_eq!(inspect(&binary.image).unwrap().references, binary.references, "the PTX alone tells the same");
    }
}

#[test]
fn each_spelling_is_noticed_when_it_stands_alone() {
    let spellings = [
        "static texture<float> t;",
        "extern texture<float> t;",
        "texture<float> t(1, cudaFilterModeLinear, cudaAddressModeWrap);",
        "const ::texture<float> t;",
        "typedef texture<float> T; T t;",
        "using T = texture<float>; T t;",
        "#define T texture\nT<float> t;",
        "namespace { texture<float> t; }",
        "__device__ float f(texture<float> u) { return 0; } texture<float> t;",
        "template <class T> __device__ T f(const texture<T> u) { return 0; } texture<float> t;",
        "#include \"own.h\"",
    ];
    for nvrtc in compilers().into_iter().filter(|nvrtc| nvrtc.version().0 >= 12) {
        for spelling in spellings {
            let mut source = cuda(&format!("{spelling}\n__global__ void k(float *out) {{ *out = tex1Dfetch(t, 0); }}"));
            source.headers.push(("own.h".into(), "texture<float> t;".into()));
            assert_eq!(reached(&compile(nvrtc, &source), "k"), ["t"], "{spelling}");
        }
    }
}

#[test]
fn source_that_merely_uses_the_words_is_untouched() {
    let source = cuda(
        r#"// texture<float, 2> old;
        template <class T> struct surface { T area; };
        __device__ float texture[4];
        __global__ void k(surface<float> s, cudaTextureObject_t object) {
          if (texture < texture + 1) printf("texture<float> t;");
          texture[0] = s.area + tex2D<float>(object, 0, 0);
        }"#,
    );
    for nvrtc in compilers().into_iter().filter(|nvrtc| nvrtc.version().0 >= 12) {
        let binary = compile(nvrtc, &source);
        assert!(binary.references.is_empty() && binary.image.starts_with(b"\x7fELF"));
        assert_fails(
            try_compile(nvrtc, &cuda("__global__ void k(int *a) { *a = texture; }")),
            "\"texture\" is undefined",
        );
    }
}

#[test]
fn forms_that_could_only_give_wrong_values_are_refused() {
    let forms = [
        ("texture<float> t[2];", "t[*out > 0]", "array or struct"),
        ("extern texture<float> t[2];", "t[0]", "array or struct"),
        ("struct S { int a = 0; texture<float> t; }; S s;", "s.t", "array or struct"),
        ("struct S { int a = 0; texture<float> t; }; extern S s;", "s.t", "array or struct"),
        ("", "texture<float>()", "k declares a texture"),
        ("texture<float> t; __global__ void p(texture<float> u) {}", "t", "p takes a texture"),
        ("struct S { texture<float> u; }; texture<float> t; __global__ void p(S s) {}", "t", "p takes a texture"),
        ("texture<float> t, u;", "(t = u)", "deleted"),
        ("texture<float, 2> t;", "t", "no instance of overloaded function"),
        ("texture<double> t;", "t", "no instance of overloaded function"),
        ("texture<float, 1, cudaReadModeNormalizedFloat> t;", "t", "no instance of overloaded function"),
    ];
    for nvrtc in compilers().into_iter().filter(|nvrtc| nvrtc.version().0 >= 12) {
        for (declaration, reference, message) in forms {
            let text = format!("{declaration}\n__global__ void k(float *out) {{ *out = tex1Dfetch({reference}, 0); }}");
            assert_fails(try_compile(nvrtc, &cuda(&text)), message);
        }
    }
}

#[test]
fn errors_in_old_source_have_the_users_line() {
    for nvrtc in compilers() {
        let source = cuda("texture<float> t;\n\n__global__ void k() { tex1Dfetch(t, nowhere); }");
        assert_fails(try_compile(nvrtc, &source), "kernel.cu(3): error: identifier \"nowhere\"");
    }
}

#[test]
fn ptx_is_marked_for_a_driver_that_is_older_than_nvrtc() {
    for nvrtc in compilers() {
        let major = nvrtc.version().0;
        let target = cuda::CudaTarget { driver: major * 1000, ..TARGET };
        let binary = cuda::compile_with(nvrtc, &cuda("texture<float> t;"), &target, None).unwrap();
        assert!(text(&binary).contains(&format!(".version {}.0\n", major - 4)));
    }
}
