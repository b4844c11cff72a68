//! Start-up, error texts and device queries.

functions! {
    devices:

    cuDeviceCanAccessPeer(canAccessPeer: *mut i32, dev: CUdevice, peerDev: CUdevice), since 4.0;
    #[obsolete]
    cuDeviceComputeCapability(major: *mut i32, minor: *mut i32, dev: CUdevice), since 2.0;
    cuDeviceGet(device: *mut CUdevice, ordinal: i32), since 2.0;
    cuDeviceGetAttribute(pi: *mut i32, attrib: u32, dev: CUdevice), since 2.0;
    cuDeviceGetByPCIBusId(dev: *mut CUdevice, pciBusId: *const c_char), since 4.1;
    cuDeviceGetCount(count: *mut i32), since 2.0;
    cuDeviceGetLuid(#[len(8)] luid: *mut c_char, deviceNodeMask: *mut u32, dev: CUdevice), since 10.0;
    /// Writes the device's name to `name`, in at most `len` bytes with its NUL.
    #[by_hand(DeviceCalls)]
    cuDeviceGetName(#[len(len)] name: *mut c_char, len: i32, dev: CUdevice), since 2.0;
    cuDeviceGetP2PAttribute(value: *mut i32, attrib: u32, srcDevice: CUdevice, dstDevice: CUdevice), since 8.0;
    /// Stores the device's PCI address, cut to `len - 1` characters, in `pciBusId[0]`.
    #[by_hand(DeviceCalls)]
    cuDeviceGetPCIBusId(#[java = "@Nullable String[]"] pciBusId: *mut c_char, len: i32, dev: CUdevice), since 4.1;
    #[obsolete]
    cuDeviceGetProperties(prop: *mut CUdevprop, dev: CUdevice), since 2.0;
    cuDeviceGetTexture1DLinearMaxWidth(
        maxWidthInElements: *mut usize, format: u32, numChannels: u32, dev: CUdevice,
    ), since 11.1;
    cuDeviceGetUuid(uuid: *mut CUuuid, dev: CUdevice), since 9.2;
    #[internal]
    cuDeviceGraphMemTrim(device: CUdevice), since 11.4;
    cuDeviceTotalMem(bytes: *mut usize, dev: CUdevice) = cuDeviceTotalMem_v2, since 3.2;
    cuDriverGetVersion(driverVersion: *mut i32), since 2.2;
    /// Stores the name of the result `error` in `pStr[0]`, or null if it has none.
    #[by_hand(DeviceCalls)]
    cuGetErrorName(error: u32, #[java = "@Nullable String[]"] pStr: *mut *const c_char), since 6.0;
    /// Stores a description of the result `error` in `pStr[0]`, or null if it has none.
    #[by_hand(DeviceCalls)]
    cuGetErrorString(error: u32, #[java = "@Nullable String[]"] pStr: *mut *const c_char), since 6.0;
    cuInit(Flags: u32), since 2.0;
}
