/**
 * CUDA's runtime API. It is built on the driver API, so it needs NVIDIA's driver and nothing else.
 */
@NullMarked
package jcuda.runtime;

import org.jspecify.annotations.NullMarked;
