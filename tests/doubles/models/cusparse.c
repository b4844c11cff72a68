// A model of the calls of cuSPARSE 12 from which the drop-in makes the dropped ones. It computes on
// the host, in the memory of the CUDA double and in the order of the handle's stream.
//
// It ends the process for all that some version of the library refuses or gets wrong: generic
// calls on misaligned or empty operands, conjugated real numbers, and workspaces that are too
// small.
#include <complex.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s needs %s\n", __func__, #condition), exit(1)))
#define EACH(row, col, matrix)                  \
  for (int row = 0; row < (matrix).rows; row++) \
    for (int col = 0; col < (matrix).cols; col++)
#define AT(matrix, row, col) (matrix).cells[(size_t)(row) * (matrix).cols + (col)]
#define TEMPORARY __attribute__((cleanup(release)))

enum { OK, PLAIN = 0, TRANSPOSED, ADJOINT, ROW_ORDER = 2, INDEX_32 = 2, WORKSPACE = 1000 };
enum { FLOAT, DOUBLE, COMPLEX_FLOAT = 4, COMPLEX_DOUBLE };

typedef uint64_t Address;
typedef struct {
  void *stream;
  int device_mode;
} Handle;
typedef struct {
  int type, base;
} Description;
typedef struct {
  int64_t rows, cols, count;
  Address offsets, columns, values;
  int base, type;
} Sparse;
typedef struct {
  int64_t rows, cols, stride;
  Address values;
  int type, order;
} Dense;

// Every matrix is computed with in this one form.
typedef struct {
  double complex value;
  bool stored;
} Cell;
typedef struct {
  int rows, cols;
  Cell *cells;
} Matrix;

static Matrix matrix(int rows, int cols) {
  return (Matrix){rows, cols, calloc((size_t)rows * cols + 1, sizeof(Cell))};
}

static void release(Matrix *self) { free(self->cells); }

static int (*copy_async)(Address, Address, size_t, void *), (*synchronize)(void *);

__attribute__((constructor)) static void find_driver(void) {
  void *driver = dlopen(getenv("FERROGPU_CUDA_DRIVER"), RTLD_NOW);
  copy_async = dlsym(driver, "cuMemcpyAsync");
  synchronize = dlsym(driver, "cuStreamSynchronize");
}

static void copy(Handle *handle, Address to, Address from, size_t bytes) {
  if (!bytes) return;
  REQUIRE(copy_async(to, from, bytes, handle->stream) == OK && synchronize(handle->stream) == OK);
}

static size_t size_of(int type) {
  return (type & DOUBLE ? 8 : 4) * (type >= COMPLEX_FLOAT ? 2 : 1);
}

static double complex decode(const char *bytes, int type) {
  double parts[2] = {0, 0};
  for (int i = 0; i <= (type >= COMPLEX_FLOAT); i++) {
    parts[i] = type & DOUBLE ? ((const double *)bytes)[i] : ((const float *)bytes)[i];
  }
  return CMPLX(parts[0], parts[1]);
}

static void encode(char *bytes, int type, double complex value) {
  double parts[2] = {creal(value), cimag(value)};
  for (int i = 0; i <= (type >= COMPLEX_FLOAT); i++) {
    if (type & DOUBLE) {
      ((double *)bytes)[i] = parts[i];
    } else {
      ((float *)bytes)[i] = parts[i];
    }
  }
}

static bool on_device(Address address) { return address >> 56; }

static double complex scalar(Handle *handle, Address address, int type) {
  double room[2];
  REQUIRE(on_device(address) == handle->device_mode);
  if (!handle->device_mode) return decode((char *)address, type);
  copy(handle, (Address)room, address, size_of(type));
  return decode((char *)room, type);
}

static int ask_for_workspace(size_t *bytes) {
  *bytes = WORKSPACE;
  return OK;
}

static void use_workspace(Handle *handle, Address workspace) {
  static const char marks[WORKSPACE] = {1};
  copy(handle, workspace, (Address)marks, WORKSPACE);
}

static void *fetch(Handle *handle, Address from, size_t bytes) {
  void *host = malloc(bytes + 1);
  copy(handle, (Address)host, from, bytes);
  return host;
}

