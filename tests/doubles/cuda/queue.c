// The device's queue: a graph of operations, each run only when something needs its result.
#include "double.h"

struct Op {
  int references;
  Context *context;
  Work *work;
  Op **earlier;
  size_t earlier_count;
  bool running, polled;
  int64_t queued_at, due_at, finished_at;
  Op *older, *newer;
};

bool held;
static Op *oldest, *newest;
static size_t length, signalling;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
// A real driver's queue is finite too; beyond this the oldest work no longer waits to be asked for.
enum { CAPACITY = 2048, TICK_NS = 1000000 };

int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

void queue_changed(void) { pthread_cond_broadcast(&changed); }

size_t queue_length(void) { return length; }

static void pause_for(int64_t duration_ns) {
  int64_t until = now_ns() + duration_ns;
  pthread_cond_timedwait(&changed, &lock,
                         &(struct timespec){until / 1000000000, until % 1000000000});
}

Work *work_new(Result (*run)(Context *, void *), const void *payload, size_t size) {
  Work *work = calloc(1, sizeof(Work) + size);
  work->references = 1;
  work->run = run;
  if (payload) memcpy(work->payload, payload, size);
  return work;
}

void work_drop(Work *work) {
  if (work && --work->references == 0) free(work);
}

void op_assign(Op **slot, Op *op) {
  if (op) op->references++;
  if (*slot && --(*slot)->references == 0) free(*slot);
  *slot = op;
}

void op_after(Op *op, Op *earlier) {
  if (!earlier || earlier->finished_at) return;
  op->earlier = realloc(op->earlier, (op->earlier_count + 1) * sizeof(Op *));
  op->earlier[op->earlier_count++] = earlier;
  earlier->references++;
}

int64_t op_finished_at(Op *op) { return op->finished_at; }

static void finish(Op *op) {
  op->running = true;
  if (op->work && !op->context->fault) {
    Result result = op->work->run(op->context, op->work->payload);
    if (result) op->context->fault = result;
  }
  op->finished_at = now_ns();
  *(op->older ? &op->older->newer : &oldest) = op->newer;
  *(op->newer ? &op->newer->older : &newest) = op->older;
  length--;
  if (op->work && op->work->signals) signalling--;
  work_drop(op->work);
  free(op->earlier);
  op_assign(&op, NULL);
}

static Op *unfinished_predecessor(Op *op) {
  for (; op->earlier_count; op->earlier_count--) {
    Op **last = &op->earlier[op->earlier_count - 1];
    if (!(*last)->finished_at) return *last;
    op_assign(last, NULL);
  }
  return NULL;
}

static bool can_finish(Op *op) {
  if ((held && !(op->work && op->work->on_host)) || op->running) return false;
  if (!op->due_at) op->due_at = now_ns() + (op->work ? op->work->duration_ns : 0);
  return now_ns() >= op->due_at;
}

// Runs `target` and only the work that it depends on, as far as that goes without waiting.
static bool advance(Op *target) {
  Op **path = NULL;
  size_t depth = 0, room = 0;
  for (Op *next = target;;) {
    if (next) {
      if (depth == room) path = realloc(path, (room = 2 * room + 16) * sizeof(Op *));
      next->references++;
      path[depth++] = next;
    }
    Op *op = path[depth - 1];
    if (!op->finished_at && (next = unfinished_predecessor(op))) continue;
    if (!op->finished_at && !can_finish(op)) break;
    if (!op->finished_at) finish(op);
    next = NULL;
    op_assign(&path[--depth], NULL);
    if (!depth) break;
  }
  bool finished = depth == 0;
  while (depth) op_assign(&path[--depth], NULL);
  free(path);
  return finished;
}

static Op *overdue(Op *op) {
  for (; op; op = op->newer) {
    if (op->work && op->work->signals) return op;
    if (length > CAPACITY || now_ns() - op->queued_at >= settings.latency_ns) return op;
    if (!signalling) break;
  }
  return NULL;
}

// The device's own progress, for work that nobody waits for.
static void *run_overdue(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    Op *op = held ? NULL : overdue(oldest);
    while (op && !advance(op)) op = overdue(op->newer);
    if (!op && oldest && !held) pause_for(TICK_NS);
    if (!op && (!oldest || held)) pthread_cond_wait(&changed, &lock);
  }
  return unused;
}

Op *op_new(Context *context, Work *work) {
  static pthread_t device;
  if (!device) {
    pthread_create(&device, NULL, run_overdue, NULL);
    pthread_setname_np(device, "cuda-double");
  }
  Op *op = malloc(sizeof *op);
  *op = (Op){1, context, work, .queued_at = now_ns(), .older = newest};
  *(newest ? &newest->newer : &oldest) = op;
  newest = op;
  if (work && work->signals) signalling++;
  if (length++ == 0 || (work && work->signals)) queue_changed();
  return op;
}

Result await(Op *op) {
  if (!op) return OK;
  op->references++;
  while (!advance(op)) pause_for(TICK_NS);
  Result fault = op->context->fault;
  op_assign(&op, NULL);
  return fault;
}

// Streams run newest first here, which is the order that a missing wait least expects.
Result await_context(Context *context) {
  Op *all = op_new(context, NULL);
  for (Op *op = oldest; op != all; op = op->newer) {
    if (op->context == context) op_after(all, op);
  }
  return await(all);
}

// The first query of unfinished work always finds it unfinished.
Result poll_op(Op *op) {
  if (!op) return OK;
  Context *context = op->context;
  if (!op->finished_at && !op->polled) {
    op->polled = true;
    return NOT_READY;
  }
  return advance(op) ? context->fault : NOT_READY;
}
