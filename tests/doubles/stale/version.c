// Plays the native library of another release.

#include <jni.h>

JNIEXPORT jstring JNICALL Java_dev_ferrogpu_internal_LibraryNatives_version(JNIEnv *env, jclass type) {
  return (*env)->NewStringUTF(env, "0.0.1");
}
