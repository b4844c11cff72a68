// CUDA's rows. Copies use pinned memory, which is the most that the bus can do.
#include <pthread.h>

#include "workloads.h"

typedef void *Handle;
typedef unsigned long long Address;

typedef struct {
  size_t x, y;
  int kind;
  void *host;
  Address device;
  Handle array;
  size_t pitch;
} Side;
typedef struct { Side from, to; size_t row_bytes, rows; } Copy2D;
typedef struct { size_t width, height; int format; unsigned channels; } ArrayShape;

enum { HOST = 1, ARRAY = 3, FLOAT = 0x20, LINEAR = 1, NON_BLOCKING = 1, WARP_SIZE = 10, RELEASE_THRESHOLD = 4 };
enum { SIDE = 4096, IMAGE_BYTES = SIDE * SIDE * 4, THREADS = 8, LAUNCHES_PER_THREAD = 1000, RECORDED = 100 };

#define FUNCTIONS(F) \
  F(cuInit, unsigned) \
  F(cuDevicePrimaryCtxRetain, Handle *, int) \
  F(cuCtxSetCurrent, Handle) \
  F(cuCtxSynchronize, void) \
  F(cuDeviceGetAttribute, int *, int, int) \
  F(cuDeviceGetDefaultMemPool, Handle *, int) \
  F(cuMemPoolSetAttribute, Handle, int, void *) \
  F(cuModuleLoadData, Handle *, const void *) \
  F(cuModuleGetFunction, Handle *, Handle, const char *) \
  F(cuModuleGetTexRef, Handle *, Handle, const char *) \
  F(cuTexRefSetArray, Handle, Handle, unsigned) \
  F(cuTexRefSetFilterMode, Handle, int) \
  F(cuTexRefGetFilterMode, int *, Handle) \
  F(cuStreamCreate, Handle *, unsigned) \
  F(cuStreamSynchronize, Handle) \
  F(cuStreamBeginCapture_v2, Handle, int) \
  F(cuStreamEndCapture, Handle, Handle *) \
  F(cuGraphInstantiateWithFlags, Handle *, Handle, unsigned long long) \
  F(cuGraphLaunch, Handle, Handle) \
  F(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void **, void **) \
  F(cuMemAlloc_v2, Address *, size_t) \
  F(cuMemAllocHost_v2, void **, size_t) \
  F(cuMemAllocAsync, Address *, size_t, Handle) \
  F(cuMemFreeAsync, Address, Handle) \
  F(cuMemsetD32_v2, Address, unsigned, size_t) \
  F(cuMemcpyHtoD_v2, Address, const void *, size_t) \
  F(cuMemcpyHtoDAsync_v2, Address, const void *, size_t, Handle) \
  F(cuMemcpyDtoH_v2, void *, Address, size_t) \
  F(cuMemcpyDtoHAsync_v2, void *, Address, size_t, Handle) \
  F(cuMemsetD32Async, Address, unsigned, size_t, Handle) \
  F(cuMemcpy2D_v2, const Copy2D *) \
  F(cuArrayCreate_v2, Handle *, const ArrayShape *)

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)
#define CALL(name, ...) do { int code = name(__VA_ARGS__); if (code) check(#name, code); } while (0)

static Handle context, stream, args4, args16, resample, texture, array, graph, streams[THREADS];
static Address device;
static float *pinned;
static int n = 1, value;
static float a = 2;

static void finish(void) { CALL(cuCtxSynchronize); }

static void launch_on(Handle function, Handle on, Address y) {
  void *arguments[] = {&n, &a, &y, &y, &n, &a, &y, &y, &n, &a, &y, &y, &n, &a, &y, &y};
  CALL(cuLaunchKernel, function, 1, 1, 1, 32, 1, 1, 0, on, arguments, NULL);
}

static void launch4(void) { launch_on(args4, stream, device); }
static void launch16(void) { launch_on(args16, stream, device); }
static void launch_and_wait(void) { launch4(); CALL(cuStreamSynchronize, stream); }
static void replay(void) { CALL(cuGraphLaunch, graph, stream); CALL(cuStreamSynchronize, stream); }
static void attribute(void) { CALL(cuDeviceGetAttribute, &value, WARP_SIZE, 0); }
static void set_and_get(void) { CALL(cuTexRefSetFilterMode, texture, LINEAR); CALL(cuTexRefGetFilterMode, &value, texture); }
static void down(void) { CALL(cuMemcpyDtoH_v2, pinned, device, copy_bytes); }

static void up(void) {
  if (copy_bytes < 1 << 20) CALL(cuMemcpyHtoDAsync_v2, device, pinned, copy_bytes, stream);
  else CALL(cuMemcpyHtoD_v2, device, pinned, copy_bytes);
}

static void allocate(void) {
  Address address;
  CALL(cuMemAllocAsync, &address, 4 << 20, stream);
  CALL(cuMemFreeAsync, address, stream);
}

static void *launcher(void *own) {
  CALL(cuCtxSetCurrent, context);
  for (int i = 0; i < LAUNCHES_PER_THREAD; i++) launch_on(args4, *(Handle *)own, device + 256 * ((Handle *)own - streams));
  CALL(cuStreamSynchronize, *(Handle *)own);
  return NULL;
}

