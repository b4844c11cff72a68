#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ferrogpu_fuzz::rewrite(bytes));
