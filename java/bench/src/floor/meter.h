// Times rows as Meter.java does, and speaks its protocol.
#pragma once
#include <stddef.h>

typedef void Step(void);

// The rows that the harness asked for, ended by NULL.
extern char **rows;

// In nanoseconds.
double now(void);
// How long a row takes to warm up, and again to be measured.
double budget_of(const char *row);
int wanted(const char *row);
void report(const char *row, double nanos);
// Prints the median nanoseconds per operation. A step does `operations` of them; `finish` ends each batch.
void measure(const char *row, Step *step, int operations, Step *finish);
// Prints the median nanoseconds of single steps.
void measure_each(const char *row, Step *step);
void verify(const char *row, int right);
// Times each wanted row "<prefix>up.<bytes>" and "<prefix>down.<bytes>", with `copy_bytes` set.
void measure_copies(const char *prefix, void *pinned, Step *up, Step *down, Step *finish);
size_t largest_copy(const char *prefix);
extern size_t copy_bytes;

char *read_file(const char *folder, const char *name);
void *find(const char *library, const char *symbol);
void check(const char *call, int code);

void run_blas(void);
void run_cuda(const char *folder);
void run_opencl(const char *folder);
