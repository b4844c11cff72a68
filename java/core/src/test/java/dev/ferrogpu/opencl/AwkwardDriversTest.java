package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A driver double behind the real loader. It ends the JVM if asked what it doesn't advertise. */
class AwkwardDriversTest {
  private static void on(String platforms, Machine.Check check) throws IOException {
    Machine.bare().openClDouble(platforms).check(check);
  }

  private static List<String> names() {
    return Device.all().stream().map(Device::name).toList();
  }

  @Test
  void aMobileGpuThatRejectsTypeAllIsListedBesideACpu() throws IOException {
    on(
        "cpu,mali",
        () -> {
          assertEquals(List.of("Cortex-A76", "Mali-G76"), names());
          Device mali = Device.getDefault();
          assertEquals("mali", mali.platform().name());
          assertEquals(
              List.of(2, 0), List.of(mali.deviceVersionMajor(), mali.deviceVersionMinor()));
          assertEquals(
              Device.FP_INF_NAN | Device.FP_ROUND_TO_NEAREST | Device.FP_FMA, mali.halfFPConfig());
          assertEquals(0, mali.doubleFPConfig());
          assertTrue(mali.has(DeviceQuery.DOUBLE_FP_CONFIG), "zero is an answer");
          assertEquals(1, mali.svmCapabilities());
          assertEquals(9, mali.svmCapabilitiesArm());
          assertEquals(
              "coarse-grained buffers, atomics",
              mali.property(DeviceQuery.SVM_CAPABILITIES_ARM).text());
          assertEquals(64, mali.imagePitchAlignment());
          assertEquals(32, mali.imageBaseAddressAlignment());
          assertEquals(65536, mali.maxGlobalVariableSize());
          assertEquals(128, mali.minDataTypeAlignSize());
          assertEquals(2, mali.queueProperties());
          assertEquals(0x72110000, mali.pciVendorId());
          assertEquals(Device.UNKNOWN_VENDOR, mali.vendorID());
          assertTrue(mali.imageFromBufferSupport());
          assertFalse(mali.isExtensionSupported("") || mali.isExtensionSupported("cl_khr_fp"));

          Device cpu = Device.all().get(0);
          assertEquals(List.of(1, 2), List.of(cpu.deviceVersionMajor(), cpu.deviceVersionMinor()));
          assertEquals(0, cpu.svmCapabilities());
          assertEquals(
              Property.Status.UNSUPPORTED, cpu.property(DeviceQuery.SVM_CAPABILITIES).status());
          assertEquals("needs OpenCL 2.0", cpu.property(DeviceQuery.SVM_CAPABILITIES).text());
          assertFalse(cpu.intelSubgroupsSupport(), "cl_intel_subgroups_short is another extension");
          assertEquals(
              List.of(true, false),
              Backend.OPENCL.devices().stream().map(DeviceInfo::supportsFp64).toList());
        });
  }

  @Test
  void anEmbeddedProfileGetsNoLaterQueryAndClosesHarmlessly() throws IOException {
    on(
        "embedded",
        () -> {
          Device device = Device.getDefault();
          assertEquals("EMBEDDED_PROFILE", device.profile());
          assertEquals(Device.TYPE_ACCELERATOR, device.type());
          assertEquals("", device.OpenCL_C_Version());
          assertFalse(device.has(DeviceQuery.LINKER_AVAILABLE));
          device.close();
          device.close();
          assertEquals("DSP", device.name());
          assertTrue(device.available());
        });
  }

  @Test
  void tenKilobytesOfExtensionsArriveWhole() throws IOException {
    on(
        "wordy",
        () -> {
          Device device = Device.getDefault();
          assertEquals(
              "cl_filler ".repeat(1000) + "cl_khr_fp16 cl_intel_subgroups", device.extensions());
          assertTrue(device.intelSubgroupsSupport());
          assertTrue(device.has(DeviceQuery.HALF_FP_CONFIG));
        });
  }

  @Test
  void halfPrecisionGoesByTheExtensionWhenItsConfigurationIsZero() throws IOException {
    on(
        "wordy",
        () -> {
          Device device = Device.getDefault();
          assertEquals(0, device.halfFPConfig());
          assertEquals(List.of(true, false), List.of(device.hasFP16(), device.hasFP64()));
          assertEquals(
              "supported; the driver gives no details",
              device.property(DeviceQuery.HALF_FP_CONFIG).text());
        });
  }

