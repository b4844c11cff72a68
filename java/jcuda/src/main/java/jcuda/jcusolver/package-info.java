/** cuSOLVER: factorizations, linear systems and eigenvalues. */
@NullMarked
package jcuda.jcusolver;

import org.jspecify.annotations.NullMarked;
