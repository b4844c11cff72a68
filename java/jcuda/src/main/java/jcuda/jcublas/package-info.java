/** cuBLAS: dense linear algebra. */
@NullMarked
package jcuda.jcublas;

import org.jspecify.annotations.NullMarked;
