/** Small programs that run on any device. Each is one file, with a main method. */
@NullMarked
package dev.ferrogpu.examples;

import org.jspecify.annotations.NullMarked;
