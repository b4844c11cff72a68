// The table of handles.
#include "double.h"

static void *by_handle;
static Object *lists[KIND_COUNT];
// Above 32 bits, so that a handle cut to an int is noticed.
static Handle next_handle = 0x5a0000000000;

static int compare(const void *a, const void *b) {
  Handle left = *(const Handle *)a, right = *(const Handle *)b;
  return (left > right) - (left < right);
}

void *create(Kind kind, size_t size, Context *context, void (*release)(void *)) {
  Object *object = calloc(1, size);
  *object = (Object){next_handle += 16, kind, context, .release = release, .next = lists[kind]};
  if (object->next) object->next->previous = object;
  lists[kind] = object;
  tsearch(object, &by_handle, compare);
  return object;
}

void *create_part(Kind kind, size_t size, Object *owner, void (*release)(void *)) {
  Object *object = create(kind, size, owner->context, release);
  object->part = true;
  object->owner = owner->handle;
  return object;
}

void *find(Handle handle, Kind kind) {
  Object **found = tfind(&handle, &by_handle, compare);
  return found && (*found)->kind == kind ? *found : NULL;
}

void *first(Kind kind) { return lists[kind]; }

static void destroy_parts(Handle owner) {
  for (Kind kind = 0; kind < KIND_COUNT; kind++) {
    for (Object *next, *object = lists[kind]; object; object = next) {
      next = object->next;
      if (object->owner == owner) destroy(object);
    }
  }
}

void destroy(void *self) {
  Object *object = self;
  if (object->kind == MODULE || object->kind == MIPMAP) destroy_parts(object->handle);
  if (object->release) object->release(object);
  tdelete(object, &by_handle, compare);
  *(object->previous ? &object->previous->next : &lists[object->kind]) = object->next;
  if (object->next) object->next->previous = object->previous;
  free(object);
}

void destroy_all(Context *context) {
  for (Kind kind = 0; kind < KIND_COUNT; kind++) {
    for (Object *next, *object = lists[kind]; object; object = next) {
      next = object->next;
      if (object->context == context && !object->owner) destroy(object);
    }
  }
}

void print_live(FILE *out) {
#define X(kind) #kind,
  static const char *names[] = {KINDS(X)};
  for (Kind kind = 0; kind < KIND_COUNT; kind++) {
    long count = 0;
    EACH(Object, object, kind) count += !object->part;
    if (!count) continue;
    for (const char *letter = names[kind]; *letter; letter++) fputc(tolower(*letter), out);
    fprintf(out, " %ld\n", count);
  }
}
