package dev.ferrogpu.hip;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Diagnosis;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HipDevicePropTest {
  /** The number that the double puts in a field. */
  private static int hash(String field) {
    return field.hashCode() & 0x3fffffff;
  }

  @Test
  void eachFieldIsReadFromItsPlaceInAmdsStruct() throws IOException {
    Machine.bare()
        .hipDouble()
        .check(
            () -> {
              HipDeviceProp card = HipDeviceProp.all().get(3);
              List<String> fields =
                  Oracles.resource(HipDeviceProp.class, "fields.txt").lines().toList();
              assertEquals(55, fields.size());
              assertEquals(55, card.properties().size());
              for (String field : fields) {
                String[] parts = field.split(" ", 2);
                String name = parts[1];
                Object value = HipDeviceProp.class.getMethod(name).invoke(card);
                switch (parts[0]) {
                  case "int" -> assertEquals(hash(name) + 3, value, name);
                  case "size_t", "uint*" ->
                      assertEquals(((long) hash(name) << 16) + 3, value, name);
                  case "int[2]", "int[3]" ->
                      assertArrayEquals(
                          IntStream.range(0, parts[0].charAt(4) - '0')
                              .map(axis -> hash(name + "[" + axis + "]") + 3)
                              .toArray(),
                          (int[]) value,
                          name);
                  case "char[256]" ->
                      assertEquals(
                          name.equals("name") ? "Radeon hasFloatAtomicAdd" : "g".repeat(256),
                          value);
                  default -> assertEquals(new HipDeviceArch(1 << 4), value, name);
                }
              }
            });
  }

  @Test
  void eachArchFlagIsReadFromItsBit() throws IOException {
    Machine.bare()
        .hipDouble()
        .check(
            () -> {
              assertEquals(17, HipDeviceProp.all().size());
              for (HipDeviceProp card : HipDeviceProp.all()) {
                List<String> set = new ArrayList<>();
                for (Method flag : HipDeviceArch.class.getMethods()) {
                  if (flag.getName().startsWith("has") && flag.invoke(card.arch()).equals(true)) {
                    set.add("Radeon " + flag.getName());
                  }
                }
                assertEquals(List.of(card.name()), set);
                assertEquals(card.arch().hasDoubles(), card.info().supportsFp64());
              }
            });
  }

  @Test
  void cudaDevicesFollowAmdsAndAreFilledAsHipDoes() throws IOException {
    Machine.bare()
        .hipDouble()
        .cudaDouble("attribute 13 1755000; attribute 4 64")
        .check(
            () -> {
              HipDeviceProp card = HipDeviceProp.all().get(17);
              assertEquals("cuda:0", card.info().id());
              assertEquals(8L << 30, card.totalGlobalMem());
              assertEquals(1755000, card.clockInstructionRate());
              assertArrayEquals(new int[] {1024, 1024, 64}, card.maxThreadsDim());
              assertEquals(0x1ffff, card.arch().bits());
              assertEquals("", card.gcnArchName());
              assertFalse(card.has(HipField.IS_LARGE_BAR));

              assertEquals("HIP 6.3", Backend.HIP.devices().get(0).driverVersion());
              String refusal =
                  assertThrows(
                          UnsupportedOperationException.class, () -> DeviceInfo.select("hip:0"))
                      .getMessage();
              assertTrue(refusal.contains("through OpenCL"), refusal);
            });
  }

  @Test
  void aFailingRuntimeAddsNothing() throws IOException {
    Machine.bare()
        .hipDouble()
        .env("HIP_DOUBLE_ERROR", 35)
        .check(
            () -> {
              assertEquals(List.of(), HipDeviceProp.all());
              assertEquals(
                  Optional.of("hipGetDeviceCount failed with a HIP error (35)"),
                  Backend.HIP.problem());
            });
  }

  @Test
  void theRealRuntimeOfRocm5FindsNoDevice() throws IOException {
    findsNoDevice("/usr/lib/x86_64-linux-gnu/libamdhip64.so.5", "HIP 5.");
  }

  @Test
  void theRealRuntimeOfRocm6FindsNoDevice() throws IOException {
    findsNoDevice(
        System.getenv().getOrDefault("FERROGPU_TEST_HIP6", "/opt/rocm/lib/libamdhip64.so.6"),
        "HIP 6.");
  }

  private static void findsNoDevice(String library, String version) throws IOException {
    assumeFalse(Files.exists(Path.of("/dev/kfd")), "this machine has an AMD card");
    Oracles.require(Files.exists(Path.of(library)), library);
    // An empty override leaves the search by name to find it.
    Machine.bare()
        .env("FERROGPU_HIP_RUNTIME", "")
        .env("LD_LIBRARY_PATH", Path.of(library).getParent())
        .check(
            () -> {
              assertEquals(List.of(), HipDeviceProp.all());
              assertEquals(Optional.of("the HIP runtime found no device"), Backend.HIP.problem());
              Diagnosis hip =
                  Diagnosis.all().stream()
                      .filter(it -> it.component().equals("HIP"))
                      .findFirst()
                      .orElseThrow();
              assertTrue(hip.found().get(0).startsWith(version), hip.toString());
            });
  }
}
