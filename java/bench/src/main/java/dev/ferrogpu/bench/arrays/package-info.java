/** Times array work beside CuPy, PyTorch and JAX, or on a processor beside parallel streams. */
@NullMarked
package dev.ferrogpu.bench.arrays;

import org.jspecify.annotations.NullMarked;
