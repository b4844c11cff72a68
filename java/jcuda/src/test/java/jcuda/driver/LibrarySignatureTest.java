package jcuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import jcuda.jcublas.JCublas2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JCublas and its kin beside JCuda's own jars. */
class LibrarySignatureTest {
  private static Path jar(String library) {
    return Original.jar(library + "-12.6.0.jar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcublas", "jcufft", "jcurand", "jcusparse", "jcusolver", "jcudnn"})
  @SuppressWarnings("BanClassLoader")
  void hasEveryMemberButThoseForSeveralGpus(String library)
      throws IOException, ReflectiveOperationException {
    URL[] urls = {
      jar(library).toUri().toURL(), jar("jcuda").toUri().toURL(), jar("jcusparse").toUri().toURL()
    };
    Set<String> lacking = new TreeSet<>();
    int compared = 0;
    try (JarFile file = new JarFile(jar(library).toFile());
        URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
      for (String entry : file.stream().map(JarEntry::getName).toList()) {
        if (entry.matches("[\\w/]+\\.class") && !entry.contains("Mg")) {
          String name = entry.replace(".class", "").replace('/', '.');
          Set<String> theirs = SignatureTest.members(Class.forName(name, false, loader));
          compared += theirs.size();
          theirs.removeAll(SignatureTest.members(Class.forName(name)));
          lacking.addAll(theirs);
        }
      }
    }
    assertTrue(compared > 50, compared + " members");
    assertEquals(Set.of(), lacking);
  }

  @Test
  void jcudasOwnJarInFrontOfOursSaysWhatToExclude() {
    String classPath = jar("jcublas") + File.pathSeparator + System.getProperty("java.class.path");
    String out =
        ChildJvm.of(LibrarySignatureTest.class).classPath(classPath).run().assertSuccess().out();
    assertTrue(out.contains("Exclude org.jcuda:jcublas."), out);
  }

  public static void main(String[] args) {
    try {
      JCublas2.setExceptionsEnabled(true);
    } catch (UnsatisfiedLinkError e) {
      System.out.println(e);
    }
  }
}
