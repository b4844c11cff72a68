package dev.ferrogpu.internal;

import dev.ferrogpu.Property;
import dev.ferrogpu.opencl.NamedVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One property in each form that an accessor may want. A missing one reads as zero or empty. */
public final class Reading {
  static final Reading NO_DEVICE =
      new Reading(new Object[] {"", "", "", "UNSUPPORTED", null, "there is no device"});

  private final Property property;
  private final long number;
  private final String string;
  private final long[] numbers;
  private final List<NamedVersion> namedVersions;
  private @Nullable UUID uuid;

  /** Takes the components of a {@link Property} as the native library gives them. */
  Reading(Object[] parts) {
    Object raw = parts[4];
    number = raw instanceof Long value ? value : Boolean.TRUE.equals(raw) ? 1 : 0;
    string = raw instanceof String value ? value : "";
    numbers = raw instanceof long[] values ? values : new long[0];
    namedVersions = raw instanceof Object[] pairs ? namedVersions(pairs) : List.of();
    Object value =
        raw instanceof long[]
            ? Arrays.stream(numbers).boxed().toList()
            : raw instanceof Object[] ? namedVersions : raw;
    property =
        new Property(
            (String) parts[0],
            (String) parts[1],
            (String) parts[2],
            Property.Status.valueOf((String) parts[3]),
            value,
            (String) parts[5]);
  }

  private static List<NamedVersion> namedVersions(Object[] pairs) {
    List<NamedVersion> versions = new ArrayList<>();
    for (int i = 0; i < pairs.length; i += 2) {
      versions.add(NamedVersion.of((String) pairs[i], (int) (long) pairs[i + 1]));
    }
    return List.copyOf(versions);
  }

  public Property property() {
    return property;
  }

  public boolean asBoolean() {
    return number != 0;
  }

  public int asInt() {
    return (int) number;
  }

  public long asLong() {
    return number;
  }

  public String asString() {
    return string;
  }

  public int[] asInts() {
    int[] ints = new int[numbers.length];
    for (int i = 0; i < ints.length; i++) {
      ints[i] = (int) numbers[i];
    }
    return ints;
  }

  public long[] asLongs() {
    return numbers.clone();
  }

  public List<NamedVersion> asNamedVersions() {
    return namedVersions;
  }

  public UUID asUuid() {
    // A race only parses the text twice.
    UUID parsed = uuid;
    if (parsed == null) {
      parsed = string.isEmpty() ? new UUID(0, 0) : UUID.fromString(string);
      uuid = parsed;
    }
    return parsed;
  }
}
