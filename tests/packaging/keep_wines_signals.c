// Preloaded into Wine, which raises Windows exceptions and stops threads with signals. PoCL and its LLVM would
// replace Wine's handlers and its signal stack, and a Windows DLL can't put them back as the Linux library does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

static int is_driver(void *address) {
  Dl_info object;
  return dladdr(address, &object) && (strstr(object.dli_fname, "libLLVM") || strstr(object.dli_fname, "libpocl"));
}

int sigaction(int signal, const struct sigaction *wanted, struct sigaction *old) {
  __typeof__(sigaction) *next = dlsym(RTLD_NEXT, "sigaction");
  return next(signal, is_driver(__builtin_return_address(0)) ? NULL : wanted, old);
}

int sigaltstack(const stack_t *wanted, stack_t *old) {
  __typeof__(sigaltstack) *next = dlsym(RTLD_NEXT, "sigaltstack");
  return next(is_driver(__builtin_return_address(0)) ? NULL : wanted, old);
}
