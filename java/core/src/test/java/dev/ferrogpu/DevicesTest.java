package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.cuda.CudaDevice;
import dev.ferrogpu.hip.HipDeviceProp;
import dev.ferrogpu.opencl.Device;
import dev.ferrogpu.opencl.Platform;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The list over all back ends, and the choice of a device from it. */
class DevicesTest {
  /** Puts the CUDA double at the PCI address of the OpenCL double's second NVIDIA card. */
  private static final String AT_3B = "attribute 33 59; attribute 34 6";

  private static String chosen(String selector) {
    return DeviceInfo.select(selector).name();
  }

  private static void assertSays(String part, String message) {
    assertTrue(message.contains(part), message);
  }

  private static void assertNothingIsListed() {
    assertEquals(List.of(), Gpu.devices());
    assertEquals(List.of(), Device.all());
    assertEquals(List.of(), Platform.all());
    assertEquals(List.of(), CudaDevice.all());
    assertEquals(List.of(), HipDeviceProp.all());
    assertEquals(0, Device.getDefault().ptr());
    assertEquals(Set.of(Backend.values()), Gpu.unavailableBackends().keySet());
  }

  @Test
  void withoutDriversTheListIsEmptyAndTheReasonsAreGiven() throws IOException {
    Machine.bare()
        .check(
            () -> {
              assertNothingIsListed();
              assertSays("no-libcuda.so", Gpu.unavailableBackends().get(Backend.CUDA));
              assertSays("found no driver", Gpu.unavailableBackends().get(Backend.OPENCL));
              assertSays("no-hip.so", Gpu.unavailableBackends().get(Backend.HIP));
              assertSays(
                  "found no driver",
                  assertThrows(GpuException.class, () -> DeviceInfo.select(null)).getMessage());
            });
  }

  @Test
  void withoutANativeLibraryTheSameHolds() throws IOException {
    Machine.installed()
        .jvm(
            () -> {
              System.setProperty("os.arch", "vax");
              assertNothingIsListed();
              assertSays("vax", Gpu.unavailableBackends().get(Backend.OPENCL));
              assertSays("vax", Diagnosis.all().get(0).problem().orElseThrow());
            })
        .run()
        .assertSuccess();
  }

  @Test
  void aBrokenBackEndLeavesTheOthers() throws IOException {
    Machine.bare()
        .cudaDouble("fail cuInit 803 1 1000")
        .openClDouble("cpu")
        .openCl("gone", "libgone.so")
        .check(
            () -> {
              assertEquals(
                  List.of("opencl:0"), Gpu.devices().stream().map(DeviceInfo::id).toList());
              assertSays("(803)", Gpu.unavailableBackends().get(Backend.CUDA));
              assertEquals("Cortex-A76", DeviceInfo.select(null).name());
            });
  }

  @Test
  void entriesForOneCardAreRecognized() throws IOException {
    Machine.bare()
        .cudaDouble("devices 2; " + AT_3B)
        .openClDouble("nvidia,cpu")
        .check(
            () -> {
              List<DeviceInfo> all = Gpu.devices();
              assertEquals(
                  List.of("cuda:0", "cuda:1", "opencl:0", "opencl:1", "opencl:2"),
                  all.stream().map(DeviceInfo::id).toList());
              assertEquals(
                  List.of(2L, 1L, 1L, 2L, 1L),
                  all.stream()
                      .map(device -> all.stream().filter(device::isSameCardAs).count())
                      .toList());
              assertTrue(all.get(0).isSameCardAs(all.get(3)));
              assertEquals(all.get(0).computeCapability(), all.get(3).computeCapability());
            });
  }

  @Test
  void selectorsPickByBackEndKindIndexAndName() throws IOException {
    Machine.bare()
        .openClDouble("embedded,cpu,vendors,mali")
        .env("FERROGPU_DEVICE", "OpenCL:CPU")
        .check(
            () -> {
              assertEquals("Cortex-A76", DeviceInfo.select(null).name());
              assertEquals("Radeon RX 7900", chosen(""), "a discrete GPU comes first");
              assertEquals("Radeon RX 7900", chosen("opencl"));
              assertEquals("DSP", chosen("opencl:0"));
              assertEquals("Mali-G76", chosen("opencl:gpu:2"));
              assertEquals("Mali-G76", chosen("mali-g"));
              assertEquals("Arc", chosen("gpu:intel"));
              assertEquals("Arc", chosen("GPU-00010203-0405"));
              assertEquals("Radeon RX 7900", chosen("opencl:0000:C3:04.0"));
              for (String selector : List.of("opencl:9", "cuda", "cdua:0", "accelerator", "a\0b")) {
                assertSays(
                    "opencl:0 (DSP), unavailable or without a compiler",
                    assertThrows(GpuException.class, () -> chosen(selector)).getMessage());
              }
              assertSays(
                  "no back end",
                  assertThrows(IllegalArgumentException.class, () -> chosen("1")).getMessage());
            });
  }

  @Test
  void aWrongSettingIsBlamedOnTheVariable() throws IOException {
    Machine.bare()
        .openClDouble("cpu")
        .env("FERROGPU_DEVICE", "cuda:1")
        .check(
            () ->
                assertSays(
                    "\"cuda:1\" (from FERROGPU_DEVICE)",
                    assertThrows(GpuException.class, () -> DeviceInfo.select(null)).getMessage()));
  }

  @Test
  void withoutNvrtcTheSameCardsOpenClComesBeforeCudaAndCudaBeforeACpu() throws IOException {
    Machine machine = Machine.bare().cudaDouble(AT_3B).env("FERROGPU_NVRTC", "/nonexistent");
    machine.openClDouble("cpu,nvidia").check(() -> assertEquals("The same card", chosen("")));
    machine.openClDouble("cpu").check(() -> assertEquals("cuda:0", DeviceInfo.select(null).id()));
  }

  @Test
  void withNvrtcCudaIsChosenAndNothingElseIsLoaded() throws IOException {
    Oracles.require(
        Diagnosis.all().stream()
            .anyMatch(it -> it.component().equals("NVRTC") && it.problem().isEmpty()),
        "NVRTC");
    Machine.bare()
        .cudaDouble("")
        .openClDouble("nvidia")
        .hipDouble()
        .check(
            () -> {
              assertEquals("cuda:0", DeviceInfo.select(null).id());
              String loaded = Files.readString(Path.of("/proc/self/maps"));
              assertFalse(loaded.contains("libOpenCL") || loaded.contains("libhip"), loaded);
            });
  }

  @Test
  void computeCapabilitiesParseAndCompareAsNumbers() {
    assertEquals(new ComputeCapability(9, 0), ComputeCapability.parse(" 9"));
    assertTrue(ComputeCapability.parse("10.0").compareTo(ComputeCapability.parse("8.9")) > 0);
    assertTrue(ComputeCapability.parse("8.6").compareTo(ComputeCapability.parse("8.9")) < 0);
    for (String wrong : List.of("", "8.", "sm_90", "8.6.1", "-1")) {
      assertThrows(IllegalArgumentException.class, () -> ComputeCapability.parse(wrong), wrong);
    }
  }
}
