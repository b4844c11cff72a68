// OpenCL's rows, on the first GPU or else the first device. Copies use mapped memory.
#include <pthread.h>

#include "workloads.h"

typedef void *Handle;
typedef unsigned long long Flags;

enum { GPU = 4, ANY = 0xFFFFFFFF, ALLOC_HOST_PTR = 16, READ_WRITE = 3, REGION = 0x1220 };

#define FUNCTIONS(F) \
  F(int, clGetPlatformIDs, unsigned, Handle *, unsigned *) \
  F(int, clGetDeviceIDs, Handle, Flags, unsigned, Handle *, unsigned *) \
  F(Handle, clCreateContext, void *, unsigned, Handle *, void *, void *, int *) \
  F(Handle, clCreateCommandQueue, Handle, Handle, Flags, int *) \
  F(Handle, clCreateBuffer, Handle, Flags, size_t, void *, int *) \
  F(Handle, clCreateProgramWithSource, Handle, unsigned, char **, size_t *, int *) \
  F(int, clBuildProgram, Handle, unsigned, Handle *, const char *, void *, void *) \
  F(Handle, clCreateKernel, Handle, const char *, int *) \
  F(int, clSetKernelArg, Handle, unsigned, size_t, const void *) \
  F(int, clEnqueueNDRangeKernel, Handle, Handle, unsigned, size_t *, size_t *, size_t *, unsigned, Handle *, Handle *) \
  F(void *, clEnqueueMapBuffer, Handle, Handle, unsigned, Flags, size_t, size_t, unsigned, Handle *, Handle *, int *) \
  F(int, clEnqueueWriteBuffer, Handle, Handle, unsigned, size_t, size_t, const void *, unsigned, Handle *, Handle *) \
  F(int, clEnqueueReadBuffer, Handle, Handle, unsigned, size_t, size_t, void *, unsigned, Handle *, Handle *) \
  F(int, clEnqueueFillBuffer, Handle, Handle, const void *, size_t, size_t, size_t, unsigned, Handle *, Handle *) \
  F(Handle, clCreateSubBuffer, Handle, Flags, unsigned, const void *, int *) \
  F(int, clReleaseMemObject, Handle) \
  F(int, clFlush, Handle) \
  F(int, clFinish, Handle)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)
#define CALL(name, ...) check(#name, name(__VA_ARGS__))
#define MAKE(name, ...) ({ int code; void *made = name(__VA_ARGS__, &code); check(#name, code); made; })

static Handle context, queue, kernel, buffer;
static void *mapped;

static void finish(void) { CALL(clFinish, queue); }
static void up(void) { CALL(clEnqueueWriteBuffer, queue, buffer, 1, 0, copy_bytes, mapped, 0, NULL, NULL); }
static void down(void) { CALL(clEnqueueReadBuffer, queue, buffer, 1, 0, copy_bytes, mapped, 0, NULL, NULL); }

static void launch(void) {
  size_t size = 32;
  CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL);
}

static void set_and_launch(void) {
  CALL(clSetKernelArg, kernel, 0, sizeof(int), &(int){1});
  CALL(clSetKernelArg, kernel, 1, sizeof(float), &(float){2});
  CALL(clSetKernelArg, kernel, 2, sizeof buffer, &buffer);
  CALL(clSetKernelArg, kernel, 3, sizeof buffer, &buffer);
  launch();
}

static void measure_launch(const char *row, Step *step) {
  copy_bytes = sizeof(float);
  *(float *)mapped = 0;
  up();
  measure(row, step, 1, finish);
  down();
  verify(row, *(float *)mapped == 3);
}

// The workloads' calls. A kernel holds its arguments, so threads take turns to launch it.
static Handle add_kernel, spin_kernel, queues[2];
static pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;

