/** What CUDA alone has. Start at {@link dev.ferrogpu.cuda.Cuda}. */
@NullMarked
package dev.ferrogpu.cuda;

import org.jspecify.annotations.NullMarked;
