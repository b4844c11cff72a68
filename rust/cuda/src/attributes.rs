//! Reads the properties of CUDA devices.

use std::ptr::null_mut;

use ferrogpu_device::properties::{Described, Value};
use ferrogpu_device::{Error, Result};
use ferrogpu_properties::cuda::{self as rows, COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR};
use ferrogpu_properties::{Kind, Row, Table};

use crate::{Driver, sys};

/// What a driver returns for an attribute that is newer than itself.
const INVALID_VALUE: i32 = sys::CUresult::CUDA_ERROR_INVALID_VALUE as i32;

/// A CUDA device, to be asked about itself.
#[derive(Clone, Copy)]
pub struct Attributes {
    driver: &'static Driver,
    device: sys::CUdevice,
}

/// The number of CUDA devices.
pub fn count() -> Result<i32> {
    let mut count = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { crate::init()?.cuDeviceGetCount(&mut count) }.check().map(|()| count)
}

/// The lowest compute capability among the devices, major and minor.
pub fn oldest_capability() -> Option<(u32, u32)> {
    let capability = |ordinal| {
        let device = Attributes::of(ordinal).ok()?;
        let part = |id| device.attribute(id).ok().map(|value| value as u32);
        part(COMPUTE_CAPABILITY_MAJOR.id).zip(part(COMPUTE_CAPABILITY_MINOR.id))
    };
    (0..count().ok()?).filter_map(capability).min()
}

impl Attributes {
    pub fn of(ordinal: i32) -> Result<Self> {
        let (driver, mut device) = (crate::init()?, 0);
        // SAFETY: the pointer is to a live integer.
        unsafe { driver.cuDeviceGet(&mut device, ordinal) }.check().map(|()| Self { driver, device })
    }

    fn attribute(&self, id: u32) -> Result<i64> {
        let mut value = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { self.driver.cuDeviceGetAttribute(&mut value, id, self.device) };
        if status.code() == INVALID_VALUE {
            return Err(Error::unsupported("needs a newer driver"));
        }
        status.check().map(|()| value.into())
    }

    fn name(&self) -> Result<Value> {
        let mut name = [0_u8; 256];
        // SAFETY: the length is the buffer's.
        unsafe { self.driver.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, self.device) }.check()?;
        Value::decode(Kind::Text, &name)
    }

    fn uuid(&self) -> Result<Value> {
        let mut uuid = [0_u8; size_of::<sys::CUuuid>()];
        // SAFETY: a CUuuid is that many bytes.
        unsafe { self.driver.cuDeviceGetUuid(uuid.as_mut_ptr().cast(), self.device) }.check()?;
        Value::decode(Kind::Uuid, &uuid)
    }

    fn total_memory(&self) -> Result<i64> {
        let mut bytes = 0;
        // SAFETY: the pointer is to a live integer.
        unsafe { self.driver.cuDeviceTotalMem(&mut bytes, self.device) }.check().map(|()| bytes as i64)
    }

    /// The driver tells this only to a context, so one is made for the call if the process has none.
    fn free_memory(&self) -> Result<i64> {
        let (driver, mut context, mut free, mut total) = (self.driver, null_mut(), 0, 0);
        // SAFETY: the pointers are to live values. The context is retained while it is current, and
        // the thread's own is current again afterwards.
        unsafe {
            driver.cuDevicePrimaryCtxRetain(&mut context, self.device).check()?;
            let asked = driver.cuCtxPushCurrent(context).check().and_then(|()| {
                let asked = driver.cuMemGetInfo(&mut free, &mut total).check();
                asked.and(driver.cuCtxPopCurrent(&mut context).check())
            });
            asked.and(driver.cuDevicePrimaryCtxRelease(self.device).check()).map(|()| free as i64)
        }
    }

    fn peers(&self) -> Result<Value> {
        let mut peers = Vec::new();
        for ordinal in 0..count()? {
            let (peer, mut reachable) = (Self::of(ordinal)?.device, 0);
            if peer != self.device {
                // SAFETY: the pointer is to a live integer.
                unsafe { self.driver.cuDeviceCanAccessPeer(&mut reachable, self.device, peer) }.check()?;
            }
            peers.extend((reachable != 0).then_some(i64::from(ordinal)));
        }
        Ok(Value::Numbers(peers))
    }

    /// No call gives this; it is the programming guide's rate of 32-bit additions a clock.
    fn cores_per_multiprocessor(&self) -> Result<i64> {
        match (self.attribute(COMPUTE_CAPABILITY_MAJOR.id)?, self.attribute(COMPUTE_CAPABILITY_MINOR.id)?) {
            (3, _) => Ok(192),
            (6 | 8, 0) | (7, _) => Ok(64),
            (5 | 6 | 8..=12, _) => Ok(128),
            (major, minor) => Err(Error::unsupported(format!("not known for compute capability {major}.{minor}"))),
        }
    }
}

impl Described for Attributes {
    fn table(&self) -> &'static Table {
        &rows::TABLE
    }

    fn read(&self, row: &Row) -> Result<Value> {
        match row.id {
            id if id == rows::NAME.id => self.name(),
            id if id == rows::UUID.id => self.uuid(),
            id if id == rows::PEERS.id => self.peers(),
            id if id == rows::DRIVER_VERSION.id => self.driver.version().map(|version| Value::Number(version.into())),
            id if id == rows::TOTAL_MEMORY.id => self.total_memory().map(Value::Number),
            id if id == rows::FREE_MEMORY.id => self.free_memory().map(Value::Number),
            id if id == rows::CORES_PER_MULTIPROCESSOR.id => self.cores_per_multiprocessor().map(Value::Number),
            id if row.kind == Kind::Bool => self.attribute(id).map(|value| Value::Bool(value != 0)),
            id => self.attribute(id).map(Value::Number),
        }
    }
}
