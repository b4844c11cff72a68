package dev.ferrogpu.internal;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The properties of a device or platform. Those that can't change cross JNI once. */
public final class Snapshot {
  /** What is described. The native library knows these by name. */
  public enum Source {
    OPENCL_PLATFORM,
    OPENCL_DEVICE,
    CUDA,
    HIP,
    HIP_ON_CUDA
  }

  private record Key(Source source, long handle) {}

  private static final Map<Key, Snapshot> TAKEN = new ConcurrentHashMap<>();

  private final Source source;
  private final long handle;

  /** Whom to ask for live values. A sub-device may have been released, so its root is asked. */
  private final long liveHandle;

  /** Null where the value can change. */
  private final @Nullable Reading[] readings;

  private Snapshot(Source source, long handle, long liveHandle, @Nullable Reading[] readings) {
    this.source = source;
    this.handle = handle;
    this.liveHandle = liveHandle;
    this.readings = readings;
  }

  /** Describes a listed object, given its OpenCL handle or its ordinal. */
  public static Snapshot of(Source source, long handle) {
    return TAKEN.computeIfAbsent(new Key(source, handle), key -> take(source, handle, handle));
  }

  /** Describes a device as its own back end does. */
  public static Snapshot of(DeviceInfo device) {
    return switch (device.backend()) {
      case CUDA -> of(Source.CUDA, device.index());
      case HIP -> of(Source.HIP, device.index());
      case OPENCL -> of(Source.OPENCL_DEVICE, DeviceNatives.openClDevices(0)[device.index()]);
    };
  }

  /** Describes any {@code cl_device_id}, and throws IllegalArgumentException for other numbers. */
  public static Snapshot ofOpenClDevice(long handle) {
    NativeLibrary.load();
    long root = DeviceNatives.openClRoot(handle);
    return root == handle
        ? of(Source.OPENCL_DEVICE, root)
        : take(Source.OPENCL_DEVICE, handle, root);
  }

  /** Describes no object: each of its {@code rows} is missing. */
  public static Snapshot empty(Source source, int rows) {
    Reading[] readings = new Reading[rows];
    Arrays.fill(readings, Reading.NO_DEVICE);
    return new Snapshot(source, 0, 0, readings);
  }

  private static Snapshot take(Source source, long handle, long liveHandle) {
    Object[] rows = DeviceNatives.snapshot(source.name(), handle);
    @Nullable Reading[] readings = new Reading[rows.length];
    for (int row = 0; row < rows.length; row++) {
      readings[row] = rows[row] instanceof Object[] parts ? new Reading(parts) : null;
    }
    return new Snapshot(source, handle, liveHandle, readings);
  }

  /** Returns the OpenCL handle or the ordinal. */
  public long handle() {
    return handle;
  }

  public Reading get(int row) {
    Reading fixed = readings[row];
    return fixed != null ? fixed : new Reading(DeviceNatives.read(source.name(), liveHandle, row));
  }

  public List<Property> properties() {
    return IntStream.range(0, readings.length)
        .mapToObj(this::get)
        .filter(reading -> reading != Reading.NO_DEVICE)
        .map(Reading::property)
        .toList();
  }
}
