//! Where NVRTC is found. The search reads the environment, so each case runs in a child process.

use std::ffi::OsStr;
use std::process::Command;

use ferrogpu_compile::nvrtc;

use crate::support::*;

const WANTED: &str = "FERROGPU_TEST_WANTED";

/// What a process with only these variables chooses, for a driver and a card such as `12060 80`.
fn choice(variables: &[(&str, &OsStr)], wanted: &str) -> String {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "discovery::the_choice_suits_the_driver_and_the_card", "--nocapture"]);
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
        let chosen = choice(variables, wanted);
        assert!(chosen.contains(expected), "{variables:?} for {wanted}: {chosen}");
    }
}
