/** cuRAND: random numbers. */
@NullMarked
package jcuda.jcurand;

import org.jspecify.annotations.NullMarked;
