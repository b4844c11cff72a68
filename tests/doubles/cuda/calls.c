// The exported symbols. Each passes through `dispatch`, which logs it, injects faults and applies
// stubs before the model runs.
#include "double.h"

// Every export takes this one shape. On x86-64 and AArch64 it covers each driver function: integer
// arguments arrive in order, floats in registers of their own, and surplus words are never used.
#define WORDS(X) \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(i) uint64_t w##i,
#define PASS(i) w##i,
#define UNPACK(i) call->words[i],
typedef Result Model(WORDS(DECLARE) double r0, double r1);
typedef struct {
  uint64_t words[16];
  double reals[2];
} Call;

// A read or write behind a pointer argument; `through` is the offset of a further pointer, or -1.
typedef struct {
  int argument;
  long through;
  size_t size;
  bool write;
  unsigned char *bytes;
} Access;

typedef struct {
  const char *name;
  int since;
  Model *model;
  long calls;
  Call last;
  long fail_in, fail_times;
  Result fail_code;
  bool stubbed;
  Result stub_code;
  Access *accesses;
  size_t access_count;
} Row;

#define ROW(symbol) INDEX_##symbol,
enum {
#include "symbols.def"
};
#undef ROW
#define ROW(symbol) extern Model model_##symbol __attribute__((weak));
#include "symbols.def"
#undef ROW
#define ROW(symbol) {.name = #symbol, .since = SINCE, .model = model_##symbol},
static Row rows[] = {
#include "symbols.def"
};
#undef ROW

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
bool initialized;

// Counts and fails calls whatever their name.
static Row any = {.name = "*"};
static const char *last_failed = "";
static _Thread_local const char *running = "queued work";

typedef struct {
  FILE *file;
  char *text;
  size_t size;
} Text;
static Text log_text, violations;
static bool logging, tracing;
enum { TEXT_LIMIT = 16 << 20 };

static FILE *writer(Text *text) {
  if (!text->file) text->file = open_memstream(&text->text, &text->size);
  return ftell(text->file) < TEXT_LIMIT ? text->file : NULL;
}

static void drain(Text *text, FILE *out) {
  if (!text->file) return;
  fclose(text->file);
  fputs(text->text, out);
  free(text->text);
  *text = (Text){0};
}

static void print_line(FILE *out, const char *format, va_list arguments) {
  if (!out) return;
  vfprintf(out, format, arguments);
  fputc('\n', out);
}

void note(const char *format, ...) {
  if (!logging && !tracing) return;
  va_list arguments;
  va_start(arguments, format);
  print_line(tracing ? stderr : writer(&log_text), format, arguments);
  va_end(arguments);
}

Result violation(Result code, const char *format, ...) {
  FILE *out = writer(&violations);
  if (out) fprintf(out, "in %s: ", running);
  va_list arguments;
  va_start(arguments, format);
  print_line(out, format, arguments);
  va_end(arguments);
  return code;
}

void print_hex(FILE *out, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) fprintf(out, "%02x", ((const unsigned char *)bytes)[i]);
}

static bool is_due(Row *row) {
  if (row->fail_times == 0 || --row->fail_in > 0) return false;
  row->fail_times--;
  return true;
}

static void apply(Access *access, const Call *call) {
  char *target = (char *)call->words[access->argument];
  if (target && access->through >= 0) memcpy(&target, target + access->through, sizeof target);
  if (!target) return;
  if (access->write) {
    memcpy(target, access->bytes, access->size);
  } else {
    memcpy(access->bytes, target, access->size);
  }
}

static Result answer(Row *row, const Call *call) {
  // An error's own description is never the call that fails in a sweep over all calls.
  bool describes = strncmp(row->name, "cuGetError", 10) == 0;
  if (!describes) any.calls++;
  Row *failing = is_due(row) ? row : !describes && is_due(&any) ? &any : NULL;
  if (failing) {
    last_failed = row->name;
    return failing->fail_code;
  }
  for (size_t i = 0; i < row->access_count; i++) apply(&row->accesses[i], call);
  if (row->stubbed) return row->stub_code;
  bool early = describes || row == &rows[INDEX_cuInit] || row == &rows[INDEX_cuDriverGetVersion];
  REQUIRE(initialized || early, NOT_INITIALIZED);
  if (!row->model) return violation(NOT_SUPPORTED, "the double has no model of this function");
  return row->model(WORDS(UNPACK) call->reals[0], call->reals[1]);
}

