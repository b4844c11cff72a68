// cuBLAS's rows. Copies use pageable memory, as a C program's plain call would.
#include <dlfcn.h>
#include <stdlib.h>

#include "meter.h"

enum { SIDE = 16, FLOATS = SIDE * SIDE, ROWS = 4096 };

static int (*synchronize)(void);
static int (*saxpy)(void *, int, const float *, const float *, int, float *, int);
static int (*sgemm)(void *, int, int, int, int, int, const float *, const float *, int, const float *, int,
                    const float *, float *, int);
static int (*set_matrix)(int, int, int, const void *, int, void *, int);
static int (*get_matrix)(int, int, int, const void *, int, void *, int);

static const float one = 1, zero = 0;
static void *handle;
static float *x, *y, *host;

static void finish(void) { check("cuCtxSynchronize", synchronize()); }
static void add_none(void) { check("cublasSaxpy", saxpy(handle, 0, &one, x, 1, y, 1)); }
static void add(void) { check("cublasSaxpy", saxpy(handle, FLOATS, &one, x, 1, y, 1)); }
static void square(void) {
  check("cublasSgemm", sgemm(handle, 0, 0, SIDE, SIDE, SIDE, &one, x, SIDE, x, SIDE, &zero, y, SIDE));
}
static void up(void) {
  check("cublasSetMatrix", set_matrix(ROWS, copy_bytes / 4 / ROWS, 4, host, ROWS, y, ROWS));
  finish();
}
static void down(void) { check("cublasGetMatrix", get_matrix(ROWS, copy_bytes / 4 / ROWS, 4, y, ROWS, host, ROWS)); }

static int holds(float value) {
  check("cublasGetMatrix", get_matrix(SIDE, SIDE, 4, y, SIDE, host, SIDE));
  return host[0] == value && host[FLOATS - 1] == value;
}

void run_blas(void) {
  const char *library = dlopen("libcublas.so.13", RTLD_NOW) ? "libcublas.so.13" : "libcublas.so.12";
  int (*create)(void **) = find(library, "cublasCreate_v2");
  int (*allocate)(int, int, float **) = find(library, "cublasAlloc");
  synchronize = find("libcuda.so.1", "cuCtxSynchronize");
  saxpy = find(library, "cublasSaxpy_v2");
  sgemm = find(library, "cublasSgemm_v2");
  set_matrix = find(library, "cublasSetMatrix");
  get_matrix = find(library, "cublasGetMatrix");

  size_t floats = largest_copy("blas.") / 4 + FLOATS;
  host = malloc(floats * 4);
  check("cublasAlloc", allocate(FLOATS, 4, &x));
  check("cublasAlloc", allocate(floats, 4, &y));
  check("cublasCreate", create(&handle));
  for (int i = 0; i < FLOATS; i++) host[i] = 1;
  check("cublasSetMatrix", set_matrix(SIDE, SIDE, 4, host, SIDE, x, SIDE));

  measure("blas.empty", add_none, 1, finish);
  measure("blas.saxpy", add, 1, finish);
  measure("blas.sgemm", square, 1, finish);
  square();
  verify("blas.sgemm", holds(SIDE));
  add();
  verify("blas.saxpy", holds(SIDE + 1));
  measure_copies("blas.", host, up, down, finish);
}
