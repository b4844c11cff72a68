/** What the generated methods of JCublas and its kin run on. Not for programs. */
@NullMarked
package dev.ferrogpu.jcuda.libraries;

import org.jspecify.annotations.NullMarked;
