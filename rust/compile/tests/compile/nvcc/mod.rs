//! Compares the constants that small files store with those of a real nvcc. It needs no GPU: they are read from the PTX.

mod files;
mod oracle;

use std::collections::BTreeSet;

use ferrogpu_compile::nvrtc::Nvrtc;

use self::files::{Case, HAZARDS, Random};
use self::oracle::{Nvcc, ours};
use crate::support::*;

/// `FERROGPU_TEST_NVCC_FILES` makes a longer run.
fn file_count() -> u64 {
    std::env::var("FERROGPU_TEST_NVCC_FILES").map_or(9, |count| count.parse().unwrap())
}

#[track_caller]
fn assert_same(nvrtc: &Nvrtc, case: &Case, got: &[i64], expected: &[i64]) {
    assert_eq!((got.len(), expected.len()), (case.values.len(), case.values.len()), "{}", case.text());
    let differing = (0..got.len()).filter(|&at| got[at] != expected[at]);
    let report = differing.map(|at| format!("{} is {}, and {} under nvcc\n", case.values[at], got[at], expected[at]));
    let report = String::from_iter(report);
    assert!(
        report.is_empty(),
        "NVRTC {:?} with {:?}:\n{report}in\n{:.20000}",
        nvrtc.version(),
        case.options,
        case.text()
    );
}

#[track_caller]
fn assert_agrees(nvrtc: &Nvrtc, case: &Case, expected: &[i64]) {
    let got = ours(nvrtc, case).unwrap_or_else(|error| panic!("NVRTC {:?}: {error}\n{}", nvrtc.version(), case.text()));
    assert_same(nvrtc, case, &got, expected);
}

#[test]
fn seeded_files_store_what_they_do_under_nvcc() {
    let (Some(nvcc), compilers) = (Nvcc::find(), compilers()) else { return };
    for (seed, nvrtc) in (0..file_count()).zip(compilers.iter().cycle()) {
        let case = files::ordinary(&mut Random(seed), nvrtc);
        assert_agrees(nvrtc, &case, &nvcc.values(&case));
    }
}

/// Each of these files depends on something that NVRTC can't have, among much that it can.
#[test]
fn a_file_that_would_differ_is_refused() {
    let (Some(nvcc), compilers) = (Nvcc::find(), compilers()) else { return };
    let seeds = 0..file_count().max(HAZARDS.len() as u64);
    for ((seed, hazard), nvrtc) in seeds.zip(HAZARDS.iter().cycle()).zip(compilers.iter().cycle()) {
        let case = files::with_hazard(&mut Random(seed), hazard);
        let expected = nvcc.values(&case);
        match ours(nvrtc, &case) {
            Ok(got) => assert_same(nvrtc, &case, &got, &expected),
            Err(error) => assert!(error.to_string().contains(hazard.refusal), "{error}\n{}", case.text()),
        }
    }
}

#[test]
fn every_form_of_the_seeded_files_agrees_with_nvcc() {
    let Some(nvcc) = Nvcc::find() else { return };
    for nvrtc in compilers() {
        let case = files::with_every_form(nvrtc);
        assert_agrees(nvrtc, &case, &nvcc.values(&case));
    }
}

#[test]
fn host_code_gets_the_kernels_that_nvcc_gives_it() {
    let Some(nvcc) = Nvcc::find() else { return };
    let instances = "#include <vector>
        namespace n { template <int N> __global__ void put(int *out) { *out = N; } }
        #define KERNEL(name) template <class... T> __global__ void name(T...) {}
        KERNEL(take)
        template <int N> __global__ auto late() -> void {}
        template <bool, class T> struct When { typedef T type; };
        template <int N> __global__ typename When<(N > 1), void>::type guarded(void (*)(int)) {}
        template <int N> void count_down(int n) { if (n == N) n::put<N><<<1, 1>>>(0); else count_down<N - 1>(n); }
        template <> void count_down<0>(int) {}
        void (*table[])(int *) = {n::put<101>, &n::put<102>};
        int main(int count, char **) {
          count_down<30>(count);
          late<1><<<1, 1>>>();
          guarded<2><<<1, 1>>>(0);
          auto first = take<int, char>;
          void (*second)(int *) = count ? n::put<103> : n::put<104>;
          std::vector<void (*)(int *)> more = {n::put<105>};
          if (count) cudaLaunchKernel((void *)n::put<106>, 1, 1, 0, 0, 0);
          else cudaFuncSetCacheConfig(n::put<107>, cudaFuncCachePreferL1);
        }";
    let parameters = "#include <array>\n#include <utility>
        __global__ void k(std::pair<int, float> *p, std::array<std::pair<int, float>, 2> a) {}";
    let expected = [instances, parameters].map(|text| nvcc.kernel_symbols(text));
    assert_eq!(expected.each_ref().map(BTreeSet::len), [40, 1]);
    for nvrtc in compilers() {
        let symbols = |text| BTreeSet::from_iter(compile(nvrtc, &cuda(text)).kernels.into_iter().map(|it| it.symbol));
        assert_eq!(symbols(instances), expected[0]);
        if nvrtc.include_folders().iter().any(|folder| folder.join("cuda/std/array").is_file()) {
            assert_eq!(symbols(parameters), expected[1]);
        }
    }
}

#[test]
fn each_macro_that_nvcc_lists_is_defined_with_its_value() {
    let Some(nvcc) = Nvcc::find() else { return };
    let listed = nvcc.macros();
    let is = |name: &str, value: &str| listed.iter().any(|it| it.0 == name && it.1 == value);
    let is_its_twin = |nvrtc: &&Nvrtc| {
        let (major, minor) = nvrtc.version();
        is("__CUDACC_VER_MAJOR__", &major.to_string()) && is("__CUDACC_VER_MINOR__", &minor.to_string())
    };
    let Some(nvrtc) =
        compilers().into_iter().find(is_its_twin).filter(|_| is("__GNUC__", "12") && is("__GLIBC_MINOR__", "36"))
    else {
        return skip("the listing is of GCC 12 and glibc 2.36, and needs an NVRTC of nvcc's version");
    };
    let mut case = Case::default();
    // Tests of the language's features tell the truth about NVRTC. The rest are inner workings of the toolkit's headers,
    // mostly for launches from the device, which change with its version.
    let unlisted = "__cpp_ __cudaCDP2 cudaStreamGraph cudaStreamTailLaunch cudaStreamFireAndForget __CUDA_AND_AT_LEAST_ \
                    __CUDA_MATH_CRTIMP _ACRTIMP __DELETE_THROW __NV_GLIBCXX_VERSION";
    let is_listed =
        |name: &str| name.starts_with("__cpp_lib") || !unlisted.split(' ').any(|start| name.starts_with(start));
    for (name, value) in listed.iter().filter(|(name, _)| is_listed(name)) {
        let is_number = value.parse::<i32>().is_ok();
        case.add_condition(&if is_number {
            format!("defined({name}) && {name} == {value}")
        } else {
            format!("defined({name})")
        });
    }
    assert!(case.values.len() > 2000);
    assert_agrees(nvrtc, &case, &nvcc.values(&case));
}
