package dev.ferrogpu;

import org.jspecify.annotations.Nullable;

/**
 * One line of a device's or platform's report.
 *
 * @param key the name in the driver's documentation, such as {@code CL_DEVICE_GLOBAL_MEM_SIZE}
 * @param section the heading that the line stands under
 * @param label the name in plain words
 * @param status whether there is a value
 * @param value a {@code Boolean}, {@code Long} or {@code String}, or a {@code List} of {@code Long}
 *     or of {@link dev.ferrogpu.opencl.NamedVersion}; null unless the property is present
 * @param text the value in words and units, on one line; or why there is none
 */
public record Property(
    String key, String section, String label, Status status, @Nullable Object value, String text) {
  /** Whether a property has a value. */
  public enum Status {
    /** The driver gave a value. */
    PRESENT,
    /** The driver's version or extensions don't include the property. */
    UNSUPPORTED,
    /** The driver should have the property, but failed or gave nonsense. */
    FAILED
  }
}
