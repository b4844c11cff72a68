package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.BFLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Oracles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Files go to NumPy and back, and bad ones are refused. */
class ArrayFilesTest {
  private static final String ARRAYS =
      """
      import sys, numpy as np
      folder = sys.argv[1]
      arrays = {
          "größe/è": np.arange(6, dtype=">i4").reshape(2, 3), "none": np.zeros((0, 3), "f4"),
          "one": np.float32(2.5), "flags": np.array([True, False]), "z": np.array([1 - 2j], ">c8"),
          "columns": np.asfortranarray(np.arange(24, dtype="f4").reshape(2, 3, 4)),
          "long": np.arange(5_000_003, dtype="i4") // 1000}
      """;

  private static void numpy(String program, Path folder) throws IOException {
    String python = System.getenv().getOrDefault("FERROGPU_TEST_NUMPY_PYTHON", "python3");
    Oracles.require(Oracles.works(python, "-c", "import numpy"), "NumPy");
    Path script = Files.writeString(folder.resolve("script.py"), ARRAYS + program + "print('ok')");
    assertEquals("ok", Oracles.output(python, script.toString(), folder.toString()).strip());
  }

  private static void assertFails(Executable call, String... words) {
    String message = assertThrows(IOException.class, call).getMessage();
    assertTrue(Stream.of(words).allMatch(message::contains), message);
  }

  @GpuTest
  void archivesComeFromNumPyAndGoBack(Gpu gpu, @TempDir Path folder) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    numpy(
        """
        np.savez(folder + "/stored.npz", **arrays)
        np.savez_compressed(folder + "/compressed.npz", **arrays)
        np.savez(folder + "/empty.npz")
        """,
        folder);
    Map<String, GpuArray> stored = arrays.loadAll(folder.resolve("stored.npz"));
    assertEquals(
        List.of("größe/è", "none", "one", "flags", "z", "columns", "long"),
        List.copyOf(stored.keySet()));
    assertEquals(Map.of(), arrays.loadAll(folder.resolve("empty.npz")));
    assertEquals(2.5, arrays.load(folder.resolve("compressed.npz"), "one").toDouble());
    assertFails(() -> arrays.load(folder.resolve("stored.npz"), "two"), "\"two\"", "flags");
    assertFails(() -> arrays.load(folder.resolve("stored.npz")), "loadAll");

