//! Prebuilt PTX, cubins and fatbins, whole and damaged.

use ferrogpu_compile::{ParamKind, ReferenceKind, Scalar, inspect};
use ferrogpu_device::imaging::ImageKind;

use crate::support::*;

pub const PTX: &str = "// é
.version 7.0
.target sm_75
.address_size 64
.global .texref image, tex;
.global .surfref canvas;
.func (.param .b32 result) sample() {
  .reg .f32 %f<5>;
  tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [image, {%f0, %f0}]; /* } canvas */
  st.param.f32 [result], %f1;
  ret;
}
.visible .entry draw(.param .u32 n, .param .f32 a, .param .u64 .ptr .global .align 4 out, .param .align 8 .b8 pair[24])
.maxntid 64, 1, 1 {
  .reg .f32 %f; .reg .b64 %d;
  { .param .b32 r; call (r), sample, (); ld.param.f32 %f, [r]; }
  ld.param.u64 %d, [out]; st.global.f32 [%d], %f;
  ret;
}
.visible .entry _Z5scalePKfi(.param .u64 a, .param .u32 b) { ret; }
.entry idle { ret; }
";

#[track_caller]
fn assert_is_the_sample(image: &[u8]) {
    let binary = inspect(image).unwrap();
    let sizes = |name| kernel(&binary.kernels, name).params.iter().map(|p| p.size.unwrap()).collect::<Vec<_>>();
    assert_eq!((sizes("draw"), sizes("idle"), binary.kernels.len()), (vec![4, 4, 8, 24], vec![], 3));
    let kinds: Vec<_> = kernel(&binary.kernels, "scale").params.iter().map(|param| param.kind).collect();
    // Only PTX shows what a kernel writes.
    let constant = binary.image.starts_with(b"//");
    assert_eq!(
        kinds,
        [
            ParamKind::Pointer { element: Some(Scalar::F32), constant, alignment: Some(4) },
            ParamKind::Scalar(Scalar::I32)
        ]
    );
    assert_eq!((reached(&binary, "draw"), reached(&binary, "idle")), (vec!["image"], vec![]));
    let surfaces = binary.references.iter().filter(|reference| reference.kind == ReferenceKind::Surface);
    assert_eq!((surfaces.count(), binary.references.len()), (1, 3));
}

#[test]
fn ptx_is_read_and_made_fit_for_the_driver() {
    for text in [PTX.into(), format!("\u{feff}{}\0\0", PTX.replace('\n', "\r\n"))] {
        assert_is_the_sample(text.as_bytes());
        let binary = inspect(text.as_bytes()).unwrap();
        assert!(binary.image.is_ascii() && binary.image.starts_with(b"//") && binary.image.ends_with(b"\n\0"));
        assert_eq!(kernel(&binary.kernels, "draw").params[1].kind, ParamKind::Scalar(Scalar::F32));
        let image = binary.references.iter().find(|reference| reference.name == "image").unwrap();
        assert_eq!((image.dimension, image.read_mode), (Some(ImageKind::D2), None));
    }
}

#[test]
fn a_call_through_a_pointer_may_reach_any_reference() {
    let ptx = format!("{PTX} .entry jump() {{ proto: .callprototype ()_ (); call %d, (), proto; }}");
    assert_eq!(reached(&inspect(ptx.as_bytes()).unwrap(), "jump"), ["image"]);
}

#[test]
fn other_bytes_are_refused_with_the_cause() {
    assert_fails(inspect(b""), "is empty");
    assert_fails(inspect(b"__global__ void k() {}"), "is not PTX");
    assert_fails(inspect(&PTX.as_bytes()[..PTX.find("ld.param.u64").unwrap()]), ".entry at line 13 does not end");
    assert_fails(inspect(PTX.replace("idle", "id\0le").as_bytes()), "NUL");
    #[cfg(target_os = "linux")]
    assert_fails(inspect(&std::fs::read("/bin/sh").unwrap()), "for a CPU");
}

#[test]
fn cubins_and_fatbins_are_read_and_every_truncation_is_refused() {
    let ptx = PTX.replace('é', "e");
    let mut checked = 0;
    for nvrtc in compilers() {
        let Some(cubin) = assemble(nvrtc, ptx.as_bytes(), &["-arch=sm_75"]) else { continue };
        let newest = format!("-arch=sm_{}", nvrtc.architectures().last().unwrap());
        let mut images = vec![assemble(nvrtc, ptx.as_bytes(), &[&newest]).unwrap(), cubin.clone()];
        let files = [("in.cubin", &cubin[..]), ("in.ptx", ptx.as_bytes())];
        let (elf, text) = ("--image3=kind=elf,sm=75,file=in.cubin", "--image3=kind=ptx,sm=75,file=in.ptx");
        for arguments in [&[elf, text, "--compress=false"][..], &[elf, "--compress-all"], &[text, "--compress-all"]] {
            images.extend(tool(nvrtc, "fatbinary", &files, &[&["--64", "--create=out"], arguments].concat()));
        }
        for image in images {
            assert_is_the_sample(&image);
            assert_eq!(inspect(&image).unwrap().image, image);
            (0..image.len())
                .for_each(|length| assert!(inspect(&image[..length]).is_err(), "{length} of {}", image.len()));
            checked += 1;
        }
    }
    if checked == 0 {
        skip("ptxas is not installed");
    }
}

#[test]
fn large_parameters_of_a_cubin_have_their_size() {
    let source = cuda("struct Big { char bytes[20000]; }; __global__ void k(int n, Big big) {}");
    for nvrtc in compilers().into_iter().filter(|nvrtc| nvrtc.version() >= (12, 1)) {
        let binary = inspect(&compile(nvrtc, &source).image).unwrap();
        assert_eq!(binary.kernels[0].params.iter().map(|p| p.size.unwrap()).collect::<Vec<_>>(), [4, 20_000]);
    }
}
