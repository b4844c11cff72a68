package jcuda.driver;

import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_GLOBAL_SYMBOL_ADDRESSES;
import static jcuda.driver.CUjit_option.CU_JIT_GLOBAL_SYMBOL_NAMES;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_REFERENCED_KERNEL_NAMES;
import static jcuda.driver.CUjit_option.CU_JIT_REFERENCED_VARIABLE_NAMES;
import static jcuda.driver.CUjit_option.CU_JIT_WALL_TIME;

import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@link JITOptions} as the driver's arrays of keys and values. The frame delivers the results. */
record JitArrays(int count, long keys, long values) {
  private static final Set<Integer> LISTS =
      Set.of(
          CU_JIT_GLOBAL_SYMBOL_NAMES,
          CU_JIT_GLOBAL_SYMBOL_ADDRESSES,
          CU_JIT_REFERENCED_KERNEL_NAMES,
          CU_JIT_REFERENCED_VARIABLE_NAMES);

  static JitArrays of(Frame frame, @Nullable JITOptions options) {
    if (options == null || options.values.isEmpty()) {
      return new JitArrays(0, 0, 0);
    }
    checkLog(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
    checkLog(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    int count = options.values.size();
    JitArrays arrays = new JitArrays(count, frame.allocate(4L * count), frame.allocate(8L * count));
    int index = 0;
    for (Map.Entry<Integer, @Nullable Object> option : options.values.entrySet()) {
      frame.putInt(arrays.keys + 4L * index, option.getKey());
      write(frame, arrays.values + 8L * index, options, option.getKey());
      index++;
    }
    return arrays;
  }

  private static void checkLog(JITOptions options, int bufferKey, int sizeKey) {
    byte[] log = options.getBytes(bufferKey);
    if (log != null) {
      Checks.holds(log, options.getInt(sizeKey), CUjit_option.stringFor(bufferKey));
    }
  }

  private static void write(Frame frame, long slot, JITOptions options, int key) {
    if (LISTS.contains(key)) {
      throw new IllegalArgumentException(
          CUjit_option.stringFor(key) + " takes a list of pointers; use cuModuleLoadDataEx");
    }
    if (key == CU_JIT_INFO_LOG_BUFFER || key == CU_JIT_ERROR_LOG_BUFFER) {
      byte[] log = options.getBytes(key);
      if (log != null) {
        long address = frame.allocate(log.length);
        frame.putLong(slot, address);
        frame.onDelivery(() -> frame.getBytes(address, log, log.length));
      }
    } else if (key == CU_JIT_WALL_TIME) {
      frame.onDelivery(() -> options.putFloat(key, frame.getFloat(slot)));
    } else {
      frame.putInt(slot, options.getInt(key));
      frame.onDelivery(() -> options.putInt(key, frame.getInt(slot)));
    }
  }
}
