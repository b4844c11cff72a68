#pragma once
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif
typedef struct _IO_FILE FILE;
#define RAND_MAX 2147483647
namespace std {
using ::ptrdiff_t;
using ::size_t;
}
