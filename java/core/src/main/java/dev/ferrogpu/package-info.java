/** The safe API, on CUDA and OpenCL alike. Start at {@link dev.ferrogpu.Gpu}. */
@NullMarked
package dev.ferrogpu;

import org.jspecify.annotations.NullMarked;
