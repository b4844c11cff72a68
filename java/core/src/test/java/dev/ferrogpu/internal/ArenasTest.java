package dev.ferrogpu.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

class ArenasTest {
  /** A copy of the class that asks for another name meets what it would on such a JDK. */
  @GpuTest
  void copiesWorkOnAJdkThatRenamedItsPrivateMethods(DeviceInfo device, @TempDir Path patch)
      throws IOException {
    List<Path> homes = TestFiles.otherJdks();
    assumeFalse(homes.isEmpty(), "needs JDK 21 or newer; list some in FERROGPU_TEST_JDKS");
    Path folder = Files.createDirectories(patch.resolve("dev/ferrogpu/internal"));
    try (InputStream in = Arenas.class.getResourceAsStream("Arenas.class")) {
      String original = new String(in.readAllBytes(), ISO_8859_1);
      Files.writeString(
          folder.resolve("Arenas.class"), original.replace("acquire0", "acquire9"), ISO_8859_1);
    }
    ChildJvm.of(ArenasTest.class)
        .javaHome(homes.get(homes.size() - 1))
        .flags("--enable-preview")
        .classPath(patch + File.pathSeparator + System.getProperty("java.class.path"))
        .args(device.id())
        .run()
        .assertSuccess();
  }

  public static void main(String[] args) throws Exception {
    assertFalse(Arenas.canHold());
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    AutoCloseable arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null);
    Object segment = arenas.getMethod("allocate", long.class).invoke(arena, 8);
    Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
    ByteBuffer buffer = (ByteBuffer) segments.getMethod("asByteBuffer").invoke(segment);
    buffer.order(ByteOrder.nativeOrder()).putInt(4, 7);
    try (Gpu gpu = Gpu.open(args[0])) {
      IntMemory memory = gpu.ints(2);
      memory.upload(buffer);
      assertEquals(7, memory.download()[1]);
      memory.fill(9);
      assertEquals(9, memory.downloadAsync(buffer).join().getInt(0));
      arena.close();
      assertThrows(IllegalStateException.class, () -> memory.upload(buffer));
      assertThrows(IllegalStateException.class, () -> memory.download(buffer));
    }
  }
}
