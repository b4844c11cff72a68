/** Carries the drop-in's arguments to native code. Not for programs. */
@NullMarked
package dev.ferrogpu.jcuda.internal;

import org.jspecify.annotations.NullMarked;
