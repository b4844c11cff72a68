// Streams, events and host callbacks.
#include "double.h"

enum { NON_BLOCKING = 1, STREAM_LEGACY = 1, STREAM_PER_THREAD = 2, DISABLE_TIMING = 2 };

typedef struct {
  Object object;
  unsigned flags;
  Op *mark;
  // Where the event stands in a capture, if its last record was in one.
  Handle graph, stream;
  uint64_t position;
} Event;

static void release_stream(void *self) { op_assign(&((Stream *)self)->tail, NULL); }

static void release_event(void *self) { op_assign(&((Event *)self)->mark, NULL); }

static Stream *implicit_stream(Context *context, bool legacy) {
  EACH(Stream, stream, STREAM) {
    if (stream->object.context == context && stream->object.part && stream->legacy == legacy &&
        (legacy || pthread_equal(stream->thread, pthread_self()))) {
      return stream;
    }
  }
  Stream *stream = create(STREAM, sizeof(Stream), context, release_stream);
  stream->object.part = true;
  stream->legacy = legacy;
  stream->thread = pthread_self();
  return stream;
}

Result resolve_stream(Handle handle, Stream **out) {
  if (handle <= STREAM_PER_THREAD) {
    CURRENT(context);
    *out = implicit_stream(context, handle <= STREAM_LEGACY);
    return OK;
  }
  FIND(Stream, stream, handle, STREAM);
  *out = stream;
  return stream->object.context->fault;
}

// The legacy stream and the blocking streams of its context wait for each other.
static bool are_tied(const Stream *a, const Stream *b) {
  return a->object.context == b->object.context && (a->legacy || b->legacy) &&
         !((a->flags | b->flags) & NON_BLOCKING);
}

static Result spare_captures(Stream *stream) {
  if (!stream->legacy) return OK;
  EACH(Stream, other, STREAM) {
    if (other->capture && are_tied(stream, other)) {
      return capture_break(other, STREAM_CAPTURE_IMPLICIT);
    }
  }
  return OK;
}

Result submit(Stream *stream, Work *work) {
  if (stream->capture) return capture_work(stream, work);
  Result result = spare_captures(stream);
  if (result) {
    work_drop(work);
    return result;
  }
  Op *op = op_new(stream->object.context, work);
  op_after(op, stream->tail);
  if (!(stream->flags & NON_BLOCKING)) {
    EACH(Stream, other, STREAM) {
      if (other != stream && are_tied(stream, other)) op_after(op, other->tail);
    }
  }
  op_assign(&stream->tail, op);
  return OK;
}

Result await_stream(Stream *stream) {
  if (stream->capture) return capture_break(stream, STREAM_CAPTURE_UNSUPPORTED);
  if (stream->legacy) TRY(submit(stream, NULL));
  return await(stream->tail);
}

MODEL(cuStreamCreateWithPriority, Handle *out, unsigned flags, int priority) {
  CURRENT(context);
  VALID(out && flags <= NON_BLOCKING);
  Stream *stream = create(STREAM, sizeof(Stream), context, release_stream);
  stream->flags = flags;
  stream->priority = priority > 0 ? 0 : priority < -5 ? -5 : priority;
  *out = stream->object.handle;
  return OK;
}

MODEL(cuStreamCreate, Handle *out, unsigned flags) {
  return model_cuStreamCreateWithPriority(out, flags, 0);
}

MODEL(cuStreamDestroy_v2, Handle handle) {
  FIND(Stream, stream, handle, STREAM);
  Context *context = stream->object.context;
  if (stream->capture) capture_break(stream, OK);
  // The stream's work lives on, and the legacy stream still has to wait for it.
  if (!(stream->flags & NON_BLOCKING)) submit(implicit_stream(context, true), NULL);
  destroy(stream);
  return context->fault;
}

MODEL(cuStreamSynchronize, Handle handle) {
  STREAM_OF(stream, handle);
  TRY(outside_capture());
  Result result = await_stream(stream);
  pools_synchronized();
  return result;
}

MODEL(cuStreamQuery, Handle handle) {
  STREAM_OF(stream, handle);
  if (stream->capture) return capture_break(stream, STREAM_CAPTURE_UNSUPPORTED);
  TRY(outside_capture());
  TRY(spare_captures(stream));
  EACH(Stream, other, STREAM) {
    if (stream->legacy && other != stream && are_tied(stream, other)) TRY(poll_op(other->tail));
  }
  return poll_op(stream->tail);
}

#define GETTER(symbol, Type, value)         \
  MODEL(symbol, Handle handle, Type *out) { \
    VALID(out);                             \
    STREAM_OF(stream, handle);              \
    *out = value;                           \
    return OK;                              \
  }
