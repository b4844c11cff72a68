/** Pointers and the other types that JCuda's APIs share. */
@NullMarked
package jcuda;

import org.jspecify.annotations.NullMarked;
