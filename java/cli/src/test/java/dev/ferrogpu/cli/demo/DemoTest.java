package dev.ferrogpu.cli.demo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.cli.Main;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path folder;

  private ChildJvm demo(String... args) {
    return ChildJvm.of(Main.class)
        .flags("-XX:TieredStopAtLevel=1")
        .directory(folder)
        .args("demo")
        .args(args);
  }

  private BufferedImage written(String name) throws IOException {
    return ImageIO.read(folder.resolve(name).toFile());
  }

  @GpuTest(images = true)
  void withoutArgumentsItDrawsItsOwnInput(DeviceInfo device) throws IOException {
    String out = demo().env("FERROGPU_DEVICE", device.id()).run().assertSuccess().out();
    assertTrue(out.contains(device.name()) && out.contains("matches the CPU"), out);
    assertTrue(out.matches("(?s).*Launch +[0-9.]+ ms.*"), out);
    assertEquals(device.backend() == Backend.CUDA, out.contains("texture<>"), out);
    BufferedImage picture = written("build/demo.png");
    assertEquals("906 x 800", picture.getWidth() + " x " + picture.getHeight());
  }

  @GpuTest(images = true)
  void thePictureTurnsAnticlockwiseAndHiddenColourStaysHidden(DeviceInfo device)
      throws IOException {
    String row = "ff0000ff".repeat(40) + "00ff0000".repeat(20) + "0000ffff".repeat(40);
    Files.write(folder.resolve("in.png"), new PngFile(100, 20, 8, 6).rows(20, row));
    demo("in.png", "new/out.png").env("FERROGPU_DEVICE", device.id()).run().assertSuccess();

    BufferedImage picture = written("new/out.png");
    assertEquals("73 x 51", picture.getWidth() + " x " + picture.getHeight());
    assertEquals(0xffff0000, picture.getRGB(15, 37), "red at the lower left");
    assertEquals(0xff0000ff, picture.getRGB(57, 13), "blue at the upper right");
    assertEquals(0, picture.getRGB(36, 25), "nothing in the middle");
    assertEquals(0, picture.getRGB(0, 0), "nothing in the corner");
    for (int argb : picture.getRGB(0, 0, 73, 51, null, 0, 73)) {
      assertEquals(0, argb & 0xff00, "the transparent green shows");
    }
  }

  @GpuTest(images = true)
  void onePixelUnderAnAccentedNameWillDo(DeviceInfo device) throws IOException {
    Files.write(folder.resolve("in.png"), new PngFile(1, 1, 16, 0).rows(1, "4040"));
    // This JVM's locale may have no such names, so a shell spells them.
    String script =
        "n=$(printf 'caf\\303\\251 \\346\\227\\245'); mv in.png \"$n.png\";"
            + " \"$@\" \"$n.png\" \"$n/$n.png\" && mv \"$n/$n.png\" out.png; rm -r \"$n\"*";
    demo()
        .under("sh", "-c", script, "sh")
        .env("LC_ALL", "C.UTF-8")
        .env("FERROGPU_DEVICE", device.id())
        .run()
        .assertSuccess();
    assertEquals(0x404040, written("out.png").getRGB(0, 0) & 0xffffff);
  }

  @Test
  void aMissingFileGetsOneLine() {
    assertFails(demo("absent.png"), "can't read absent.png: no such file");
    assertFalse(Files.exists(folder.resolve("build")));
  }

  @Test
  void theInputIsNeverReplaced() throws IOException {
    byte[] png = new PngFile(1, 1, 8, 0).rows(1, "40");
    Path file = Files.write(folder.resolve("in.png"), png);
    assertFails(
        demo("in.png", "./in.png"), "the result would replace in.png; name another file for it");
    assertArrayEquals(png, Files.readAllBytes(file));
  }

  @Test
  void aPictureBeyondTheHeapGetsOneLine() throws IOException {
    Files.write(folder.resolve("in.png"), new PngFile(16384, 16384, 8, 6).rows(1, "00"));
    assertFails(
        demo("in.png").flags("-Xmx64m"),
        "the picture is too large for Java's heap; raise it with -Xmx");
  }

  @Test
  void theCheckNoticesOneWrongSample() {
    Picture input = new Picture(8, 8);
    Warp warp = Warp.of(input, 30, 0.75);
    Picture result = new Picture(warp.width(), warp.height());
    assertEquals(0, warp.worstDifference(input, result));
    result.set(warp.width() - 1, warp.height() - 1, 0, 0, 0, 0.2);
    assertEquals(0.2, warp.worstDifference(input, result), 1e-4);
  }

  private static void assertFails(ChildJvm demo, String line) {
    assertEquals(new Child.Result(1, "", "ferrogpu-cli demo: " + line + "\n"), demo.run());
  }
}
