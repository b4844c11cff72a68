/** AMD and NVIDIA cards as HIP's {@code hipDeviceProp_t} describes them. */
@NullMarked
package dev.ferrogpu.hip;

import org.jspecify.annotations.NullMarked;
