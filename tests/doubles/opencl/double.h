// An OpenCL driver that lists and describes devices, and runs nothing. The real loader loads it.
// OPENCL_DOUBLE names the platforms of platforms.c to show, with commas between them.
// Without Khronos's headers the library is empty.

#if __has_include(<CL/cl_icd.h>)
#define HAVE_HEADERS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

// The reply to one query. A list of them ends with zeros.
typedef struct {
  cl_uint query;
  const void *value;
  size_t size;
  cl_int error;
} answer;

struct _cl_device_id {
  const cl_icd_dispatch *dispatch;
  cl_device_type type;
  const answer *answers;
  cl_platform_id platform;
};

enum { MOST_DEVICES = 3 };

struct _cl_platform_id {
  const cl_icd_dispatch *dispatch;
  const char *name;
  const char *version;
  struct _cl_device_id devices[MOST_DEVICES];
  cl_int error_for_all_types;
  cl_int error_for_any_type;
  // Runs when the platform's devices are asked for.
  void (*start)(void);
};

extern struct _cl_platform_id platforms[];
// What a device says unless its own list says otherwise.
extern const answer usual[];
#endif
