// Modules and the names in them.
#include "double.h"

enum {
  JIT_INFO_LOG = 3,
  JIT_ERROR_LOG = 5,
  MAX_THREADS = 0,
  REGISTERS = 4,
  MAX_DYNAMIC_SHARED = 8
};
enum { FATBIN_MAGIC = 0xba55ed50, FATBIN_WRAPPER_MAGIC = 0x466243b1 };

typedef struct {
  Symbol symbol;
  Address address;
  size_t size;
} Global;

static void release_symbol(void *self) { free(((Symbol *)self)->name); }

static void *add_symbol(Object *module, Kind kind, size_t size, const char *name, size_t length) {
  Symbol *symbol = create_part(kind, size, module, release_symbol);
  symbol->name = strndup(name, length);
  return symbol;
}

Function *add_function(Object *module, const char *name, size_t length) {
  Function *function = add_symbol(module, FUNCTION, sizeof(Function), name, length);
  function->attributes[MAX_THREADS] = 1024;
  function->attributes[REGISTERS] = 16;
  function->attributes[MAX_DYNAMIC_SHARED] = 49152;
  return function;
}

void add_global(Object *module, const char *name, size_t length, size_t size) {
  if (!size || size > settings.memory) return;
  Global *global = add_symbol(module, GLOBAL, sizeof(Global), name, length);
  Block *block = block_new(module->context, size, STORAGE, module);
  memset(block->bytes, 0, size);
  global->address = block->address;
  global->size = size;
}

void add_reference(Object *module, Kind kind, const char *name, size_t length) {
  add_symbol(module, kind, sizeof(Reference), name, length);
}

static Result read_image(Object *module, const char *image) {
  if (strncmp(image, "\177ELF", 4) == 0) return read_cubin(module, image);
  uint32_t magic = 0, entry_header;
  memcpy(&magic, image, strnlen(image, sizeof magic));
  if (magic != FATBIN_MAGIC) return read_ptx(module, image);
  // Only the first entry of a fat binary is read, and it must not be compressed.
  memcpy(&entry_header, image + 20, sizeof entry_header);
  return read_image(module, image + 16 + entry_header);
}

MODEL(cuModuleLoadDataEx, Handle *out, const char *image, unsigned count, const int *options,
      void **values) {
  CURRENT(context);
  VALID(out && image && (!count || (options && values)));
  TRY(await_context(context));
  Object *module = create(MODULE, sizeof(Object), context, NULL);
  Result result = read_image(module, image);
  *out = result ? 0 : module->handle;
  if (result) destroy(module);
  for (unsigned i = 0; i < count; i++) {
    for (unsigned j = 0; j < count; j++) {
      if ((options[i] != JIT_INFO_LOG && options[i] != JIT_ERROR_LOG) ||
          options[j] != options[i] + 1) {
        continue;
      }
      const char *log = result && options[i] == JIT_ERROR_LOG ? "the double refused the image" : "";
      snprintf(values[i], (unsigned)(uintptr_t)values[j], "%s", log);
      values[j] = (void *)strlen(log);
    }
  }
  return result;
}

MODEL(cuModuleLoadData, Handle *out, const char *image) {
  return model_cuModuleLoadDataEx(out, image, 0, NULL, NULL);
}
ALIAS(cuModuleLoadFatBinary, cuModuleLoadData);

MODEL(cuModuleLoad, Handle *out, const char *path) {
  VALID(path);
  FILE *file = fopen(path, "rb");
  REQUIRE(file, FILE_NOT_FOUND);
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  rewind(file);
  char *image = calloc(size + 1, 1);
  Result result = fread(image, size, 1, file) ? model_cuModuleLoadData(out, image) : INVALID_IMAGE;
  free(image);
  fclose(file);
  return result;
}

MODEL(cuModuleUnload, Handle handle) {
  CURRENT(context);
  await_context(context);
  FIND(Object, module, handle, MODULE);
  destroy(module);
  return OK;
}

