package jcuda.driver;

import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import java.util.function.LongToIntFunction;
import jcuda.NativePointerObject;
import jcuda.PointerAccess;

/** What the hand-written calls do with handles. */
final class Handles {
  private Handles() {}

  /** Returns the value of a handle that must not be null. */
  static long of(NativePointerObject handle, String name) {
    return PointerAccess.value(Checks.present(handle, name));
  }

  /**
   * Makes {@code call} with the address of a slot, and stores what it left there in {@code handle}.
   */
  static int receive(Frame frame, NativePointerObject handle, String name, LongToIntFunction call) {
    Checks.present(handle, name);
    long slot = frame.allocate(8);
    int code = call.applyAsInt(slot);
    PointerAccess.set(handle, frame.getLong(slot));
    return code;
  }
}
