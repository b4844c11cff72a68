package jcuda.driver;

import dev.ferrogpu.jcuda.internal.Frame;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongToIntFunction;
import jcuda.NativePointerObject;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the options of a link or library for as long as it lives, since the driver writes logs and
 * times to them in later calls.
 */
final class JitScopes {
  interface Creation {
    int call(Frame frame, JitArrays options, long slot);
  }

  private static final Map<Long, Frame> OPEN = new ConcurrentHashMap<>();

  private JitScopes() {}

  static int open(
      NativePointerObject owner, String name, @Nullable JITOptions options, Creation creation) {
    Frame frame = Frame.lasting();
    @Nullable Frame unused = frame;
    try {
      JitArrays arrays = JitArrays.of(frame, options);
      int code = Handles.receive(frame, owner, name, slot -> creation.call(frame, arrays, slot));
      frame.deliver();
      if (code == CUresult.CUDA_SUCCESS && arrays.count() > 0) {
        // An entry with this value is left from an owner that ended with its context.
        unused = OPEN.put(PointerAccess.value(owner), frame);
      }
      return code;
    } finally {
      if (unused != null) {
        unused.close();
      }
    }
  }

  /** Carries the results so far back to the owner's {@link JITOptions}. */
  static void deliver(long owner) {
    Frame frame = OPEN.get(owner);
    if (frame != null) {
      frame.deliver();
    }
  }

  static int close(long owner, LongToIntFunction destruction) {
    // Removed first: once the owner is gone, another thread may get the same value.
    Frame frame = OPEN.remove(owner);
    int code = destruction.applyAsInt(owner);
    if (frame != null && code == CUresult.CUDA_SUCCESS) {
      frame.close();
    } else if (frame != null) {
      OPEN.put(owner, frame);
    }
    return code;
  }
}
