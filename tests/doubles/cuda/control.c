// The commands with which tests steer the double: from the environment, from C or Rust, from Java.
#include "double.h"
#include "jni.h"

static bool run(char **words, FILE *out) {
  const char *verb = words[0];
  long value = words[1] ? strtol(words[1], NULL, 0) : -1;
  if (!strcmp(verb, "devices") && value >= 0 && value <= MAX_DEVICES) {
    settings.devices = value;
  } else if (!strcmp(verb, "memory") && value >= 0) {
    settings.memory = value;
  } else if (!strcmp(verb, "latency") && value >= 0) {
    settings.latency_ns = value * 1000000;
  } else if (!strcmp(verb, "keep") && value >= 0) {
    settings.keeps_contexts = value;
  } else if (!strcmp(verb, "attribute") && words[2] && (size_t)value < COUNT(settings.attributes)) {
    settings.attributes[value] = strtol(words[2], NULL, 0);
  } else if (!strcmp(verb, "hold") || !strcmp(verb, "release")) {
    held = verb[0] == 'h';
    queue_changed();
  } else if (!strcmp(verb, "live")) {
    print_contexts(out);
    print_live(out);
  } else if (!strcmp(verb, "bytes")) {
    print_memory(out);
  } else if (!strcmp(verb, "queued")) {
    fprintf(out, "%zu", queue_length());
  } else if (!strcmp(verb, "launch")) {
    print_last_launch(out);
  } else {
    return calls_command(words, out);
  }
  return true;
}

// Runs commands separated by semicolons. The caller frees the answer, which is null if a command
// is unknown.
EXPORT char *cuda_double_control(const char *commands) {
  char *answer, *copy = strdup(commands), *rest = copy;
  size_t size;
  FILE *out = open_memstream(&answer, &size);
  bool known = true;
  pthread_mutex_lock(&lock);
  for (char *command; known && (command = strsep(&rest, ";"));) {
    char *words[8] = {0}, *state;
    for (size_t i = 0; i < 6; i++) words[i] = strtok_r(i ? NULL : command, " ", &state);
    known = !words[0] || run(words, out);
  }
  pthread_mutex_unlock(&lock);
  fclose(out);
  free(copy);
  if (known) return answer;
  free(answer);
  return NULL;
}

__attribute__((constructor)) static void read_environment(void) {
  const char *commands = getenv("CUDA_DOUBLE");
  char *answer = cuda_double_control(commands ? commands : "");
  if (!answer) {
    fprintf(stderr, "CUDA_DOUBLE holds an unknown command: %s\n", commands);
    abort();
  }
  free(answer);
}

JNIEXPORT jstring JNICALL Java_dev_ferrogpu_testkit_CudaDouble_run(JNIEnv *env, jclass type,
                                                                   jstring commands) {
  (void)type;
  const char *text = (*env)->GetStringUTFChars(env, commands, NULL);
  char *answer = cuda_double_control(text);
  (*env)->ReleaseStringUTFChars(env, commands, text);
  jstring result = answer ? (*env)->NewStringUTF(env, answer) : NULL;
  free(answer);
  return result;
}
