package dev.ferrogpu;

import dev.ferrogpu.internal.DeviceNatives;
import dev.ferrogpu.internal.NativeLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The state of one thing that ferrogpu needs from the machine, as {@code ferrogpu-cli doctor} shows
 * it.
 *
 * @param component "CUDA", "NVRTC", "OpenCL" or "HIP"; or "ferrogpu" for the native library
 * @param tried the libraries and folders that were looked at
 * @param found the libraries, versions and devices that came of it
 * @param problem why the component can't be used
 * @param advice what to install or change
 */
public record Diagnosis(
    String component,
    List<String> tried,
    List<String> found,
    Optional<String> problem,
    Optional<String> advice) {
  /** Copies the lists. */
  public Diagnosis {
    tried = List.copyOf(tried);
    found = List.copyOf(found);
  }

  /** Loads and examines every back end and NVRTC. It doesn't throw for those that are broken. */
  public static List<Diagnosis> all() {
    Optional<String> problem = NativeLibrary.problem();
    if (problem.isPresent()) {
      return List.of(new Diagnosis("ferrogpu", List.of(), List.of(), problem, Optional.empty()));
    }
    return Arrays.stream(DeviceNatives.diagnose()).map(parts -> of((Object[]) parts)).toList();
  }

  private static Diagnosis of(Object[] parts) {
    return new Diagnosis(
        (String) parts[0],
        lines(parts[1]),
        lines(parts[2]),
        Optional.ofNullable((String) parts[3]),
        Optional.ofNullable((String) parts[4]));
  }

  private static List<String> lines(Object lines) {
    return Arrays.stream((Object[]) lines).map(String.class::cast).toList();
  }
}
