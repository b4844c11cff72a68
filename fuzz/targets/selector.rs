#![no_main]

use ferrogpu_devices::selector::Selector;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(selector) = Selector::parse(&String::from_utf8_lossy(bytes)) {
        assert!(selector.index.is_none() || selector.name.is_none());
    }
});
