// Launches. No device code runs: a launch checks that what it was given is still alive when its
// turn comes, and the few kernels named in `play` have their effect played on the host.
#include "double.h"

enum {
  MAX_THREADS = 0,
  MAX_DYNAMIC_SHARED = 8,
  BUFFER_POINTER = 1,
  BUFFER_SIZE = 2,
  MAX_NEEDS = 64
};

typedef struct {
  Handle function;
  unsigned shape[7];
  // The objects that the launch relies on: its texture arguments and what its module has bound.
  struct {
    Handle handle;
    Kind kind;
  } needs[MAX_NEEDS];
  size_t need_count;
  char arguments[];
} Launch;

static char *last_launch;

void print_last_launch(FILE *out) { fputs(last_launch ? last_launch : "", out); }

static uint64_t argument(const Launch *launch, const Function *function, unsigned index) {
  uint64_t value = 0;
  size_t size = index < function->count ? function->parameters[index].size : 0;
  if (size <= 8) memcpy(&value, launch->arguments + function->parameters[index].offset, size);
  return value;
}

static bool is_named(const Function *function, const char *name) {
  return strncmp(function->symbol.name, name, strlen(name)) == 0;
}

// mix(int *to, const int *from, int count, int add) sets to[i] = 3 * to[i] + from[i] + add.
static Result play(const Launch *launch, const Function *function) {
  if (is_named(function, "illegal")) return ILLEGAL_ADDRESS;
  if (is_named(function, "ferrogpu_fill")) {
    size_t words = 2 * argument(launch, function, 1);
    uint64_t *to = (uint64_t *)resolve(argument(launch, function, 0), 8 * words);
    if (!to) return violation(ILLEGAL_ADDRESS, "a fill ran beyond its memory");
    while (words--) to[words] = argument(launch, function, 2);
    return OK;
  }
  if (!is_named(function, "mix") || function->count != 4) return OK;
  size_t count = argument(launch, function, 2);
  uint32_t *to = (uint32_t *)resolve(argument(launch, function, 0), 4 * count);
  uint32_t *from = (uint32_t *)resolve(argument(launch, function, 1), 4 * count);
  if (count && !(to && from)) return violation(ILLEGAL_ADDRESS, "mix ran beyond its memory");
  uint32_t add = argument(launch, function, 3);
  for (size_t i = 0; i < count; i++) to[i] = 3 * to[i] + from[i] + add;
  return OK;
}

static Result run_launch(Context *context, void *payload) {
  (void)context;
  Launch *launch = payload;
  Function *function = find(launch->function, FUNCTION);
  if (!function) return violation(ILLEGAL_ADDRESS, "a kernel ran after its module was unloaded");
  const char *name = function->symbol.name;
  for (unsigned i = 0; i < function->count; i++) {
    Address address = argument(launch, function, i);
    if (!is_device_address(address)) continue;
    // An empty slice may point just past its allocation.
    Block *block = block_at(address) ? block_at(address) : block_at(address - 1);
    if (!block || block->unborn) {
      return violation(ILLEGAL_ADDRESS, "%s ran outside the life of argument %u", name, i);
    }
  }
  for (size_t i = 0; i < launch->need_count; i++) {
    if (!find(launch->needs[i].handle, launch->needs[i].kind)) {
      return violation(ILLEGAL_ADDRESS, "%s ran after its texture or surface was destroyed", name);
    }
  }
  return play(launch, function);
}

static void need(Launch *launch, Handle handle, Kind kind) {
  if (launch->need_count == MAX_NEEDS || !find(handle, kind)) return;
  launch->needs[launch->need_count].handle = handle;
  launch->needs[launch->need_count++].kind = kind;
}

