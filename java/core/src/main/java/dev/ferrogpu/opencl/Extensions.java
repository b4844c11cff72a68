package dev.ferrogpu.opencl;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Splits a driver's list of extensions. */
final class Extensions {
  private Extensions() {}

  static Set<String> in(String list) {
    return Arrays.stream(list.split("\\s+"))
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toSet());
  }
}
