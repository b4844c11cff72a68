// A native method that -Xcheck:jni warns of, to show that such a warning fails a test.
#include <jni.h>

JNIEXPORT void JNICALL Java_dev_ferrogpu_testkit_IsolationTest_ignoreAPossibleException(JNIEnv *env, jclass type) {
  jmethodID hash = (*env)->GetMethodID(env, type, "hashCode", "()I");
  jobject object = (*env)->AllocObject(env, type);
  (*env)->CallIntMethod(env, object, hash);
  (*env)->CallIntMethod(env, object, hash);
}