  @Test
  void emptyAndBrokenPlatformsDoNotEndTheListing() throws IOException {
    on(
        "empty,broken,cpu",
        () -> {
          assertEquals(List.of("Cortex-A76"), names());
          assertEquals(
              List.of(0, 0, 1),
              Platform.all().stream().map(platform -> platform.devices().size()).toList());
          assertEquals(Optional.empty(), Backend.OPENCL.problem());
        });
    on(
        "empty,broken",
        () -> {
          String problem = Backend.OPENCL.problem().orElseThrow();
          assertTrue(
              problem.contains(
                  "empty: no device; broken: clGetDeviceIDs failed with CL_OUT_OF_HOST_MEMORY"),
              problem);
          assertEquals(new Device(), Device.getDefault());
        });
  }

  @Test
  void aFailedOrAbsurdQueryLosesThatPropertyAlone() throws IOException {
    on(
        "liar",
        () -> {
          Device device = Device.getDefault();
          for (DeviceQuery query :
              List.of(
                  DeviceQuery.HALF_FP_CONFIG,
                  DeviceQuery.BUILT_IN_KERNELS,
                  DeviceQuery.LOCAL_MEM_SIZE,
                  DeviceQuery.UUID_KHR,
                  DeviceQuery.MAX_WORK_ITEM_SIZES,
                  DeviceQuery.PLATFORM)) {
            assertEquals(Property.Status.FAILED, device.property(query).status(), query.name());
          }
          assertEquals("", device.builtInKernels());
          assertEquals(0, device.localMemSize());
          assertEquals(6L << 30, device.globalMemSize());
          assertEquals("Unterminated", device.vendorName());
          assertTrue(device.has(DeviceQuery.DRIVER_VERSION));
          assertEquals("liar", device.platform().name());
          assertEquals(Long.MAX_VALUE, DeviceInfo.select(null).maxAllocation());
        });
  }

  @Test
  void vendorQueriesAndCustomDevicesAreRead() throws IOException {
    on(
        "vendors",
        () -> {
          assertEquals(List.of("Arc", "gfx1100", "Scaler"), names());
          Device intel = Device.all().get(0);
          assertTrue(intel.isIntel());
          assertArrayEquals(new long[] {8, 16, 32}, intel.subGroupSizesIntel());
          assertEquals(UUID.fromString("00010203-0405-0607-0809-0a0b0c0d0eff"), intel.uuidKhr());
          assertEquals("0001:af:02.3", intel.pciBusInfoKhr());
          Device amd = Device.all().get(1);
          assertTrue(amd.isAMD());
          assertEquals("2 MiB, 1 MiB", amd.property(DeviceQuery.GLOBAL_FREE_MEMORY_AMD).text());
          DeviceInfo info = Backend.OPENCL.devices().get(1);
          assertEquals("Radeon RX 7900", info.name());
          assertEquals(Optional.of("0000:c3:04.0"), info.pciAddress());
          assertEquals(DeviceInfo.Kind.OTHER, Backend.OPENCL.devices().get(2).kind());
        });
  }

  @Test
  void availabilityIsReadLive(@TempDir Path folder) throws IOException {
    String unplug = folder.resolve("unplug").toString();
    Machine.bare()
        .openClDouble("cpu")
        .env("OPENCL_DOUBLE_UNPLUG", unplug)
        .check(
            () -> {
              Device device = Device.getDefault();
              assertTrue(device.available());
              Files.createFile(Path.of(unplug));
              assertFalse(device.available());
            });
  }

  @Test
  void childProcessesKeepTheWholeListOfDrivers() throws IOException {
    // Only Khronos's loader reads the variable, and older ones cut it at the colon.
    Machine.bare()
        .openClDouble("cpu")
        .env("OCL_ICD_FILENAMES", "libfirst.so:libsecond.so")
        .check(
            () -> {
              assertEquals(List.of("Cortex-A76"), names());
              assertEquals(
                  "libfirst.so:libsecond.so\n", Oracles.output("printenv", "OCL_ICD_FILENAMES"));
            });
  }

  @ParameterizedTest
  @CsvSource({
    "::2, gfx1100",
    ":GPU:2, Mali-G76",
    ":dGPU:, gfx1100",
    "mali:iGPU, Mali-G76",
    "::A76, Cortex-A76",
    "::1100, gfx1100",
    "nobody::, ''",
    ":FPGA:, ''",
    "cpu:CPU:0:0, ''"
  })
  void theDefaultFollowsOpenCvsVariable(String setting, String name) throws IOException {
    Machine.bare()
        .openClDouble("cpu,vendors,mali")
        .env("OPENCV_OPENCL_DEVICE", setting)
        .check(() -> assertEquals(name, Device.getDefault().name()));
  }
}
