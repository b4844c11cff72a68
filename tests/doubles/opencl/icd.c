// The driver's entry points.

#include "double.h"

#ifdef HAVE_HEADERS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_int reply(answer given, size_t room, void *value, size_t *size) {
  if (given.error) return given.error;
  if (value && room < given.size) return CL_INVALID_VALUE;
  if (value) memcpy(value, given.value, given.size);
  if (size) *size = given.size;
  return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id platform, cl_uint query, size_t room, void *value, size_t *size) {
  const char *text = query == CL_PLATFORM_NAME             ? platform->name
                     : query == CL_PLATFORM_VERSION        ? platform->version
                     : query == CL_PLATFORM_VENDOR         ? "Doubles"
                     : query == CL_PLATFORM_PROFILE        ? "FULL_PROFILE"
                     : query == CL_PLATFORM_EXTENSIONS     ? "cl_khr_icd"
                     : query == CL_PLATFORM_ICD_SUFFIX_KHR ? "DOUBLE"
                                                           : NULL;
  return text ? reply((answer){query, text, strlen(text) + 1}, room, value, size) : CL_INVALID_VALUE;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                         cl_uint *count) {
  if (platform->start) platform->start();
  if (platform->error_for_any_type) return platform->error_for_any_type;
  if (platform->error_for_all_types && type == CL_DEVICE_TYPE_ALL) return platform->error_for_all_types;
  // The specification leaves custom devices out of "all".
  if (type == CL_DEVICE_TYPE_ALL) type &= ~CL_DEVICE_TYPE_CUSTOM;
  cl_uint found = 0;
  for (cl_device_id device = platform->devices; device < platform->devices + MOST_DEVICES; device++) {
    if (!(device->type & type)) continue;
    if (ids && found < room) ids[found] = device;
    found++;
  }
  if (count) *count = found;
  return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

// A file with the name in OPENCL_DOUBLE_UNPLUG makes the devices unavailable.
static cl_bool is_plugged_in(void) {
  const char *file = getenv("OPENCL_DOUBLE_UNPLUG");
  return !file || access(file, F_OK) != 0;
}

static cl_int device_info(cl_device_id device, cl_uint query, size_t room, void *value, size_t *size) {
  const answer own[] = {
      {CL_DEVICE_TYPE, &device->type, sizeof device->type},
      {CL_DEVICE_PLATFORM, &device->platform, sizeof device->platform},
      {CL_DEVICE_AVAILABLE, &(cl_bool){is_plugged_in()}, sizeof(cl_bool)},
      {0},
  };
  const answer *lists[] = {device->answers, own, usual};
  for (int list = 0; list < 3; list++) {
    for (const answer *given = lists[list]; given->query; given++) {
      if (given->query != query) continue;
      if (!given->value && !given->error) {
        fprintf(stderr, "the driver was asked for %#x, which it never advertised\n", query);
        _exit(70);
      }
      return reply(*given, room, value, size);
    }
  }
  return CL_INVALID_VALUE;
}

// Every other entry is null, clReleaseDevice too, as in drivers before OpenCL 1.2.
static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info, .clGetDeviceIDs = device_ids, .clGetDeviceInfo = device_info};

static cl_int platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count) {
  char *names = strdup(getenv("OPENCL_DOUBLE")), *rest = names, *name;
  cl_uint found = 0;
  while ((name = strsep(&rest, ","))) {
    for (cl_platform_id platform = platforms; platform->name; platform++) {
      if (strcmp(name, platform->name) != 0) continue;
      platform->dispatch = &dispatch;
      for (int i = 0; i < MOST_DEVICES; i++) {
        platform->devices[i].dispatch = &dispatch;
        platform->devices[i].platform = platform;
      }
      if (ids && found < room) ids[found] = platform;
      found++;
    }
  }
  free(names);
  if (count) *count = found;
  return found ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

void *clGetExtensionFunctionAddress(const char *name) {
  if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return platform_ids;
  return strcmp(name, "clGetPlatformInfo") == 0 ? platform_info : NULL;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_uint query, size_t room, void *value, size_t *size) {
  return platform_info(platform, query, room, value, size);
}
#endif
