// Lets SignalHandlersTest see who handles a signal.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>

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
