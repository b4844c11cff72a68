//! The facts that devices of every back end have. Reading them takes a few quick queries.

use std::fmt;

use cl3::device::{CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use ferrogpu_cuda::attributes::Attributes;
use ferrogpu_device::Result;
use ferrogpu_device::properties::value::pci_address;
use ferrogpu_opencl::properties::Object;
use ferrogpu_properties::{Row, cuda, hip, opencl_device as cl, opencl_platform};

use crate::Described;
use crate::wording::printable;

/// A back end. Java's `Backend` has the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Cuda,
    OpenCl,
    Hip,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Cuda, Self::OpenCl, Self::Hip];

    /// The first part of a device's id.
    pub fn prefix(self) -> &'static str {
        ["cuda", "opencl", "hip"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["CUDA", "OpenCL", "HIP"][self as usize]
    }
}

/// Best first. Java's `DeviceInfo.Kind` has the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Gpu,
    Accelerator,
    Cpu,
    Other,
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub api: Api,
    /// The place among the back end's devices; for CUDA and HIP, the ordinal.
    pub index: usize,
    pub name: String,
    pub vendor: String,
    /// The OpenCL platform's name and vendor, or empty.
    pub platform: String,
    pub driver_version: String,
    pub kind: DeviceKind,
    pub total_memory: i64,
    pub max_allocation: i64,
    pub max_local_memory: i64,
    pub compute_units: i64,
    pub max_group_size: i64,
    pub max_group_dimensions: [i64; 3],
    pub unified_memory: bool,
    pub images: bool,
    pub fp64: bool,
    /// False for an OpenCL device that was unavailable or has no compiler.
    pub usable: bool,
    /// NVIDIA's alone.
    pub compute_capability: Option<(i64, i64)>,
    pub uuid: Option<String>,
    pub pci_address: Option<String>,
}

impl Summary {
    pub fn id(&self) -> String {
        format!("{}:{}", self.api.prefix(), self.index)
    }

    pub fn is_same_card(&self, other: &Self) -> bool {
        // Cards of one model sometimes share a UUID, so an address has the last word.
        match (&self.pci_address, &other.pci_address) {
            (Some(this), Some(that)) => this == that,
            _ if self.api == other.api && self.platform == other.platform => self.index == other.index,
            _ => self.uuid.is_some() && self.uuid == other.uuid,
        }
    }

    pub(crate) fn of_cuda(ordinal: i32) -> Result<Self> {
        let device = Attributes::of(ordinal)?;
        let number = |row| device.read(row).map(|value| value.number());
        Ok(Self {
            api: Api::Cuda,
            vendor: "NVIDIA Corporation".to_owned(),
            driver_version: format!("CUDA {}", ferrogpu_cuda::version_text(number(&cuda::DRIVER_VERSION)? as i32)),
            compute_capability: Some((
                number(&cuda::COMPUTE_CAPABILITY_MAJOR)?,
                number(&cuda::COMPUTE_CAPABILITY_MINOR)?,
            )),
            uuid: uuid(&device, &cuda::UUID),
            ..Self::of_card(ordinal, &ferrogpu_hip::OnCuda(device))?
        })
    }

    pub(crate) fn of_hip(ordinal: i32) -> Result<Self> {
        let version = ferrogpu_hip::runtime::get()?.version().unwrap_or_default();
        Ok(Self {
            driver_version: format!("HIP {version}"),
            ..Self::of_card(ordinal, &ferrogpu_hip::Properties::of(ordinal)?)?
        })
    }

    /// HIP's fields describe CUDA devices as well. Every card has these, so a failure is passed on.
    fn of_card(ordinal: i32, device: &impl Described) -> Result<Self> {
        let number = |row| device.read(row).map(|value| value.number());
        let (total_memory, arch) = (number(&hip::TOTAL_GLOBAL_MEM)?, number(&hip::ARCH)?);
        Ok(Self {
            api: Api::Hip,
            index: ordinal as usize,
            name: printable(&device.read(&hip::NAME)?.into_text()),
            vendor: "Advanced Micro Devices, Inc.".to_owned(),
            platform: String::new(),
            driver_version: String::new(),
            kind: DeviceKind::Gpu,
            total_memory,
            max_allocation: total_memory,
            max_local_memory: number(&hip::SHARED_MEM_PER_BLOCK)?,
            compute_units: number(&hip::MULTI_PROCESSOR_COUNT)?,
            max_group_size: number(&hip::MAX_THREADS_PER_BLOCK)?,
            max_group_dimensions: three_axes(&device.read(&hip::MAX_THREADS_DIM)?.into_numbers()),
            unified_memory: number(&hip::INTEGRATED)? != 0,
            images: number(&hip::MAX_TEXTURE1D)? > 0,
            fp64: hip::ARCH_FLAGS.iter().enumerate().any(|(bit, &flag)| flag == "hasDoubles" && (arch >> bit) & 1 != 0),
            usable: true,
            compute_capability: None,
            uuid: None,
            pci_address: slot(device, [&hip::PCI_DOMAIN_ID, &hip::PCI_BUS_ID, &hip::PCI_DEVICE_ID]),
        })
    }

