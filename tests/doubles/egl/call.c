// Lets a test call the machine's own EGL and OpenGL, which Java 17 can't reach unaided.
#include <dlfcn.h>
#include <jni.h>
#include <stddef.h>

enum { MOST_ARGUMENTS = 9 };

// Returns 0 if there is no libEGL, or no such function.
JNIEXPORT jlong JNICALL Java_jcuda_driver_OpenGl_find(JNIEnv *env, jclass type, jstring name) {
  void *egl = dlopen("libEGL.so.1", RTLD_NOW);
  void *(*find)(const char *) = egl ? dlsym(egl, "eglGetProcAddress") : NULL;
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  void *function = find ? find(text) : NULL;
  (*env)->ReleaseStringUTFChars(env, name, text);
  return (jlong)function;
}

// The function takes integers and pointers only. On 64-bit Linux it ignores any surplus of them.
JNIEXPORT jlong JNICALL Java_jcuda_driver_OpenGl_invoke(JNIEnv *env, jclass type, jlong function,
                                                        jlongArray arguments) {
  jlong a[MOST_ARGUMENTS];
  (*env)->GetLongArrayRegion(env, arguments, 0, MOST_ARGUMENTS, a);
  typedef jlong Function(jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong);
  return ((Function *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
}
