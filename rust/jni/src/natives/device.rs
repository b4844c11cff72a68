//! Lists, chooses and describes devices.

use ferrogpu_device::{Error, ErrorKind, Result};
use ferrogpu_devices::{self as devices, Api, Described, Row, Summary, diagnosis, wording};
use ferrogpu_opencl::{foreign, opencv, platforms};

use crate::convert::Value;

/// The back end's devices, as `DeviceInfo` reads them. Fails with the reason if there are none.
pub fn list(backend: usize) -> Result<Vec<Value>> {
    let api = *Api::ALL.get(backend).ok_or_else(|| Error::argument("no such back end"))?;
    Ok(devices::list(api)?.iter().map(|device| Value::List(facts(device))).collect())
}

pub fn select(selector: Option<String>) -> Result<Vec<Value>> {
    devices::select(selector.as_deref()).map(facts)
}

pub fn is_same_card(first: String, second: String) -> Result<bool> {
    Ok(devices::find(&first)?.is_same_card(devices::find(&second)?))
}

/// One property for each row, and null for those that can change.
pub fn snapshot(source: String, handle: usize) -> Result<Vec<Value>> {
    let subject = devices::subject(&source, handle)?;
    let fixed = |row: &Row| if row.live { Value::Null } else { Value::List(property(&*subject, row)) };
    Ok(subject.table().rows.iter().map(fixed).collect())
}

pub fn read(source: String, handle: usize, row: usize) -> Result<Vec<Value>> {
    let subject = devices::subject(&source, handle)?;
    Ok(property(&*subject, subject.table().rows.get(row).ok_or_else(|| Error::argument("no such property"))?))
}

pub fn open_cl_platforms() -> Vec<i64> {
    platforms::all().unwrap_or_default().iter().map(|platform| platform.object.handle() as i64).collect()
}

/// The devices of one platform, or of all for zero.
pub fn open_cl_devices(platform: usize) -> Vec<i64> {
    let devices = platforms::devices().filter(|(owner, _)| platform == 0 || owner.handle() == platform);
    devices.map(|(_, device)| device.handle() as i64).collect()
}

/// Zero if there is none.
pub fn open_cl_default() -> usize {
    opencv::default_device().map_or(0, |device| device.handle())
}

pub fn open_cl_root(handle: i64) -> Result<usize> {
    foreign::root_of(handle as usize).map(|root| root.handle())
}

/// The major and minor number in a `CL_DEVICE_VERSION`.
pub fn open_cl_version(text: String) -> Vec<i64> {
    let (major, minor) = ferrogpu_opencl::properties::parse_version(&text).unwrap_or_default();
    vec![major.into(), minor.into()]
}

/// The components of each `Diagnosis`.
pub fn diagnose() -> Vec<Value> {
    let lines = |lines: Vec<String>| Value::List(lines.into_iter().map(Value::Text).collect());
    let components = |it: diagnosis::Diagnosis| {
        Value::List(vec![
            text(it.component),
            lines(it.tried),
            lines(it.found),
            optional(it.problem),
            optional(it.advice),
        ])
    };
    diagnosis::all().into_iter().map(components).collect()
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

fn optional(text: Option<String>) -> Value {
    text.map_or(Value::Null, Value::Text)
}

fn facts(device: &Summary) -> Vec<Value> {
    vec![
        text(&device.id()),
        Value::Long(device.api as i64),
        Value::Long(device.index as i64),
        text(&device.name),
        text(&device.vendor),
        text(&device.driver_version),
        Value::Long(device.kind as i64),
        Value::Long(device.total_memory),
        Value::Long(device.max_allocation),
        Value::Long(device.max_local_memory),
        Value::Long(device.compute_units),
        Value::Long(device.max_group_size),
        Value::Longs(device.max_group_dimensions.into()),
        Value::Bool(device.unified_memory),
        Value::Bool(device.images),
        Value::Bool(device.fp64),
        device.compute_capability.map_or(Value::Null, |(major, minor)| Value::Longs(vec![major, minor])),
        optional(device.uuid.clone()),
        optional(device.pci_address.clone()),
        text(&format!("{device}, {}", wording::size(device.total_memory as u64))),
    ]
}

/// The components of a `Property`.
fn property(subject: &dyn Described, row: &Row) -> Vec<Value> {
    let (status, words, value) = match subject.read(row) {
        Ok(value) => ("PRESENT", wording::property(subject, row, &value), convert(value)),
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported(_)) => {
            ("UNSUPPORTED", error.to_string(), Value::Null)
        }
        Err(error) => ("FAILED", error.to_string(), Value::Null),
    };
    vec![
        Value::Text(subject.table().key(row)),
        text(row.section),
        text(row.label),
        text(status),
        value,
        Value::Text(words),
    ]
}

fn convert(value: devices::Value) -> Value {
    match value {
        devices::Value::Bool(flag) => Value::Bool(flag),
        devices::Value::Number(number) => Value::Long(number),
        devices::Value::Text(text) => Value::Text(text),
        devices::Value::Numbers(numbers) => Value::Longs(numbers),
        devices::Value::NamedVersions(entries) => Value::List(
            entries.into_iter().flat_map(|(name, version)| [Value::Text(name), Value::Long(version)]).collect(),
        ),
    }
}
