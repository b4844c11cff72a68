//! The headers of the host's system and of well-known host libraries, and the macros that each might define.
//!
//! In these tables a `*` at either end of a pattern stands for any text. Case does not count, and neither do a
//! macro's leading underscores.

use crate::cuda::nvcc::{Platform, listing};

/// Each library's headers, and its macros. The first row that fits counts. A library may also define those of the system's usual headers.
const LIBRARIES: &[(&str, &str)] = &[
    ("cuda.h cudagl.h cuda_profiler_api.h", "cu_* cuda_cuda_h__ cudaapi cuda_version cudagl_h cuda_profiler_*"),
    ("cuda_gl_interop.h cuda_d3d9_interop.h cuda_d3d10_interop.h cuda_d3d11_interop.h", "*_interop_h__ gl_* d3d*"),
    ("cublas.h cublas_v2.h cublas_api.h cublaslt.h cublasxt.h", "cublas* cu_complex_h_ cuda_fp16* cuda_bf16*"),
    ("cufft.h cufftxt.h cufftw.h", "cufft* max_cufft_error fftw*"),
    ("curand.h", "curand*"),
    ("cudnn.h", "cudnn*"),
    ("cusparse.h cusparse_v2.h cusolverdn.h cusolversp.h", "cusparse* cusolver* cublas* cu_complex_h_ cuda_fp16*"),
    ("npp.h nppi.h npps.h nppdefs.h", "npp* nv_npp*"),
    ("nccl.h nvml.h nvtoolsext.h nvtx3/*", "nccl* nvml* nvtx* cuda_fp16*"),
    ("thrust/* cub/*", "thrust* cub_* cccl* libcudacxx* nv_* flt_* dbl_* cuda_version cuda_fp16*"),
    (
        "cutil.h cutil_inline.h cutil_inline_runtime.h cutil_gl_inline.h cutil_gl_error.h shrutils.h shrqatest.h",
        "cut* shr* cuda_safe_* cu_* cufft* cuda_version min max",
    ),
    (
        "helper_cuda.h helper_cuda_gl.h helper_functions.h helper_timer.h helper_string.h helper_image.h helper_gl.h",
        "*helper_* exit_waived checkcudaerrors getlastcudaerror min max",
    ),
    ("gl/gl.h gl/glu.h gl/glext.h opengl/*", "gl_* glu_* glext* glapi* apientry*"),
    ("gl/* glut/* glfw/*", "gl_* glu* glext* glew* glfw* glx* glapi* freeglut* wgl* apientry*"),
    ("boost/*", "boost* flt_* dbl_*"),
    ("opencv/* opencv2/*", "cv_* opencv* have_* min max flt_* dbl_*"),
    ("gtest/*", "gtest* test test_* expect_* assert_*"),
    ("mpi.h", "mpi* ompi* open_mpi"),
    ("jni.h", "jni* javasoft*"),
    ("mex.h tmwtypes.h", "mex* mx* matlab* matrix_h tmw* *_t flt_* dbl_*"),
    ("fftw3.h", "fftw*"),
    ("emmintrin.h immintrin.h xmmintrin.h x86intrin.h intrin.h", "mm_* *intrin_h_included"),
    (
        "windows.h winsock.h winsock2.h conio.h tchar.h io.h direct.h",
        "win* inc_* wsa* min max true false max_path near far",
    ),
    ("sys/* linux/* bits/* netinet/* x11/* sdl/* sdl2/* sdl.h pybind11/* python.h png.h jpeglib.h zlib.h", "*"),
];

/// The system's headers that libraries are taken to include.
const USUAL: &[&str] = &["iostream", "stdint.h", "unistd.h"];

/// What the headers of Microsoft's C and C++ libraries have beyond those of Linux.
const MICROSOFTS: &str = "inc_* crt* has_* msvc_* cpplib* stl_* vcruntime* iterator_debug_level";

/// Names that only a compiler defines, so that no header is suspected of it.
const COMPILERS: &str = "\
    __APPLE__ __MACH__ __ANDROID__ __CYGWIN__ __MINGW32__ __MINGW64__ __FreeBSD__ __NetBSD__ __OpenBSD__ __QNX__ __sun \
    __linux__ __linux __unix__ __unix _WIN32 _WIN64 _MSC_VER _MSC_FULL_VER _M_IX86 _M_X64 _M_AMD64 _M_ARM64 __GNUC__ \
    __GNUC_MINOR__ __GNUG__ __clang__ __INTEL_COMPILER __ICC __PGI __NVCOMPILER __BORLANDC__ __x86_64__ __i386__ __arm__ \
    __aarch64__ __powerpc__ __powerpc64__ __LP64__ __STDC_VERSION__ _OPENMP __OPENCL_VERSION__ __HIPCC__ __HIP__ \
    __HIP_DEVICE_COMPILE__ __CUDA__ __CUDACC_DEBUG__ __CUDACC_RDC__ __DEVICE_EMULATION__ __NVCC__";

/// Windows projects define these as its compiler does `_WIN32`. Elsewhere nothing does.
const ONLY_ON_WINDOWS: &[&str] = &["WIN32", "WIN64", "__WIN32__"];

fn fits(patterns: &str, text: &str) -> bool {
    let text = text.trim_start_matches('_').to_ascii_lowercase().replace('\\', "/");
    patterns.split_whitespace().any(|pattern| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => text.contains(pattern.trim_matches('*')),
        (Some(end), None) => text.ends_with(end),
        (None, Some(start)) => text.starts_with(start),
        (None, None) => text == pattern,
    })
}

pub fn is_known(header: &str) -> bool {
    listing::has_header(header) || LIBRARIES.iter().any(|library| fits(library.0, header))
}

/// Whether a name tells which compiler or system this is.
pub fn is_compilers(name: &str) -> bool {
    COMPILERS.split_whitespace().any(|known| known == name)
}

/// Whether the real header might define a macro. One that we know nothing of might define nearly any.
pub fn might_define(header: &str, name: &str) -> bool {
    let is_windows = Platform::HOST == Platform::Windows;
    let in_system =
        |header| listing::defines(header, name) || (is_windows && name.starts_with('_') && fits(MICROSOFTS, name));
    if is_compilers(name) || (!is_windows && ONLY_ON_WINDOWS.contains(&name)) {
        false
    } else if listing::has_header(header) {
        in_system(header)
    } else {
        let library = LIBRARIES.iter().find(|library| fits(library.0, header));
        library.is_none_or(|library| fits(library.1, name) || USUAL.iter().copied().any(in_system))
    }
}
