/** Converts between JCuda's handles and the safe API's objects. */
@NullMarked
package dev.ferrogpu.jcuda;

import org.jspecify.annotations.NullMarked;