static void enter(void) {}
static Memory obtain(size_t floats) { return MAKE(clCreateBuffer, context, 0, 4 * floats, NULL); }
static void release(Memory memory) { CALL(clReleaseMemObject, memory); }
static void wait_for(int which) { CALL(clFinish, queues[which]); }
static void send(Memory to, const float *from, size_t floats) { CALL(clEnqueueWriteBuffer, queue, to, 0, 0, 4 * floats, from, 0, NULL, NULL); }
static void fill(Memory memory, size_t floats) { CALL(clEnqueueFillBuffer, queue, memory, &(float){1}, 4, 0, 4 * floats, 0, NULL, NULL); }

static void fetch(int which, Memory from, float *to, size_t floats) {
  CALL(clEnqueueReadBuffer, queues[which], from, 0, 0, 4 * floats, to, 0, NULL, NULL);
  if (which) CALL(clFlush, queues[which]);
}

static float *pin(size_t floats) {
  Handle host = MAKE(clCreateBuffer, context, ALLOC_HOST_PTR, 4 * floats, NULL);
  return MAKE(clEnqueueMapBuffer, queue, host, 1, READ_WRITE, 0, 4 * floats, 0, NULL, NULL);
}

static void add(int count, Memory x, Memory y) {
  pthread_mutex_lock(&launching);
  CALL(clSetKernelArg, add_kernel, 0, sizeof count, &count);
  CALL(clSetKernelArg, add_kernel, 1, sizeof(float), &(float){1});
  CALL(clSetKernelArg, add_kernel, 2, sizeof x, &x);
  CALL(clSetKernelArg, add_kernel, 3, sizeof y, &y);
  CALL(clEnqueueNDRangeKernel, queue, add_kernel, 1, NULL, &(size_t){count}, &(size_t){GROUP}, 0, NULL, NULL);
  pthread_mutex_unlock(&launching);
}

static void add_to_slice(Memory x, Memory y, size_t offset) {
  Memory slice = MAKE(clCreateSubBuffer, y, 0, REGION, (size_t[]){4 * offset, 4 * GROUP});
  add(GROUP, x, slice);
  release(slice);
}

static void spin(int micros) {
  CALL(clSetKernelArg, spin_kernel, 0, sizeof micros, &micros);
  CALL(clEnqueueNDRangeKernel, queue, spin_kernel, 1, NULL, &(size_t){1}, &(size_t){1}, 0, NULL, NULL);
}

static Handle first_device(void) {
  Handle platforms[16], device;
  unsigned count;
  CALL(clGetPlatformIDs, 16, platforms, &count);
  for (int any = 0; any < 2; any++)
    for (unsigned i = 0; i < count && i < 16; i++)
      if (!clGetDeviceIDs(platforms[i], any ? ANY : GPU, 1, &device, NULL)) return device;
  check("clGetDeviceIDs", -1);
  return NULL;
}

void run_opencl(const char *folder) {
#define LOAD(result, name, ...) name = find("libOpenCL.so.1", #name);
  FUNCTIONS(LOAD)
  Handle device = first_device();
  context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
  Handle program = MAKE(clCreateProgramWithSource, context, 1, (char *[]){read_file(folder, "kernels.cl")}, NULL);
  CALL(clBuildProgram, program, 1, &device, "", NULL, NULL);
  size_t bytes = largest_copy("cl.") + sizeof(float);
  kernel = MAKE(clCreateKernel, program, "args4");
  queue = MAKE(clCreateCommandQueue, context, device, 0);
  buffer = MAKE(clCreateBuffer, context, 0, bytes, NULL);
  mapped = pin(bytes / 4);

  set_and_launch();
  measure_launch("cl.launch", launch);
  measure_launch("cl.launch.fresh", set_and_launch);
  measure_copies("cl.", mapped, up, down, finish);

  add_kernel = MAKE(clCreateKernel, program, "add");
  spin_kernel = MAKE(clCreateKernel, program, "spin");
  queues[0] = queue;
  queues[1] = MAKE(clCreateCommandQueue, context, device, 0);
  measure_workloads("cl.", &(Driver){enter, pin, obtain, release, send, fetch, wait_for, add, add_to_slice, fill, spin});
}
