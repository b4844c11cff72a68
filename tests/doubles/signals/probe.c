// Lets SignalHandlersTest see who handles a signal, and SignalsTest start a driver without ferrogpu.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

JNIEXPORT jstring JNICALL Java_dev_ferrogpu_SignalHandlersTest_handler(JNIEnv *env, jclass type, jint signal) {
  struct sigaction action = {0};
  Dl_info place = {.dli_fname = "no library"};
  char text[4200];
  sigaction(signal, NULL, &action);
  dladdr(action.sa_handler, &place);
  snprintf(text, sizeof text, "signal %d: %p in %s, flags %#x", signal, action.sa_handler, place.dli_fname,
           action.sa_flags);
  return (*env)->NewStringUTF(env, text);
}

JNIEXPORT jboolean JNICALL Java_dev_ferrogpu_opencl_SignalsTest_startOpenCl(JNIEnv *env, jclass type) {
  const char *named = getenv("OPENCL_DYLIB_PATH");
  void *loader = dlopen(named ? named : "libOpenCL.so.1", RTLD_NOW), *platform = NULL, *device = NULL;
  if (!loader) return JNI_FALSE;
  int (*platforms)(unsigned, void **, unsigned *) = dlsym(loader, "clGetPlatformIDs");
  int (*devices)(void *, unsigned long, unsigned, void **, unsigned *) = dlsym(loader, "clGetDeviceIDs");
  return platforms(1, &platform, NULL) == 0 && devices(platform, 0xffffffff, 1, &device, NULL) == 0;
}
