package dev.ferrogpu.opencl;

import dev.ferrogpu.Property;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Brings the values of {@code clinfo --raw} and of ferrogpu into one form. */
final class ClinfoValues {
  /** The constants that clinfo prints by name, with the values of the OpenCL specification. */
  private static final Map<String, Long> CONSTANTS = new HashMap<>();

  static {
    bits("CL_DEVICE_TYPE_", "DEFAULT CPU GPU ACCELERATOR CUSTOM");
    bits(
        "CL_FP_",
        "DENORM INF_NAN ROUND_TO_NEAREST ROUND_TO_ZERO ROUND_TO_INF FMA SOFT_FLOAT"
            + " CORRECTLY_ROUNDED_DIVIDE_SQRT");
    bits("CL_EXEC_", "KERNEL NATIVE_KERNEL");
    bits("CL_QUEUE_", "OUT_OF_ORDER_EXEC_MODE_ENABLE PROFILING_ENABLE");
    bits("CL_DEVICE_QUEUE_", "SUPPORTED REPLACEABLE_DEFAULT");
    bits("CL_DEVICE_SVM_", "COARSE_GRAIN_BUFFER FINE_GRAIN_BUFFER FINE_GRAIN_SYSTEM ATOMICS");
    bits(
        "CL_DEVICE_ATOMIC_",
        "ORDER_RELAXED ORDER_ACQ_REL ORDER_SEQ_CST SCOPE_WORK_ITEM SCOPE_WORK_GROUP SCOPE_DEVICE"
            + " SCOPE_ALL_DEVICES");
    bits(
        "CL_DEVICE_AFFINITY_DOMAIN_",
        "NUMA L4_CACHE L3_CACHE L2_CACHE L1_CACHE NEXT_PARTITIONABLE");
    bits(
        "CL_COMMAND_BUFFER_CAPABILITY_",
        "KERNEL_PRINTF_KHR DEVICE_SIDE_ENQUEUE_KHR SIMULTANEOUS_USE_KHR OUT_OF_ORDER_KHR");
    bits(
        "CL_UNIFIED_SHARED_MEMORY_",
        "ACCESS_INTEL ATOMIC_ACCESS_INTEL CONCURRENT_ACCESS_INTEL CONCURRENT_ATOMIC_ACCESS_INTEL");
    series(0, "CL_", "FALSE TRUE");
    series(0, "CL_", "NONE READ_ONLY_CACHE READ_WRITE_CACHE");
    series(1, "CL_", "LOCAL GLOBAL");
    series(0x1086, "CL_DEVICE_PARTITION_", "EQUALLY BY_COUNTS BY_AFFINITY_DOMAIN");
    series(0x4052, "CL_DEVICE_PARTITION_", "BY_NAMES_INTEL");
    series(0x2055, "CL_SEMAPHORE_HANDLE_", "OPAQUE_FD_KHR");
    series(0x2060, "CL_EXTERNAL_MEMORY_HANDLE_", "OPAQUE_FD_KHR");
    series(1, "CL_SEMAPHORE_TYPE_", "BINARY_KHR");
  }

  private ClinfoValues() {}

  static boolean agree(String clinfo, Property property) {
    Object value = property.value();
    if (value instanceof String text) {
      String theirs =
          property.key().equals("CL_DEVICE_LUID_KHR")
              ? clinfo.replace("-", "")
              : clinfo.replace("PCI-E, ", "");
      return theirs.equals(text.strip());
    }
    if (value instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof NamedVersion) {
      return clinfo.equals(
          list.stream().map(entry -> raw((NamedVersion) entry)).collect(Collectors.joining(" ")));
    }
    List<Long> numbers =
        Arrays.stream(clinfo.split("[ |]+"))
            .filter(word -> !word.isEmpty())
            .map(ClinfoValues::number)
            .toList();
    if (value instanceof List<?> list) {
      return numbers.equals(list);
    }
    Long bits = numbers.stream().reduce(0L, (a, b) -> a | b);
    if (value instanceof Long config
        && property.key().matches("CL_DEVICE_(HALF|DOUBLE)_FP_CONFIG")) {
      // clinfo names this bit for single precision alone.
      return bits == (config & ~Device.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    }
    return value instanceof Boolean flag ? flag == (bits != 0) : bits.equals(value);
  }

  private static String raw(NamedVersion entry) {
    int packed = entry.major() << 22 | entry.minor() << 12 | entry.patch();
    return entry.name() + ":" + (packed == 0 ? "0" : "0x" + Integer.toHexString(packed));
  }

  /** A word that is not known gives a number that matches nothing. */
  private static long number(String word) {
    return word.matches("\\d+|0x\\p{XDigit}+")
        ? Long.decode(word)
        : CONSTANTS.getOrDefault(word, Long.MIN_VALUE);
  }

  private static void bits(String prefix, String names) {
    long bit = 1;
    for (String name : names.split(" ", -1)) {
      CONSTANTS.put(prefix + name, bit);
      bit <<= 1;
    }
  }

  private static void series(long first, String prefix, String names) {
    long next = first;
    for (String name : names.split(" ", -1)) {
      CONSTANTS.put(prefix + name, next++);
    }
  }
}
