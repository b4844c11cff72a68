/**
 * CUDA's driver API, as {@link jcuda.driver.JCudaDriver} and its handles, structs and constants.
 */
@NullMarked
package jcuda.driver;

import org.jspecify.annotations.NullMarked;