static void deliver(Handle *handle, Address to, void *host, size_t bytes) {
  if (to) copy(handle, to, (Address)host, bytes);
  free(host);
}

// Without an address for the values, this reads the pattern alone.
static Matrix read_sparse(Handle *handle, Sparse a) {
  size_t size = size_of(a.type);
  int *offsets = fetch(handle, a.offsets, 4 * (a.rows + 1));
  int *columns = fetch(handle, a.columns, 4 * a.count);
  char *values = a.values ? fetch(handle, a.values, size * a.count) : calloc(a.count + 1, size);
  REQUIRE(offsets[0] == a.base && offsets[a.rows] == a.count + a.base);
  Matrix result = matrix(a.rows, a.cols);
  for (int row = 0; row < a.rows; row++) {
    for (int i = offsets[row] - a.base; i < offsets[row + 1] - a.base; i++) {
      REQUIRE(columns[i] >= a.base && columns[i] < a.cols + a.base);
      AT(result, row, columns[i] - a.base) = (Cell){decode(values + i * size, a.type), true};
    }
  }
  free(offsets), free(columns), free(values);
  return result;
}

// This writes those arrays that have an address, and gives the count.
static int write_in_order(Handle *handle, Sparse to, Matrix from, bool sorted) {
  REQUIRE(to.rows == from.rows && to.cols == from.cols);
  size_t size = size_of(to.type), most = (size_t)from.rows * from.cols + 1;
  int count = 0, *offsets = malloc(4 * (from.rows + 1)), *columns = malloc(4 * most);
  char *values = malloc(size * most);
  offsets[0] = to.base;
  EACH(row, turn, from) {
    int col = sorted ? turn : from.cols - 1 - turn;
    if (AT(from, row, col).stored) {
      columns[count] = col + to.base;
      encode(values + size * count++, to.type, AT(from, row, col).value);
    }
    offsets[row + 1] = count + to.base;
  }
  deliver(handle, to.offsets, offsets, 4 * (from.rows + 1));
  deliver(handle, to.columns, columns, 4 * count);
  deliver(handle, to.values, values, size * count);
  return count;
}

static int write_sparse(Handle *handle, Sparse to, Matrix from) {
  return write_in_order(handle, to, from, true);
}

static size_t place(const Dense *a, int row, int col) {
  return size_of(a->type) * (a->order == ROW_ORDER ? row * a->stride + col : col * a->stride + row);
}

static size_t span(const Dense *a) { return place(a, a->rows - 1, a->cols - 1) + size_of(a->type); }

static Matrix read_dense(Handle *handle, const Dense *a) {
  char *values = fetch(handle, a->values, span(a));
  Matrix result = matrix(a->rows, a->cols);
  EACH(row, col, result) {
    double complex value = decode(values + place(a, row, col), a->type);
    AT(result, row, col) = (Cell){value, value != 0};
  }
  free(values);
  return result;
}

static void write_dense(Handle *handle, const Dense *to, Matrix from, bool keep_gaps) {
  REQUIRE(to->rows == from.rows && to->cols == from.cols);
  char *values = keep_gaps ? fetch(handle, to->values, span(to)) : calloc(span(to), 1);
  EACH(row, col, from) encode(values + place(to, row, col), to->type, AT(from, row, col).value);
  deliver(handle, to->values, values, span(to));
}

static Matrix applied(int operation, int type, Matrix a) {
  REQUIRE(operation != ADJOINT || type >= COMPLEX_FLOAT);
  if (operation == PLAIN) return a;
  Matrix result = matrix(a.cols, a.rows);
  EACH(row, col, a) {
    Cell *cell = &AT(result, col, row);
    *cell = AT(a, row, col);
    if (operation == ADJOINT) cell->value = conj(cell->value);
  }
  release(&a);
  return result;
}

