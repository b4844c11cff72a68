package dev.ferrogpu.internal;

import java.lang.reflect.Method;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@code java.lang.foreign.Arena} behind a direct buffer open, as the JDK's own I/O does.
 *
 * <p>No public method can, so this looks for the JDK's private ones. On a JDK that has others,
 * native code must keep away from direct buffers, and NIO's own checked copies stand in.
 */
final class Arenas {
  private static final boolean EXIST = Runtime.version().feature() >= 21;
  private static final @Nullable Methods METHODS = EXIST ? find() : null;

  /** Each is a {@code jmethodID}. */
  private record Methods(long session, long acquire, long release) {}

  private Arenas() {}

  /** Whether {@link #hold} makes a direct buffer's address safe to use. */
  static boolean canHold() {
    return !EXIST || METHODS != null;
  }

  /**
   * Keeps the buffer's arena, if it has one, open until the result is run, on any thread.
   *
   * @throws IllegalStateException if it is closed
   */
  static Runnable hold(Buffer buffer) {
    Methods methods = METHODS;
    if (methods == null || !ArenaNatives.callOnSession(buffer, methods.session, methods.acquire)) {
      return () -> {};
    }
    return () -> ArenaNatives.callOnSession(buffer, methods.session, methods.release);
  }

  private static @Nullable Methods find() {
    try {
      Method session = Buffer.class.getDeclaredMethod("session");
      Method acquire = session.getReturnType().getMethod("acquire0");
      Method release = session.getReturnType().getMethod("release0");
      if (acquire.getReturnType() != void.class || release.getReturnType() != void.class) {
        return null;
      }
      return new Methods(
          ArenaNatives.methodId(session),
          ArenaNatives.methodId(acquire),
          ArenaNatives.methodId(release));
    } catch (NoSuchMethodException renamed) {
      return null;
    }
  }
}