static void launch_from_threads(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) check("pthread_create", pthread_create(&threads[i], NULL, launcher, &streams[i]));
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void image_job(void) {
  Copy2D copy = {{.kind = HOST, .host = pinned, .pitch = SIDE * 4}, {.kind = ARRAY, .array = array}, SIDE * 4, SIDE};
  CALL(cuMemcpy2D_v2, &copy);
  CALL(cuLaunchKernel, resample, SIDE / 16, SIDE / 16, 1, 16, 16, 1, 0, NULL, (void *[]){&device}, NULL);
  CALL(cuMemcpyDtoH_v2, pinned + SIDE * SIDE, device, IMAGE_BYTES);
}

static void measure_launch(const char *row, Step *step, int operations, float expected) {
  float result;
  CALL(cuMemsetD32_v2, device, 0, 1);
  finish();
  measure(row, step, operations, finish);
  CALL(cuMemcpyDtoH_v2, &result, device, 4);
  verify(row, result == expected);
}

// The workloads' calls, with the driver's stream-ordered allocator.
static Handle add_kernel, spin_kernel, queues[2];

static void enter(void) { CALL(cuCtxSetCurrent, context); }
static void release(Memory memory) { CALL(cuMemFreeAsync, (Address)memory, queues[0]); }
static void wait_for(int queue) { CALL(cuStreamSynchronize, queues[queue]); }
static void send(Memory to, const float *from, size_t floats) { CALL(cuMemcpyHtoDAsync_v2, (Address)to, from, 4 * floats, queues[0]); }
static void fetch(int queue, Memory from, float *to, size_t floats) { CALL(cuMemcpyDtoHAsync_v2, to, (Address)from, 4 * floats, queues[queue]); }
static void fill(Memory memory, size_t floats) { CALL(cuMemsetD32Async, (Address)memory, 0x3f800000, floats, queues[0]); }
static void spin(int micros) { CALL(cuLaunchKernel, spin_kernel, 1, 1, 1, 1, 1, 1, 0, queues[0], (void *[]){&micros}, NULL); }

static float *pin(size_t floats) {
  void *host;
  CALL(cuMemAllocHost_v2, &host, 4 * floats);
  return host;
}

static Memory obtain(size_t floats) {
  Address address;
  CALL(cuMemAllocAsync, &address, 4 * floats, queues[0]);
  return (Memory)address;
}

static void add(int count, Memory x, Memory y) {
  void *arguments[] = {&count, &(float){1}, &x, &y};
  CALL(cuLaunchKernel, add_kernel, count / GROUP, 1, 1, GROUP, 1, 1, 0, queues[0], arguments, NULL);
}

static void add_to_slice(Memory x, Memory y, size_t offset) { add(GROUP, x, (float *)y + offset); }

void run_cuda(const char *folder) {
#define LOAD(name, ...) name = find("libcuda.so.1", #name);
  FUNCTIONS(LOAD)
  Handle module, pool, recorded;
  size_t bytes = largest_copy("") > 2 * IMAGE_BYTES ? largest_copy("") : 2 * IMAGE_BYTES;
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
  CALL(cuModuleLoadData, &module, read_file(folder, "kernels.ptx"));
  CALL(cuModuleGetFunction, &args4, module, "args4");
  CALL(cuModuleGetFunction, &args16, module, "args16");
  CALL(cuModuleGetFunction, &resample, module, "resample");
  CALL(cuModuleGetTexRef, &texture, module, "image");
  CALL(cuStreamCreate, &stream, NON_BLOCKING);
  CALL(cuMemAlloc_v2, &device, bytes);
  CALL(cuMemAllocHost_v2, (void **)&pinned, bytes);

  measure_launch("launch.4", launch4, 1, 3);
  measure_launch("launch.4.fresh", launch4, 1, 3);
  measure_launch("launch.16", launch16, 1, 12);
  measure_launch("launch.16.fresh", launch16, 1, 12);
  measure_launch("launch.wait", launch_and_wait, 1, 3);
  CALL(cuStreamBeginCapture_v2, stream, 0);
  for (int i = 0; i < RECORDED; i++) launch4();
  CALL(cuStreamEndCapture, stream, &recorded);
  CALL(cuGraphInstantiateWithFlags, &graph, recorded, 0);
  measure_launch("replay", replay, 1, 3);

  CALL(cuDeviceGetDefaultMemPool, &pool, 0);
  CALL(cuMemPoolSetAttribute, pool, RELEASE_THRESHOLD, &(unsigned long long){-1});
  measure("allocate", allocate, 1, finish);
  measure("attribute", attribute, 1, finish);
  verify("attribute", value == 32);
  measure("texref", set_and_get, 1, finish);
  verify("texref", value == LINEAR);

  CALL(cuArrayCreate_v2, &array, &(ArrayShape){SIDE, SIDE, FLOAT, 1});
  CALL(cuTexRefSetArray, texture, array, 1);
  CALL(cuTexRefSetFilterMode, texture, LINEAR);
  for (int i = 0; i < SIDE * SIDE; i++) pinned[i] = i % SIDE;
  measure("image", image_job, 1, finish);
  verify("image", pinned[SIDE * SIDE + 100 * SIDE + 7] == 99.75f);
  measure_copies("", pinned, up, down, finish);

  for (int i = 0; i < THREADS; i++) CALL(cuStreamCreate, &streams[i], NON_BLOCKING);
  measure_launch("threads", launch_from_threads, THREADS * LAUNCHES_PER_THREAD, 3);

  CALL(cuModuleGetFunction, &add_kernel, module, "add");
  CALL(cuModuleGetFunction, &spin_kernel, module, "spin");
  for (int i = 0; i < 2; i++) CALL(cuStreamCreate, &queues[i], NON_BLOCKING);
  measure_workloads("", &(Driver){enter, pin, obtain, release, send, fetch, wait_for, add, add_to_slice, fill, spin});
}