static Matrix product(Matrix a, Matrix b) {
  REQUIRE(a.cols == b.rows);
  Matrix result = matrix(a.rows, b.cols);
  EACH(row, depth, a) {
    for (int col = 0; AT(a, row, depth).stored && col < b.cols; col++) {
      AT(result, row, col).value += AT(a, row, depth).value * AT(b, depth, col).value;
      AT(result, row, col).stored |= AT(b, depth, col).stored;
    }
  }
  return result;
}

static Matrix sum(double complex alpha, Matrix a, double complex beta, Matrix b) {
  REQUIRE(a.rows == b.rows && a.cols == b.cols);
  Matrix result = matrix(a.rows, a.cols);
  EACH(row, col, a) {
    Cell x = AT(a, row, col), y = AT(b, row, col);
    AT(result, row, col) =
        (Cell){alpha * x.value + (beta ? beta * y.value : 0), x.stored || y.stored};
  }
  return result;
}

static int make(void *out, const void *contents, size_t bytes) {
  *(void **)out = memcpy(malloc(bytes), contents, bytes);
  return OK;
}
#define MAKE(out, Type, ...) make(out, &(Type){__VA_ARGS__}, sizeof(Type))
#define DESTROY(name) \
  int name(void *object) { return free(object), OK; }

int cusparseCreate(Handle **out) { return MAKE(out, Handle, 0); }
int cusparseSetStream(Handle *handle, void *stream) { return handle->stream = stream, OK; }
int cusparseGetStream(Handle *handle, void **out) { return *out = handle->stream, OK; }
int cusparseSetPointerMode(Handle *handle, int mode) { return handle->device_mode = mode, OK; }
int cusparseGetPointerMode(Handle *handle, int *out) { return *out = handle->device_mode, OK; }
int cusparseCreateMatDescr(Description **out) { return MAKE(out, Description, 0); }
int cusparseSetMatType(Description *a, int type) { return a->type = type, OK; }
int cusparseGetMatType(Description *a) { return a->type; }
int cusparseSetMatIndexBase(Description *a, int base) { return a->base = base, OK; }
int cusparseGetMatIndexBase(Description *a) { return a->base; }
int cusparseSpGEMM_createDescr(int **stage) { return MAKE(stage, int, 0); }
DESTROY(cusparseDestroy)
DESTROY(cusparseDestroyMatDescr)
DESTROY(cusparseDestroySpMat)
DESTROY(cusparseDestroyDnMat)
DESTROY(cusparseDestroyDnVec)
DESTROY(cusparseSpGEMM_destroyDescr)

int cusparseCsrSetPointers(Sparse *a, Address offsets, Address columns, Address values) {
  REQUIRE((offsets | columns | values) % 16 == 0 && offsets && (!a->count || (columns && values)));
  a->offsets = offsets, a->columns = columns, a->values = values;
  return OK;
}

int cusparseCreateCsr(Sparse **out, int64_t rows, int64_t cols, int64_t count, Address offsets,
                      Address columns, Address values, int offset_type, int column_type, int base,
                      int type) {
  REQUIRE(rows > 0 && cols > 0 && count <= rows * cols);
  REQUIRE(offset_type == INDEX_32 && column_type == INDEX_32);
  MAKE(out, Sparse, rows, cols, count, .base = base, .type = type);
  return cusparseCsrSetPointers(*out, offsets, columns, values);
}

int cusparseSpMatGetSize(Sparse *a, int64_t *rows, int64_t *cols, int64_t *count) {
  *rows = a->rows, *cols = a->cols, *count = a->count;
  return OK;
}

int cusparseCreateDnMat(Dense **out, int64_t rows, int64_t cols, int64_t stride, Address values,
                        int type, int order) {
  REQUIRE(rows > 0 && cols > 0 && stride >= (order == ROW_ORDER ? cols : rows));
  REQUIRE(values && values % 16 == 0);
  return MAKE(out, Dense, rows, cols, stride, values, type, order);
}

int cusparseCreateDnVec(Dense **out, int64_t length, Address values, int type) {
  return cusparseCreateDnMat(out, length, 1, length, values, type, 1);
}

// A product with a matrix of one row needs no workspace.
int cusparseSpMM_bufferSize(Handle *handle, int op_a, int op_b, Address alpha, Sparse *a, Dense *b,
                            Address beta, Dense *c, int type, int algorithm, size_t *bytes) {
  *bytes = 0;
  return a->rows == 1 ? OK : ask_for_workspace(bytes);
}

