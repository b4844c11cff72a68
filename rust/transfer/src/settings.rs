//! The engine's two settings, read once from the environment.

use std::sync::LazyLock;

use ferrogpu_device::{Error, Result};

const THREADS: &str = "FERROGPU_COPY_THREADS";
const PINNED: &str = "FERROGPU_STAGING_MIB";

/// More than this add nothing on PCIe 5.
const MOST_THREADS: usize = 12;

#[derive(Clone, Copy)]
pub struct Settings {
    /// How many threads share one copy, the caller included.
    pub threads: usize,
    /// How much all contexts together may pin for staging.
    pub pinned_bytes: usize,
}

pub fn get() -> Result<Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(|| {
        // This counts the affinity mask and the control group's quota.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let number = |name, range| std::env::var_os(name).map_or(Ok(None), |text| parse(name, &text, range));
        Ok(Settings {
            threads: number(THREADS, 1..=256)?.unwrap_or((cores - cores / 4).min(MOST_THREADS)),
            pinned_bytes: number(PINNED, 4..=1 << 16)?.unwrap_or(128) << 20,
        })
    });
    SETTINGS.clone()
}

fn parse(name: &str, text: &std::ffi::OsStr, range: std::ops::RangeInclusive<usize>) -> Result<Option<usize>> {
    match text.to_string_lossy().trim() {
        "" => Ok(None),
        text => text.parse().ok().filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            let (least, most) = range.into_inner();
            Error::argument(format!("{name} must be a whole number from {least} to {most}, but is '{text}'"))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_setting_is_named() {
        assert_eq!(parse(THREADS, " 3 ".as_ref(), 1..=8).unwrap(), Some(3));
        assert_eq!(parse(THREADS, "".as_ref(), 1..=8).unwrap(), None);
        for bad in ["0", "9", "-1", "many"] {
            let message = parse(THREADS, bad.as_ref(), 1..=8).unwrap_err().to_string();
            assert_eq!(message, format!("{THREADS} must be a whole number from 1 to 8, but is '{bad}'"));
        }
    }
}
