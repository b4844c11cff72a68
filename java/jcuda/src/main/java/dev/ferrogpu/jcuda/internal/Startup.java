package dev.ferrogpu.jcuda.internal;

import dev.ferrogpu.internal.NativeLibrary;
import java.net.URL;
import java.util.Optional;

/**
 * What must hold before the first call. It throws errors, which class initializers pass on whole.
 */
public final class Startup {
  private Startup() {}

  /** Fails if the original JCuda is present too, or if the native library can't be loaded. */
  public static void check() {
    // With both present, the order of the jars would decide which library each class comes from.
    URL original = Startup.class.getClassLoader().getResource("jcuda/LibUtilsCuda.class");
    if (original != null) {
      throw new LinkageError(
          "ferrogpu-jcuda replaces JCuda, but both are on the class path (found "
              + original
              + "). Exclude org.jcuda:jcuda. Gradle: configurations.all { exclude group:"
              + " 'org.jcuda' }. Maven, in the dependency that brings it: <exclusion><groupId>"
              + "org.jcuda</groupId><artifactId>*</artifactId></exclusion>");
    }
    Optional<String> problem = NativeLibrary.problem();
    if (problem.isPresent()) {
      throw new UnsatisfiedLinkError(problem.get());
    }
  }
}
