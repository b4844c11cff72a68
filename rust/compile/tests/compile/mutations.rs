//! A quick, seeded stand-in for the fuzzer, and the inputs that the fuzzer found.

use ferrogpu_compile::cache::Key;
use ferrogpu_compile::inspect;

use crate::images::PTX;
use crate::parsers;
use crate::support::*;

const STAND_INS: &str = ".version 8.0 .global .align 8 .b8 a[8] = {1}; .const .b8 b[8]; .global .u64 p = generic(a);
.entry k() { ld.global.nc.u64 %rd1, [a]; L: mov.u64 %rd2, b; ferrogpu_handle %rd3, %rd2, 1, 2; ret; }
.section .debug_info { .b64 a }";

const INCLUDES: &str = "#if 0 /* a\n*/\n#include \"a\"\n#else // \\\n\n# include <b>\n#endif\nf('\"', (1 + 2));\
\u{c}#pragma once\n#include \"b\"\u{c}#ifndef B\n#define B\n#include \"a\"\n#endif\n";

/// Checks each seed and damaged copies of it. With `FERROGPU_FUZZ_CORPUS`, also saves the seeds.
fn mutate(target: &str, check: fn(&[u8]), seeds: &[Vec<u8>]) {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for (index, seed) in seeds.iter().enumerate() {
        if let Some(corpus) = std::env::var_os("FERROGPU_FUZZ_CORPUS") {
            write(corpus.as_ref(), &format!("{target}/seed{index}"), seed);
        }
        check(seed);
        for _ in 0..200 {
            let mut bytes = seed.clone();
            let (at, from) = (below(bytes.len()), below(bytes.len()));
            match below(4) {
                0 => bytes[at] = below(256) as u8,
                1 => bytes[at] = bytes[from],
                2 => drop(bytes.drain(at.min(from)..at.max(from))),
                _ => drop(bytes.splice(at..at, seed[from..].iter().copied().take(40))),
            }
            check(&bytes);
        }
    }
}

#[test]
fn damaged_text_and_entries_end_no_parser() {
    mutate("rewrite", parsers::rewrite, &[STAND_INS.into()]);
    mutate("source", parsers::source, &[INCLUDES.into()]);
    let entry = Key::of(&1).unwrap().encode(&inspect(PTX.as_bytes()).unwrap()).unwrap();
    mutate("cache_entry", parsers::cache_entry, &[entry[32..].into()]);
}

#[test]
fn damaged_images_end_no_parser() {
    let (mut images, mut debug) = (vec![PTX.into()], Vec::new());
    for nvrtc in compilers() {
        let ptx = PTX.replace('é', "e");
        images.extend(assemble(nvrtc, ptx.as_bytes(), &["-arch=sm_75"]));
        let arguments = ["--64", "--create=out", "--image3=kind=ptx,sm=75,file=in", "--compress-all"];
        images.extend(tool(nvrtc, "fatbinary", &[("in", ptx.as_bytes())], &arguments));
        let mut source = cuda("texture<int2> t; struct S { char c[2]; };\n__global__ void k(const float4 *a, S s) {}");
        source.options.push("-G".into());
        debug.push(compile(nvrtc, &source).image);
    }
    mutate("image", parsers::image, &images);
    mutate("signatures", parsers::signatures, &debug);
}