int cusparseSpMM(Handle *handle, int op_a, int op_b, Address alpha, Sparse *a, Dense *b,
                 Address beta, Dense *c, int type, int algorithm, Address workspace) {
  REQUIRE(a->count > 0 && a->type == type && b->type == type && c->type == type);
  if (a->rows != 1) use_workspace(handle, workspace);
  TEMPORARY Matrix left = applied(op_a, type, read_sparse(handle, *a)),
                   right = applied(op_b, type, read_dense(handle, b)), both = product(left, right),
                   old = read_dense(handle, c),
                   result = sum(scalar(handle, alpha, type), both, scalar(handle, beta, type), old);
  write_dense(handle, c, result, true);
  return OK;
}

int cusparseSpMV_bufferSize(Handle *handle, int op, Address alpha, Sparse *a, Dense *x,
                            Address beta, Dense *y, int type, int algorithm, size_t *bytes) {
  return cusparseSpMM_bufferSize(handle, op, PLAIN, alpha, a, x, beta, y, type, algorithm, bytes);
}

int cusparseSpMV(Handle *handle, int op, Address alpha, Sparse *a, Dense *x, Address beta, Dense *y,
                 int type, int algorithm, Address workspace) {
  return cusparseSpMM(handle, op, PLAIN, alpha, a, x, beta, y, type, algorithm, workspace);
}

#define PRODUCT_PARAMETERS                                                               \
  Handle *handle, int op_a, int op_b, Address alpha, Sparse *a, Sparse *b, Address beta, \
      Sparse *c, int type, int algorithm, int *stage

// This gives the product's count, and writes it to the arrays that `to` has.
static int multiply(Handle *handle, Sparse *a, Sparse *b, Sparse to) {
  TEMPORARY Matrix left = read_sparse(handle, *a), right = read_sparse(handle, *b),
                   result = product(left, right);
  return write_sparse(handle, to, result);
}

int cusparseSpGEMM_workEstimation(PRODUCT_PARAMETERS, size_t *bytes, Address workspace) {
  REQUIRE(op_a == PLAIN && op_b == PLAIN && a->count > 0 && b->count > 0 && *stage == 0);
  if (!workspace) return ask_for_workspace(bytes);
  REQUIRE(*bytes == WORKSPACE);
  use_workspace(handle, workspace);
  return ++*stage, OK;
}

int cusparseSpGEMM_compute(PRODUCT_PARAMETERS, size_t *bytes, Address workspace) {
  REQUIRE(*stage == 1 && scalar(handle, alpha, type) == 1 && scalar(handle, beta, type) == 0);
  if (!workspace) return ask_for_workspace(bytes);
  use_workspace(handle, workspace);
  c->count = multiply(handle, a, b, (Sparse){c->rows, c->cols});
  return ++*stage, OK;
}

int cusparseSpGEMM_copy(PRODUCT_PARAMETERS) {
  REQUIRE(*stage == 2 && c->count > 0 && c->columns && c->values);
  multiply(handle, a, b, *c);
  return OK;
}

#define TRANSPOSE_PARAMETERS                                                                       \
  Handle *handle, int rows, int cols, int count, Address values, Address offsets, Address columns, \
      Address to_values, Address to_offsets, Address to_rows, int type, int numeric, int base,     \
      int algorithm

int cusparseCsr2cscEx2_bufferSize(TRANSPOSE_PARAMETERS, size_t *bytes) {
  return ask_for_workspace(bytes);
}

int cusparseCsr2cscEx2(TRANSPOSE_PARAMETERS, Address workspace) {
  REQUIRE(count > 0 && algorithm == 1 && values && to_values);
  use_workspace(handle, workspace);
  Sparse from = {rows, cols, count, offsets, columns, numeric ? values : 0, base, type};
  Sparse to = {cols, rows, count, to_offsets, to_rows, numeric ? to_values : 0, base, type};
  TEMPORARY Matrix result = applied(TRANSPOSED, type, read_sparse(handle, from));
  write_sparse(handle, to, result);
  return OK;
}

