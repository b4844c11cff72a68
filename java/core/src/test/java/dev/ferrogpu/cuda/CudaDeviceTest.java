package dev.ferrogpu.cuda;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.List;
import org.junit.jupiter.api.Test;

class CudaDeviceTest {
  @Test
  @OnCudaDouble(
      "devices 2; version 12040; attribute 38 52428800; attribute 134 -1; attribute 13 1980000")
  void attributesAreTypedAndWorded() {
    CudaDevice device = CudaDevice.all().get(1);
    assertEquals(50 << 20, device.l2CacheSize());
    assertEquals("50 MiB (52428800 bytes)", device.property(CudaAttribute.L2_CACHE_SIZE).text());
    assertEquals("1980 MHz", device.property(CudaAttribute.CLOCK_RATE).text());
    assertEquals("12.4", device.property(CudaAttribute.DRIVER_VERSION).text());
    assertEquals(-1, device.hostNumaId());
    assertEquals(128, device.coresPerMultiprocessor());
    assertArrayEquals(new int[] {0}, device.peers());
    assertEquals("9.0", device.info().computeCapability().orElseThrow().toString());
    assertEquals(device.uuid(), device.info().uuid().orElseThrow());
    assertFalse(device.info().isSameCardAs(CudaDevice.all().get(0).info()));
  }

  @Test
  @OnCudaDouble
  void fixedValuesAreReadOnceAndChangingOnesEachTime() {
    CudaDevice device = CudaDevice.all().get(0);
    assertEquals(
        0, CudaDouble.calls("cuDevicePrimaryCtxRetain"), "describing a device needs no context");
    CudaDouble.command("attribute 10 64; attribute 20 2; memory 1000000");
    assertEquals(32, CudaDevice.all().get(0).warpSize());
    assertEquals("prohibited", device.property(CudaAttribute.COMPUTE_MODE).text());
    assertEquals(1000000, device.freeMemory());
    CudaDouble.fail("cuMemGetInfo", 999);
    assertEquals(Property.Status.FAILED, device.property(CudaAttribute.FREE_MEMORY).status());
    assertEquals(2, CudaDouble.calls("cuDevicePrimaryCtxRelease"));
  }

  @Test
  @OnCudaDouble
  void anAttributeNewerThanTheDriverIsUnsupported() {
    DeviceInfo info = Backend.CUDA.devices().get(0);
    CudaDouble.fail("cuDeviceGetAttribute", 1, 1, 1000);
    CudaDevice device = CudaDevice.of(info);
    assertEquals(
        Property.Status.UNSUPPORTED, device.property(CudaAttribute.CLUSTER_LAUNCH).status());
    assertTrue(device.has(CudaAttribute.TOTAL_MEMORY));
  }

  @Test
  @OnCudaDouble("devices 2; fail cuDeviceTotalMem 999")
  void aBrokenCardDoesNotHideOrRenumberTheNext() {
    assertEquals(List.of("cuda:1"), Backend.CUDA.devices().stream().map(DeviceInfo::id).toList());
    assertEquals(1, DeviceInfo.select("cuda:1").index());
  }
}
