// A HIP runtime with 17 cards, compiled against AMD's header so that the compiler places each field.
// A number is a hash of its field's name, plus the ordinal. HIP_DOUBLE_ERROR fails the count.

#if __has_include(<hip/hip_runtime_api.h>)
#define __HIP_PLATFORM_AMD__
#include <hip/hip_version.h>
#endif

// Later headers give these names to a larger struct. Without a fitting header the library is empty.
#if HIP_VERSION_MAJOR == 5
#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(hipDeviceProp_t) == 792, "the struct that hipGetDeviceProperties fills");

// Java's String.hashCode.
static int hash(const char *name) {
  uint32_t sum = 0;
  while (*name) sum = 31 * sum + *name++;
  return sum & 0x3fffffff;
}

hipError_t hipRuntimeGetVersion(int *version) {
  *version = 60342134;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  const char *error = getenv("HIP_DOUBLE_ERROR");
  *count = 17;
  return error ? atoi(error) : hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *p, int ordinal) {
  memset(p, 0xff, sizeof *p);
  // A name that fills its array has no terminator.
  memset(p->gcnArchName, 'g', sizeof p->gcnArchName);

#define INT(field) p->field = hash(#field) + ordinal;
#define WIDE(field) p->field = (__typeof__(p->field))(((size_t)hash(#field) << 16) + ordinal);
  INT(ECCEnabled) INT(asicRevision) INT(canMapHostMemory) INT(clockInstructionRate) INT(clockRate)
  INT(computeMode) INT(concurrentKernels) INT(concurrentManagedAccess) INT(cooperativeLaunch)
  INT(cooperativeMultiDeviceLaunch) INT(cooperativeMultiDeviceUnmatchedBlockDim)
  INT(cooperativeMultiDeviceUnmatchedFunc) INT(cooperativeMultiDeviceUnmatchedGridDim)
  INT(cooperativeMultiDeviceUnmatchedSharedMem) INT(directManagedMemAccessFromHost) INT(gcnArch)
  INT(integrated) INT(isLargeBar) INT(isMultiGpuBoard) INT(kernelExecTimeoutEnabled) INT(l2CacheSize)
  INT(major) INT(managedMemory) INT(maxTexture1D) INT(maxTexture1DLinear) INT(maxThreadsPerBlock)
  INT(maxThreadsPerMultiProcessor) INT(memoryBusWidth) INT(memoryClockRate) INT(minor)
  INT(multiProcessorCount) INT(pageableMemoryAccess) INT(pageableMemoryAccessUsesHostPageTables)
  INT(pciBusID) INT(pciDeviceID) INT(pciDomainID) INT(regsPerBlock) INT(tccDriver) INT(warpSize)
  INT(maxGridSize[0]) INT(maxGridSize[1]) INT(maxGridSize[2])
  INT(maxThreadsDim[0]) INT(maxThreadsDim[1]) INT(maxThreadsDim[2])
  INT(maxTexture2D[0]) INT(maxTexture2D[1])
  INT(maxTexture3D[0]) INT(maxTexture3D[1]) INT(maxTexture3D[2])
  WIDE(hdpMemFlushCntl) WIDE(hdpRegFlushCntl) WIDE(maxSharedMemoryPerMultiProcessor) WIDE(memPitch)
  WIDE(sharedMemPerBlock) WIDE(textureAlignment) WIDE(texturePitchAlignment) WIDE(totalConstMem)
  WIDE(totalGlobalMem)

  // Each card sets one flag, and is named after it.
  int flags = 0;
#define FLAG(flag) \
  if ((p->arch.flag = flags++ == ordinal)) snprintf(p->name, sizeof p->name, "Radeon %s", #flag);
  FLAG(has3dGrid) FLAG(hasDoubles) FLAG(hasDynamicParallelism) FLAG(hasFloatAtomicAdd) FLAG(hasFunnelShift)
  FLAG(hasGlobalFloatAtomicExch) FLAG(hasGlobalInt32Atomics) FLAG(hasGlobalInt64Atomics)
  FLAG(hasSharedFloatAtomicExch) FLAG(hasSharedInt32Atomics) FLAG(hasSharedInt64Atomics) FLAG(hasSurfaceFuncs)
  FLAG(hasSyncThreadsExt) FLAG(hasThreadFenceSystem) FLAG(hasWarpBallot) FLAG(hasWarpShuffle)
  FLAG(hasWarpVote)
  return hipSuccess;
}
#endif
