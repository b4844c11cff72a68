//! The text that picks a device: `[back end][:kind][:index or part of a name]`, in any case.

use ferrogpu_device::{Error, Result};

use crate::{Api, DeviceKind, Summary};

const LONGEST: usize = 256;

const KINDS: [(&str, DeviceKind); 3] =
    [("gpu", DeviceKind::Gpu), ("cpu", DeviceKind::Cpu), ("accelerator", DeviceKind::Accelerator)];

/// The default leaves every choice open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    pub api: Option<Api>,
    pub kind: Option<DeviceKind>,
    /// Counts the back end's devices of `kind`, or all of them if there is no kind.
    pub index: Option<usize>,
    /// In lower case. Part of a device's name, vendor, platform, UUID or PCI address.
    pub name: Option<String>,
}

impl Selector {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LONGEST {
            return Err(Error::argument(format!(
                "a device selector has at most {LONGEST} bytes, and this one has {}",
                text.len()
            )));
        }
        let malformed = |problem| {
            Error::argument(format!(
                "the device selector {text:?} {problem}; write it like cuda, cuda:1, opencl:cpu, opencl:gpu:1 or opencl:radeon"
            ))
        };
        let lower = text.trim_start_matches('\u{feff}').to_lowercase();
        let mut rest = lower.trim();
        let api = take(&mut rest, Api::ALL.map(|api| (api.prefix(), api)));
        let kind = take(&mut rest, KINDS);
        let mut selector = Self { api, kind, ..Self::default() };
        let digits = rest.strip_prefix(['-', '+']).unwrap_or(rest);
        if lower.trim_end().ends_with(':') || rest.starts_with(':') {
            return Err(malformed("has an empty part"));
        } else if !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()) {
            api.ok_or_else(|| malformed("has an index but no back end"))?;
            selector.index = Some(rest.parse().map_err(|_| malformed("has an index that is negative or too large"))?);
        } else if !rest.is_empty() {
            selector.name = Some(rest.to_owned());
        }
        Ok(selector)
    }

    /// Those of one back end's devices that match.
    pub(crate) fn filter<'a>(&self, devices: &'a [Summary]) -> Vec<&'a Summary> {
        let of_kind = devices.iter().filter(|device| self.kind.is_none_or(|kind| device.kind == kind));
        match (self.index, &self.name) {
            // A CUDA ordinal holds even when an earlier card is broken and so unlisted.
            (Some(index), _) if self.kind.is_none() => of_kind.filter(|device| device.index == index).collect(),
            (Some(index), _) => of_kind.skip(index).take(1).collect(),
            (None, Some(name)) => of_kind.filter(|device| is_called(device, name)).collect(),
            (None, None) => of_kind.collect(),
        }
    }
}

/// Takes the first part off `text` if it is one of `words`.
fn take<T>(text: &mut &str, words: [(&str, T); 3]) -> Option<T> {
    let (first, rest) = text.split_once(':').unwrap_or((text, ""));
    let (_, meaning) = words.into_iter().find(|word| word.0 == first.trim())?;
    *text = rest.trim();
    Some(meaning)
}

fn is_called(device: &Summary, name: &str) -> bool {
    // nvidia-smi writes "GPU-" before a UUID.
    let uuid = device.uuid.as_ref().map(|uuid| format!("gpu-{uuid}"));
    let identities = uuid.iter().chain(&device.pci_address);
    // A short name such as "a100" could occur inside any UUID by chance.
    identities.into_iter().any(|identity| name.len() >= 7 && identity.contains(name))
        || [&device.name, &device.vendor, &device.platform].iter().any(|text| text.to_lowercase().contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_optional() {
        let parts = |text| Selector::parse(text).map(|it| (it.api, it.kind, it.index, it.name)).unwrap();
        assert_eq!(parts(" "), (None, None, None, None));
        assert_eq!(parts("cuda"), (Some(Api::Cuda), None, None, None));
        assert_eq!(parts("\u{feff}CUDA : 1\r\n"), (Some(Api::Cuda), None, Some(1), None));
        assert_eq!(parts("cpu"), (None, Some(DeviceKind::Cpu), None, None));
        assert_eq!(parts("OpenCL:gpu:2"), (Some(Api::OpenCl), Some(DeviceKind::Gpu), Some(2), None));
        assert_eq!(parts("RTX 4090"), (None, None, None, Some("rtx 4090".into())));
        assert_eq!(parts("cuda:0000:3B:00.0"), (Some(Api::Cuda), None, None, Some("0000:3b:00.0".into())));
    }

    #[test]
    fn damaged_text_never_gives_both_an_index_and_a_name() {
        for seed in ["opencl:gpu:1", "cuda:H100"] {
            for (from, to) in (0..=seed.len()).flat_map(|from| (0..=seed.len()).map(move |to| (from, to))) {
                for insert in ["", ":", "7", "-", " ", "\0", "é"] {
                    let text = [&seed[..from], insert, &seed[to..]].concat();
                    let parsed = Selector::parse(&text).ok();
                    assert!(parsed.is_none_or(|it| it.index.is_none() || it.name.is_none()), "{text}");
                }
            }
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, problem) in [
            ("1", "no back end"),
            ("gpu:0", "no back end"),
            ("cuda:-1", "negative"),
            ("cuda:99999999999999999999999", "too large"),
            ("cuda:", "empty part"),
            ("opencl::0", "empty part"),
            (&"x".repeat(257), "at most 256 bytes"),
        ] {
            let message = Selector::parse(text).unwrap_err().to_string();
            assert!(message.contains(problem), "{text}: {message}");
        }
    }
}
