package dev.ferrogpu.kernels;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Source;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class SourceTest {
  private static final Source PLAIN = Source.cuda("text");

  private static List<Source> variants() {
    return List.of(
        PLAIN,
        Source.openCl("text"),
        Source.cuda("other"),
        PLAIN.named("a"),
        PLAIN.withOptions("a"),
        PLAIN.define("a"),
        PLAIN.define("a", 2),
        PLAIN.include(Path.of("a")),
        PLAIN.header("a", ""),
        PLAIN.instantiate("a"));
  }

  @Test
  void sourcesAreEqualWhenTextAndSettingsAre() {
    assertEquals(variants().size(), Set.copyOf(variants()).size());
    assertEquals(Set.copyOf(variants()), Set.copyOf(variants()));
    assertEquals(PLAIN.define("N", 2), PLAIN.define("N", 1).define("N", "2"));
    assertNotEquals(PLAIN.withOptions("a", "b"), PLAIN.withOptions("b", "a"));
  }

  @Test
  void aSourceSurvivesSerialization() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(variants());
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      assertEquals(variants(), in.readObject());
    }
  }

  @Test
  void settingsThatWouldSpillIntoTheTextAreRefused() {
    List<Executable> calls =
        List.of(
            () -> PLAIN.define("A B"),
            () -> PLAIN.define("A", "1\n#define B"),
            () -> PLAIN.define("A", "1 \\"),
            () -> PLAIN.withOptions("-a\0"),
            () -> PLAIN.instantiate("k<1>\n"));
    calls.forEach(call -> assertThrows(IllegalArgumentException.class, call));
    assertThrows(IllegalStateException.class, () -> Source.portable("").instantiate("k<1>"));
  }

  @Test
  void aFileThatCannotBeUsedIsNamed(@TempDir Path folder) throws IOException {
    Path absent = folder.resolve("absent.cu");
    assertEquals(
        "can't read " + absent + ": no such file",
        assertThrows(UncheckedIOException.class, () -> Source.cuda(absent)).getMessage());
    assertThrows(UncheckedIOException.class, () -> Source.cuda(folder));
    Path large = Files.write(folder.resolve("large.cu"), new byte[Source.MAX_BYTES + 1]);
    Exception refusal = assertThrows(IllegalArgumentException.class, () -> Source.cuda(large));
    assertTrue(refusal.getMessage().contains("limit of 16 MiB"));
  }
}
