package dev.ferrogpu.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.GpuException;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Where the library is loaded from, and what the user is told when it can't be. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc/self/maps")
class NativeLibraryTest {
  /** Prints the file that the library was mapped from, or the problem. */
  static final class Probe {
    public static void main(String[] args) throws IOException {
      if (args.length > 0) {
        Thread.currentThread().interrupt();
      }
      try {
        NativeLibrary.load();
      } catch (GpuException e) {
        System.out.println(e.getMessage());
        return;
      }
      assert Thread.interrupted() == (args.length > 0);
      Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains("libferrogpu"))
          .limit(1)
          .forEach(line -> System.out.println("loaded " + line.substring(line.indexOf('/'))));
    }
  }

  @TempDir Path root;
  private Path tmp;
  private Path home;
  private Path work;

  @BeforeEach
  void makeFolders() throws IOException {
    tmp = folder("tmp", "rwx------");
    home = folder("home", "rwxr-xr-x");
    work = folder("work", "rwx------");
  }

  private Path folder(String name, String mode) throws IOException {
    Path folder = Files.createDirectories(root.toRealPath().resolve(name));
    return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(mode));
  }

  private ChildJvm probe() {
    return ChildJvm.of(Probe.class)
        .flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        .property("java.io.tmpdir", tmp)
        .property("user.home", home)
        .withoutEnv("XDG_RUNTIME_DIR")
        .directory(work);
  }

  private void assertLoadsIn(Path folder, Child.Result result) throws IOException {
    assertTrue(result.assertSuccess().out().startsWith("loaded " + folder + "/"), result::toString);
    try (Stream<Path> files = Files.walk(root)) {
      assertEquals(
          List.of(), files.filter(f -> f.getFileName().toString().contains("ferrogpu")).toList());
    }
  }

  private static void assertSays(ChildJvm probe, String... texts) {
    String out = probe.run().assertSuccess().out();
    assertFalse(out.startsWith("loaded"), out);
    Stream.of(texts).forEach(text -> assertTrue(out.contains(text), out));
  }

  private static byte[] library() throws IOException {
    String name = "/META-INF/ferrogpu/" + Platform.name() + "/libferrogpu.so";
    try (InputStream bytes = NativeLibrary.class.getResourceAsStream(name)) {
      return bytes.readAllBytes();
    }
  }

  /** Mounts fresh file systems that only the child sees. */
  private static ChildJvm withMounts(ChildJvm probe, String options, Path... folders) {
    StringBuilder script = new StringBuilder();
    for (Path folder : folders) {
      script.append("mount -t tmpfs -o %s,mode=700 none '%s' && ".formatted(options, folder));
    }
    String unshare = "unshare --map-root-user --mount sh -c";
    ProcessBuilder trial = new ProcessBuilder("sh", "-c", unshare + " \"$0\"", script + "true");
    Child.Result allowed = Child.run(trial, Duration.ofSeconds(30));
    assumeTrue(allowed.exitCode() == 0, "no mount namespace: " + allowed.err().strip());
    return probe.under(unshare.split(" ")).under(script + "cd \"$PWD\" && exec \"$@\"", "sh");
  }

  @Test
  void sixteenJvmsStartTogetherAndLeaveNothing() throws IOException {
    List<Child> children = Stream.generate(() -> probe().start()).limit(16).toList();
    try {
      for (Child.Result result : children.stream().map(Child::await).toList()) {
        assertLoadsIn(tmp, result);
      }
    } finally {
      children.forEach(Child::close);
    }
  }

  @Test
  void loadsOnAnInterruptedThread() throws IOException {
    assertLoadsIn(tmp, probe().args("interrupted").run());
  }

  @Test
  void loadsFromAFolderWithSpacesOrARelativeName() throws IOException {
    Path spaced = folder("work/my files", "rwx------");
    assertLoadsIn(spaced, probe().property("java.io.tmpdir", "my files").run());
  }

  @Test
  void passesOverANoexecFolder() throws IOException {
    assertLoadsIn(home, withMounts(probe(), "noexec", tmp).run());
  }

  @Test
  void passesOverAReadOnlyFolder() throws IOException {
    assertLoadsIn(home, withMounts(probe(), "ro", tmp).run());
  }

  @Test
  void passesOverAFullFolder() throws IOException {
    assertLoadsIn(home, withMounts(probe(), "size=64k", tmp).run());
  }

  @Test
  void oneErrorListsEveryTry() {
    Path missing = root.resolve("missing");
    assertSays(
        withMounts(probe().property("ferrogpu.tmpdir", missing), "noexec", tmp, home, work),
        missing + ": ",
        tmp + ": ",
        home + ": ",
        work + ": ",
        "-Dferrogpu.library");
  }

  @Test
  void avoidsAFolderWhereOthersCouldSwapTheFile() throws IOException {
    folder("tmp", "rwxrwxrwx");
    assertLoadsIn(home, probe().run());
    Path below = folder("tmp/mine", "rwx------");
    Path link = Files.createSymbolicLink(work.resolve("link"), below);
    assertLoadsIn(home, probe().property("java.io.tmpdir", link).run());
  }

  @Test
  void avoidsAnotherUsersFolder() throws IOException {
    assumeTrue(Files.getAttribute(tmp, "unix:uid").equals(0), "only root can give a folder away");
    Files.setAttribute(tmp, "unix:uid", 4321);
    assertLoadsIn(home, probe().run());
  }

  @Test
  void acceptsASharedFolderThatIsSticky() throws IOException {
    Files.setAttribute(tmp, "unix:mode", Integer.parseInt("1777", 8));
    assertLoadsIn(tmp, probe().run());
  }

  @Test
  void theCleanUpForWindowsDeletesOnlyOldCopiesOfTheLibrary() throws IOException {
    for (String name : List.of("ferrogpu-1", "ferrogpu-2", "ferrogpu-3", "ferrogpu-mine")) {
      Path folder = folder("tmp/" + name, "rwx------");
      Files.createFile(folder.resolve(name.endsWith("3") ? "notes.txt" : "libferrogpu.so"));
      assertTrue(name.endsWith("2") || folder.toFile().setLastModified(1000));
    }
    PrivateFolder.deleteLeftovers(tmp);
    assertEquals(
        List.of("ferrogpu-2", "ferrogpu-3", "ferrogpu-mine"),
        Stream.of(tmp.toFile().list()).sorted().toList());
  }

  @Test
  void aNamedFolderComesFirst() throws IOException {
    assertLoadsIn(work, probe().property("ferrogpu.tmpdir", work).run());
  }

  @Test
  void aNamedLibraryIsLoadedWhereItLies() throws IOException {
    Path file = Files.write(work.resolve("libferrogpu.so"), library());
    assertEquals(
        "loaded " + file,
        probe().property("ferrogpu.library", file).run().assertSuccess().out().strip());
  }

  @Test
  void aNamedLibraryThatIsMissingHasNoFallback() {
    assertSays(probe().property("ferrogpu.library", "nowhere.so"), "ferrogpu.library=nowhere.so");
  }

  @Test
  void refusesALibraryOfAnotherVersion() {
    Path file = TestFiles.driverDouble("stale");
    assertSays(probe().property("ferrogpu.library", file), Bindings.VERSION, "0.0.1");
  }

  @Test
  void refusesSomeOtherLibrary() {
    Path foreign = Path.of(System.getProperty("java.home"), "lib", "libmanagement.so");
    assertSays(probe().property("ferrogpu.library", foreign), "not a ferrogpu library");
  }

  @Test
  void namesAPlatformThatHasNoLibrary() {
    assertSays(probe().property("os.arch", "riscv64"), "no native library for linux-riscv64");
  }
}
