package dev.ferrogpu.internal;

import java.lang.StackWalker.StackFrame;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds the line of the user's source from which a call came, so that a profile can name it. */
public final class Places {
  private static final AtomicInteger PROFILES = new AtomicInteger();

  /** Only programs that profile pay for setting these up. */
  private static final class Lazy {
    static final StackWalker WALKER =
        StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), 8);

    static final Set<String> PACKAGES =
        Set.of(
            "dev.ferrogpu",
            "dev.ferrogpu.array",
            "dev.ferrogpu.cuda",
            "dev.ferrogpu.hip",
            "dev.ferrogpu.internal",
            "dev.ferrogpu.opencl");

    static final ClassValue<Boolean> IS_LIBRARY =
        new ClassValue<>() {
          @Override
          protected Boolean computeValue(Class<?> type) {
            return isLibrary(type);
          }
        };

    private Lazy() {}
  }

  private Places() {}

  /** Makes {@link #note} take effect until the matching {@link #endProfile}. */
  public static void beginProfile() {
    PROFILES.incrementAndGet();
  }

  public static void endProfile() {
    PROFILES.decrementAndGet();
  }

  /**
   * While a profile runs, makes the user's line the place of the native call that follows. Nothing
   * may park in between, since a virtual thread could then move to another carrier.
   */
  public static void note() {
    if (PROFILES.get() != 0) {
      ProfileNatives.notePlace(find());
    }
  }

  /** The innermost line of the user's, as in {@code File.java:12}; empty if there is none. */
  static String find() {
    return Lazy.WALKER.walk(
        frames ->
            frames
                .filter(frame -> !Lazy.IS_LIBRARY.get(frame.getDeclaringClass()))
                .findFirst()
                .map(Places::describe)
                .orElse(""));
  }

  /** A class that was compiled without debugging information has neither a file nor lines. */
  private static String describe(StackFrame frame) {
    String file = frame.getFileName();
    int line = frame.getLineNumber();
    return file != null && line > 0
        ? file + ":" + line
        : frame.getClassName() + "." + frame.getMethodName();
  }

  private static boolean isLibrary(Class<?> type) {
    String name = type.getPackageName();
    // The tests share our packages, but come from another jar or folder.
    boolean isOurs =
        Lazy.PACKAGES.contains(name)
            && type.getProtectionDomain().equals(Places.class.getProtectionDomain());
    return isOurs
        || type.getClassLoader() == null
        || (name + ".").startsWith("kotlin.")
        || name.equals("dev.ferrogpu.jupyter")
        || name.equals("dev.ferrogpu.kotlin");
  }
}
