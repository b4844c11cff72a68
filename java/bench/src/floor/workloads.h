// The rows of Workloads.java, written once over either driver.
#pragma once
#include "meter.h"

enum { GROUP = 32 };

typedef void *Memory;

// Work goes to the first of two queues, and none of it waits. Host memory is pinned.
typedef struct {
  // Readies a new thread for the other calls.
  void (*enter)(void);
  float *(*pin)(size_t floats);
  Memory (*allocate)(size_t floats);
  void (*release)(Memory);
  void (*upload)(Memory to, const float *from, size_t floats);
  void (*download)(int queue, Memory from, float *to, size_t floats);
  void (*finish)(int queue);
  // y[i] = x[i] + 1
  void (*add)(int count, Memory x, Memory y);
  void (*add_to_slice)(Memory x, Memory y, size_t offset);
  // Sets each float to 1.
  void (*fill)(Memory, size_t floats);
  void (*spin)(int micros);
} Driver;

// `api` is what the ids of the rows start with: nothing, or "cl.".
void measure_workloads(const char *api, const Driver *driver);
