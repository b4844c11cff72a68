// Texture and surface references, which keep their settings, and texture and surface objects.
#include "double.h"

enum { ALIGNMENT = 512, PITCH_ALIGNMENT = 32, SURFACE_FLAG = 2 };
enum { ARRAY_RESOURCE, MIPMAP_RESOURCE, LINEAR_RESOURCE, PITCHED_RESOURCE };

#define REFERENCE(handle) FIND(Reference, reference, handle, TEXREF)
#define SETTING(name, Type, field, limit)               \
  MODEL(cuTexRefSet##name, Handle handle, Type value) { \
    REFERENCE(handle);                                  \
    VALID(limit);                                       \
    reference->field = value;                           \
    return OK;                                          \
  }                                                     \
  MODEL(cuTexRefGet##name, Type *out, Handle handle) {  \
    REFERENCE(handle);                                  \
    VALID(out);                                         \
    *out = reference->field;                            \
    return OK;                                          \
  }
SETTING(FilterMode, unsigned, filter, value <= 1)
SETTING(MipmapFilterMode, unsigned, mipmap_filter, value <= 1)
SETTING(Flags, unsigned, flags, value < 0x80)
SETTING(MaxAnisotropy, unsigned, anisotropy, true)
SETTING(MipmapLevelBias, float, bias, true)

MODEL(cuTexRefCreate, Handle *out) {
  CURRENT(context);
  VALID(out);
  *out = ((Object *)create(TEXREF, sizeof(Reference), context, NULL))->handle;
  return OK;
}

MODEL(cuTexRefDestroy, Handle handle) {
  REFERENCE(handle);
  VALID(!reference->symbol.object.part);
  destroy(reference);
  return OK;
}

static Result set_binding(Reference *reference, Handle array, Handle mipmap, Address address) {
  reference->array = array;
  reference->mipmap = mipmap;
  reference->address = address;
  return OK;
}

MODEL(cuTexRefSetFormat, Handle handle, int format, int channels) {
  REFERENCE(handle);
  VALID(texel_size(format, channels));
  reference->format = format;
  reference->channels = channels;
  return OK;
}

MODEL(cuTexRefSetArray, Handle handle, Handle array_handle, unsigned flags) {
  REFERENCE(handle);
  FIND(Array, array, array_handle, ARRAY);
  VALID(flags <= 1);
  TRY(model_cuTexRefSetFormat(handle, array->shape.format, array->shape.channels));
  return set_binding(reference, array_handle, 0, 0);
}

MODEL(cuTexRefSetMipmappedArray, Handle handle, Handle mipmap_handle, unsigned flags) {
  REFERENCE(handle);
  FIND(Object, mipmap, mipmap_handle, MIPMAP);
  VALID(flags <= 1);
  return set_binding(reference, 0, mipmap_handle, 0);
}

MODEL(cuTexRefSetAddress_v2, size_t *offset, Handle handle, Address address, size_t size) {
  REFERENCE(handle);
  VALID(!address || resolve(address, size));
  if (offset) *offset = address % ALIGNMENT;
  return set_binding(reference, 0, 0, address - address % ALIGNMENT);
}

static Result check_pitched(Address address, size_t row, size_t rows, size_t pitch) {
  VALID(row && rows && row <= pitch && address % ALIGNMENT == 0 && pitch % PITCH_ALIGNMENT == 0);
  VALID(resolve(address, (rows - 1) * pitch + row));
  return OK;
}

MODEL(cuTexRefSetAddress2D_v3, Handle handle, const FlatShape *flat, Address address,
      size_t pitch) {
  REFERENCE(handle);
  VALID(flat);
  size_t row = flat->width * texel_size(flat->format, flat->channels);
  TRY(check_pitched(address, row, flat->height, pitch));
  TRY(model_cuTexRefSetFormat(handle, flat->format, flat->channels));
  return set_binding(reference, 0, 0, address);
}

#define BINDING(symbol, kind, field)            \
  MODEL(symbol, uint64_t *out, Handle handle) { \
    FIND(Reference, reference, handle, kind);   \
    VALID(out && reference->field);             \
    *out = reference->field;                    \
    return OK;                                  \
  }
BINDING(cuTexRefGetAddress_v2, TEXREF, address)
BINDING(cuTexRefGetArray, TEXREF, array)
BINDING(cuTexRefGetMipmappedArray, TEXREF, mipmap)
BINDING(cuSurfRefGetArray, SURFREF, array)

MODEL(cuTexRefGetFormat, int *format, int *channels, Handle handle) {
  REFERENCE(handle);
  if (format) *format = reference->format;
  if (channels) *channels = reference->channels;
  return OK;
}

