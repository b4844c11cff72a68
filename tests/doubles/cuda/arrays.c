// CUDA arrays and mipmapped arrays, stored as packed rows.
#include "double.h"

enum { LAYERED = 1, CUBEMAP = 4, MAX_LEVELS = 18 };

typedef struct {
  Object object;
  unsigned count;
  Handle levels[MAX_LEVELS];
} Mipmap;

size_t texel_size(int format, unsigned channels) {
  static const size_t sizes[] = {[1] = 1, 2, 4, [8] = 1, 2, 4, [0x10] = 2, [0x20] = 4};
  bool known = (size_t)format < COUNT(sizes) && (channels == 1 || channels == 2 || channels == 4);
  return known ? sizes[format] * channels : 0;
}

static size_t at_least_one(size_t value) { return value ? value : 1; }

static size_t byte_size(const Array *array) { return array->row * array->rows * array->slices; }

static void release_array(void *self) {
  Array *array = self;
  munmap(array->bytes, byte_size(array));
  refund(array->object.context->device, byte_size(array));
}

static Result check(const Shape *shape) {
  VALID(shape && shape->width && texel_size(shape->format, shape->channels));
  bool layered = shape->flags & LAYERED, cubemap = shape->flags & CUBEMAP;
  VALID(layered ? shape->depth : !shape->depth || shape->height);
  VALID(!cubemap ||
        (shape->width == shape->height && (layered ? shape->depth % 6 == 0 : shape->depth == 6)));
  size_t side = layered || cubemap ? 32768 : shape->depth ? 16384 : 131072;
  VALID(shape->width <= side && shape->height <= (side < 65536 ? side : 65536));
  VALID(shape->depth <= (layered && !cubemap ? 2048 : 16384));
  return OK;
}

static Result array_new(Handle *out, Context *context, Shape shape, Object *owner) {
  Array layout = {.shape = shape,
                  .row = shape.width * texel_size(shape.format, shape.channels),
                  .rows = at_least_one(shape.height),
                  .slices = at_least_one(shape.depth)};
  TRY(charge(context->device, byte_size(&layout)));
  Array *array = owner ? create_part(ARRAY, sizeof(Array), owner, release_array)
                       : create(ARRAY, sizeof(Array), context, release_array);
  layout.object = array->object;
  layout.bytes = map_pages(byte_size(&layout));
  *array = layout;
  *out = array->object.handle;
  return OK;
}

MODEL(cuArray3DCreate_v2, Handle *out, const Shape *shape) {
  CURRENT(context);
  TRY(outside_capture());
  VALID(out);
  TRY(check(shape));
  return array_new(out, context, *shape, NULL);
}

MODEL(cuArrayCreate_v2, Handle *out, const FlatShape *flat) {
  VALID(flat);
  Shape shape = {flat->width, flat->height, 0, flat->format, flat->channels, 0};
  return model_cuArray3DCreate_v2(out, &shape);
}

MODEL(cuArray3DGetDescriptor_v2, Shape *out, Handle handle) {
  FIND(Array, array, handle, ARRAY);
  VALID(out);
  *out = array->shape;
  return OK;
}

MODEL(cuArrayGetDescriptor_v2, FlatShape *out, Handle handle) {
  FIND(Array, array, handle, ARRAY);
  Shape shape = array->shape;
  VALID(out && !shape.depth);
  *out = (FlatShape){shape.width, shape.height, shape.format, shape.channels};
  return OK;
}

static Result destroy_when_idle(Handle handle, Kind kind) {
  CURRENT(context);
  TRY(outside_capture());
  await_context(context);
  FIND(Object, object, handle, kind);
  if (object->part) return violation(INVALID_VALUE, "a mipmap's level is not destroyed alone");
  destroy(object);
  return OK;
}

MODEL(cuArrayDestroy, Handle handle) { return destroy_when_idle(handle, ARRAY); }

MODEL(cuMipmappedArrayDestroy, Handle handle) { return destroy_when_idle(handle, MIPMAP); }

static size_t halve(size_t side) { return side > 1 ? side / 2 : side; }

MODEL(cuMipmappedArrayCreate, Handle *out, const Shape *base, unsigned levels) {
  CURRENT(context);
  TRY(outside_capture());
  VALID(out);
  TRY(check(base));
  Mipmap *mipmap = create(MIPMAP, sizeof(Mipmap), context, NULL);
  bool volume = !(base->flags & (LAYERED | CUBEMAP));
  for (Shape shape = *base;;) {
    Result result = array_new(&mipmap->levels[mipmap->count++], context, shape, &mipmap->object);
    if (result) {
      destroy(mipmap);
      return result;
    }
    bool smallest = shape.width == 1 && shape.height <= 1 && (!volume || shape.depth <= 1);
    if (smallest || mipmap->count >= levels) break;
    shape.width = halve(shape.width);
    shape.height = halve(shape.height);
    if (volume) shape.depth = halve(shape.depth);
  }
  *out = mipmap->object.handle;
  return OK;
}

MODEL(cuMipmappedArrayGetLevel, Handle *out, Handle handle, unsigned level) {
  FIND(Mipmap, mipmap, handle, MIPMAP);
  VALID(out && level < mipmap->count);
  *out = mipmap->levels[level];
  return OK;
}
