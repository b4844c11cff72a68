/** cuSPARSE: sparse linear algebra. */
@NullMarked
package jcuda.jcusparse;

import org.jspecify.annotations.NullMarked;