MODEL(cuTexRefSetAddressMode, Handle handle, unsigned dimension, unsigned mode) {
  REFERENCE(handle);
  VALID(dimension < 3 && mode < 4);
  reference->address_modes[dimension] = mode;
  return OK;
}

MODEL(cuTexRefGetAddressMode, int *out, Handle handle, unsigned dimension) {
  REFERENCE(handle);
  VALID(out && dimension < 3);
  *out = reference->address_modes[dimension];
  return OK;
}

MODEL(cuTexRefSetBorderColor, Handle handle, const float *color) {
  REFERENCE(handle);
  VALID(color);
  memcpy(reference->border, color, sizeof reference->border);
  return OK;
}

MODEL(cuTexRefGetBorderColor, float *out, Handle handle) {
  REFERENCE(handle);
  VALID(out);
  memcpy(out, reference->border, sizeof reference->border);
  return OK;
}

MODEL(cuTexRefSetMipmapLevelClamp, Handle handle, float least, float most) {
  REFERENCE(handle);
  reference->clamp[0] = least;
  reference->clamp[1] = most;
  return OK;
}

MODEL(cuTexRefGetMipmapLevelClamp, float *least, float *most, Handle handle) {
  REFERENCE(handle);
  VALID(least && most);
  *least = reference->clamp[0];
  *most = reference->clamp[1];
  return OK;
}

MODEL(cuSurfRefSetArray, Handle handle, Handle array_handle, unsigned flags) {
  FIND(Reference, reference, handle, SURFREF);
  FIND(Array, array, array_handle, ARRAY);
  VALID(flags == 0 && array->shape.flags & SURFACE_FLAG);
  return set_binding(reference, array_handle, 0, 0);
}

// CUDA_RESOURCE_DESC. For linear memory, `width` is the size in bytes.
typedef struct {
  int type;
  uint64_t target;
  int format;
  unsigned channels;
  size_t width, height, pitch;
  char reserved[96];
} Resource;

typedef struct {
  unsigned address_modes[3], filter, flags;
  char rest[84];
} Sampling;

typedef struct {
  Object object;
  Resource resource;
  Sampling sampling;
} View;

static Result check_resource(const Resource *resource) {
  size_t texel = texel_size(resource->format, resource->channels);
  if (resource->type == PITCHED_RESOURCE) {
    return check_pitched(resource->target, resource->width * texel, resource->height,
                         resource->pitch);
  }
  if (resource->type == LINEAR_RESOURCE) {
    VALID(texel && resource->target % ALIGNMENT == 0 && resolve(resource->target, resource->width));
    return OK;
  }
  VALID(resource->type == ARRAY_RESOURCE || resource->type == MIPMAP_RESOURCE);
  FIND(Object, image, resource->target, resource->type == ARRAY_RESOURCE ? ARRAY : MIPMAP);
  return OK;
}

static Result view_new(Handle *out, Kind kind, const Resource *resource, Sampling sampling) {
  CURRENT(context);
  VALID(out && resource);
  TRY(check_resource(resource));
  View *view = create(kind, sizeof(View), context, NULL);
  view->resource = *resource;
  view->sampling = sampling;
  *out = view->object.handle;
  return OK;
}

MODEL(cuTexObjectCreate, Handle *out, const Resource *resource, const Sampling *sampling) {
  VALID(sampling && sampling->filter <= 1);
  return view_new(out, TEXTURE, resource, *sampling);
}

MODEL(cuSurfObjectCreate, Handle *out, const Resource *resource) {
  VALID(resource && resource->type == ARRAY_RESOURCE);
  FIND(Array, array, resource->target, ARRAY);
  VALID(array->shape.flags & SURFACE_FLAG);
  return view_new(out, SURFACE, resource, (Sampling){0});
}

#define VIEW(name, kind)                                                 \
  MODEL(cu##name##ObjectDestroy, Handle handle) {                        \
    CURRENT(context);                                                    \
    FIND(View, view, handle, kind);                                      \
    destroy(view);                                                       \
    return OK;                                                           \
  }                                                                      \
  MODEL(cu##name##ObjectGetResourceDesc, Resource *out, Handle handle) { \
    FIND(View, view, handle, kind);                                      \
    VALID(out);                                                          \
    *out = view->resource;                                               \
    return OK;                                                           \
  }
VIEW(Tex, TEXTURE)
VIEW(Surf, SURFACE)

MODEL(cuTexObjectGetTextureDesc, Sampling *out, Handle handle) {
  FIND(View, view, handle, TEXTURE);
  VALID(out);
  *out = view->sampling;
  return OK;
}
