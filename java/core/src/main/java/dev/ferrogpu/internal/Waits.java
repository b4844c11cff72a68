package dev.ferrogpu.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets a virtual thread wait in Java, since one that waits in native code keeps its carrier.
 *
 * <p>A native call on a virtual thread throws {@link Suspended} where it would sleep. The generated
 * method parks the thread until the call can go on, and repeats it. Native code remembers the steps
 * that the call has finished.
 */
final class Waits {
  /** Thrown by native code, and never seen by users. */
  static final class Suspended extends RuntimeException {
    private static final long serialVersionUID = 1;

    Suspended() {
      super(null, null, false, false);
    }
  }

  private Waits() {}

  /** The token for a call that queues work or waits for it: zero unless the thread is virtual. */
  static long begin() {
    Recordings.refuse();
    return VirtualThreads.isCurrent() ? Dispatcher.newToken() : 0;
  }

  /** Parks until the suspended call should be repeated, and gives the token for that. */
  static long park(long token) {
    Thread thread = Thread.currentThread();
    long id = token & ~(Wire.RESUMED | Wire.MUST_SLEEP);
    Dispatcher.register(id, () -> LockSupport.unpark(thread));
    try {
      long nanos;
      while (!thread.isInterrupted() && (nanos = WaitNatives.nanosToPark(id)) > 0) {
        LockSupport.parkNanos(nanos);
      }
    } finally {
      Dispatcher.unregister(id);
    }
    // An interrupted thread can't park. The native wait reports that, unless the work ends soon.
    return id | Wire.RESUMED | (thread.isInterrupted() ? Wire.MUST_SLEEP : 0);
  }

  static void end(long token) {
    if ((token & Wire.RESUMED) != 0) {
      WaitNatives.forget(token);
    }
  }

  /** Java 17 has no virtual threads, and no method to ask about them. */
  private static final class VirtualThreads {
    private static final boolean EXIST = Runtime.version().feature() >= 21;

    private VirtualThreads() {}

    static boolean isCurrent() {
      try {
        return EXIST && (boolean) Method.IS_VIRTUAL.invokeExact(Thread.currentThread());
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new LinkageError("Thread.isVirtual throws nothing", e);
      }
    }
  }

  private static final class Method {
    static final MethodHandle IS_VIRTUAL;

    static {
      try {
        MethodType type = MethodType.methodType(boolean.class);
        IS_VIRTUAL = MethodHandles.publicLookup().findVirtual(Thread.class, "isVirtual", type);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Java 21 has Thread.isVirtual", e);
      }
    }

    private Method() {}
  }
}
