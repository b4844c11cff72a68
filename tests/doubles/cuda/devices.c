// Start-up, error names and devices. The devices have an H100's limits.
#include "double.h"

// clang-format off
Settings settings = {
    .version = 13000, .devices = 1, .memory = 8UL << 30, .latency_ns = 200000000,
    // Indexed by CUdevice_attribute.
    .attributes = {
        [1] = 1024, 1024, 1024, 64, 2147483647, 65535, 65535, 49152, 65536, 32,
        [11] = 2147483647, 65536, 1980000, 512, 1, 132, 0, 0, 1, 0,
        [21] = 131072, 131072, 65536, 16384, 16384, 16384, 32768, 32768, 2048, 512,
        [31] = 1, 1, 24, 0, 0, 2619000, 5120, 52428800, 2048, 3,
        [41] = 1, 32768, 2048, 1, 32768, 32768, 8192, 8192, 32768, 0,
        [51] = 32, 32768, 32768, 2046, 32768, 131072, 65536, 16384, 16384, 16384,
        [61] = 32768, 2048, 32768, 32768, 2048, 32768, 32768, 2046, 268435456, 131072,
        [71] = 65000, 2097120, 32768, 32768, 9, 0, 32768, 1, 1, 1,
        [81] = 233472, 65536, 1, 0, 0, 0, 2, 0, 1, 1,
        [91] = 1, 0, 0, 0, 1, 1, 232448, 0, 1, 0,
        [101] = 0, 1, 1, 0, 0, 32, 1, 32768000, 134217728, 1,
        [111] = 1024, 1, 1, 1, 1, 1, 1, 100, 1, 1,
        [121] = 1, 1, 1, 1, 1, 4, 1, 0, 1, 0,
        [131] = -1}};
// clang-format on

MODEL(cuInit, unsigned flags) {
  VALID(flags == 0);
  REQUIRE(settings.devices > 0, NO_DEVICE);
  initialized = true;
  return OK;
}

MODEL(cuDriverGetVersion, int *out) {
  VALID(out);
  *out = settings.version;
  return OK;
}

MODEL(cuGetErrorName, int code, const char **out) {
  VALID(out);
  *out = NULL;
  switch (code) {
    case OK:
      *out = "CUDA_SUCCESS";
      return OK;
#define CODE(name, value)       \
  case value:                   \
    *out = "CUDA_ERROR_" #name; \
    return OK;
#include "codes.def"
  }
  return INVALID_VALUE;
}
ALIAS(cuGetErrorString, cuGetErrorName);

MODEL(cuDeviceGetCount, int *out) {
  VALID(out);
  *out = settings.devices;
  return OK;
}

MODEL(cuDeviceGet, int *out, int device) {
  VALID(out);
  DEVICE(device);
  *out = device;
  return OK;
}

MODEL(cuDeviceGetName, char *out, int size, int device) {
  VALID(out && size > 0);
  DEVICE(device);
  snprintf(out, size, "CUDA double %d", device);
  return OK;
}

MODEL(cuDeviceGetUuid, unsigned char *out, int device) {
  VALID(out);
  DEVICE(device);
  for (int i = 0; i < 16; i++) out[i] = 16 * device + i;
  return OK;
}
ALIAS(cuDeviceGetUuid_v2, cuDeviceGetUuid);

MODEL(cuDeviceTotalMem_v2, size_t *out, int device) {
  VALID(out);
  DEVICE(device);
  *out = settings.memory;
  return OK;
}

enum { PCI_BUS_ID = 33, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

MODEL(cuDeviceGetAttribute, int *out, int attribute, int device) {
  int version = settings.version;
  int last = version < 11080 ? 119 : version < 12000 ? 124 : version < 12080 ? 135 : 147;
  VALID(out && attribute > 0 && attribute <= last);
  DEVICE(device);
  *out = settings.attributes[attribute] + (attribute == PCI_BUS_ID ? device : 0);
  return OK;
}

MODEL(cuDeviceComputeCapability, int *major, int *minor, int device) {
  TRY(model_cuDeviceGetAttribute(major, CAPABILITY_MAJOR, device));
  return model_cuDeviceGetAttribute(minor, CAPABILITY_MINOR, device);
}

MODEL(cuDeviceGetPCIBusId, char *out, int size, int device) {
  VALID(out && size > 0);
  DEVICE(device);
  snprintf(out, size, "0000:%02X:00.0", settings.attributes[PCI_BUS_ID] + device);
  return OK;
}

MODEL(cuDeviceCanAccessPeer, int *out, int device, int peer) {
  VALID(out);
  DEVICE(device);
  DEVICE(peer);
  *out = device != peer;
  return OK;
}
