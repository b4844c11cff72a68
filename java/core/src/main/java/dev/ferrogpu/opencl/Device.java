package dev.ferrogpu.opencl;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.internal.DeviceNatives;
import dev.ferrogpu.internal.NativeLibrary;
import dev.ferrogpu.internal.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An OpenCL device, with the members and values of OpenCV's {@code cv::ocl::Device} and an accessor
 * for each other query.
 *
 * <p>An empty device answers zero, false or "" to everything. Any thread may read a device, but
 * {@link #set} and {@link #put} must not run beside other calls on the same object.
 */
public final class Device extends DeviceProperties implements AutoCloseable {
  /** A bit of {@link #type()}: the platform's default device. */
  public static final int TYPE_DEFAULT = 1;

  /** A bit of {@link #type()}: the host's processor. */
  public static final int TYPE_CPU = 1 << 1;

  /** A bit of {@link #type()}: a graphics processor. */
  public static final int TYPE_GPU = 1 << 2;

  /** A bit of {@link #type()}: a dedicated processor. */
  public static final int TYPE_ACCELERATOR = 1 << 3;

  /** OpenCV's code for a discrete GPU. {@link #type()} never returns it. */
  public static final int TYPE_DGPU = TYPE_GPU + (1 << 16);

  /** OpenCV's code for an integrated GPU. {@link #type()} never returns it. */
  public static final int TYPE_IGPU = TYPE_GPU + (1 << 17);

  /** Every bit of {@link #type()}. */
  public static final int TYPE_ALL = -1;

  /** A bit of {@link #singleFPConfig()} and its kin: denormal numbers. */
  public static final int FP_DENORM = 1;

  /** A bit of {@link #singleFPConfig()} and its kin: infinity and NaN. */
  public static final int FP_INF_NAN = 1 << 1;

  /** A bit of {@link #singleFPConfig()} and its kin: rounding to the nearest even. */
  public static final int FP_ROUND_TO_NEAREST = 1 << 2;

  /** A bit of {@link #singleFPConfig()} and its kin: rounding toward zero. */
  public static final int FP_ROUND_TO_ZERO = 1 << 3;

  /** A bit of {@link #singleFPConfig()} and its kin: rounding toward either infinity. */
  public static final int FP_ROUND_TO_INF = 1 << 4;

  /** A bit of {@link #singleFPConfig()} and its kin: fused multiply-add. */
  public static final int FP_FMA = 1 << 5;

  /** A bit of {@link #singleFPConfig()} and its kin: arithmetic done in software. */
  public static final int FP_SOFT_FLOAT = 1 << 6;

  /** A bit of {@link #singleFPConfig()} and its kin: exact rounding of division and square root. */
  public static final int FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7;

  /** A bit of {@link #executionCapabilities()}: OpenCL kernels. */
  public static final int EXEC_KERNEL = 1;

  /** A bit of {@link #executionCapabilities()}: host functions as kernels. */
  public static final int EXEC_NATIVE_KERNEL = 1 << 1;

  /** A value of {@link #globalMemCacheType()}: no cache. */
  public static final int NO_CACHE = 0;

  /** A value of {@link #globalMemCacheType()}: only reads are cached. */
  public static final int READ_ONLY_CACHE = 1;

  /** A value of {@link #globalMemCacheType()}: reads and writes are cached. */
  public static final int READ_WRITE_CACHE = 2;

  /** A value of {@link #localMemType()}: no local memory. */
  public static final int NO_LOCAL_MEM = 0;

  /** A value of {@link #localMemType()}: dedicated local memory. */
  public static final int LOCAL_IS_LOCAL = 1;

  /** A value of {@link #localMemType()}: local memory is part of global memory. */
  public static final int LOCAL_IS_GLOBAL = 2;

  /** A value of {@link #vendorID()}: any other maker. */
  public static final int UNKNOWN_VENDOR = 0;

  /** A value of {@link #vendorID()}: AMD. */
  public static final int VENDOR_AMD = 1;

  /** A value of {@link #vendorID()}: Intel. */
  public static final int VENDOR_INTEL = 2;

  /** A value of {@link #vendorID()}: NVIDIA. */
  public static final int VENDOR_NVIDIA = 3;

  private static final Snapshot EMPTY =
      Snapshot.empty(Snapshot.Source.OPENCL_DEVICE, DeviceQuery.values().length);

  private Traits traits;
  private Platform platform;

  /** Makes an empty device. */
  public Device() {
    super(EMPTY);
    traits = Traits.NONE;
    platform = Platform.empty();
  }

  /** Makes another reference to the same device. */
  public Device(Device d) {
    super(d.snapshot);
    traits = d.traits;
    platform = d.platform;
  }

  private Device(Snapshot snapshot) {
    super(snapshot);
    traits = Traits.of(this);
    platform = Platform.of(DeviceNatives.openClRoot(snapshot.handle()));
  }

  /** Returns the devices of all platforms, in the order of their ids; none if OpenCL is absent. */
  public static List<Device> all() {
    return Backend.OPENCL.devices().stream().map(Device::of).toList();
  }

  /**
   * Returns the device that {@code OPENCV_OPENCL_DEVICE} selects, or an empty one if it selects
   * none. Without that variable it is the first GPU, else any device, else an empty one.
   */
  public static Device getDefault() {
    return new Device(Default.DEVICE);
  }

  /**
   * Describes an entry of {@code Gpu.devices()}.
   *
   * @throws IllegalArgumentException if it belongs to another back end
   */
  public static Device of(DeviceInfo device) {
    if (device.backend() != Backend.OPENCL) {
      throw new IllegalArgumentException(device.id() + " is not an OpenCL device");
    }
    return new Device(Snapshot.of(device));
  }

  /**
   * Describes a {@code cl_device_id} from another library; zero gives an empty device. A sub-device
   * is read now and not retained, so its owner may release it afterwards.
   *
   * @throws IllegalArgumentException if the number is no device's handle
   */
  public static Device fromHandle(long clDeviceId) {
    return clDeviceId == 0 ? new Device() : new Device(Snapshot.ofOpenClDevice(clDeviceId));
  }

  /**
   * Makes this object describe another device, as {@link #fromHandle} would.
   *
   * @throws IllegalArgumentException if the number is no device's handle
   */
  public void set(long clDeviceId) {
    put(fromHandle(clDeviceId));
  }

  /** Makes this object describe the same device as {@code d}, and returns it. */
  public Device put(Device d) {
    describe(d.snapshot);
    traits = d.traits;
    platform = d.platform;
    return this;
  }

  /** Returns the {@code cl_device_id}, or zero if the device is empty. */
  public long ptr() {
    return snapshot.handle();
  }

  /** Returns the driver that the device belongs to; for an empty device, an empty one. */
  public Platform platform() {
    return platform;
  }

  /** Returns the same as {@link #version()}. */
  public String OpenCLVersion() {
    return version();
  }

  /** Returns the 1 of "OpenCL 1.2". */
  public int deviceVersionMajor() {
    return traits.major();
  }

  /** Returns the 2 of "OpenCL 1.2". */
  public int deviceVersionMinor() {
    return traits.minor();
  }

  /**
   * Returns OpenCV's code for the maker, such as {@link #VENDOR_AMD}. See {@link #pciVendorId()}.
   */
  public int vendorID() {
    return traits.vendor();
  }

  /** Returns whether {@link #vendorID()} is {@link #VENDOR_AMD}. */
  public boolean isAMD() {
    return vendorID() == VENDOR_AMD;
  }

  /** Returns whether {@link #vendorID()} is {@link #VENDOR_INTEL}. */
  public boolean isIntel() {
    return vendorID() == VENDOR_INTEL;
  }

  /** Returns whether {@link #vendorID()} is {@link #VENDOR_NVIDIA}. */
  public boolean isNVidia() {
    return vendorID() == VENDOR_NVIDIA;
  }

  /** Returns whether {@code extensionName} is one of the words of {@link #extensions()}. */
  public boolean isExtensionSupported(String extensionName) {
    return traits.extensions().contains(extensionName);
  }

  /** Returns whether the device has {@code cl_khr_fp16}, even if {@link #halfFPConfig()} is 0. */
  public boolean hasFP16() {
    return isExtensionSupported("cl_khr_fp16");
  }

  /** Returns whether the device has {@code cl_khr_fp64}. */
  public boolean hasFP64() {
    return isExtensionSupported("cl_khr_fp64");
  }

  /** Returns whether the device has {@code cl_khr_image2d_from_buffer}. */
  public boolean imageFromBufferSupport() {
    return traits.imageFromBuffer();
  }

  /** Returns whether the device has {@code cl_intel_subgroups}. */
  public boolean intelSubgroupsSupport() {
    return traits.intelSubgroups();
  }

  /**
   * Writes {@link #maxWorkItemSizes()} to the start of {@code sizes}.
   *
   * @throws IllegalArgumentException if the array is shorter than {@link #maxWorkItemDims()}
   */
  public void maxWorkItemSizes(long[] sizes) {
    long[] limits = maxWorkItemSizes();
    if (sizes.length < limits.length) {
      throw new IllegalArgumentException(
          "the device has "
              + limits.length
              + " dimensions, and the array has room for "
              + sizes.length);
    }
    System.arraycopy(limits, 0, sizes, 0, limits.length);
  }

  /** Does nothing: a device holds no native resource, and stays readable. */
  @Override
  public void close() {}

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Device device && ptr() == device.ptr();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(ptr());
  }

  @Override
  public String toString() {
    return property(DeviceQuery.NAME).text();
  }

  /** Chosen on first use, and once, as in OpenCV. */
  private static final class Default {
    static final Device DEVICE =
        fromHandle(NativeLibrary.problem().isPresent() ? 0 : DeviceNatives.openClDefault());
  }
}