    pub(crate) fn of_opencl(index: usize, platform: &Object, device: &Object) -> Self {
        let text = |row| printable(&device.text(row));
        let given = |row| Some(text(row)).filter(|text| !text.is_empty());
        // A simulator claims every type, and runs on the CPU.
        let kinds = [
            (CL_DEVICE_TYPE_CPU, DeviceKind::Cpu),
            (CL_DEVICE_TYPE_GPU, DeviceKind::Gpu),
            (CL_DEVICE_TYPE_ACCELERATOR, DeviceKind::Accelerator),
        ];
        let types = device.number(&cl::TYPE) as u64;
        let major = device.number(&cl::COMPUTE_CAPABILITY_MAJOR_NV);
        Self {
            api: Api::OpenCl,
            index,
            // AMD's device name is that of the architecture, such as "gfx1100".
            name: given(&cl::BOARD_NAME_AMD).unwrap_or_else(|| text(&cl::NAME)),
            vendor: text(&cl::VENDOR),
            platform: printable(&format!(
                "{} {}",
                platform.text(&opencl_platform::NAME),
                platform.text(&opencl_platform::VENDOR)
            )),
            driver_version: text(&cl::DRIVER_VERSION),
            kind: kinds.iter().find(|kind| types & kind.0 != 0).map_or(DeviceKind::Other, |kind| kind.1),
            total_memory: saturated(device.number(&cl::GLOBAL_MEM_SIZE)),
            max_allocation: saturated(device.number(&cl::MAX_MEM_ALLOC_SIZE)),
            max_local_memory: saturated(device.number(&cl::LOCAL_MEM_SIZE)),
            compute_units: device.number(&cl::MAX_COMPUTE_UNITS),
            max_group_size: saturated(device.number(&cl::MAX_WORK_GROUP_SIZE)),
            max_group_dimensions: three_axes(&device.numbers(&cl::MAX_WORK_ITEM_SIZES)),
            unified_memory: device.flag(&cl::HOST_UNIFIED_MEMORY),
            images: device.flag(&cl::IMAGE_SUPPORT),
            fp64: device.flag(&cl::DOUBLE_FP_CONFIG) || device.has_extension("cl_khr_fp64"),
            usable: device.flag(&cl::AVAILABLE) && device.flag(&cl::COMPILER_AVAILABLE),
            compute_capability: (major > 0).then(|| (major, device.number(&cl::COMPUTE_CAPABILITY_MINOR_NV))),
            uuid: uuid(device, &cl::UUID_KHR),
            pci_address: given(&cl::PCI_BUS_INFO_KHR)
                .or_else(|| given(&cl::TOPOLOGY_AMD))
                .or_else(|| slot(device, [&cl::PCI_DOMAIN_ID_NV, &cl::PCI_BUS_ID_NV, &cl::PCI_SLOT_ID_NV])),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id(), self.name)
    }
}

/// Some drivers say "no limit" with the largest unsigned number.
fn saturated(limit: i64) -> i64 {
    if limit < 0 { i64::MAX } else { limit }
}

fn three_axes(limits: &[i64]) -> [i64; 3] {
    std::array::from_fn(|axis| limits.get(axis).copied().map_or(1, saturated))
}

/// Drivers without an identity to give write zeros.
fn uuid(device: &impl Described, row: &Row) -> Option<String> {
    Some(device.text(row)).filter(|uuid| uuid.contains(|digit| digit != '0' && digit != '-'))
}

fn slot(device: &impl Described, rows: [&Row; 3]) -> Option<String> {
    let [domain, bus, slot] = rows.map(|row| device.read(row).ok().map(|value| value.number()));
    Some(pci_address([domain?, bus?, slot?, 0]))
}