static Result dispatch(Row *row, const Call *call) {
  pthread_mutex_lock(&lock);
  running = row->name;
  row->calls++;
  row->last = *call;
  Result result = answer(row, call);
  note("%s %d", row->name, result);
  pthread_mutex_unlock(&lock);
  return result;
}

#define ROW(symbol)                                                           \
  EXPORT Result symbol(WORDS(DECLARE) double r0, double r1) {                 \
    return dispatch(&rows[INDEX_##symbol], &(Call){{WORDS(PASS)}, {r0, r1}}); \
  }
#include "symbols.def"
#undef ROW

// A name without a version suffix stands for all its versions.
static bool is_named(const Row *row, const char *name) {
  size_t length = strlen(name);
  const char *rest = row->name + length;
  return strncmp(row->name, name, length) == 0 && (!*rest || strncmp(rest, "_v", 2) == 0);
}

static long number(const char *word, long otherwise) {
  return word ? strtol(word, NULL, 0) : otherwise;
}

static void add_access(Row *row, char **words, bool write) {
  size_t size = write ? strlen(words[2]) / 2 : (size_t)number(words[2], 0);
  Access access = {number(words[0], 0), number(words[1], 0), size, write, calloc(size, 1)};
  for (size_t i = 0; write && i < size; i++) sscanf(words[2] + 2 * i, "%2hhx", &access.bytes[i]);
  row->accesses = realloc(row->accesses, (row->access_count + 1) * sizeof access);
  row->accesses[row->access_count++] = access;
}

static void restore(Row *row) {
  while (row->access_count) free(row->accesses[--row->access_count].bytes);
  row->stubbed = false;
  row->fail_times = row->calls = 0;
}

static void print_last(const Row *row, FILE *out) {
  print_hex(out, &row->last, sizeof row->last);
  for (size_t i = 0; i < row->access_count; i++) {
    if (row->accesses[i].write) continue;
    fputc(' ', out);
    print_hex(out, row->accesses[i].bytes, row->accesses[i].size);
  }
  fputc('\n', out);
}

static bool row_command(Row *row, const char *verb, char **rest, FILE *out) {
  if (!strcmp(verb, "fail") && rest[0]) {
    row->fail_code = number(rest[0], 0);
    row->fail_in = number(rest[1], 1);
    row->fail_times = number(rest[2], 1);
  } else if (!strcmp(verb, "stub")) {
    row->stubbed = true;
    row->stub_code = number(rest[0], OK);
  } else if ((!strcmp(verb, "peek") || !strcmp(verb, "poke")) && rest[2]) {
    add_access(row, rest, verb[1] == 'o');
  } else if (!strcmp(verb, "restore")) {
    restore(row);
  } else if (!strcmp(verb, "hide")) {
    hide_symbol(row->name);
  } else if (!strcmp(verb, "calls")) {
    fprintf(out, "%ld\n", row->calls);
  } else if (!strcmp(verb, "last")) {
    if (row->calls) print_last(row, out);
  } else {
    return false;
  }
  return true;
}

bool calls_command(char **words, FILE *out) {
  const char *verb = words[0], *name = words[1];
  if (!strcmp(verb, "version") && name) {
    settings.version = number(name, 0);
    for (size_t i = 0; i < COUNT(rows); i++) {
      if (rows[i].since > settings.version) hide_symbol(rows[i].name);
    }
  } else if (!strcmp(verb, "restore") && !name) {
    for (size_t i = 0; i < COUNT(rows); i++) restore(&rows[i]);
    restore(&any);
    last_failed = "";
  } else if (!strcmp(verb, "failed")) {
    fputs(last_failed, out);
  } else if (!strcmp(verb, "trace")) {
    tracing = true;
  } else if (!strcmp(verb, "log")) {
    logging = true;
    drain(&log_text, out);
  } else if (!strcmp(verb, "violations")) {
    drain(&violations, out);
  } else if (name && !strcmp(name, "*")) {
    return row_command(&any, verb, words + 2, out);
  } else {
    bool known = false;
    for (size_t i = 0; name && i < COUNT(rows); i++) {
      if (is_named(&rows[i], name)) known = row_command(&rows[i], verb, words + 2, out);
    }
    return known;
  }
  return true;
}
