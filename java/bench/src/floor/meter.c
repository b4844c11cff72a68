// The floor: the drivers called from C. Usage: floor cuda|opencl|blas <kernel folder> <milliseconds> <row>...
#include "meter.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 5, CALL_BUDGETS = 3, MOST_STEPS = 1 << 16 };

char **rows;
size_t copy_bytes;
static double copy_budget;

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static double batch(Step *step, long steps, Step *finish) {
  double start = now();
  for (long i = 0; i < steps; i++) step();
  finish();
  return now() - start;
}

int wanted(const char *row) {
  for (char **each = rows; *each; each++)
    if (!strcmp(*each, row)) return 1;
  return 0;
}

double budget_of(const char *row) {
  int brief = strstr(row, "up.") || strstr(row, "down.") || strstr(row, "fill.") || strstr(row, "duplex");
  return brief ? copy_budget : CALL_BUDGETS * copy_budget;
}

void report(const char *row, double nanos) { printf("= %s %f\n", row, nanos); }

void measure(const char *row, Step *step, int operations, Step *finish) {
  if (!wanted(row)) return;
  double budget = budget_of(row);
  long steps = 1;
  batch(step, 1, finish);
  for (double end = now() + budget; now() < end;)
    if (batch(step, steps, finish) < budget / BATCHES / 2) steps *= 2;
  double times[BATCHES];
  for (int i = 0; i < BATCHES; i++) times[i] = batch(step, steps, finish) / steps / operations;
  qsort(times, BATCHES, sizeof *times, ascending);
  report(row, times[BATCHES / 2]);
}

void measure_each(const char *row, Step *step) {
  static double times[MOST_STEPS];
  int count = 0;
  for (double end = now() + budget_of(row); now() < end;) step();
  for (double end = now() + budget_of(row); count == 0 || (now() < end && count < MOST_STEPS); count++) {
    double start = now();
    step();
    times[count] = now() - start;
  }
  qsort(times, count, sizeof *times, ascending);
  report(row, times[count / 2]);
}

void verify(const char *row, int right) {
  if (wanted(row) && !right) printf("! %s gave a wrong result\n", row);
}

// The size in a copy's row, or 0 for any other row.
static size_t size_of(const char *row, const char *prefix) {
  size_t bytes, skip = strlen(prefix);
  char way[5], more;
  if (strncmp(row, prefix, skip) || sscanf(row + skip, "%4[a-z].%zu%c", way, &bytes, &more) != 2) return 0;
  return !strcmp(way, "up") || !strcmp(way, "down") ? bytes : 0;
}

size_t largest_copy(const char *prefix) {
  size_t largest = 0;
  for (char **row = rows; *row; row++)
    if (size_of(*row, prefix) > largest) largest = size_of(*row, prefix);
  return largest;
}

void measure_copies(const char *prefix, void *pinned, Step *up, Step *down, Step *finish) {
  unsigned *words = pinned;
  for (char **row = rows; *row; row++) {
    if (!(copy_bytes = size_of(*row, prefix))) continue;
    unsigned seed = row - rows, wrong = 0;
    int upward = strstr(*row, "up.") != NULL;
    for (size_t i = 0; i < copy_bytes / 4; i++) words[i] = i * 2654435761u + seed;
    if (upward) measure(*row, up, 1, finish); else batch(up, 1, finish);
    memset(words, 0, copy_bytes);
    if (upward) down(); else measure(*row, down, 1, finish);
    for (size_t i = 0; i < copy_bytes / 4; i++) wrong |= words[i] ^ (unsigned)(i * 2654435761u + seed);
    verify(*row, !wrong);
  }
}

static _Noreturn void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(1);
}

char *read_file(const char *folder, const char *name) {
  char path[4096], *text = NULL;
  size_t room = 0;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file || getdelim(&text, &room, 0, file) < 0) fail(path, "can't be read");
  fclose(file);
  return text;
}

void *find(const char *library, const char *symbol) {
  void *handle = dlopen(library, RTLD_NOW), *address = handle ? dlsym(handle, symbol) : NULL;
  if (!address) fail(symbol, dlerror());
  return address;
}

void check(const char *call, int code) {
  if (!code) return;
  fprintf(stderr, "%s failed with %d\n", call, code);
  exit(1);
}

int main(int count, char **arguments) {
  if (count < 4) fail("usage", "floor cuda|opencl|blas <kernel folder> <milliseconds> <row>...");
  setlinebuf(stdout);
  copy_budget = atof(arguments[3]) * 1e6;
  rows = arguments + 4;
  if (!strcmp(arguments[1], "blas")) run_blas();
  else (strcmp(arguments[1], "cuda") ? run_opencl : run_cuda)(arguments[2]);
}
