#include "workloads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFERS = 1000, SLICE_STEP = 128, SMALL = 256, REQUEST = 1024, SHARED_REQUEST = 4096, MOST_THREADS = 1024 };
enum { DUPLEX = 64 << 20, FILLED = 128 << 20 };

static const Driver *driver;
static const char *api;
static Memory buffers[BUFFERS], whole, large[2];
// Rising values that are only read, and room for what comes back.
static float *ramp, *back;
static unsigned turn;

// The id of a row. It lasts until the next call.
static const char *id(const char *name) {
  static char text[64];
  snprintf(text, sizeof text, "%suse.%s", api, name);
  return text;
}

static void finish(void) { driver->finish(0); }

static void request_of(int floats, float *to) {
  Memory x = driver->allocate(floats), y = driver->allocate(floats);
  driver->upload(x, ramp, floats);
  driver->add(floats, x, y);
  driver->download(0, y, to, floats);
  driver->release(x);
  driver->release(y);
  finish();
}

static void request(void) { request_of(REQUEST, back); }
static void download(void) { driver->download(0, buffers[0], back, SMALL); finish(); }
static void kernel_and_wait(void) { driver->spin(100); finish(); }
static void fill(void) { driver->fill(large[0], FILLED); }
static void launch_on_same(void) { driver->add(GROUP, buffers[0], buffers[BUFFERS / 2]); }
static void launch_on_slices(void) { driver->add_to_slice(buffers[0], whole, turn++ % BUFFERS * SLICE_STEP); }

static void launch_on_buffers(void) {
  unsigned index = turn++ % (BUFFERS / 2);
  driver->add(GROUP, buffers[index], buffers[BUFFERS / 2 + index]);
}

// One launch of each cycle writes memory that stays, so that there is a result to check.
static void launch_on_temporary(void) {
  Memory temporary = driver->allocate(SMALL);
  driver->add(GROUP, buffers[0], turn++ % BUFFERS ? temporary : buffers[BUFFERS / 2]);
  driver->release(temporary);
}

static void measure_launch(const char *name, Step *launch, Memory written) {
  driver->upload(written, ramp, GROUP);
  turn = 0;
  measure(id(name), launch, 1, finish);
  driver->download(0, written, back, GROUP);
  finish();
  verify(id(name), back[GROUP - 1] == GROUP);
}

static pthread_t threads[MOST_THREADS];
static atomic_int going;
static atomic_long served;

static void start_threads(long count, void *(*work)(void *)) {
  going = 1;
  for (long i = 0; i < count; i++) check("pthread_create", pthread_create(&threads[i], NULL, work, (void *)i));
}

static void stop_threads(long count) {
  going = 0;
  while (count) pthread_join(threads[--count], NULL);
}

static void *compute(void *unused) {
  while (going) {}
  return unused;
}

static void *serve(void *index) {
  driver->enter();
  for (; going; served++) request_of(SHARED_REQUEST, back + (long)index * SHARED_REQUEST);
  return NULL;
}

static void share_a_stream(const char *name, long count) {
  if (!wanted(id(name))) return;
  back[SHARED_REQUEST - 1] = 0;
  start_threads(count, serve);
  usleep(budget_of(id(name)) / 1000);
  double start = now();
  long before = served;
  usleep(budget_of(id(name)) / 1000);
  report(id(name), (now() - start) / (served - before + (served == before)));
  stop_threads(count);
  verify(id(name), back[SHARED_REQUEST - 1] == SHARED_REQUEST);
}

static float *duplex_from, *duplex_to;

static void duplex(void) {
  driver->upload(large[0], duplex_from, DUPLEX);
  driver->download(1, large[1], duplex_to, DUPLEX);
  finish();
  driver->finish(1);
}

static void measure_large(void) {
  for (int i = 0; i < 2; i++) driver->fill(large[i] = driver->allocate(FILLED), FILLED);
  measure(id("fill.floats"), fill, 1, finish);
  driver->download(0, large[0], back, 1);
  finish();
  verify(id("fill.floats"), back[0] == 1);
  if (!wanted(id("duplex"))) return;
  duplex_from = memset(driver->pin(DUPLEX), 0, sizeof(float) * DUPLEX);
  duplex_to = driver->pin(DUPLEX);
  measure(id("duplex"), duplex, 1, finish);
  verify(id("duplex"), duplex_to[DUPLEX - 1] == 1);
}

void measure_workloads(const char *prefix, const Driver *calls) {
  api = prefix;
  driver = calls;
  ramp = driver->pin(SHARED_REQUEST);
  back = driver->pin(512 * SHARED_REQUEST);
  for (int i = 0; i < SHARED_REQUEST; i++) ramp[i] = i;
  for (int i = 0; i < BUFFERS; i++) driver->upload(buffers[i] = driver->allocate(SMALL), ramp, SMALL);
  whole = driver->allocate(BUFFERS * SLICE_STEP);

  measure(id("request"), request, 1, finish);
  verify(id("request"), back[REQUEST - 1] == REQUEST);
  measure_launch("launch.same", launch_on_same, buffers[BUFFERS / 2]);
  measure_launch("launch.buffers", launch_on_buffers, buffers[BUFFERS / 2]);
  measure_launch("launch.slices", launch_on_slices, whole);
  measure_launch("launch.temporary", launch_on_temporary, buffers[BUFFERS / 2]);
  measure(id("download"), download, 1, finish);
  verify(id("download"), back[GROUP - 1] == GROUP - 1);
  if (wanted(id("wait.busy"))) {
    long busy = 2 * sysconf(_SC_NPROCESSORS_ONLN);
    if (busy > MOST_THREADS) busy = MOST_THREADS;
    start_threads(busy, compute);
    measure_each(id("wait.busy"), kernel_and_wait);
    stop_threads(busy);
  }
  share_a_stream("shared.1", 1);
  share_a_stream("shared.16", 16);
  share_a_stream("shared.512", 512);
  if (wanted(id("duplex")) || wanted(id("fill.floats"))) measure_large();
}