int cusparseDenseToSparse_bufferSize(Handle *handle, Dense *a, Sparse *b, int algorithm,
                                     size_t *bytes) {
  return ask_for_workspace(bytes);
}

int cusparseDenseToSparse_analysis(Handle *handle, Dense *a, Sparse *b, int algorithm,
                                   Address workspace) {
  use_workspace(handle, workspace);
  TEMPORARY Matrix all = read_dense(handle, a);
  // The library leaves a row's columns in any order.
  b->count = write_in_order(handle, *b, all, false);
  return OK;
}

int cusparseDenseToSparse_convert(Handle *handle, Dense *a, Sparse *b, int algorithm,
                                  Address workspace) {
  REQUIRE(b->count > 0 && b->columns && b->values);
  return cusparseDenseToSparse_analysis(handle, a, b, algorithm, workspace);
}

int cusparseSparseToDense_bufferSize(Handle *handle, Sparse *a, Dense *b, int algorithm,
                                     size_t *bytes) {
  return ask_for_workspace(bytes);
}

int cusparseSparseToDense(Handle *handle, Sparse *a, Dense *b, int algorithm, Address workspace) {
  REQUIRE(a->count > 0);
  use_workspace(handle, workspace);
  TEMPORARY Matrix all = read_sparse(handle, *a);
  write_dense(handle, b, all, false);
  return OK;
}

int cusparseXcsrgeam2Nnz(Handle *handle, int rows, int cols, Description *a, int count_a,
                         Address offsets_a, Address columns_a, Description *b, int count_b,
                         Address offsets_b, Address columns_b, Description *c, Address offsets_c,
                         Address total, Address workspace) {
  REQUIRE(columns_a && columns_b && on_device(total) == handle->device_mode);
  use_workspace(handle, workspace);
  TEMPORARY Matrix x = read_sparse(handle,
                                   (Sparse){rows, cols, count_a, offsets_a, columns_a, 0, a->base}),
                   y = read_sparse(handle,
                                   (Sparse){rows, cols, count_b, offsets_b, columns_b, 0, b->base}),
                   result = sum(1, x, 1, y);
  int count = write_sparse(handle, (Sparse){rows, cols, 0, offsets_c, .base = c->base}, result);
  if (!handle->device_mode) return *(int *)total = count, OK;
  copy(handle, total, (Address)&count, sizeof count);
  return OK;
}

#define TERM(x) \
  Description *x, int count_##x, Address values_##x, Address offsets_##x, Address columns_##x
#define SPARSE(x, count, type) \
  (Sparse) { rows, cols, count, offsets_##x, columns_##x, values_##x, x->base, type }
#define SUM_PARAMETERS                                                               \
  Handle *handle, int rows, int cols, Address alpha, TERM(a), Address beta, TERM(b), \
      Description *c, Address values_c, Address offsets_c, Address columns_c
#define SUM(letter, type)                                                                         \
  int cusparse##letter##csrgeam2_bufferSizeExt(SUM_PARAMETERS, size_t *bytes) {                   \
    REQUIRE(alpha && beta && values_a && values_b);                                               \
    return ask_for_workspace(bytes);                                                              \
  }                                                                                               \
  int cusparse##letter##csrgeam2(SUM_PARAMETERS, Address workspace) {                             \
    char was_counted;                                                                             \
    copy(handle, (Address) & was_counted, workspace, 1);                                          \
    REQUIRE(was_counted == 1);                                                                    \
    TEMPORARY Matrix x = read_sparse(handle, SPARSE(a, count_a, type)),                           \
                     y = read_sparse(handle, SPARSE(b, count_b, type)),                           \
                     result = sum(scalar(handle, alpha, type), x, scalar(handle, beta, type), y); \
    write_sparse(handle, SPARSE(c, 0, type), result);                                             \
    return OK;                                                                                    \
  }
SUM(S, FLOAT)
SUM(D, DOUBLE)
SUM(C, COMPLEX_FLOAT)
SUM(Z, COMPLEX_DOUBLE)
