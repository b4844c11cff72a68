package dev.ferrogpu;

import dev.ferrogpu.internal.DeviceNatives;
import dev.ferrogpu.internal.NativeLibrary;
import dev.ferrogpu.internal.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One device of one back end, with the facts that all back ends share. It is immutable.
 *
 * <p>{@link dev.ferrogpu.cuda.CudaDevice}, {@link dev.ferrogpu.opencl.Device} and {@link
 * dev.ferrogpu.hip.HipDeviceProp} have typed accessors for the rest.
 */
public final class DeviceInfo {
  /** A sort of processor. */
  public enum Kind {
    /** A graphics processor, discrete or integrated. */
    GPU,
    /** A dedicated processor such as an FPGA. */
    ACCELERATOR,
    /** The host's processor, or a simulator on it. */
    CPU,
    /** An OpenCL device of fixed functions, or of unknown type. */
    OTHER
  }

  private final String id;
  private final Backend backend;
  private final int index;
  private final String name;
  private final String vendor;
  private final String driverVersion;
  private final Kind kind;
  private final long totalMemory;
  private final long maxAllocation;
  private final long maxLocalMemory;
  private final int computeUnits;
  private final int maxGroupSize;
  private final long[] maxGroupDimensions;
  private final boolean unifiedMemory;
  private final boolean supportsImages;
  private final boolean supportsFp64;
  private final @Nullable ComputeCapability computeCapability;
  private final @Nullable UUID uuid;
  private final @Nullable String pciAddress;
  private final String description;

  @SuppressWarnings("EnumOrdinal") // Rust numbers the constants in the same order.
  DeviceInfo(Object[] facts) {
    id = (String) facts[0];
    backend = Backend.values()[(int) (long) facts[1]];
    index = (int) (long) facts[2];
    name = (String) facts[3];
    vendor = (String) facts[4];
    driverVersion = (String) facts[5];
    kind = Kind.values()[(int) (long) facts[6]];
    totalMemory = (long) facts[7];
    maxAllocation = (long) facts[8];
    maxLocalMemory = (long) facts[9];
    computeUnits = (int) (long) facts[10];
    maxGroupSize = (int) Math.min((long) facts[11], Integer.MAX_VALUE);
    maxGroupDimensions = (long[]) facts[12];
    unifiedMemory = (boolean) facts[13];
    supportsImages = (boolean) facts[14];
    supportsFp64 = (boolean) facts[15];
    computeCapability =
        facts[16] instanceof long[] parts
            ? new ComputeCapability((int) parts[0], (int) parts[1])
            : null;
    uuid = facts[17] instanceof String text ? UUID.fromString(text) : null;
    pciAddress = (String) facts[18];
    description = (String) facts[19];
  }

  /**
   * Returns the device that {@code Gpu.open} would open, without opening it.
   *
   * @param selector text such as {@code cuda:1} or {@code opencl:cpu}; null for the value of {@code
   *     FERROGPU_DEVICE}, or else the best device
   * @throws IllegalArgumentException if the selector is malformed
   * @throws UnsupportedOperationException if it asks for HIP
   * @throws GpuException if no device matches
   */
  public static DeviceInfo select(@Nullable String selector) {
    NativeLibrary.load();
    return new DeviceInfo(DeviceNatives.select(selector));
  }

  /** Returns a back end's devices, and throws the reason if it has none. */
  @SuppressWarnings("EnumOrdinal") // Rust numbers the constants in the same order.
  static List<DeviceInfo> of(Backend backend) {
    NativeLibrary.load();
    List<DeviceInfo> devices = new ArrayList<>();
    for (Object facts : DeviceNatives.list(backend.ordinal())) {
      devices.add(new DeviceInfo((Object[]) facts));
    }
    return List.copyOf(devices);
  }

  /** Returns the selector that names this device, such as {@code cuda:0} or {@code opencl:1}. */
  public String id() {
    return id;
  }

  /** Returns the back end that reaches the device. */
  public Backend backend() {
    return backend;
  }

  /** Returns the place among the back end's devices; for CUDA and HIP, the driver's ordinal. */
  public int index() {
    return index;
  }

  /** Returns the product's name. */
  public String name() {
    return name;
  }

  /** Returns the maker's name. */
  public String vendor() {
    return vendor;
  }

  /** Returns the driver's version, in the back end's own words. */
  public String driverVersion() {
    return driverVersion;
  }

  /** Returns what sort of processor this is. */
  public Kind kind() {
    return kind;
  }

  /** Returns the size of the device's memory, in bytes. */
  public long totalMemory() {
    return totalMemory;
  }

  /** Returns the largest single allocation that the driver allows, in bytes. */
  public long maxAllocation() {
    return maxAllocation;
  }

  /** Returns the local (in CUDA, shared) memory that any kernel's group may use, in bytes. */
  public long maxLocalMemory() {
    return maxLocalMemory;
  }

  /** Returns the number of multiprocessors, compute units or CPU threads. */
  public int computeUnits() {
    return computeUnits;
  }

  /** Returns the most threads in one group. A kernel's own limit may be lower. */
  public int maxGroupSize() {
    return maxGroupSize;
  }

  /** Returns the most threads of one group along x, y and z. */
  public long[] maxGroupDimensions() {
    return maxGroupDimensions.clone();
  }

  /** Returns whether the device's memory is the host's. */
  public boolean unifiedMemory() {
    return unifiedMemory;
  }

  /** Returns whether the device has images and samplers. */
  public boolean supportsImages() {
    return supportsImages;
  }

  /** Returns whether kernels may use {@code double}. */
  public boolean supportsFp64() {
    return supportsFp64;
  }

  /** Returns the generation of an NVIDIA card, whichever back end reaches it. */
  public Optional<ComputeCapability> computeCapability() {
    return Optional.ofNullable(computeCapability);
  }

  /** Returns the device's UUID, if the driver gives one. */
  public Optional<UUID> uuid() {
    return Optional.ofNullable(uuid);
  }

  /** Returns the PCI address, as in {@code 0000:3b:00.0}, if the driver gives one. */
  public Optional<String> pciAddress() {
    return Optional.ofNullable(pciAddress);
  }

  /** Returns whether both entries reach one piece of hardware, by PCI address or else by UUID. */
  public boolean isSameCardAs(DeviceInfo other) {
    return DeviceNatives.isSameCard(id, other.id);
  }

  /** Returns everything that the back end can say about the device, in the order of the report. */
  public List<Property> properties() {
    return Snapshot.of(this).properties();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceInfo device && id.equals(device.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  /** Returns the id, name and memory, as in {@code cuda:0 (NVIDIA L4), 22.05 GiB}. */
  @Override
  public String toString() {
    return description;
  }
}
