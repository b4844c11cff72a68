// A JVM agent that makes critical sections on long int arrays give copies, as JNI allows and some JVMs do.

#include <jvmti.h>
#include <stdlib.h>
#include <unistd.h>

static jniNativeInterface *original;
static jclass int_array;

static int is_copied(JNIEnv *env, jarray array) {
  return original->IsInstanceOf(env, array, int_array) && original->GetArrayLength(env, array) > 1000;
}

static void *JNICALL get(JNIEnv *env, jarray array, jboolean *is_copy) {
  jsize length = original->GetArrayLength(env, array);
  if (!is_copied(env, array)) return original->GetPrimitiveArrayCritical(env, array, is_copy);
  jint *copy = malloc(length * sizeof(jint));
  original->GetIntArrayRegion(env, array, 0, length, copy);
  if (is_copy) *is_copy = JNI_TRUE;
  // Other threads get time to write their parts of the array, which this copy then lacks.
  usleep(1000);
  return copy;
}

static void JNICALL release(JNIEnv *env, jarray array, void *elements, jint mode) {
  jsize length = original->GetArrayLength(env, array);
  if (!is_copied(env, array)) return original->ReleasePrimitiveArrayCritical(env, array, elements, mode);
  if (mode != JNI_ABORT) original->SetIntArrayRegion(env, array, 0, length, elements);
  if (mode != JNI_COMMIT) free(elements);
}

static jvmtiEnv *jvmti;

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
}

JNIEXPORT void JNICALL Java_dev_ferrogpu_transfer_CopyingJvmTest_copyFromNowOn(JNIEnv *env, jclass type) {
  jniNativeInterface *changed;
  int_array = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "[I"));
  (*jvmti)->GetJNIFunctionTable(jvmti, &original);
  (*jvmti)->GetJNIFunctionTable(jvmti, &changed);
  changed->GetPrimitiveArrayCritical = get;
  changed->ReleasePrimitiveArrayCritical = release;
  (*jvmti)->SetJNIFunctionTable(jvmti, changed);
}
