package jcuda.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_DEVICE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.cuDeviceCanAccessPeer;
import static jcuda.driver.JCudaDriver.cuDeviceComputeCapability;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetByPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDeviceGetPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetProperties;
import static jcuda.driver.JCudaDriver.cuDeviceGetTexture1DLinearMaxWidth;
import static jcuda.driver.JCudaDriver.cuDeviceGetUuid;
import static jcuda.driver.JCudaDriver.cuDeviceTotalMem;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuGetErrorName;
import static jcuda.driver.JCudaDriver.cuGetErrorString;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import jcuda.JCudaVersion;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class DeviceTest extends OnCuda {
  @Test
  void countsAndNamesDevices() {
    assertTrue(JCudaVersion.isAvailable());
    int count = intOf(JCudaDriver::cuDeviceGetCount);
    assertTrue(count >= 1);
    assertCode(CUDA_ERROR_INVALID_DEVICE, () -> cuDeviceGet(new CUdevice(), count));
    byte[] name = made(new byte[256], bytes -> cuDeviceGetName(bytes, bytes.length, device));
    assertTrue(new String(name, UTF_8).matches("[ -~]{3,}\0+"), new String(name, UTF_8));
    assertCode(CUDA_ERROR_INVALID_VALUE, () -> cuDeviceGetName(name, 0, device));
    assertTrue(intOf(out -> cuDriverGetVersion(out)) >= 11040);
  }

  @Test
  void identifiesTheDevice() {
    assertFalse(
        Arrays.equals(
            new byte[16], made(new CUuuid(), uuid -> cuDeviceGetUuid(uuid, device)).bytes));
    String address = made(new String[1], out -> cuDeviceGetPCIBusId(out, 32, device))[0];
    assertEquals(
        attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID), Integer.parseInt(address.substring(5, 7), 16));
    assertEquals(
        device,
        made(PointerAccess.of(new CUdevice(), 9), found -> cuDeviceGetByPCIBusId(found, address)));
  }

  @Test
  void oldQueriesAgreeWithAttributes() {
    int[] major = {0};
    int minor = intOf(out -> cuDeviceComputeCapability(major, out, device));
    assertEquals(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), major[0]);
    assertEquals(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR), minor);
    CUdevprop properties = made(new CUdevprop(), out -> cuDeviceGetProperties(out, device));
    assertEquals(32, properties.SIMDWidth);
    assertArrayEquals(new int[] {1024, 1024, 64}, properties.maxThreadsDim);
    assertEquals(attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y), properties.maxGridSize[1]);
    assertEquals(attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT), properties.textureAlign);
  }

  @Test
  void reportsSizes() {
    long[] free = {0};
    long total = longOf(out -> cuMemGetInfo(free, out));
    assertEquals(total, longOf(out -> cuDeviceTotalMem(out, device)));
    assertTrue(free[0] > 0 && free[0] <= total);
    assertTrue(
        longOf(out -> cuDeviceGetTexture1DLinearMaxWidth(out, CU_AD_FORMAT_FLOAT, 1, device))
            >= 1 << 27);
  }

  @Test
  void aDeviceIsNotItsOwnPeer() {
    assertEquals(0, intOf(out -> cuDeviceCanAccessPeer(out, device, device)));
  }

  @Test
  void describesErrors() {
    assertEquals("CUDA_ERROR_OUT_OF_MEMORY", made(new String[1], out -> cuGetErrorName(2, out))[0]);
    assertEquals("out of memory", made(new String[1], out -> cuGetErrorString(2, out))[0]);
    String[] unknown = {"old"};
    assertCode(CUDA_ERROR_INVALID_VALUE, () -> cuGetErrorName(123456, unknown));
    assertNull(unknown[0]);
  }
}
