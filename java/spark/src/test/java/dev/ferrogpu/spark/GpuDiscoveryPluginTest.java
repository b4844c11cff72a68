package dev.ferrogpu.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.GpuException;
import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.resource.ResourceID;
import org.apache.spark.resource.ResourceRequest;
import org.junit.jupiter.api.Test;

class GpuDiscoveryPluginTest {
  private static Optional<List<String>> discover(String resource) {
    ResourceRequest request =
        new ResourceRequest(
            new ResourceID("spark.worker", resource), 1, Optional.empty(), Optional.empty());
    return new GpuDiscoveryPlugin()
        .discoverResource(request, new SparkConf(false))
        .map(found -> List.of(found.addresses()));
  }

  @Test
  void addressesAreCudaOrdinalsAndLeaveOutTheCpu() throws IOException {
    Machine.bare()
        .cudaDouble("devices 3")
        .pocl()
        .check(
            () -> {
              assertEquals(Optional.of(List.of("0", "1", "2")), discover("gpu"));
              assertEquals(Optional.empty(), discover("fpga"));
              assertEquals("cuda:2", Addresses.device("2").id());
              for (String address : List.of("3", "-1", "GPU-8f6c")) {
                String message =
                    assertThrows(IllegalStateException.class, () -> Addresses.device(address))
                        .getMessage();
                assertTrue(
                    message.contains('"' + address + '"') && message.contains("cuda:2"), message);
              }
            });
  }

  @Test
  void aCpuIsNotOfferedUnasked() throws IOException {
    Machine.bare()
        .pocl()
        .check(
            () -> {
              String message =
                  assertThrows(IllegalStateException.class, () -> discover("gpu")).getMessage();
              assertTrue(message.contains("FERROGPU_DEVICE=opencl:cpu"), message);
            });
  }

  @Test
  void aMachineWithoutDevicesSaysWhy() throws IOException {
    Machine.bare()
        .check(
            () -> {
              String message = assertThrows(GpuException.class, () -> discover("gpu")).getMessage();
              assertTrue(message.contains("no-libcuda.so"), message);
            });
  }
}
