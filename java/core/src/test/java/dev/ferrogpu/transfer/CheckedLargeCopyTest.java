package dev.ferrogpu.transfer;

/** Under {@code -Xcheck:jni}, where arrays go through JNI's region calls. */
class CheckedLargeCopyTest extends LargeCopies {}