static void list_needs(Launch *launch, const Function *function) {
  for (unsigned i = 0; i < function->count; i++) {
    need(launch, argument(launch, function, i), TEXTURE);
    need(launch, argument(launch, function, i), SURFACE);
  }
  for (Kind kind = TEXREF; kind <= SURFREF; kind++) {
    EACH(Reference, reference, kind) {
      if (reference->symbol.object.owner != function->symbol.object.owner) continue;
      need(launch, reference->array, ARRAY);
      need(launch, reference->mipmap, MIPMAP);
      Block *block = block_at(reference->address);
      if (block) need(launch, block->object.handle, MEMORY);
    }
  }
}

static void remember(const Launch *launch, const Function *function) {
  size_t size;
  free(last_launch);
  FILE *out = open_memstream(&last_launch, &size);
  fputs(function->symbol.name, out);
  for (size_t i = 0; i < COUNT(launch->shape); i++) fprintf(out, " %u", launch->shape[i]);
  for (unsigned i = 0; i < function->count; i++) {
    fputc(' ', out);
    print_hex(out, launch->arguments + function->parameters[i].offset,
              function->parameters[i].size);
  }
  fclose(out);
}

static Result check_shape(const unsigned shape[7], const Function *function) {
  static const unsigned limits[] = {INT32_MAX, 65535, 65535, 1024, 1024, 64};
  for (size_t i = 0; i < COUNT(limits); i++) VALID(shape[i] && shape[i] <= limits[i]);
  VALID(shape[3] * shape[4] * shape[5] <= (unsigned)function->attributes[MAX_THREADS]);
  VALID(shape[6] <= (unsigned)function->attributes[MAX_DYNAMIC_SHARED]);
  return OK;
}

Result launch_work(Context *context, Handle handle, const unsigned shape[7], void **parameters,
                   void **extra, Work **out) {
  FIND(Function, function, handle, FUNCTION);
  REQUIRE(function->symbol.object.context == context, INVALID_HANDLE);
  TRY(check_shape(shape, function));
  unsigned count = function->count;
  size_t size =
      count ? function->parameters[count - 1].offset + function->parameters[count - 1].size : 0;
  const char *buffer = NULL;
  size_t buffer_size = 0;
  for (void **option = extra; option && option[0]; option += 2) {
    if (option[0] == (void *)BUFFER_POINTER) buffer = option[1];
    if (option[0] == (void *)BUFFER_SIZE) buffer_size = *(size_t *)option[1];
  }
  VALID(!(parameters && buffer) && (!count || parameters || buffer));
  REQUIRE(!buffer || buffer_size == size, LAUNCH_OUT_OF_RESOURCES);
  *out = work_new(run_launch, NULL, sizeof(Launch) + size);
  Launch *launch = (Launch *)(*out)->payload;
  launch->function = handle;
  memcpy(launch->shape, shape, sizeof launch->shape);
  for (unsigned i = 0; i < count; i++) {
    size_t offset = function->parameters[i].offset;
    memcpy(launch->arguments + offset, buffer ? buffer + offset : parameters[i],
           function->parameters[i].size);
  }
  list_needs(launch, function);
  remember(launch, function);
  // spin(int milliseconds, ...) keeps its stream busy for that long.
  if (is_named(function, "spin")) (*out)->duration_ns = 1000000 * argument(launch, function, 0);
  return OK;
}

static Result start_launch(Handle function, const unsigned shape[7], Handle stream_handle,
                           void **parameters, void **extra) {
  STREAM_OF(stream, stream_handle);
  Work *work;
  TRY(launch_work(stream->object.context, function, shape, parameters, extra, &work));
  return submit(stream, work);
}

MODEL(cuLaunchKernel, Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, Handle stream,
      void **parameters, void **extra) {
  unsigned shape[] = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared};
  return start_launch(function, shape, stream, parameters, extra);
}

typedef struct {
  unsigned shape[7];
  Handle stream;
} Configuration;

MODEL(cuLaunchKernelEx, const Configuration *configuration, Handle function, void **parameters,
      void **extra) {
  VALID(configuration);
  return start_launch(function, configuration->shape, configuration->stream, parameters, extra);
}
