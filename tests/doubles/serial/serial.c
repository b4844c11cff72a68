// Stands in front of the OpenCL loader and lets one call through at a time. Oclgrind needs that: it
// is not thread-safe, although OpenCL requires it.
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// Each function here takes at most 14 integers or pointers, and returns one.
typedef uintptr_t W;
#define PARAMETERS W a, W b, W c, W d, W e, W f, W g, W h, W i, W j, W k, W l, W m, W n
#define SERIAL(name)                                                    \
  W name(PARAMETERS) {                                                  \
    static W (*real)(PARAMETERS);                                       \
    pthread_mutex_lock(&lock);                                          \
    if (!real) real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name); \
    W result = real(a, b, c, d, e, f, g, h, i, j, k, l, m, n);          \
    pthread_mutex_unlock(&lock);                                        \
    return result;                                                      \
  }

// clang-format off
SERIAL(clBuildProgram) SERIAL(clCreateBuffer) SERIAL(clCreateCommandQueue) SERIAL(clCreateContext)
SERIAL(clCreateImage) SERIAL(clCreateKernel) SERIAL(clCreateKernelsInProgram)
SERIAL(clCreateProgramWithBinary) SERIAL(clCreateProgramWithSource) SERIAL(clCreateSampler)
SERIAL(clCreateSubBuffer) SERIAL(clEnqueueBarrierWithWaitList) SERIAL(clEnqueueCopyBuffer)
SERIAL(clEnqueueCopyBufferRect) SERIAL(clEnqueueCopyBufferToImage) SERIAL(clEnqueueCopyImage)
SERIAL(clEnqueueCopyImageToBuffer) SERIAL(clEnqueueFillBuffer) SERIAL(clEnqueueMapBuffer)
SERIAL(clEnqueueMarkerWithWaitList) SERIAL(clEnqueueMigrateMemObjects)
SERIAL(clEnqueueNDRangeKernel) SERIAL(clEnqueueReadBuffer) SERIAL(clEnqueueReadBufferRect)
SERIAL(clEnqueueReadImage) SERIAL(clEnqueueUnmapMemObject) SERIAL(clEnqueueWriteBuffer)
SERIAL(clEnqueueWriteBufferRect) SERIAL(clEnqueueWriteImage) SERIAL(clFinish) SERIAL(clFlush)
SERIAL(clGetDeviceIDs) SERIAL(clGetDeviceInfo) SERIAL(clGetEventInfo)
SERIAL(clGetEventProfilingInfo) SERIAL(clGetKernelArgInfo) SERIAL(clGetKernelInfo)
SERIAL(clGetKernelWorkGroupInfo) SERIAL(clGetPlatformIDs) SERIAL(clGetPlatformInfo)
SERIAL(clGetProgramBuildInfo) SERIAL(clGetProgramInfo) SERIAL(clGetSupportedImageFormats)
SERIAL(clReleaseCommandQueue) SERIAL(clReleaseContext) SERIAL(clReleaseEvent)
SERIAL(clReleaseKernel) SERIAL(clReleaseMemObject) SERIAL(clReleaseProgram) SERIAL(clReleaseSampler)
SERIAL(clSetKernelArg) SERIAL(clWaitForEvents)
