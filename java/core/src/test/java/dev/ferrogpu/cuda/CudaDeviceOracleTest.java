package dev.ferrogpu.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import dev.ferrogpu.hip.HipDeviceProp;
import dev.ferrogpu.opencl.Device;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real card against {@code cudaGetDeviceProperties} and the toolkit's own {@code cuda.h}. */
class CudaDeviceOracleTest {
  private record Field(String name, CudaAttribute attribute, String value) {}

  private static final List<Field> fields = new ArrayList<>();
  private static final Map<Integer, String> attributes = new TreeMap<>();
  private static String header = "";

  @BeforeAll
  static void askTheRuntime(@TempDir Path folder) throws IOException {
    assumeTrue(Backend.CUDA.problem().isEmpty(), () -> Backend.CUDA.problem().orElseThrow());
    assumeTrue(Oracles.works("nvcc", "--version"), "nvcc is not installed");
    Path source =
        Files.writeString(
            folder.resolve("oracle.cpp"),
            Oracles.resource(CudaDevice.class, "device_properties.cu"));
    String program = folder.resolve("oracle").toString();
    Oracles.output("nvcc", source.toString(), "-o", program, "-ldl");
    for (String line : Oracles.output(program).lines().toList()) {
      String[] words = line.split(" ", 4);
      if (words[0].equals("field")) {
        fields.add(new Field(words[1], CudaAttribute.valueOf(words[2]), words[3]));
      } else {
        attributes.put(Integer.valueOf(words[1]), words[2]);
      }
    }
    header =
        Oracles.output(
            "nvcc",
            "-E",
            Files.writeString(folder.resolve("header.cpp"), "#include <cuda.h>\n").toString());
  }

  private static String plain(Property property) {
    return property.value() instanceof Boolean flag
        ? flag ? "1" : "0"
        : String.valueOf(property.value());
  }

  @Test
  void eachFieldOfCudaDevicePropMatches() {
    CudaDevice device = CudaDevice.all().get(0);
    assertEquals(
        List.of(),
        fields.stream()
            .filter(field -> !field.value().equals(plain(device.property(field.attribute()))))
            .map(field -> field + " is " + device.property(field.attribute()))
            .toList());
    assertTrue(fields.size() > 100, fields.toString());
  }

  @Test
  void eachAttributeOfTheHeaderMatchesUnderItsName() {
    Map<String, String> ours = new HashMap<>();
    CudaDevice.all()
        .get(0)
        .properties()
        .forEach(property -> ours.put(property.key(), plain(property)));
    Map<Integer, String> theirs = new TreeMap<>();
    Map<Integer, String> found = new TreeMap<>();
    for (Matcher constant =
            Pattern.compile("(CU_DEVICE_ATTRIBUTE_\\w+) *= *(\\d+)").matcher(header);
        constant.find(); ) {
      Integer number = Integer.valueOf(constant.group(2));
      theirs.put(number, attributes.getOrDefault(number, "null"));
      // A number may have a deprecated name too.
      if (ours.containsKey(constant.group(1))) {
        found.put(number, ours.get(constant.group(1)));
      }
    }
    assertEquals(theirs, found);
    assertTrue(theirs.size() > 120, theirs.toString());
  }

  @Test
  void hipsFieldsAreTheRuntimesOfTheSameName() {
    Map<String, String> hip = new HashMap<>();
    for (Property property : HipDeviceProp.of(CudaDevice.all().get(0).info()).properties()) {
      if (property.value() instanceof List<?> axes) {
        for (int axis = 0; axis < axes.size(); axis++) {
          hip.put(property.key() + "[" + axis + "]", axes.get(axis).toString());
        }
      } else {
        hip.put(
            property
                .key()
                .replace("maxSharedMemoryPerMultiProcessor", "sharedMemPerMultiprocessor"),
            plain(property));
      }
    }
    List<Field> shared = fields.stream().filter(field -> hip.containsKey(field.name())).toList();
    assertEquals(
        List.of(),
        shared.stream().filter(field -> !field.value().equals(hip.get(field.name()))).toList(),
        hip.toString());
    assertEquals(44, shared.size());
  }

  @Test
  void nvidiasOpenClIsKnownAsTheSameCard() {
    CudaDevice cuda = CudaDevice.all().get(0);
    assertTrue(cuda.freeMemory() > 0 && cuda.freeMemory() < cuda.totalMemory());
    assumeTrue(
        Device.all().stream().anyMatch(Device::isNVidia), "NVIDIA's OpenCL is not installed");
    List<DeviceInfo> twins =
        Backend.OPENCL.devices().stream().filter(cuda.info()::isSameCardAs).toList();
    assertEquals(1, twins.size(), cuda.info().pciAddress().toString());
    DeviceInfo twin = twins.get(0);
    assertEquals(cuda.name(), twin.name());
    assertEquals(cuda.info().uuid(), twin.uuid());
    assertEquals(cuda.info().computeCapability(), twin.computeCapability());
    assertEquals(cuda.info().computeUnits(), twin.computeUnits());
  }
}
