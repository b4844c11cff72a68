package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import dev.ferrogpu.Backend;
import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The host can't always pin or provide what a driver is asked for. */
class HostMemoryTest {
  @Test
  @OnCudaDouble("fail cuMemHostRegister 801 1 1000000")
  void copiesWorkWhereTheDriverCannotRegisterHostMemory() {
    try (Gpu gpu = Gpu.open()) {
      for (int length : new int[] {3, 2000, 3 << 20}) {
        int[] values = Checks.randomInts(length, length);
        IntMemory memory = gpu.upload(values);
        assertArrayEquals(values, memory.download());
        memory.fill(0);
        Checks.await(memory.uploadAsync(values));
        assertArrayEquals(values, Checks.await(memory.downloadAsync()));
      }
      new Everything(gpu).runJob();
    }
  }

  /** The blocks are never touched, so the host gives no pages for them. */
  @GpuTest(backends = Backend.OPENCL)
  void allGpusOnACpuTogetherGetNoMoreThanTheHostHas(Gpu gpu) {
    DeviceInfo device = gpu.device();
    assumeTrue(device.kind() == DeviceInfo.Kind.CPU, "the device has memory of its own");
    long host =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    long block = Math.min(device.maxAllocation(), host / 16);
    try (Gpu first = Gpu.open(device);
        Gpu second = Gpu.open(device)) {
      List<ByteMemory> blocks = new ArrayList<>();
      assertThrows(
          OutOfDeviceMemoryException.class,
          () -> {
            while (blocks.size() * block <= host) {
              blocks.add((blocks.size() % 2 == 0 ? first : second).bytes(block));
            }
          });
      assertTrue(blocks.size() > 0, "nothing could be allocated");
      assertThrows(OutOfDeviceMemoryException.class, () -> first.pinned(host + 1));
      blocks.forEach(ByteMemory::close);
      assertTrue(second.bytes(block).isOpen());
    }
  }
}
