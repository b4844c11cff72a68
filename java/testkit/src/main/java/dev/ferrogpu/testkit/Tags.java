package dev.ferrogpu.testkit;

/**
 * Values for {@code @Tag}, which say how to run a test. The build looks for the first two in the
 * class's own file, so they hold for the whole class, and are not inherited.
 */
public final class Tags {
  /** Runs without {@code -Xcheck:jni}, which copies a whole array at each critical section. */
  public static final String UNCHECKED_JNI = "unchecked-jni";

  /** Runs while no other test does, as a test that reads a device's free memory must. */
  public static final String ALONE = "runs-alone";

  /** Needs the source tree or build tools, so the GPU bundle leaves it out. */
  public static final String CHECKOUT = "checkout";

  /** Input for another test, which runs it itself; never run on its own. */
  public static final String SAMPLE = "sample";

  private Tags() {}
}
