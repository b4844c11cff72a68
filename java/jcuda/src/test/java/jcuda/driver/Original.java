package jcuda.driver;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URL;
import java.nio.file.Path;

/** JCuda 12.6's own jars, which the build fetches where it can. */
final class Original {
  static final String CLASSES = "jcuda-12.6.0.jar";
  static final String NATIVES = "natives";

  private Original() {}

  /** Returns an entry for a class path, or skips the test. */
  static Path jar(String name) {
    URL url = Original.class.getResource("/original/" + name);
    assumeTrue(url != null, name + " could not be fetched");
    return pathOf(url);
  }

  static Path pathOf(URL url) {
    return Path.of(java.net.URI.create(url.toString()));
  }
}
