// Stands in for NVTX's library, and prints each call.

#include <stdint.h>
#include <stdio.h>

static int say(const char *call, const char *message) {
  printf("%s%s\n", call, message);
  return fflush(stdout);
}

int nvtxRangePushA(const char *message) { return say("push ", message); }

int nvtxRangePop(void) { return say("pop", ""); }

uint64_t nvtxRangeStartA(const char *message) {
  say("start ", message);
  return 7;
}

void nvtxRangeEnd(uint64_t id) { say(id == 7 ? "end" : "end of no range", ""); }
