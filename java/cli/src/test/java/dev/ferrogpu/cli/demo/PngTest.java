package dev.ferrogpu.cli.demo;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PngTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "1-bit grey,             1, 0, '',           '',           80,               ffffffff",
    "2-bit grey,             2, 0, '',           '',           40,               ff555555",
    "4-bit grey,             4, 0, '',           '',           30,               ff333333",
    "8-bit grey,             8, 0, '',           '',           40,               ff404040",
    "16-bit grey,           16, 0, '',           '',           4040,             ff404040",
    "keyed grey,             8, 0, '',           0040,         40,               00000000",
    "grey beside its key,    8, 0, '',           0041,         40,               ff404040",
    "keyed 2-bit grey,       2, 0, '',           0001,         40,               00000000",
    "2-bit grey beside key,  2, 0, '',           0002,         40,               ff555555",
    "grey and alpha,         8, 4, '',           '',           4080,             80404040",
    "16-bit grey and alpha, 16, 4, '',           '',           40408080,         80404040",
    "colour,                 8, 2, '',           '',           102030,           ff102030",
    "16-bit colour,         16, 2, '',           '',           101020203030,     ff102030",
    "keyed colour,           8, 2, '',           001000200030, 102030,           00000000",
    "colour and alpha,       8, 6, '',           '',           10203003,         03102030",
    "16-bit with alpha,     16, 6, '',           '',           1010202030308080, 80102030",
    "1-bit palette,          1, 3, 000000102030, '',           80,               ff102030",
    "palette with alpha,     8, 3, 000000102030, ff80,         01,               80102030",
  })
  void everyKindOfPngKeepsItsColour(
      String name, int depth, int type, String palette, String key, String row, String argb)
      throws IOException {
    byte[] png =
        new PngFile(1, 1, depth, type).chunk("PLTE", palette).chunk("tRNS", key).rows(1, row);
    Path out = folder.resolve("out.png");
    Png.write(Png.read(Files.write(folder.resolve("in.png"), png)), out);
    assertEquals(argb, "%08x".formatted(ImageIO.read(out.toFile()).getRGB(0, 0)), name);
  }

  @Test
  void whatCannotBeReadIsNamedWithTheReason() throws IOException {
    byte[] good = new PngFile(8, 8, 8, 0).rows(8, "0123456789abcdef");
    assertUnreadable(folder.resolve("absent.png"), "no such file");
    assertUnreadable(folder, "not a PNG file");
    assertUnreadable(Files.write(folder.resolve("empty.png"), new byte[0]), "not a PNG file");
    assertUnreadable(Files.writeString(folder.resolve("a.png"), "not a picture"), "not a PNG file");
    assertUnreadable(
        Files.write(folder.resolve("b.png"), Arrays.copyOf(good, 50)), "it is cut short");
    assertUnreadable(
        Files.write(folder.resolve("huge.png"), new PngFile(100_000, 90_000, 8, 0).rows(1, "00")),
        "it is 100000 x 90000, and the limit is 16384 a side");
  }

  @Test
  void aDamagedFileIsReadOrRefusedInOneLine() throws IOException {
    byte[] good =
        new PngFile(4, 4, 2, 3).chunk("PLTE", "102030405060").chunk("tRNS", "80").rows(4, "14");
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 500; i++) {
      byte[] damaged = good.clone();
      damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
      Path file = Files.write(folder.resolve("damaged.png"), damaged);
      try {
        assertTrue(Png.read(file).width > 0);
      } catch (IOException e) {
        assertTrue(e.getMessage().matches("can't read .*damaged.png: .+"), e.getMessage());
        assertFalse(e.getMessage().endsWith("null"), e.getMessage());
        refused++;
      }
    }
    assertTrue(refused > 100, refused + " were refused");
  }

  @Test
  void whatCannotBeWrittenIsNamedWithTheReason() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    Path below = file.resolve("out.png");
    assertEquals(
        "can't write " + below + ": " + file + " is not a folder",
        assertThrows(IOException.class, () -> Png.write(new Picture(1, 1), below)).getMessage());
    assertEquals(
        "can't write " + folder + ": Is a directory",
        assertThrows(IOException.class, () -> Png.write(new Picture(1, 1), folder)).getMessage());
  }

  private static void assertUnreadable(Path file, String reason) {
    assertEquals(
        "can't read " + file + ": " + reason,
        assertThrows(IOException.class, () -> Png.read(file)).getMessage());
  }
}
