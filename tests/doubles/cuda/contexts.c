// Contexts and each thread's stack of them. The first MAX_DEVICES slots are the primary ones.
#include "double.h"

static Context contexts[MAX_DEVICES + 256];
static uint64_t next_id;
static _Thread_local Context *stack[64];
static _Thread_local size_t depth;

static Context *top(void) { return depth ? stack[depth - 1] : NULL; }

static bool is_context(const Context *context) {
  return context >= contexts && context < contexts + COUNT(contexts);
}

static Result existing(Context *context) {
  REQUIRE(is_context(context), INVALID_CONTEXT);
  return context->active ? OK : CONTEXT_IS_DESTROYED;
}

Result current_context(Context **out) {
  TRY(existing(*out = top()));
  return (*out)->fault;
}

static void activate(Context *context, int device) {
  context->active = true;
  context->device = device;
  context->fault = OK;
  context->id = ++next_id;
}

static void deactivate(Context *context) {
  await_context(context);
  destroy_all(context);
  context->active = false;
}

void print_contexts(FILE *out) {
  int count = 0;
  for (size_t i = 0; i < COUNT(contexts); i++) {
    count += contexts[i].primary ? contexts[i].retained : contexts[i].active;
  }
  if (count) fprintf(out, "context %d\n", count);
}

MODEL(cuDevicePrimaryCtxRetain, Context **out, int device) {
  VALID(out);
  DEVICE(device);
  Context *context = *out = &contexts[device];
  // Not even a reset ends a kernel's fault.
  if (!context->active) TRY(context->fault);
  if (!context->active) activate(context, device);
  context->primary = true;
  context->retained++;
  return OK;
}

MODEL(cuDevicePrimaryCtxRelease_v2, int device) {
  DEVICE(device);
  if (!contexts[device].retained) return violation(INVALID_CONTEXT, "released more than retained");
  if (--contexts[device].retained == 0 && !settings.keeps_contexts) deactivate(&contexts[device]);
  return OK;
}
ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);

MODEL(cuDevicePrimaryCtxReset_v2, int device) {
  DEVICE(device);
  deactivate(&contexts[device]);
  return OK;
}
ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);

MODEL(cuDevicePrimaryCtxGetState, int device, unsigned *flags, int *active) {
  VALID(flags && active);
  DEVICE(device);
  *flags = contexts[device].flags;
  *active = contexts[device].active;
  return OK;
}

MODEL(cuDevicePrimaryCtxSetFlags_v2, int device, unsigned flags) {
  DEVICE(device);
  contexts[device].flags = flags;
  return OK;
}

MODEL(cuCtxPushCurrent_v2, Context *context) {
  REQUIRE(is_context(context), context ? INVALID_CONTEXT : INVALID_VALUE);
  if (depth == COUNT(stack)) return violation(OUT_OF_MEMORY, "contexts are pushed and not popped");
  stack[depth++] = context;
  return OK;
}

MODEL(cuCtxPopCurrent_v2, Context **out) {
  if (out) *out = top();
  REQUIRE(depth, INVALID_CONTEXT);
  depth--;
  return OK;
}

MODEL(cuCtxSetCurrent, Context *context) {
  REQUIRE(!context || is_context(context), INVALID_CONTEXT);
  if (depth) depth--;
  return context ? model_cuCtxPushCurrent_v2(context) : OK;
}

MODEL(cuCtxGetCurrent, Context **out) {
  VALID(out);
  *out = top();
  return OK;
}

MODEL(cuCtxCreate_v2, Context **out, unsigned flags, int device) {
  VALID(out);
  DEVICE(device);
  Context *context = &contexts[MAX_DEVICES];
  while (is_context(context) && context->active) context++;
  REQUIRE(is_context(context), OUT_OF_MEMORY);
  activate(context, device);
  context->flags = flags;
  return model_cuCtxPushCurrent_v2(*out = context);
}

MODEL(cuCtxDestroy_v2, Context *context) {
  VALID(context);
  TRY(existing(context));
  REQUIRE(!context->primary, INVALID_CONTEXT);
  deactivate(context);
  if (top() == context) depth--;
  return OK;
}

MODEL(cuCtxGetId, Context *context, uint64_t *out) {
  VALID(out);
  if (!context) context = top();
  TRY(existing(context));
  *out = context->id;
  return OK;
}

MODEL(cuCtxGetApiVersion, Context *context, unsigned *out) {
  VALID(out);
  TRY(existing(context ? context : top()));
  *out = 3020;
  return OK;
}

MODEL(cuCtxGetDevice, int *out) {
  VALID(out);
  TRY(existing(top()));
  *out = top()->device;
  return OK;
}

MODEL(cuCtxGetFlags, unsigned *out) {
  VALID(out);
  CURRENT(context);
  *out = context->flags;
  return OK;
}

MODEL(cuCtxSynchronize, void) {
  CURRENT(context);
  EACH(Stream, stream, STREAM) {
    if (stream->object.context == context && stream->capture) {
      return capture_break(stream, STREAM_CAPTURE_UNSUPPORTED);
    }
  }
  Result result = await_context(context);
  pools_synchronized();
  return result;
}

MODEL(cuCtxSetLimit, unsigned limit, size_t value) {
  CURRENT(context);
  VALID(limit < COUNT(context->limits));
  context->limits[limit] = value;
  return OK;
}

MODEL(cuCtxGetLimit, size_t *out, unsigned limit) {
  CURRENT(context);
  VALID(out && limit < COUNT(context->limits));
  *out = context->limits[limit];
  return OK;
}

MODEL(cuCtxGetStreamPriorityRange, int *least, int *greatest) {
  CURRENT(context);
  if (least) *least = 0;
  if (greatest) *greatest = -5;
  return OK;
}