MODEL(cuModuleGetLoadingMode, int *out) {
  VALID(out);
  *out = 2;
  return OK;
}

static Result look_up(Handle *out, Handle handle, Kind kind, const char *name) {
  CURRENT(context);
  FIND(Object, module, handle, MODULE);
  VALID(out && name);
  EACH(Symbol, symbol, kind) {
    if (symbol->object.owner == handle && strcmp(symbol->name, name) == 0) {
      *out = symbol->object.handle;
      return OK;
    }
  }
  return NOT_FOUND;
}

#define LOOK_UP(symbol, kind)                                   \
  MODEL(symbol, Handle *out, Handle module, const char *name) { \
    return look_up(out, module, kind, name);                    \
  }
LOOK_UP(cuModuleGetFunction, FUNCTION)
LOOK_UP(cuModuleGetTexRef, TEXREF)
LOOK_UP(cuModuleGetSurfRef, SURFREF)

MODEL(cuModuleGetGlobal_v2, Address *address, size_t *size, Handle module, const char *name) {
  Handle handle;
  TRY(look_up(&handle, module, GLOBAL, name));
  Global *global = find(handle, GLOBAL);
  if (address) *address = global->address;
  if (size) *size = global->size;
  return OK;
}

MODEL(cuModuleGetFunctionCount, unsigned *out, Handle handle) {
  FIND(Object, module, handle, MODULE);
  VALID(out);
  *out = 0;
  EACH(Object, function, FUNCTION) { *out += function->owner == handle; }
  return OK;
}

MODEL(cuModuleEnumerateFunctions, Handle *out, unsigned count, Handle handle) {
  FIND(Object, module, handle, MODULE);
  VALID(out);
  EACH(Object, function, FUNCTION) {
    if (function->owner == handle && count) out[--count] = function->handle;
  }
  return OK;
}

MODEL(cuFuncGetName, const char **out, Handle handle) {
  FIND(Symbol, function, handle, FUNCTION);
  VALID(out);
  *out = function->name;
  return OK;
}

MODEL(cuFuncGetModule, Handle *out, Handle handle) {
  FIND(Object, function, handle, FUNCTION);
  VALID(out);
  *out = function->owner;
  return OK;
}

MODEL(cuFuncGetParamInfo, Handle handle, size_t index, size_t *offset, size_t *size) {
  FIND(Function, function, handle, FUNCTION);
  VALID(offset && index < function->count);
  *offset = function->parameters[index].offset;
  if (size) *size = function->parameters[index].size;
  return OK;
}

MODEL(cuFuncGetAttribute, int *out, unsigned attribute, Handle handle) {
  FIND(Function, function, handle, FUNCTION);
  VALID(out && attribute < COUNT(function->attributes));
  *out = function->attributes[attribute];
  return OK;
}

MODEL(cuFuncSetAttribute, Handle handle, unsigned attribute, int value) {
  FIND(Function, function, handle, FUNCTION);
  VALID(attribute >= MAX_DYNAMIC_SHARED && attribute < COUNT(function->attributes));
  VALID(attribute != MAX_DYNAMIC_SHARED || (value >= 0 && value <= 232448));
  function->attributes[attribute] = value;
  return OK;
}

MODEL(cuFuncLoad, Handle handle) {
  FIND(Function, function, handle, FUNCTION);
  return OK;
}
ALIAS(cuFuncSetCacheConfig, cuFuncLoad);

MODEL(cuOccupancyMaxPotentialBlockSize, int *grid, int *block, Handle handle,
      void *shared_for_block, size_t shared, int limit) {
  (void)shared_for_block, (void)shared;
  FIND(Function, function, handle, FUNCTION);
  VALID(grid && block);
  int most = function->attributes[MAX_THREADS];
  *block = limit > 0 && limit < most ? limit : most;
  *grid = 264;
  return OK;
}

MODEL(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *out, Handle handle, int block) {
  FIND(Function, function, handle, FUNCTION);
  VALID(out && block > 0);
  *out = block < 64 ? 32 : 2048 / block;
  return OK;
}
