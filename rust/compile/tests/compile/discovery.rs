//! Where NVRTC is found. The search reads the environment, so each case runs in a child process.

use std::ffi::OsStr;
use std::process::Command;

use ferrogpu_compile::{cuda, nvrtc};

use crate::support::*;

const WANTED: &str = "FERROGPU_TEST_WANTED";

/// What a process with only these variables chooses, in one of the tests below.
fn choice(test: &str, variables: &[(&str, &OsStr)], wanted: &str) -> String {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", &format!("discovery::{test}"), "--nocapture"]);
    let output = child.env_clear().envs(variables.iter().copied()).env(WANTED, wanted).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_choice_suits_the_driver_and_the_card() {
    if let Ok(wanted) = std::env::var(WANTED) {
        let numbers: Vec<u32> = wanted.split(' ').map(|number| number.parse().unwrap()).collect();
        return match nvrtc::for_target(numbers[0], (numbers[1] / 10, numbers[1] % 10)) {
            Ok(found) => eprint!("{} with headers: {}", found.version().0, !found.include_folders().is_empty()),
            Err(error) => eprint!("{error}"),
        };
    }
    let list = std::env::var_os("FERROGPU_TEST_NVRTCS").unwrap_or_default();
    let [wheels, conda12, conda13] = &Vec::from_iter(std::env::split_paths(&list))[..] else {
        return skip("FERROGPU_TEST_NVRTCS does not list NVRTC 11, 12 and 13");
    };
    let (wheels, conda12, conda13) = (wheels.as_os_str(), conda12.as_os_str(), conda13.as_os_str());
    let bin = std::path::Path::new(conda12).join("bin");
    let all = [("CUDA_HOME", conda13), ("CONDA_PREFIX", conda12), ("VIRTUAL_ENV", wheels)];
    let two = &all[..2];
    let cases = [
        (&all[..], "13000 90", "13 with headers: true"),
        (two, "12080 90", "12 with headers: true"),
        (two, "13000 61", "12 with headers: true"),
        (&all, "11080 80", "11 with headers: true"),
        (&[("PATH", bin.as_os_str())], "12060 80", "12 with headers: true"),
        (&[("FERROGPU_NVRTC", conda12)], "12000 80", "12 with headers: true"),
        (&[("FERROGPU_NVRTC", conda13), all[1]], "12060 80", "NVRTC 13.0 is too new for a CUDA 12.6 driver"),
        (&[("FERROGPU_NVRTC", conda13)], "13000 61", "pip install nvidia-cuda-nvrtc-cu12"),
    ];
    for (variables, wanted, expected) in cases {
        let chosen = choice("the_choice_suits_the_driver_and_the_card", variables, wanted);
        assert!(chosen.contains(expected), "{variables:?} for {wanted}: {chosen}");
    }
}

#[test]
fn the_drop_in_gets_a_compiler_that_takes_its_options() {
    if let Ok(wanted) = std::env::var(WANTED) {
        let (card, options) = wanted.split_once(' ').unwrap();
        let options = options.split(' ').map(String::from).collect();
        let job = nvrtc::Job { text: "__global__ void k() {}".into(), options, ..nvrtc::Job::default() };
        let output = cuda::translate_with_any(nvrtc::find(None).unwrap(), None, card.parse().ok(), &job).unwrap();
        return eprint!("code {} {}", output.code, output.ptx);
    }
    let list = std::env::var_os("FERROGPU_TEST_NVRTCS").unwrap_or_default();
    let [_, conda12, conda13] = &Vec::from_iter(std::env::split_paths(&list))[..] else {
        return skip("FERROGPU_TEST_NVRTCS does not list NVRTC 11, 12 and 13");
    };
    let (conda12, conda13) = (conda12.as_os_str(), conda13.as_os_str());
    let newest_only = [("FERROGPU_NVRTC", conda13)];
    let cases = [
        (&[("CUDA_HOME", conda13), ("CONDA_PREFIX", conda12)][..], "90 -arch=compute_60", ".target sm_60"),
        (&[("CUDA_HOME", conda12), ("CONDA_PREFIX", conda13)], "none -arch=compute_100", ".target sm_100"),
        (&newest_only, "90 --gpu-architecture compute_52", ".target sm_75"),
        (&newest_only, "61 -arch=compute_60", "code 5"),
        (&newest_only, "90 -arch=compute_99", "code 5"),
    ];
    for (variables, wanted, expected) in cases {
        let result = choice("the_drop_in_gets_a_compiler_that_takes_its_options", variables, wanted);
        assert!(result.contains(expected), "{variables:?} for {wanted}: {result}");
    }
}