    stored.get("long").save(folder.resolve("long.npy"));
    stored.put("long", arrays.load(folder.resolve("long.npy")));
    arrays.saveCompressed(folder.resolve("a.npz"), stored);
    arrays.saveAll(folder.resolve("b.npz"), arrays.loadAll(folder.resolve("compressed.npz")));
    numpy(
        """
        for name in "ab":
            ours = np.load(f"{folder}/{name}.npz")
            assert list(ours) == list(arrays) and ours.zip.testzip() is None
            for key, values in arrays.items():
                assert ours[key].dtype.name == values.dtype.name, key
                assert np.array_equal(ours[key], values), key
        """,
        folder);
    assertTrue(Files.size(folder.resolve("a.npz")) < Files.size(folder.resolve("b.npz")) / 10);
  }

  @GpuTest
  void elementsThatAreNoNumbersAreRefusedByName(Gpu gpu, @TempDir Path folder) throws IOException {
    numpy(
        """
        kinds = dict(structured=[("shape", "f4"), ("é", "i2", 3)], objects=object, strings="U3",
                     dates="M8[D]", durations="m8[s]", bfloat16="V2")
        for number, dtype in enumerate(kinds.values()):
            np.save(f"{folder}/{number}.npy", np.zeros(2, dtype))
        np.savez(folder + "/mixed.npz", good=np.int32(7), labels=np.array(["cat"]))
        """,
        folder);
    GpuArrays arrays = GpuArrays.of(gpu);
    List<String> kinds =
        List.of("structured", "objects", "strings", "dates", "durations", "bfloat16");
    for (String kind : kinds) {
      assertFails(() -> arrays.load(folder.resolve(kinds.indexOf(kind) + ".npy")), kind);
    }
    assertFails(() -> arrays.loadAll(folder.resolve("mixed.npz")), "labels.npy", "strings");
    assertEquals(7, arrays.load(folder.resolve("mixed.npz"), "good").toLong());
  }

  @GpuTest
  void aFailedSaveLeavesTheOldFile(Gpu gpu, @TempDir Path folder) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    Path file = folder.resolve("modèle.npz");
    GpuArray weights = arrays.array(new float[] {1, 2});
    GpuArray bias = arrays.array(0.5f);
    arrays.saveAll(file, Map.of("weights", weights, "bias", bias));
    Map<String, GpuArray> model = arrays.loadAll(file);
    assertArrayEquals(new float[] {1, 2}, model.get("weights").toFloats());

    byte[] before = Files.readAllBytes(file);
    assertRefused(() -> arrays.saveAll(file, Map.of("w".repeat(70_000), weights)), "too long");
    assertRefused(() -> weights.astype(BFLOAT16).save(file), "bfloat16", "astype(FLOAT32)");
    assertFails(() -> weights.save(folder), "no regular file");
    assertArrayEquals(before, Files.readAllBytes(file));
    try (Stream<Path> left = Files.list(folder)) {
      assertEquals(List.of(file), left.toList());
    }
    arrays.saveAll(file, Map.of("bias", bias));
    assertEquals(List.of("bias"), List.copyOf(arrays.loadAll(file).keySet()));
  }

  /** No damage may give other elements, or another kind of exception. */
  @GpuTest
  void anyDamageToAnArchiveIsNoticed(Gpu gpu, @TempDir Path folder) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    Path file = folder.resolve("good.npz");
    Map<String, GpuArray> named = Map.of("x", arrays.array(new int[] {1, 2, 3}));
    arrays.saveAll(file, named);
    byte[] stored = Files.readAllBytes(file);
    arrays.saveCompressed(file, named);
    for (byte[] good : List.of(stored, Files.readAllBytes(file))) {
      for (int at = 0; at < good.length; at++) {
        Path cut = Files.write(folder.resolve("cut.npz"), Arrays.copyOf(good, at));
        assertFails(() -> arrays.loadAll(cut), "cut.npz");
        byte[] changed = good.clone();
        changed[at] ^= (byte) 0x81;
        try {
          for (GpuArray read : arrays.loadAll(Files.write(file, changed)).values()) {
            assertEquals(INT32, read.dtype());
            assertArrayEquals(new int[] {1, 2, 3}, read.toInts());
          }
        } catch (IOException e) {
          assertTrue(e.getMessage().contains("good.npz"), e.getMessage());
        }
      }
    }
  }

  /** Taking the memory that these claim would throw another exception. */
  @GpuTest
  void aLyingArchiveTakesNoMemory(Gpu gpu, @TempDir Path folder) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    Path file = folder.resolve("liar.npz");
    arrays.zeros(FLOAT32, 4).save(file);
    String npy =
        Files.readString(file, ISO_8859_1)
            .replace("4, ), }" + " ".repeat(12), "1" + "0".repeat(12) + ", ), }");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      ZipEntry entry = new ZipEntry("x.npy");
      entry.setExtra(new byte[] {'?', '?', 8, 0, 0, 0, 0, 0, 0, 0, 0, 0});
      zip.putNextEntry(entry);
      zip.write(npy.getBytes(ISO_8859_1));
    }
    byte[] honest = bytes.toByteArray();
    int record = bytes.toString(ISO_8859_1).indexOf("PK\1\2");
    assertFails(() -> arrays.loadAll(Files.write(file, honest)), "4000000000000 bytes", "only 16");

    // The extra field becomes that of zip64, which has the size or else the compressed size.
    Map.of(24, "has fewer", 20, "more bytes than the file has")
        .forEach(
            (field, problem) -> {
              ByteBuffer liar = ByteBuffer.wrap(honest.clone()).order(LITTLE_ENDIAN);
              liar.putInt(record + field, -1).putShort(record + 51, (short) 1);
              liar.putLong(record + 55, 5L << 40);
              assertFails(() -> arrays.loadAll(Files.write(file, liar.array())), problem);
            });

    int end = honest.length - 22;
    ByteBuffer crowd = ByteBuffer.allocate(honest.length + 76).order(LITTLE_ENDIAN);
    crowd.put(honest, 0, end).putInt(0x06064b50).putLong(44).putInt(0).putLong(0);
    crowd.putLong(700_000_000).putLong(700_000_000).putLong(end - record).putLong(record);
    crowd.putInt(0x07064b50).putInt(0).putLong(end).putInt(1);
    crowd.put(honest, end, 22).putInt(end + 76 + 8, -1);
    assertFails(() -> arrays.loadAll(Files.write(file, crowd.array())), "more entries");
  }
}
