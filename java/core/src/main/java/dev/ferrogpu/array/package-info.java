/**
 * Arrays with NumPy's meanings, on any device: element-wise math, reductions, sorting, random
 * numbers, matrix products and FFTs, without writing a kernel. Start at {@link
 * dev.ferrogpu.array.GpuArrays}.
 */
@NullMarked
package dev.ferrogpu.array;

import org.jspecify.annotations.NullMarked;