GETTER(cuStreamGetFlags, unsigned, stream->flags)
GETTER(cuStreamGetPriority, int, stream->priority)
GETTER(cuStreamGetId, uint64_t, stream->object.handle)
GETTER(cuStreamGetCtx, Context *, stream->object.context)

MODEL(cuEventCreate, Handle *out, unsigned flags) {
  CURRENT(context);
  VALID(out && flags < 8);
  Event *event = create(EVENT, sizeof(Event), context, release_event);
  event->flags = flags;
  *out = event->object.handle;
  return OK;
}

MODEL(cuEventDestroy_v2, Handle handle) {
  FIND(Event, event, handle, EVENT);
  Result fault = event->object.context->fault;
  destroy(event);
  return fault;
}

MODEL(cuEventRecord, Handle handle, Handle stream_handle) {
  FIND(Event, event, handle, EVENT);
  STREAM_OF(stream, stream_handle);
  REQUIRE(event->object.context == stream->object.context, INVALID_HANDLE);
  event->graph = stream->capture;
  event->stream = stream->object.handle;
  event->position = stream->captured;
  if (stream->capture) return OK;
  TRY(submit(stream, NULL));
  op_assign(&event->mark, stream->tail);
  return OK;
}
ALIAS(cuEventRecordWithFlags, cuEventRecord);

MODEL(cuStreamWaitEvent, Handle stream_handle, Handle handle, unsigned flags) {
  STREAM_OF(stream, stream_handle);
  FIND(Event, event, handle, EVENT);
  VALID(flags <= 1);
  if (event->graph) return capture_join(stream, event->graph, event->stream, event->position);
  if (stream->capture) {
    return event->mark && !flags ? capture_break(stream, STREAM_CAPTURE_ISOLATION) : OK;
  }
  TRY(submit(stream, NULL));
  op_after(stream->tail, event->mark);
  return OK;
}

static Result observable(const Event *event) {
  TRY(event->object.context->fault);
  if (!event->graph) return outside_capture();
  Stream *stream = find(event->stream, STREAM);
  return stream && stream->capture ? capture_break(stream, CAPTURED_EVENT) : CAPTURED_EVENT;
}

MODEL(cuEventQuery, Handle handle) {
  FIND(Event, event, handle, EVENT);
  TRY(observable(event));
  return poll_op(event->mark);
}

MODEL(cuEventSynchronize, Handle handle) {
  FIND(Event, event, handle, EVENT);
  TRY(observable(event));
  Result result = await(event->mark);
  pools_synchronized();
  return result;
}

MODEL(cuEventElapsedTime, float *out, Handle start_handle, Handle end_handle) {
  VALID(out);
  FIND(Event, start, start_handle, EVENT);
  FIND(Event, end, end_handle, EVENT);
  TRY(start->object.context->fault);
  REQUIRE(start->mark && end->mark && !((start->flags | end->flags) & DISABLE_TIMING),
          INVALID_HANDLE);
  REQUIRE(op_finished_at(start->mark) && op_finished_at(end->mark), NOT_READY);
  *out = (op_finished_at(end->mark) - op_finished_at(start->mark)) / 1e6;
  return OK;
}
ALIAS(cuEventElapsedTime_v2, cuEventElapsedTime);

typedef struct {
  void (*function)(void *data);
  void (*callback)(Handle stream, Result status, void *data);
  Handle stream;
  void *data;
} Callback;

static void *call(void *payload) {
  Callback *host = payload;
  host->function ? host->function(host->data) : host->callback(host->stream, OK, host->data);
  return NULL;
}

// As on a real driver, the callback runs on a thread that the program did not start.
static Result run_callback(Context *context, void *payload) {
  (void)context;
  pthread_t thread;
  pthread_mutex_unlock(&lock);
  pthread_create(&thread, NULL, call, payload);
  pthread_join(thread, NULL);
  pthread_mutex_lock(&lock);
  return OK;
}

static Result submit_callback(Callback host) {
  STREAM_OF(stream, host.stream);
  VALID(host.function || host.callback);
  if (host.callback && stream->capture) return capture_break(stream, STREAM_CAPTURE_UNSUPPORTED);
  Work *work = work_new(run_callback, &host, sizeof host);
  work->signals = true;
  return submit(stream, work);
}

MODEL(cuLaunchHostFunc, Handle stream, void (*function)(void *), void *data) {
  return submit_callback((Callback){function, NULL, stream, data});
}

MODEL(cuStreamAddCallback, Handle stream, void (*callback)(Handle, Result, void *), void *data,
      unsigned flags) {
  VALID(flags == 0);
  return submit_callback((Callback){NULL, callback, stream, data});
}
